"""Choosing the game that a tournament's watchers see.

A table of bots plays too fast to follow, and slowing it would hold up its players. So watchers get
the final or a table with people, live, and otherwise a finished game again.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from marketday_protocol.errors import MarketDayError
from marketday_protocol.tournaments import Featured
from marketday_server.tables import joining
from marketday_server.tables.client import Client
from marketday_server.tables.lobby import Lobby
from marketday_server.tables.table import Table
from marketday_server.tournaments import attendance
from marketday_server.tournaments.games import Games
from marketday_server.tournaments.replay import FeaturedReplay

_LATEST = 10
"""A replay is of one of this many games that finished last."""


class FeaturedGame:
    def __init__(self, lobby: Lobby, games: Games) -> None:
        self.watchers: list[Client] = []
        self._lobby = lobby
        self._games = games
        self._shown: Table | FeaturedReplay | None = None
        self._over_for = 0.0
        """Seconds since the shown game ended."""

    def add(self, client: Client) -> None:
        self.watchers.append(client)
        self._show_to(client)

    def remove(self, client: Client) -> None:
        self.watchers.remove(client)
        joining.disconnect(self._lobby, client)
        if isinstance(self._shown, FeaturedReplay):
            self._shown.clients.remove(client)
        if not self.watchers:
            self.stop()

    def pass_time(self, seconds: float, ranking: Sequence[str]) -> None:
        """Move on to another game when it is time. `ranking` has the names, the best first."""
        if not self.watchers:
            return
        shown = self._shown
        over = shown.phase == "over" if isinstance(shown, Table) else shown and shown.over
        self._over_for = self._over_for + seconds if over else 0
        due = shown is None or self._over_for >= attendance.BREAK
        live = self._best_live(ranking)
        if live and (
            due or isinstance(shown, FeaturedReplay) or (live.setup.paced and live is not shown)
        ):
            self._show(live)
        elif due and (replay := self._best_replay(ranking)):
            self._show(replay)

    def stop(self) -> None:
        """Show nothing more. Watchers of a finished table may stay there."""
        if isinstance(self._shown, FeaturedReplay):
            self._shown.close()
        elif self._shown and self._shown.phase != "over":
            for client in self.watchers:
                joining.disconnect(self._lobby, client)
        self._shown = None

    def _best_live(self, ranking: Sequence[str]) -> Table | None:
        def best_rank(table: Table) -> int:
            return _best_rank([seat.name for seat in table.setup.seats if seat], ranking)

        slow = (
            table
            for table in self._games.running.values()
            if table.setup.paced or (table.game and table.game.referee.public.people)
        )
        return min(slow, key=best_rank, default=None)

    def _best_replay(self, ranking: Sequence[str]) -> FeaturedReplay | None:
        latest = [
            (bool(game.result.forfeited), _best_rank(game.result.names, ranking), game.table_id)
            for game in self._games.finished[-_LATEST:]
            if game.result and game.table_id
        ]
        resources = self._lobby.resources
        with suppress(MarketDayError, sqlite3.Error):
            if latest:
                read = resources.journal.read
                stored = read.table(min(latest)[-1])
                return FeaturedReplay(resources, stored, read.turns(stored)) if stored else None
        return None

    def _show(self, game: Table | FeaturedReplay) -> None:
        self.stop()
        self._shown, self._over_for = game, 0
        for client in self.watchers:
            self._show_to(client)

    def _show_to(self, client: Client) -> None:
        if self._shown is None:
            return
        joining.disconnect(self._lobby, client)
        self._lobby.resources.outbox.send(
            (client,), Featured(isinstance(self._shown, FeaturedReplay))
        )
        if isinstance(self._shown, FeaturedReplay):
            self._shown.add(client)
        else:
            self._shown.attach(client, None)


def _best_rank(names: Sequence[str], ranking: Sequence[str]) -> int:
    return next((at for at, name in enumerate(ranking) if name in names), len(ranking))
