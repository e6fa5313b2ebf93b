"""A finished game, sent to watchers a move at a time as if it were being played."""

from collections.abc import Iterable, Sequence

from attrs import evolve

from marketday_protocol.notices import Dealing, Ended, Seated
from marketday_protocol.options import DEFAULT_PACE
from marketday_protocol.record import Turn
from marketday_server.store.saved import StoredTable
from marketday_server.tables.client import Client
from marketday_server.tables.resources import Resources
from marketday_server.tables.table_info import table_info
from marketday_server.tables.updates import UpdateSender


class FeaturedReplay:
    def __init__(self, resources: Resources, stored: StoredTable, turns: Iterable[Turn]) -> None:
        """Raises MarketDayError for a damaged game."""
        self.clients: list[Client] = []
        self._resources = resources
        self._stored = stored
        self._turns = iter(list(turns))
        referee = stored.replay(())
        assert referee is not None
        self._referee = referee
        self._updates = UpdateSender(referee, resources.outbox)
        info = table_info(stored, (), "playing", None, None)
        seats = [seat and evolve(seat, connected=True) for seat in info.seats]
        self._info = evolve(info, seats=tuple(seats))
        pace = stored.setup.options["pace"]
        self._pace = pace if isinstance(pace, float) and pace else DEFAULT_PACE
        self._timer = resources.timers.after(self._pace, self._step)

    @property
    def over(self) -> bool:
        return self._referee.public.result is not None

    def add(self, client: Client) -> None:
        self.clients.append(client)
        setup, send = self._stored.setup, self._resources.outbox.send
        for notice in (Seated(setup.id, setup.code, None, None), self._info):
            send((client,), notice)
        send((client,), Dealing(self._referee.terms))
        self._updates.send_snapshot(client)
        if self.over:
            self._send_end((client,))

    def close(self) -> None:
        self._timer.cancel()

    def _step(self) -> None:
        clients = tuple(self.clients)
        self._updates.send_update(clients, self._referee.play(next(self._turns)))
        if self.over:
            self._send_end(clients)
        else:
            self._timer = self._resources.timers.after(self._pace, self._step)

    def _send_end(self, clients: Sequence[Client]) -> None:
        outbox = self._resources.outbox
        outbox.send(clients, Ended(self._referee.proof))
        outbox.send(clients, evolve(self._info, phase="over"))
        for client in clients:
            outbox.send_frame(client, self._updates.transcript.record(client))
