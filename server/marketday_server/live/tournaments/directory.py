"""All of a server's tournaments: opening, finding, restoring and unloading them."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.text import quoted
from marketday_protocol.tournaments import CODE_PREFIX, normal_code
from marketday_server.live.journal.damage import unusable
from marketday_server.live.journal.reader import Reader
from marketday_server.live.journal.stored import StoredTournament
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import AddressQuota, past_limit
from marketday_server.live.tables.lobby import Lobby, random_codes
from marketday_server.live.tables.timers import Timer
from marketday_server.live.tournaments import tournament
from marketday_server.live.tournaments.tournament import Tournament

log = logging.getLogger(__name__)


class Directory:
    def __init__(self, lobby: Lobby) -> None:
        self.lobby = lobby
        self.loaded: dict[str, Tournament] = {}
        """Those in memory, by code."""
        self.joined: dict[Client, Tournament] = {}
        """The tournament that each connected client last joined."""
        limits = lobby.resources.limits
        self._per_address = AddressQuota("tournaments", limits.tournaments_per_address)
        self._opened_from: dict[str, str] = {}
        self._deserted_for: dict[str, float] = {}
        self._timer: Timer | None = None

    def open(self, address: str, make: Callable[[str], StoredTournament]) -> Tournament:
        """A new tournament, which `make` describes when given its code. Raises Refusal."""
        limit = self.lobby.resources.limits.tournaments
        if len(self.loaded) >= limit:
            raise past_limit(limit, "tournaments on this server")
        with self.reading() as read:
            codes = (CODE_PREFIX + code for code in random_codes())
            stored = make(next(code for code in codes if not read.tournament(code)))
        self._per_address.take(address)
        self._opened_from[stored.code] = address
        self.lobby.resources.journal.save_tournament(stored)
        return self._add(Tournament(self.lobby, stored, ()))

    def by_code(self, typed: str) -> Tournament:
        """From memory, or else from the journal. Raises Refusal."""
        code = normal_code(typed)
        if found := self.loaded.get(code):
            return found
        with self.reading() as read:
            stored, games = read.tournament(code), read.tournament_games(code)
        if stored is None:
            text = f"There is no tournament {quoted(typed)}: ask its organiser for the code."
            raise Refusal(Code.UNKNOWN_TABLE, text)
        self.lobby.resources.journal.save_tournament(stored)
        return self._add(Tournament(self.lobby, stored, games))

    def by_key(self, key: str) -> Tournament | None:
        """The one whose organiser's token has this hash. Raises Refusal."""
        with self.reading() as read:
            code = read.tournament_code(key)
        return self.by_code(code) if code else None

    def of(self, client: Client) -> Tournament | None:
        """The tournament that the client organises, plays in or watches."""
        joined = self.joined.get(client)
        return joined if joined and client in joined.members else None

    def disconnect(self, client: Client) -> None:
        if joined := self.joined.pop(client, None):
            joined.disconnect(client)

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """Read the journal with all changes so far in it. Raises Refusal."""
        try:
            yield self.lobby.resources.journal.read
        except Refusal:
            raise
        except (MarketDayError, sqlite3.Error) as error:
            raise Refusal(Code.DAMAGED, f"The server cannot read that: {error}") from None

    def restore(self) -> None:
        """Bring back every open tournament that can be. Raises sqlite3.Error."""
        for code in self.lobby.resources.journal.read.open_tournaments():
            try:
                self.by_code(code)
            except Refusal as refusal:
                log.warning("Tournament %s was left alone. %s", quoted(code), refusal)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        for each in self.loaded.values():
            each.close()

    def _add(self, new: Tournament) -> Tournament:
        self.loaded[new.stored.code] = new
        self._set_timer()
        return new

    def _set_timer(self) -> None:
        if self.loaded and self._timer is None:
            self._timer = self.lobby.resources.timers.after(tournament.INTERVAL, self._tick)

    def _tick(self) -> None:
        self._timer = None
        self._set_timer()
        for code, each in list(self.loaded.items()):
            each.pass_time(tournament.INTERVAL)
            before = self._deserted_for.get(code, 0)
            deserted = self._deserted_for[code] = (
                0 if each.members else before + tournament.INTERVAL
            )
            over = each.stored.phase == "over"
            if deserted > (0 if over else self.lobby.resources.limits.abandoned):
                self._unload(each)

    def _unload(self, old: Tournament) -> None:
        """It stays in the journal, and comes back when someone asks for it."""
        code = old.stored.code
        old.close()
        old.games.stop()
        del self.loaded[code], self._deserted_for[code]
        if code in self._opened_from:
            self._per_address.release(self._opened_from.pop(code))
        self.lobby.resources.journal.save_tournament(old.stored, shelved=True)
        self.lobby.resources.outbox.flush_soon()


@contextmanager
def open_directory(lobby: Lobby) -> Iterator[Directory]:
    """A directory with the journal's unfinished tournaments restored. Raises MarketDayError."""
    directory = Directory(lobby)
    try:
        try:
            directory.restore()
        except sqlite3.Error as error:
            raise unusable(lobby.resources.journal.path, error) from None
        yield directory
    finally:
        directory.close()
