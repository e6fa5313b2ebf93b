"""Choosing the game that a tournament's watchers see.

A table of bots plays too fast to follow, and slowing it would hold up its players. So watchers get
the final or a table with people, live, and otherwise a finished game again.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from marketday_protocol.errors import Refusal
from marketday_protocol.options import DEFAULT_PACE
from marketday_protocol.tournaments import Featured
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.scripted import Script, ScriptedTable
from marketday_server.live.tables.table import Table
from marketday_server.live.tournaments import attendance
from marketday_server.live.tournaments.games import Games

_LATEST = 10
"""A replay shows one of the last so many games."""


class FeaturedGame:
    def __init__(self, lobby: Lobby, games: Games) -> None:
        self.watchers: list[Client] = []
        self._lobby = lobby
        self._games = games
        self._shown: Table | None = None
        self._over_for = 0.0
        """The seconds since the shown game ended."""
        games.on_call_off = self._drop

    def add(self, client: Client) -> None:
        self.watchers.append(client)
        if self._shown:
            self._attach((client,), self._shown)

    def remove(self, client: Client) -> None:
        self.watchers.remove(client)
        self._lobby.detach(client)
        if not self.watchers:
            self.stop()

    def pass_time(self, seconds: float, ranking: Sequence[str]) -> None:
        """Move on to another game when it is time. `ranking` has the names, the best first."""
        if not self.watchers:
            return
        shown = self._shown
        self._over_for = self._over_for + seconds if shown and shown.phase == "over" else 0
        due = shown is None or self._over_for >= attendance.BREAK
        live = self._best_live(ranking)
        if live and (
            due or isinstance(shown, ScriptedTable) or (live.setup.paced and live is not shown)
        ):
            self._show(live)
        elif due and (replay := self._best_replay(ranking)):
            self._lobby.add_unlisted(replay)
            self._show(replay)

    def show_final(self, onlookers: Sequence[Client]) -> None:
        """Bring those who are not in the final to its table."""
        for table in self._games.running.values():
            if coming := tuple(each for each in onlookers if each.table_id != table.id):
                self._attach(coming, table)

    def stop(self) -> None:
        """Show nothing more. Watchers of a live game that is over may stay there."""
        shown, self._shown = self._shown, None
        if shown and (shown.phase != "over" or isinstance(shown, ScriptedTable)):
            with shown.batch():
                for client in self.watchers:
                    self._lobby.detach(client)
        if isinstance(shown, ScriptedTable):
            self._lobby.unload(shown)

    def _drop(self, table: Table) -> None:
        if table is self._shown:
            self.stop()

    def _best_live(self, ranking: Sequence[str]) -> Table | None:
        def best_rank(table: Table) -> int:
            return _best_rank([seat.name for seat in table.setup.seats if seat], ranking)

        slow = (
            table
            for table in self._games.running.values()
            if table.setup.paced or (table.game and table.game.referee.public.people)
        )
        return min(slow, key=best_rank, default=None)

    def _best_replay(self, ranking: Sequence[str]) -> Table | None:
        latest = [
            (bool(game.result.forfeited), _best_rank(game.result.names, ranking), game.table_id)
            for game in self._games.finished[-_LATEST:]
            if game.result and game.table_id
        ]
        with suppress(Refusal), self._lobby.resources.journal.reading() as read:
            stored = read.table(min(latest)[-1]) if latest else None
            if stored and (referee := stored.replay(())):
                pace = cast(float, stored.setup.options["pace"]) or DEFAULT_PACE
                script = Script(tuple(read.turns(stored)), pace)
                return ScriptedTable(self._lobby.resources, stored, referee, script)
        return None

    def _show(self, table: Table) -> None:
        self.stop()
        self._shown, self._over_for = table, 0
        self._attach(tuple(self.watchers), table)

    def _attach(self, clients: tuple[Client, ...], table: Table) -> None:
        for client in clients:
            self._lobby.detach(client)
        self._lobby.resources.outbox.send(clients, Featured(isinstance(table, ScriptedTable)))
        if table.game:
            table.add_spectators(clients)
        else:
            for client in clients:
                table.attach(client, None)


def _best_rank(names: Sequence[str], ranking: Sequence[str]) -> int:
    return next((at for at, name in enumerate(ranking) if name in names), len(ranking))
