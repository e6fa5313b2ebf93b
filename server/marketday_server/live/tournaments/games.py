"""A tournament's games: which can begin, who forfeits, and how each ended."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from random import Random
from typing import cast

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.notices import Absence, Said
from marketday_protocol.record import Turn
from marketday_protocol.sums import ADDING_UP, Sum
from marketday_protocol.tournaments import CalledOff, Forfeited, ForfeitReason
from marketday_server.arena.competition.pairing import with_latecomer
from marketday_server.arena.competition.schedule import Lineup
from marketday_server.engine.house_bots import STAND_IN
from marketday_server.live.journal.stored import StoredGame, StoredSeat, StoredTournament
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.seating import unique_name
from marketday_server.live.tables.table import Table
from marketday_server.live.tournaments import timing
from marketday_server.live.tournaments.attendance import (
    BREAK,
    NO_SHOW,
    Attendance,
    Availability,
    is_outage,
)
from marketday_server.live.tournaments.planning import Queue, WaitingRoom, entrants_of

_NO_TOKEN = "-"
"""This ends a seat's key, so that no token fits and only the tournament seats anyone there."""
_ABSENCES: dict[ForfeitReason, Absence] = {
    "absent": "disconnected",
    "clock": "idle",
    "left": "left",
}
_REASONS: dict[Absence | None, ForfeitReason] = {it: why for why, it in _ABSENCES.items()}
log = logging.getLogger(__name__)


