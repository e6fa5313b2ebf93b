"""One tournament: who is in it, and the way from the first entry to the last standings."""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from math import ceil
from typing import Any

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.text import quoted
from marketday_protocol.tournaments import MAX_ENTRANTS, Entered, Entrant, Holdup, TournamentInfo
from marketday_server.arena.competition.schedule import schedule
from marketday_server.arena.competition.standings import GameResult, standings
from marketday_server.engine.rules import replaced
from marketday_server.live.journal.stored import StoredEntrant, StoredGame, StoredTournament
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.seating import unique_name
from marketday_server.live.tournaments import attendance
from marketday_server.live.tournaments.attendance import Attendance
from marketday_server.live.tournaments.featured import FeaturedGame
from marketday_server.live.tournaments.games import Games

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
        self.organisers: list[Client] = []
        self.deserted_for = 0.0
        """The seconds for which nobody has been connected."""
        self._lobby, self._outbox = lobby, lobby.resources.outbox
        self._attendance = [Attendance(entrant.kind) for entrant in stored.entrants]
        self._changed = asyncio.Event()
        self._advancing: asyncio.Handle | None = None
        self._holdup: Holdup | None = None
        self._ranking: list[Entrant] = []
        self._ranked: tuple[int, tuple[StoredEntrant, ...]] = (0, ())
        """The number of results and the entrants from which `_ranking` was made."""
        self.games = Games(lobby, stored, self._attendance, self._on_change)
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

    def info(self) -> TournamentInfo:
        stored = self.stored
        ranked = self._ranked[1] if self._ranking else stored.entrants
        index = {entrant.name: at for at, entrant in enumerate(ranked)}

        def current(row: Entrant) -> Entrant:
            client = self._attendance[index[row.name]].client
            place = self.games.seat_of(index[row.name])
            connected = row.kind == "house" or client is not None
            name, table = stored.entrants[index[row.name]].name, place and place[0].setup.code
            return evolve(row, name=name, connected=connected, table=table)

        winner = champion(self._ranking) if stored.phase == "over" else None
        return TournamentInfo(
            tournament=stored.code,
            game=stored.pack.tag.name,
            seats=stored.seats,
            games=stored.games,
            starts_at=stored.starts_at,
            final=stored.final,
            phase=stored.phase,
            paused=stored.paused,
            played=self._ranked[0],
            scheduled=len(self.games.all),
            entrants=tuple(map(current, self._ranking or map(unranked, stored.entrants))),
            holdup=self._holdup,
            champion=winner,
            drawn_final=drawn_final(self.games.finished, winner),
        )

    # Members

    def add_organiser(self, client: Client) -> None:
        self.organisers.append(client)
        self._welcome(client)
        self._tell_room()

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
        """Withdraw an entrant before the start. After it, forfeit its game or end its break."""
        at = self._entrant_of(client)
        if at is None:
            self.disconnect(client)
        elif self.stored.phase == "waiting":
            self._withdraw(at)
        else:
            self.games.forfeit(at, "left")
            self._lobby.detach(client)
            self._attendance[at].resting = 0
            self._on_change()

    def disconnect(self, client: Client) -> None:
        if (at := self._entrant_of(client)) is not None:
            self._attendance[at].client = None
            self._on_change()
        elif client in self.organisers:
            self.organisers.remove(client)
            self._tell_room()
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
            self._withdraw(at)
        else:
            removed = evolve(self.stored.entrants[at], removed=True)
            self._update(entrants=replaced(self.stored.entrants, at, removed))

    def start(self) -> None:
        self._check_waiting()
        if not any(entrant.key for entrant in self.stored.entrants):
            raise Refusal(Code.BAD_SEATS, "Nobody has entered yet.")
        log.info("Tournament %s starts.", self.stored.code)
        self._update(phase="playing")

    def pause(self, paused: bool) -> None:
        self._check_not_over()
        if self.stored.phase == "waiting":
            raise Refusal(Code.NOT_STARTED, "The tournament has not started.")
        self._update(paused=paused)
        self._advance_games()

    def go_on(self) -> None:
        """Stop waiting for those who hold the event up. They forfeit until they are back."""
        self._check_not_over()
        if not (awaited := self.games.awaited()):
            raise Refusal(Code.OTHER, "The tournament is not waiting for anyone who is missing.")
        for at in awaited:
            self._attendance[at].given_up = True
        self._update(paused=False)
        self._advance_games()

    def end(self) -> None:
        """End the tournament now. Games that are still running do not count."""
        self._check_not_over()
        self._featured.stop()
        self.games.stop()
        self._holdup = None
        log.info("Tournament %s is over.", self.stored.code)
        self._update(phase="over", paused=False)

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
        if self._holdup and self._holdup.minutes == 0 and not self.stored.paused:
            self.go_on()
        self._featured.pass_time(seconds, [row.name for row in self._ranking])

    def close(self) -> None:
        self._task.cancel()
        self._featured.stop()
        if self._advancing:
            self._advancing.cancel()

    async def _run(self) -> None:
        """Do in a thread what is too slow for the event loop, and then send the standings."""
        while await self._changed.wait():
            self._changed.clear()
            stored = self.stored
            if stored.phase == "playing" and not self.games.all:
                sizes = (len(stored.entrants), stored.seats, stored.games)
                rounds = await asyncio.to_thread(schedule, *sizes, stored.code)
                if self.stored.phase == "playing":
                    self.games.add(lineup for tables in rounds for lineup in tables)
                    self._advance_games()
            if self._ranking_is_stale():
                games, entrants = list(self.games.finished), self.stored.entrants
                lowest_wins = GAMES[self.stored.pack.tag.name].lowest_wins
                self._ranking = await asyncio.to_thread(rank, entrants, games, lowest_wins)
                self._ranked = (len(games), entrants)
            if self.games.all and self.games.done and not self._ranking_is_stale():
                self._next_phase()
            self._send_info(self.members)
            await asyncio.sleep(INTERVAL)

    def _ranking_is_stale(self) -> bool:
        current = (len(self.games.finished), self.stored.entrants)
        return self.stored.phase != "waiting" and self._ranked != current

    def _next_phase(self) -> None:
        stored = self.stored
        names = [entrant.name for entrant in stored.entrants]
        best = [names.index(row.name) for row in self._ranking[: stored.seats] if row.rank]
        if stored.phase == "playing" and stored.final and best:
            self.games.add([(*best, *[None] * (stored.seats - len(best)))], final=True)
            for at in best:
                self._attendance[at].given_up = False  # The final is worth asking again.
            self._update(phase="final")
        elif stored.phase != "over":
            self.end()

    # Changes

    def _add(self, entrant: StoredEntrant) -> int:
        self._check_waiting()
        entrants = self.stored.entrants
        if len(entrants) >= MAX_ENTRANTS:
            raise past_limit(MAX_ENTRANTS, "entrants in a tournament")
        name = unique_name(entrant.name, (other.name for other in entrants))
        self._attendance.append(Attendance(entrant.kind))
        self._update(entrants=(*entrants, evolve(entrant, name=name)))
        return len(entrants)

    def _withdraw(self, at: int) -> None:
        del self._attendance[at]
        self._update(entrants=self.stored.entrants[:at] + self.stored.entrants[at + 1 :])

    def _start_if_full(self) -> None:
        starts_at = self.stored.starts_at
        if starts_at and len(self.stored.entrants) >= starts_at:
            with suppress(Refusal):  # It has started, or has only house bots so far.
                self.start()

    def _update(self, **changes: Any) -> None:
        self.games.stored = evolve(self.stored, **changes)
        self._lobby.resources.journal.save_tournament(self.stored)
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
        if (holdup := self._current_holdup()) != self._holdup:
            self._holdup = holdup
            self._changed.set()

    def _current_holdup(self) -> Holdup | None:
        if not (awaited := self.games.awaited()):
            return None
        left = attendance.UNATTENDED_WAIT - min(self._attendance[at].away for at in awaited)
        return Holdup(
            missing=tuple(self.stored.entrants[at].name for at in awaited),
            outage=self.games.outage,
            minutes=max(0, ceil(left / 60)) if self.stored.starts_at else None,
        )

    def _check_waiting(self) -> None:
        self._check_not_over()
        if self.stored.phase != "waiting":
            raise Refusal(Code.ALREADY_STARTED, "That tournament has started: you can watch it.")

    def _check_not_over(self) -> None:
        if self.stored.phase == "over":
            raise Refusal(Code.GAME_OVER, "That tournament is over.")

    # Sending

    def _entrant_of(self, client: Client) -> int | None:
        return next((at for at, each in enumerate(self._attendance) if each.client is client), None)

    def _welcome(self, client: Client, name: str | None = None, token: str | None = None) -> None:
        self._lobby.detach(client)
        self._outbox.send((client,), Entered(self.stored.code, name, token))
        self._send_info((client,))

    def _dismiss(self, at: int, refusal: Refusal) -> None:
        if client := self._attendance[at].client:
            self._attendance[at].client = None
            self._lobby.detach(client)
            self._outbox.refuse(client, refusal)

    def _send_info(self, clients: Collection[Client]) -> None:
        """Send the standings. Those that say `over` are the last, so they must be complete."""
        if not (self.stored.phase == "over" and self._ranking_is_stale()):
            self._outbox.send(clients, self.info())


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled():
        log.error("A tournament has stopped. Restart the server.", exc_info=task.exception())


