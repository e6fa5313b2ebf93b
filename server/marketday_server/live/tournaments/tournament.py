"""One tournament: who is in it, and the way from the first entry to the last standings."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from statistics import median_high
from typing import Any

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.text import quoted
from marketday_protocol.tournaments import MAX_ENTRANTS, Entered, TournamentInfo
from marketday_server.arena.competition.schedule import schedule
from marketday_server.engine.rules import replaced
from marketday_server.live.journal.stored import StoredEntrant, StoredGame, StoredTournament
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.seating import unique_name
from marketday_server.live.tournaments import timing
from marketday_server.live.tournaments.attendance import Attendance
from marketday_server.live.tournaments.featured import FeaturedGame
from marketday_server.live.tournaments.games import Games
from marketday_server.live.tournaments.oversight import Oversight
from marketday_server.live.tournaments.report import Report, takes_entrants

INTERVAL = 0.5
"""The seconds between two notices of the standings, and between two looks at who is absent."""
log = logging.getLogger(__name__)


class Tournament:
    """A tournament. When one of its methods raises Refusal, nothing has changed."""

    def __init__(
        self,
        lobby: Lobby,
        stored: StoredTournament,
        games: Iterable[StoredGame],
        on_change: Callable[[], None],
    ) -> None:
        self._tell_room = on_change
        self.deserted_for = 0.0
        """The seconds for which nobody has been connected."""
        self._lobby, self._outbox = lobby, lobby.resources.outbox
        self._attendance = [Attendance(entrant.kind) for entrant in stored.entrants]
        self._changed = asyncio.Event()
        self._advancing: asyncio.Handle | None = None
        self.games = Games(lobby, stored, self._attendance, self._on_change)
        self._oversight = Oversight(self._outbox, self.games)
        self.organisers = self._oversight.organisers
        self._report = Report(self._outbox, self.games, self._attendance)
        self.games.restore(game for game in games if game.result or stored.phase != "over")
        self._featured = FeaturedGame(lobby, self.games)
        self._task = asyncio.create_task(self._run())
        self._task.add_done_callback(_log_failure)
        self._on_change()

    @property
    def stored(self) -> StoredTournament:
        return self.games.stored

    @property
    def members(self) -> list[Client]:
        """The organiser, the entrants and the watchers that are connected."""
        entrants = [each.client for each in self._attendance if each.client]
        return [*self.organisers, *entrants, *self.watchers]

    @property
    def watchers(self) -> list[Client]:
        return self._featured.watchers

    @property
    def connected(self) -> int:
        """The number of entrants that are connected."""
        return sum(each.client is not None for each in self._attendance)

    @property
    def has_room(self) -> bool:
        return takes_entrants(self.stored)

    @property
    def is_on(self) -> bool:
        """Return whether someone runs it, so that the room sends people and the TV there."""
        return bool(self.organisers) or timing.is_on_offer(self.stored)

    def info(self) -> TournamentInfo:
        return self._report.info()

    # Members

    def add_organiser(self, client: Client) -> None:
        self._welcome(client)
        self._oversight.add(client)
        self._store(timing.kept_on_offer(self.stored))

    def add_watcher(self, client: Client) -> None:
        limit = self._lobby.resources.limits.spectators
        if len(self._featured.watchers) >= limit:
            raise past_limit(limit, "watchers of a tournament")
        self._welcome(client)
        self._featured.add(client)

    def enter(self, client: Client, entrant: StoredEntrant, token: str) -> None:
        """Add an entrant, or connect the client as the one with the same key or person."""
        at = self._entry_of(client, entrant)
        at = self._add(entrant) if at is None else at
        if self.stored.entrants[at].removed:
            raise _removed()
        self._dismiss(at, Refusal(Code.REPLACED, "Your entry was opened somewhere else."))
        self._attendance[at].connect(client)
        client.seated_as(self.stored.entrants[at].kind)
        self._welcome(client, self.stored.entrants[at].name, token)
        self.games.seat(at)
        self._on_change()
        self._start_if_full()

    def _entry_of(self, client: Client, entrant: StoredEntrant) -> int | None:
        for at, each in enumerate(self.stored.entrants):
            if each.key == entrant.key:
                return at
        for at, each in enumerate(self.stored.entrants):
            if client.identity and each.person == client.identity.person:
                if client.identity.may_use(each.person, each.circle):
                    return at
                text = "Only your earlier device or the host can give you your place back."
                raise Refusal(Code.NOT_VOUCHED, text)
        return None

    def rename(self, person: str, name: str) -> None:
        """Give a person's entry another name, also in its running game."""
        for at, entrant in enumerate(entrants := self.stored.entrants):
            if entrant.person == person and self.stored.phase != "over":
                name = unique_name(name, (other.name for other in entrants if other is not entrant))
                self._update(entrants=replaced(entrants, at, evolve(entrant, name=name)))
                if client := self._attendance[at].client:
                    self._outbox.send((client,), Entered(self.stored.code, name, None))
                if place := self.games.seat_of(at):
                    table, seat = place
                    table.change_player(seat, evolve(table.occupant(seat), name=name))

    def leave(self, client: Client) -> None:
        """Carry out a plain `leave`, which after the start takes an entrant only from its game."""
        if self._entrant_of(client) is None or self.stored.phase == "waiting":
            self.withdraw(client)
        else:
            self.leave_game(client)

    def leave_game(self, client: Client) -> None:
        """Forfeit an entrant's game, or end its break."""
        if (at := self._entrant_of(client)) is not None:
            self.games.forfeit(at, "left")
            self._lobby.detach(client)
            self._attendance[at].resting, self._attendance[at].idle = 0, False
            self._on_change()

    def withdraw(self, client: Client) -> None:
        """Let a member go. An entrant that has started keeps its results, and may come back."""
        at = self._entrant_of(client)
        if at is not None and self.stored.phase == "waiting":
            self._strike(at)
        elif at is not None:
            self.leave_game(client)
            self._attendance[at].given_up = True
        self.disconnect(client)

    def disconnect(self, client: Client) -> None:
        if (at := self._entrant_of(client)) is not None:
            self._attendance[at].client = None
            self._on_change()
        elif client in self.organisers:
            self.organisers.remove(client)
            self._store(timing.kept_on_offer(self.stored))
        elif client in self._featured.watchers:
            self._featured.remove(client)

    # The organiser's controls

    def add_house_bot(self, bot: StoredEntrant) -> None:
        self._add(bot)
        self._start_if_full()

    def remove(self, name: str) -> None:
        """Remove an entrant. After the start, it loses its rank and forfeits its other games."""
        self._check_not_over()
        names = [entrant.name.casefold() for entrant in self.stored.entrants]
        if name.casefold() not in names:
            raise Refusal(Code.BAD_NAME, f"No entrant is called {quoted(name)}.")
        at = names.index(name.casefold())
        self._dismiss(at, _removed())
        if self.stored.phase == "waiting":
            self._strike(at)
        else:
            removed = evolve(self.stored.entrants[at], removed=True)
            self._update(entrants=replaced(self.stored.entrants, at, removed))

    def start(self) -> None:
        self._check_not_over()
        if self.stored.phase != "waiting":
            raise Refusal(Code.ALREADY_STARTED, "The tournament has started.")
        if not any(entrant.key for entrant in self.stored.entrants):
            raise Refusal(Code.BAD_SEATS, "Nobody has entered yet.")
        log.info("Tournament %s starts.", self.stored.code)
        self._store(timing.started(self.stored))

    def pause(self, paused: bool) -> None:
        self._check_not_over()
        if self.stored.phase == "waiting":
            raise Refusal(Code.NOT_STARTED, "The tournament has not started.")
        self._store(timing.paused(self.stored, on=paused))
        self._advance_games()

    def close_entry(self, closed: bool) -> None:
        self._check_not_over()
        self._update(entry_closed=closed)

    def switch_chat(self, on: bool) -> None:
        self._check_not_over()
        self._update(options=self.stored.options | {"chat": on})
        for table in list(self._lobby.tables.values()):
            if table.setup.tournament == self.stored.code and table.on_chat:
                table.update(options=table.setup.options | {"chat": on})

    def go_on(self) -> None:
        """Stop waiting for those who hold the event up. They forfeit until they are back."""
        self._check_not_over()
        if not (awaited := self.games.awaited()):
            raise Refusal(Code.OTHER, "The tournament is not waiting for anyone who is missing.")
        for at in awaited:
            self._attendance[at].given_up = True
        self.pause(False)

    def end(self) -> None:
        """Ring the bell, with no final to follow. Asked again, give up on games that still run."""
        self._check_not_over()
        for number in list(self.games.running) if self.stored.ended else ():
            self.games.call_off(number)
        self._update(ended=True)
        self._advance_games()
        if self.stored.phase == "waiting":
            self._finish()

    # Time

    def pass_time(self, seconds: float) -> None:
        self.deserted_for = 0 if self.members else self.deserted_for + seconds
        if self.stored.phase in ("waiting", "over"):
            return
        # With nobody at all connected, it is the server that is cut off.
        if not (self.deserted_for or self.stored.paused):
            outage = self.games.outage
            for each in self._attendance:
                each.pass_time(seconds, outage=outage)
        self._advance_games()
        holdup = self._report.holdup
        if holdup and holdup.minutes == 0 and not self.stored.paused:
            self.go_on()
        self._oversight.pass_time(seconds)
        self._featured.pass_time(seconds, [row.name for row in self._report.ranking.rows.values()])
        if self.stored.phase == "final":
            self._featured.show_final(self._onlookers())

    def _onlookers(self) -> list[Client]:
        """Return the people who have no game, and have seen the result of their last."""
        return [
            each.client
            for at, each in enumerate(self._attendance)
            if each.client and each.kind == "person" and each.resting <= 0
            if not self.games.seat_of(at)
        ]

    def close(self) -> None:
        self._task.cancel()
        self._featured.stop()
        if self._advancing:
            self._advancing.cancel()

    async def _run(self) -> None:
        """Do in a thread what is too slow for the event loop, and then send the standings."""
        while await self._changed.wait():
            self._changed.clear()
            if self.stored.phase == "playing" and not (self.stored.minutes or self.games.all):
                await self._draw_schedule()
            await self._report.update(self._lobby.resources.bots)
            if self.games.done and not self._report.is_stale:
                self._next_phase()
            self._report.send(self.members)
            await asyncio.sleep(INTERVAL)

    async def _draw_schedule(self) -> None:
        stored, drawn = self.stored, len(self.stored.entrants)
        rounds = await asyncio.to_thread(schedule, drawn, stored.seats, stored.games, stored.code)
        self.games.add(lineup for tables in rounds for lineup in tables)
        for latecomer in range(drawn, len(self.stored.entrants)):
            self.games.fit_in(latecomer)
        self._advance_games()

    def _next_phase(self) -> None:
        stored = self.stored
        best = [at for at, row in self._report.ranking.rows.items() if row.rank][: stored.seats]
        if stored.phase == "playing" and stored.final and best and not stored.ended:
            self.games.add([(*best, *[None] * (stored.seats - len(best)))], final=True)
            for at in best:  # The final is worth asking again.
                self._attendance[at].given_up = self._attendance[at].idle = False
            self._update(phase="final")
        elif stored.phase != "over":
            self._finish()

    def _finish(self) -> None:
        self._featured.stop()
        self.games.stop()
        log.info("Tournament %s is over.", self.stored.code)
        self._update(phase="over", paused=False)

    # Changes

    def _add(self, entrant: StoredEntrant) -> int:
        self._check_not_over()
        if not self.has_room:
            text = "That tournament takes no more entrants: you can watch it."
            raise Refusal(Code.ALREADY_STARTED, text)
        entrants = self.stored.entrants
        if len(entrants) >= MAX_ENTRANTS:
            raise past_limit(MAX_ENTRANTS, "entrants in a tournament")
        name = unique_name(entrant.name, (other.name for other in entrants))
        entrant = evolve(entrant, name=name, late=self._gone_by())
        self._attendance.append(Attendance(entrant.kind))
        self._update(entrants=(*entrants, entrant))
        if self.games.all and not self.stored.minutes:
            self.games.fit_in(len(entrants))
        return len(entrants)

    def _gone_by(self) -> float:
        """Return the part of the tournament that has gone by, from 0 to 1."""
        stored = self.stored
        if not self.games.all:
            return 0
        if stored.minutes:
            return max(0, 1 - (timing.seconds_left(stored) or 0) / (60 * stored.minutes))
        to_begin = map(self.games.queue.count, range(len(stored.entrants)))
        return 1 - median_high(to_begin) / stored.games

    def _strike(self, at: int) -> None:
        del self._attendance[at]
        self._update(entrants=self.stored.entrants[:at] + self.stored.entrants[at + 1 :])

    def _start_if_full(self) -> None:
        starts_at = self.stored.starts_at
        if starts_at and len(self.stored.entrants) >= starts_at:
            with suppress(Refusal):  # It has started, or has only house bots so far.
                self.start()

    def _update(self, **changes: Any) -> None:
        self._store(evolve(self.stored, **changes))

    def _store(self, stored: StoredTournament) -> None:
        self.games.stored = stored
        self._lobby.resources.journal.save_tournament(stored)
        self._on_change()

    def _on_change(self) -> None:
        """Begin games in a later turn of the loop, as a table may be in the middle of a change."""
        self._changed.set()
        self._tell_room()
        self._outbox.flush_soon()
        if self._advancing is None:
            self._advancing = asyncio.get_running_loop().call_soon(self._advance)

    def _advance(self) -> None:
        self._advancing = None
        self._advance_games()

    def _advance_games(self) -> None:
        self.games.advance()
        if self._report.has_news():
            self._changed.set()

    def _check_not_over(self) -> None:
        if self.stored.phase == "over":
            raise Refusal(Code.GAME_OVER, "That tournament is over.")

    # Sending

    def _entrant_of(self, client: Client) -> int | None:
        return next((at for at, each in enumerate(self._attendance) if each.client is client), None)

    def _welcome(self, client: Client, name: str | None = None, token: str | None = None) -> None:
        self._lobby.detach(client)
        self._outbox.send((client,), Entered(self.stored.code, name, token))
        self._report.send((client,))

    def _dismiss(self, at: int, refusal: Refusal) -> None:
        if client := self._attendance[at].client:
            self._attendance[at].client = None
            self._lobby.detach(client)
            self._outbox.refuse(client, refusal)


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled():
        log.error("A tournament has stopped. Restart the server.", exc_info=task.exception())


def _removed() -> Refusal:
    return Refusal(Code.REMOVED, "The organiser has removed you from the tournament.")
