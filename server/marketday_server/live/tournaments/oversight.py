"""What only the organisers are told: who holds a table up, and what is said in the chat."""

from collections import deque

from marketday_protocol.notices import Said
from marketday_protocol.tournaments import Awaited, Overheard, Waits
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.outbox import Outbox
from marketday_server.live.tournaments.games import Games

SLOW = 20
"""An entrant holds its table up when it has had one decision for this many seconds."""
_STEP = 10
"""A wait is told in steps of this many seconds."""
_MOST_LINES = 200


class Oversight:
    def __init__(self, outbox: Outbox, games: Games) -> None:
        self.organisers: list[Client] = []
        self._outbox, self._games = outbox, games
        self._chat: deque[Overheard] = deque(maxlen=_MOST_LINES)
        self._waits = Waits(())
        self._open_for: dict[tuple[str, str, int], float] = {}
        """The seconds for which each decision has been open, by name, table and prompt."""
        games.on_chat = self._overhear

    def add(self, client: Client) -> None:
        self.organisers.append(client)
        for notice in (self._waits, *self._chat):
            self._outbox.send((client,), notice)

    def pass_time(self, seconds: float) -> None:
        before, self._open_for = self._open_for, {}
        for table in self._games.running.values():
            assert table.game is not None
            passed = 0 if table.setup.paused else seconds
            for seat in table.game.referee.public.to_move:
                key = (table.occupant(seat).name, table.setup.code, table.game.open_prompt(seat).id)
                self._open_for[key] = before[key] + passed if key in before else 0
        waits = Waits(
            tuple(
                Awaited(name, table, int(waited // _STEP * _STEP))
                for (name, table, _), waited in self._open_for.items()
                if waited >= SLOW
            )
        )
        if waits != self._waits:
            self._waits = waits
            self._outbox.send(tuple(self.organisers), waits)

    def _overhear(self, table: str, said: Said) -> None:
        self._chat.append(line := Overheard(table, said.name, said.text))
        self._outbox.send(tuple(self.organisers), line)