def _removed() -> Refusal:
    return Refusal(Code.REMOVED, "The organiser has removed you from the tournament.")


# Standings


def unranked(entrant: StoredEntrant) -> Entrant:
    return Entrant(entrant.name, entrant.kind, False, None, 0, 0.0, 0, None, entrant.removed)


def rank(
    entrants: Sequence[StoredEntrant], games: Sequence[StoredGame], lowest_wins: bool = False
) -> list[Entrant]:
    """Return a row for each entrant, the best first, without `connected` and `table`.

    The finalists come first, as they were placed in the final. House bots and removed entrants
    come last, with no rank, and nobody has one until one of the others has played a game through.
    With many games this is too slow for the event loop.
    """
    played = [(game, game.result) for game in games if game.result]
    results = [
        GameResult(game.number, game.lineup, result.winners, result.scores, result.forfeited)
        for game, result in played
    ]
    places = {
        game.lineup[seat]: (place, seat)  # Finalists are seated by rank, so that decides a tie.
        for game, result in played
        if game.final
        for seat, place in enumerate(result.places)
    }
    names = [entrant.name for entrant in entrants]
    order = standings(names, results, lowest_wins=lowest_wins)
    order.sort(key=lambda row: (row.entrant not in places, places.get(row.entrant)))
    competing = {at for at, entrant in enumerate(entrants) if not (entrant.bot or entrant.removed)}
    begun = any(row.games > row.forfeits for row in order if row.entrant in competing)
    ranked: list[Entrant] = []
    others: list[Entrant] = []
    for standing in order:
        entrant = entrants[standing.entrant]
        row = evolve(
            unranked(entrant),
            games=standing.games,
            wins=float(standing.wins),
            forfeits=standing.forfeits,
        )
        if standing.entrant in competing:
            ranked.append(evolve(row, rank=len(ranked) + 1 if begun else None))
        else:
            others.append(row)
    return ranked + others


def champion(ranking: Sequence[Entrant]) -> str | None:
    """Return the name at the top of the last standings, if anyone is ranked."""
    return next((row.name for row in ranking if row.rank == 1), None)


def drawn_final(games: Sequence[StoredGame], champion: str | None) -> tuple[str, ...]:
    """Return the finalists who drew for first place, if only the seeding made the champion."""
    final = next((game.result for game in games if game.final), None) if champion else None
    if final is None or champion not in final.names:
        return ()
    best = final.places[final.names.index(champion)]
    level = tuple(name for seat, name in enumerate(final.names) if final.places[seat] == best)
    return level if len(level) > 1 else ()
