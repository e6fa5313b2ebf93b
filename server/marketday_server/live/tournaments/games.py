"""A tournament's games: which can begin, who forfeits, and how each ended."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.notices import Absence
from marketday_protocol.tournaments import Forfeited, ForfeitReason
from marketday_server.engine.house_bots import STAND_IN
from marketday_server.live.journal.stored import StoredGame, StoredSeat, StoredTournament
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.seating import unique_name
from marketday_server.live.tables.table import Table
from marketday_server.live.tournaments.attendance import Attendance, Availability, is_outage

_NO_TOKEN = "-"
"""This ends a seat's key, so that no token fits and only the tournament seats anyone there."""
_ABSENCES: dict[ForfeitReason, Absence] = {
    "absent": "disconnected",
    "clock": "idle",
    "left": "left",
}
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
        self._lobby = lobby
        self._attendance = attendance
        self._on_change = on_change
        self._to_play: dict[int, set[int]] = {}
        """The numbers of each entrant's games that have not begun."""
        self._playing: dict[int, int] = {}
        """The number of each entrant's running game."""
        self._interrupted: set[int] = set()
        """The running games that an outage or a restart has paused until their players are back."""

    @property
    def done(self) -> bool:
        return len(self.finished) == len(self.all)

    @property
    def outage(self) -> bool:
        """Return whether play is paused because most who still have games were lost at once."""
        return is_outage([self._attendance[entrant] for entrant in self._still_in()])

    def awaited(self) -> list[int]:
        """Return the missing entrants that hold up the whole event, if it is held up."""
        possible = (Availability.READY, Availability.SOON, Availability.FORFEITS)
        if not self.outage and (self.running or self._games_among(*possible)):
            return []
        return [at for at in self._still_in() if self._availability(at) is Availability.MISSING]

    def add(self, lineups: Iterable[tuple[int | None, ...]], *, final: bool = False) -> None:
        """Schedule more games."""
        for lineup in lineups:
            game = StoredGame(len(self.all), lineup, final)
            self.all.append(game)
            self._save(game)
            self._queue(game)

    def restore(self, games: Iterable[StoredGame]) -> None:
        """Go on from the journal. A running game whose table is damaged is played again."""
        self.all = list(games)
        for game in self.all:
            if game.result:
                self.finished.append(game)
            elif table := game.table_id and self._reopen(game.table_id):
                self._interrupted.add(game.number)
                self._follow(game, table)
            else:
                self._queue(game)
        self._apply_pauses(self.outage)

    def advance(self) -> None:
        """Pause or forfeit for the missing, and begin each game whose players are free."""
        for entrant in list(self._playing):
            lost = self._availability(entrant) is Availability.FORFEITS
            if lost or self._attendance[entrant].grace_is_over:
                self.forfeit(entrant, "absent")
        self._apply_pauses(outage := self.outage)
        if outage or self.stored.paused:
            return
        for game in self._next_games():
            if self._playing.keys().isdisjoint(_entrants(game)):
                try:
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
        if place := self.seat_of(entrant):
            self._tell_forfeit(entrant, reason)
            place[0].set_stand_in(place[1], _ABSENCES[reason])
            self._on_change()

    def stop(self) -> None:
        """Take the running games out of memory. They stay in the journal as they are."""
        for table in self.running.values():
            for client in table.clients:
                if client.seat is not None:
                    table.detach(client)
            self._lobby.unload(table)
        self.running.clear()
        self._playing.clear()
        self._to_play.clear()
        self._interrupted.clear()

    def _availability(self, entrant: int) -> Availability:
        removed = self.stored.entrants[entrant].removed
        return Availability.FORFEITS if removed else self._attendance[entrant].availability

    def _still_in(self) -> list[int]:
        """Return the entrants that have a game to finish or to begin."""
        return [
            at
            for at, entrant in enumerate(self.stored.entrants)
            if not entrant.removed and (self._to_play.get(at) or self.seat_of(at))
        ]

    def _games_among(self, *allowed: Availability, free: bool = False) -> list[StoredGame]:
        """Return the games not yet begun whose players are all as `allowed`, and perhaps free."""
        players = {
            entrant
            for entrant in self._to_play
            if not (free and entrant in self._playing) and self._availability(entrant) in allowed
        }
        numbers = sorted(set().union(*(self._to_play[entrant] for entrant in players)))
        return [self.all[n] for n in numbers if players.issuperset(_entrants(self.all[n]))]

    def _next_games(self) -> list[StoredGame]:
        """Return the games that could begin, in order.

        Those with a forfeit wait until all others have begun, so that a returner has lost few.
        """
        games = self._games_among(Availability.READY, Availability.FORFEITS, free=True)
        whole = [
            game
            for game in games
            if Availability.FORFEITS not in map(self._availability, _entrants(game))
        ]
        if whole or not games or self._games_among(Availability.READY, Availability.SOON):
            return whole
        return games

    def _queue(self, game: StoredGame) -> None:
        for entrant in _entrants(game):
            self._to_play.setdefault(entrant, set()).add(game.number)

    def _save(self, game: StoredGame) -> None:
        self.all[game.number] = game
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
                for entrant in _entrants(self.all[number])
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
        self._follow(game, table)
        for entrant in _entrants(game):
            self._to_play[entrant].remove(game.number)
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
            seats.append(
                StoredSeat(
                    entrant.name,
                    entrant.kind,
                    key=entrant.key and f"{self.stored.code}{at}{_NO_TOKEN}",
                    bot=entrant.bot,
                    stand_in=self._availability(at) is Availability.FORFEITS,
                    clock=cast(float, self.stored.options["clock"]) or self._attendance[at].clock,
                    circle=client.circle if client else entrant.circle,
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
            if self._attendance[entrant].time_out():
                self.forfeit(entrant, "clock")

    def _on_table_change(self, number: int, table: Table) -> None:
        """Store a game's result, in the same commit as its last move."""
        if table.phase != "over" or self.running.pop(number, None) is None:
            return
        assert table.last is not None
        game, referee = self.all[number], table.last.referee
        forfeited = referee.public.forfeited
        self._save(game.with_result(referee))
        self.finished.append(self.all[number])
        self._interrupted.discard(number)
        for entrant in [each for each in _entrants(game) if self._playing.get(each) == number]:
            del self._playing[entrant]
            self._attendance[entrant].finish_game(forfeited=game.lineup.index(entrant) in forfeited)
        # A player who had to ask for the record might be at the next table by then.
        for client, shown in table.at_result.items():
            if shown.seat is not None:
                table.last.send_record(client)
        self._on_change()


def _entrants(game: StoredGame) -> list[int]:
    return [entrant for entrant in game.lineup if entrant is not None]
