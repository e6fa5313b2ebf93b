"""Doing the slow part of a request beforehand, so that other tables do not wait for it.

`dispatch.handle` gives the same answers without this, except that its hints are `steady`'s.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from marketday_protocol.deal import commit
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.requests import AskSeat, GetRecord, Hint, Request, Resume, Resync, Watch
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.table import Table


def is_slow(lobby: Lobby, client: Client, request: Request) -> bool:
    """Return whether to await `prepare` before handling the request."""
    if isinstance(request, Hint | Watch | AskSeat):
        return True
    if not isinstance(request, Resume | Resync | GetRecord):
        return False
    table = _table_for(lobby, client, request)
    return bool(table.game and table.game.transcript.is_long) if table else type(request) is Resume


async def prepare(lobby: Lobby, client: Client, request: Request) -> None:
    """Prepare a request. Slow requests take turns, and the loop runs between their slices."""
    if isinstance(request, Hint):
        table = lobby.table_of(client)
        if table and table.game and client.seat is not None and "hint" not in table.setup.off:
            await table.game.prepare_hint(client.seat)
        return
    async with lobby.slow_work:
        await _let_others_run()
        # Whatever fails here fails again in `dispatch.handle`, which answers it.
        with suppress(MarketDayError):
            for _ in _slices(lobby, client, request):
                await _let_others_run()


async def _let_others_run() -> None:
    """Wait the three turns of the event loop in which a move is read, played and sent."""
    for _ in range(3):
        await asyncio.sleep(0)


def _slices(lobby: Lobby, client: Client, request: Request) -> Iterator[None]:
    if isinstance(request, Resume):
        yield from lobby.load(request.id, commit(request.token))
    table = _table_for(lobby, client, request)
    if table and table.game and not isinstance(request, GetRecord):
        yield from table.game.transcript.prepare_snapshot(client.wire)
    elif table and table.game and table.result:
        yield from table.game.transcript.prepare_record(client.wire)


def _table_for(lobby: Lobby, client: Client, request: Request) -> Table | None:
    if isinstance(request, Resume):
        return lobby.tables.get(request.id)
    if isinstance(request, Watch | AskSeat):
        with suppress(Refusal):
            return lobby.by_code(request.table)
        return None
    return lobby.table_of(client)