class Games:
    """A tournament's games. An entrant is known by its index, and is at one table at a time."""

    def __init__(
        self,
        lobby: Lobby,
        stored: StoredTournament,
        attendance: list[Attendance],
        on_change: Callable[[], None],
    ) -> None:
        self.stored = stored
        self.all: list[StoredGame] = []
        """Every scheduled game, by number."""
        self.finished: list[StoredGame] = []
        """The finished games, the latest last."""
        self.running: dict[int, Table] = {}
        """The tables of the running games, by number."""
        self.queue = Queue(self._availability)
        self.durations: list[float] = []
        """The seconds that the games took, as far as this server saw them begin."""
        self.on_chat: Callable[[str, Said], None] = lambda _table, _said: None
        self.on_call_off: Callable[[Table], None] = lambda _table: None
        self._lobby, self._now = lobby, lobby.resources.timers.now
        self._attendance = attendance
        self._on_change = on_change
        self._waiting_room = WaitingRoom(stored.seats, attendance, Random(stored.code))
        self._began_at: dict[int, float] = {}
        self._playing: dict[int, int] = {}
        """The number of each entrant's running game."""
        self._open_sums: dict[int, Sum] = {}
        """Each entrant's last sum of a game. Nobody waits for it, so it goes on to the next."""
        self._interrupted: set[int] = set()
        """The running games that an outage or a restart has paused until their players are back."""

    @property
    def done(self) -> bool:
        """Return whether the present phase has no game left to play."""
        played_all = bool(self.all) and not (self.queue.games or self._by_the_clock)
        return not self.running and (played_all or timing.is_ringing(self.stored))

    @property
    def _by_the_clock(self) -> bool:
        return self.stored.minutes is not None and self.stored.phase == "playing"

    @property
    def outage(self) -> bool:
        """Return whether play is paused because most who still have games were lost at once."""
        return is_outage([self._attendance[entrant] for entrant in self._still_in()])

    def awaited(self) -> list[int]:
        """Return the missing entrants that hold up the whole event, if it is held up."""
        possible = (Availability.READY, Availability.SOON, Availability.FORFEITS)
        goes_on = not self.outage and (
            self.running or self._by_the_clock or self.queue.among(*possible)
        )
        if goes_on or timing.is_ringing(self.stored):
            return []
        return [at for at in self._still_in() if self._availability(at) is Availability.MISSING]

    def add(self, lineups: Iterable[Lineup], *, final: bool = False) -> None:
        """Schedule more games."""
        for lineup in lineups:
            self.queue.put(game := StoredGame(len(self.all), lineup, final))
            self._save(game)

    def fit_in(self, entrant: int) -> None:
        """Give a latecomer its part of the games, among those that have not begun."""
        stored, queued = self.stored, list(self.queue.games.values())
        games = max(1, round(stored.games * (1 - stored.entrants[entrant].late)))
        before = (game.lineup for game in queued)
        lineups = with_latecomer(before, entrant, games, stored.seats, Random(entrant))
        for game, lineup in zip(queued, lineups, strict=False):
            if lineup != game.lineup:
                self.queue.put(changed := evolve(game, lineup=lineup))
                self._save(changed)
        self.add(lineups[len(queued) :])

    def restore(self, games: Iterable[StoredGame]) -> None:
        """Go on from the journal. A running game whose table is damaged is played again."""
        self.all = list(games)
        for game in (game for game in self.all if not game.called_off):
            if game.result:
                self.finished.append(game)
                self._waiting_room.pairing.note(game.lineup)
            elif table := game.table_id and self._reopen(game.table_id):
                self._interrupted.add(game.number)
                self._follow(game, table)
            elif self._by_the_clock:
                self._save(evolve(game, called_off=True))
            else:
                self.queue.put(game)
        self._apply_pauses(self.outage)

    def advance(self) -> None:
        """Pause or forfeit for the missing, and begin each game whose players are free."""
        if timing.is_ringing(self.stored):
            self._ring_bell()
            return
        for entrant in list(self._playing):
            present = self._attendance[entrant]
            if self._availability(entrant) is Availability.FORFEITS or present.grace_is_over:
                self.forfeit(entrant, "absent")
            elif present.missed >= NO_SHOW:
                self._call_off_for(entrant)
        self._apply_pauses(outage := self.outage)
        if outage or self.stored.paused:
            return
        try:
            for lineup in self._free_tables() if self._by_the_clock else ():
                self._begin(StoredGame(len(self.all), lineup))
            for game in self.queue.next_games(self._playing):
                if self._playing.keys().isdisjoint(entrants_of(game)):
                    self._begin(game)
        except Refusal:
            return  # Too many tables, or a deal failed. The next call tries again.

    def seat_of(self, entrant: int) -> tuple[Table, int] | None:
        """Return where the entrant is playing, unless it has forfeited that game."""
        if (number := self._playing.get(entrant)) is None:
            return None
        table, seat = self.running[number], self.all[number].lineup.index(entrant)
        return None if table.occupant(seat).stand_in else (table, seat)

    def seat(self, entrant: int) -> None:
        """Take a connected entrant to its running game, if it has one."""
        client, place = self._attendance[entrant].client, self.seat_of(entrant)
        if client and place:
            self._lobby.detach(client)
            place[0].attach(client, place[1])

    def forfeit(self, entrant: int, reason: ForfeitReason) -> None:
        """Hand the entrant's seat to a house bot for the rest of its running game."""
        is_spared = reason == "absent" and self._call_off_for(entrant)
        if (place := self.seat_of(entrant)) and not (is_spared or timing.is_ringing(self.stored)):
            self._tell_forfeit(entrant, reason)
            place[0].set_stand_in(place[1], _ABSENCES[reason])
            self._on_change()

    def call_off(self, number: int) -> None:
        """Stop a running game for good. It counts for nobody, and its players are free again."""
        table, game = self.running.pop(number), self.all[number]
        self._save(evolve(game, called_off=True))
        self._interrupted.discard(number)
        self.on_call_off(table)
        for entrant in [each for each in entrants_of(game) if self._playing.get(each) == number]:
            del self._playing[entrant]
            self._attendance[entrant].timeouts = 0
        self._lobby.resources.outbox.send(self._unload(table, closed=True), CalledOff())
        self._on_change()

    def stop(self) -> None:
        """Take the running games out of memory. They stay in the journal as they are."""
        for table in self.running.values():
            self._unload(table)
        self.running.clear()
        self._playing.clear()
        self._interrupted.clear()
        self.queue = Queue(self._availability)

    def _unload(self, table: Table, *, closed: bool = False) -> list[Client]:
        """Take a table out of memory, and return the entrants' clients that were there."""
        entrants = {each.client for each in self._attendance}
        clients = [client for client in table.clients if client in entrants]
        with table.batch():
            for client in clients:
                table.detach(client)
            table.update(closed=closed)
        self._lobby.unload(table)
        return clients

    def _ring_bell(self) -> None:
        for number, table in list(self.running.items()):
            assert table.game is not None
            if not table.game.bell:
                moved = {turn.seat for turn in _decisions(table)}
                if len(moved) == self.stored.seats:
                    table.game.ring_bell()
                else:
                    self.call_off(number)

    def _call_off_for(self, entrant: int) -> bool:
        """By the clock, call off a game that has not begun for this entrant. Return True if so."""
        if not (self._by_the_clock and (place := self.seat_of(entrant))):
            return False
        if any(turn.seat == place[1] and not turn.timed_out for turn in _decisions(place[0])):
            return False
        self.call_off(self._playing[entrant])
        return True

    def _free_tables(self) -> list[Lineup]:
        between = [at for at in range(len(self._attendance)) if at not in self._playing]
        return self._waiting_room.tables(
            (at for at in between if self._availability(at) is Availability.READY),
            self._now(),
            others_play=bool(self.running),
            others_rest=Availability.SOON in map(self._availability, between),
        )

    def _availability(self, entrant: int) -> Availability:
        removed = self.stored.entrants[entrant].removed
        return Availability.FORFEITS if removed else self._attendance[entrant].availability

    def _still_in(self) -> list[int]:
        """Return the entrants that have a game to finish or to begin."""
        return [
            at
            for at, entrant in enumerate(self.stored.entrants)
            if not entrant.removed
            and (self._by_the_clock or self.queue.count(at) or self.seat_of(at))
        ]

    def _save(self, game: StoredGame) -> None:
        self.all[game.number : game.number + 1] = [game]
        self._lobby.resources.journal.save_tournament_game(self.stored.code, game)

    def _reopen(self, table_id: str) -> Table | None:
        try:
            return self._lobby.by_id(table_id)
        except Refusal as refusal:
            log.warning("A game of tournament %s begins again. %s", self.stored.code, refusal)
            return None

    def _apply_pauses(self, outage: bool) -> None:
        for number, table in self.running.items():
            if outage:
                self._interrupted.add(number)
            elif number in self._interrupted and not any(
                self.seat_of(entrant) and self._availability(entrant) is Availability.MISSING
                for entrant in entrants_of(self.all[number])
            ):
                self._interrupted.remove(number)
            paused = self.stored.paused or number in self._interrupted
            if table.setup.paused != paused:
                table.update(paused=paused)

    def _begin(self, game: StoredGame) -> None:
        """Open and start a game's table, and seat its entrants. Raises Refusal."""
        table = self._lobby.open(
            self.stored.pack,
            seats=self._seats(game),
            options=self.stored.options,
            tournament=self.stored.code,
            paced=game.final,
        )
        table.start()
        if table.game is None:
            self._lobby.unload(table)
            self._lobby.resources.journal.delete(table.stored)
            raise Refusal(Code.RULES_FAILED, "The game could not be dealt.")
        self._save(evolve(game, table_id=table.setup.id))
        self.queue.remove(game.number)
        self._began_at[game.number] = self._now()
        self._follow(game, table)
        for entrant in entrants_of(game):
            if entrant in self._playing:
                self.seat(entrant)
            else:
                self._tell_forfeit(entrant, "clock")
        self._on_change()

    def _seats(self, game: StoredGame) -> tuple[StoredSeat, ...]:
        seats: list[StoredSeat] = []
        for at in game.lineup:
            if at is None:
                taken = [each.name for each in self.stored.entrants] + [s.name for s in seats]
                seats.append(StoredSeat(unique_name("House bot", taken), "house", bot=STAND_IN))
                continue
            entrant, client = self.stored.entrants[at], self._attendance[at].client
            forfeits = self._availability(at) is Availability.FORFEITS
            seats.append(
                StoredSeat(
                    entrant.name,
                    entrant.kind,
                    key=entrant.key and f"{self.stored.code}{at}{_NO_TOKEN}",
                    bot=entrant.bot,
                    stand_in=forfeits,
                    absence=_ABSENCES["clock" if client else "absent"] if forfeits else None,
                    clock=cast(float, self.stored.options["clock"]) or self._attendance[at].clock,
                    circle=client.circle if client else entrant.circle,
                    sum=self._open_sums.pop(at, None),
                )
            )
        return tuple(seats)

    def _follow(self, game: StoredGame, table: Table) -> None:
        assert table.game is not None, "no seat has a value to reveal, so it is dealt at once"
        self.running[game.number] = table
        for seat, entrant in enumerate(game.lineup):
            # Games that are forfeited from the start run side by side, so nobody queues for them.
            if entrant is not None and not table.occupant(seat).stand_in:
                self._playing[entrant] = game.number
        self._waiting_room.pairing.note(game.lineup)
        table.on_chat = partial(self.on_chat, table.setup.code)
        table.game.on_timeout = partial(self._on_timeout, game)
        table.listeners.append(partial(self._on_table_change, game.number))

    def _tell_forfeit(self, entrant: int, reason: ForfeitReason) -> None:
        if client := self._attendance[entrant].client:
            self._lobby.detach(client)
            self._lobby.resources.outbox.send((client,), Forfeited(reason))

    def _on_timeout(self, game: StoredGame, seat: int) -> None:
        entrant = game.lineup[seat]
        if entrant is not None and game.number in self.running:
            for attendance in self._attendance:
                attendance.check_link()
            late = self._attendance[entrant]
            # A person who has walked off would otherwise hold up one table after another.
            may_idle = self._by_the_clock and late.kind == "person"
            if may_idle and self._call_off_for(entrant):
                late.idle = True
            elif late.time_out():
                late.idle = may_idle
                self.forfeit(entrant, "clock")

    def _on_table_change(self, number: int, table: Table) -> None:
        """Store a game's result, in the same commit as its last move."""
        if table.phase != "over":
            return
        if self.running.pop(number, None) is None:
            self._note_sums(number, table)
            return
        assert table.last is not None
        game, referee = self.all[number], table.last.referee
        forfeited = referee.public.forfeited
        seats = cast(tuple[StoredSeat, ...], table.last.stored.setup.seats)
        reasons = (_REASONS.get(seats[seat].absence, "absent") for seat in forfeited)
        self._save(game.with_result(referee, tuple(reasons)))
        if number in self._began_at:
            self.durations.append(self._now() - self._began_at.pop(number))
        self.finished.append(self.all[number])
        self._interrupted.discard(number)
        for entrant in [each for each in entrants_of(game) if self._playing.get(each) == number]:
            del self._playing[entrant]
            self._attendance[entrant].finish_game(forfeited=game.lineup.index(entrant) in forfeited)
        for at, seat in zip(game.lineup, seats, strict=True):
            if at is not None and seat.sum and seat.sum.final and seat.sum.right is None:
                self._open_sums[at] = seat.sum
                if self._by_the_clock:  # There the others are seated without the entrant.
                    self._attendance[at].resting = ADDING_UP
        self._note_sums(number, table)
        # A player who had to ask for the record might be at the next table by then.
        for each in self._attendance:
            if each.client and each.client in table.at_result:
                table.last.send_record(each.client)
        self._on_change()

    def _note_sums(self, number: int, table: Table) -> None:
        """Bring the sums in a finished game's result up to date, as the last ones come after it."""
        game = self.all[number]
        if not (self.stored.options.get("sums") and table.last and game.result):
            return
        seats = cast(tuple[StoredSeat, ...], table.last.stored.setup.seats)
        right, done = zip(*[(seat.sums_right, seat.sums_done) for seat in seats], strict=True)
        if done != game.result.sums_done:
            self._save(evolve(game, result=evolve(game.result, sums_right=right, sums_done=done)))
            self.finished[self.finished.index(game)] = self.all[number]
        for entrant, seat in zip(game.lineup, seats, strict=True):
            is_marked = seat.sum and seat.sum.right is not None
            if entrant is not None and is_marked and self._open_sums.pop(entrant, None):
                present = self._attendance[entrant]
                present.resting = min(present.resting, 2 * BREAK)  # There is a working to read.


def _decisions(table: Table) -> Iterable[Turn]:
    assert table.game is not None
    return (item for item in table.game.referee.log if type(item) is Turn and item.move.prompted)
