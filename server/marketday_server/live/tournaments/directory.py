"""All of a server's tournaments: opening, finding, restoring and unloading them."""

import logging

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.text import quoted
from marketday_protocol.tournaments import CODE_PREFIX, normal_code
from marketday_server.live.journal.stored import StoredGame, StoredTournament
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import AddressQuota, past_limit
from marketday_server.live.tables.lobby import Lobby, random_codes
from marketday_server.live.tables.timers import Timer
from marketday_server.live.tournaments import tournament
from marketday_server.live.tournaments.tournament import Tournament

log = logging.getLogger(__name__)


class Directory:
    """A server's tournaments. The methods that open or find one raise Refusal."""

    def __init__(self, lobby: Lobby) -> None:
        self.lobby = lobby
        self.loaded: dict[str, Tournament] = {}
        """The tournaments in memory, by code."""
        self.joined: dict[Client, Tournament] = {}
        """The tournament that each connected client last joined."""
        self._journal, self._limits = lobby.resources.journal, lobby.resources.limits
        self._per_address = AddressQuota("tournaments", self._limits.tournaments_per_address)
        self._timer = Timer(lobby.resources.timers)

    def free_code(self) -> str:
        with self._journal.reading() as read:
            codes = (CODE_PREFIX + code for code in random_codes())
            return next(code for code in codes if not read.tournament(code))

    def open(self, stored: StoredTournament, address: str) -> Tournament:
        if len(self.loaded) >= self._limits.tournaments:
            raise past_limit(self._limits.tournaments, "tournaments on this server")
        self._per_address.take(stored.code, address)
        return self._add(stored, [])

    def by_code(self, typed: str) -> Tournament:
        """Return a tournament from memory, or else from the journal."""
        code = normal_code(typed)
        if found := self.loaded.get(code):
            return found
        with self._journal.reading() as read:
            stored, games = read.tournament(code), read.tournament_games(code)
        if stored is None:
            text = f"There is no tournament {quoted(typed)}: ask its organiser for the code."
            raise Refusal(Code.UNKNOWN_TABLE, text)
        return self._add(stored, games)

    def by_key(self, key: str) -> Tournament | None:
        """Return the tournament whose organiser's token has this hash."""
        with self._journal.reading() as read:
            code = read.tournament_code(key)
        return self.by_code(code) if code else None

    def of(self, client: Client) -> Tournament | None:
        """Return the tournament that the client organises, plays in or watches."""
        joined = self.joined.get(client)
        return joined if joined and client in joined.members else None

    def disconnect(self, client: Client) -> None:
        if joined := self.joined.pop(client, None):
            joined.disconnect(client)

    def restore(self) -> None:
        """Bring back every open tournament that is not damaged. Raises sqlite3.Error."""
        for code in self._journal.read.open_tournaments():
            try:
                self.by_code(code)
            except Refusal as refusal:
                log.warning("Tournament %s was left alone. %s", quoted(code), refusal)

    def close(self) -> None:
        self._timer.cancel()
        for each in self.loaded.values():
            each.close()

    def _add(self, stored: StoredTournament, games: list[StoredGame]) -> Tournament:
        self._journal.save_tournament(stored)
        new = self.loaded[stored.code] = Tournament(self.lobby, stored, games)
        self._timer.start(tournament.INTERVAL, self._tick)
        return new

    def _tick(self) -> None:
        if self.loaded:
            self._timer.start(tournament.INTERVAL, self._tick)
        for each in list(self.loaded.values()):
            each.pass_time(tournament.INTERVAL)
            if each.deserted_for > (0 if each.stored.phase == "over" else self._limits.abandoned):
                self._unload(each)

    def _unload(self, old: Tournament) -> None:
        """Take a tournament out of memory. It comes back from the journal when someone asks."""
        old.close()
        old.games.stop()
        del self.loaded[old.stored.code]
        self._per_address.release(old.stored.code)
        self._journal.save_tournament(old.stored, shelved=True)
        self.lobby.resources.outbox.flush_soon()
