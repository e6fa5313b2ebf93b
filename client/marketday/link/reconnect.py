"""Getting back to a server, wherever it is now."""

import asyncio
import random
from contextlib import suppress

from attrs import evolve

from marketday.language import _
from marketday.link.address import Address
from marketday.link.connection import OPEN_TIMEOUT, Connection, Unreachable
from marketday.link.discovery import urls_of
from marketday_protocol.errors import Code, Refusal

_RETRY_SECONDS = 30 * 60
"""We try for this long. The time is counted in tries, so that our own sleep uses none of it up."""
_GAP = 0.5


async def reconnect(address: Address, server: str, patience: float = _RETRY_SECONDS) -> Connection:
    """Connect to the server with this id. Raises Unreachable, or Refusal for a wrong password."""
    searches = [asyncio.create_task(_keep_trying(address, server, patience))]
    if not address.dial:
        searches.append(asyncio.create_task(_keep_looking(address, server)))
    try:
        done, _pending = await asyncio.wait(searches, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for search in searches:
            search.cancel()
    first, *others = done
    for other in others:
        if not other.exception():
            other.result().abort()
    return first.result()


async def _keep_trying(address: Address, server: str, patience: float) -> Connection:
    loop = asyncio.get_running_loop()
    while patience > 0:
        began = loop.time()
        # Uneven gaps keep a whole tournament from coming back in the same instant.
        await asyncio.sleep(random.uniform(0, _GAP))
        if connection := await _try(address, server):
            return connection
        patience -= min(loop.time() - began, _GAP + OPEN_TIMEOUT)
    text = _("The server at {address} stays away. Your seat is kept: join it again later.")
    raise Unreachable(text.format(address=address))


async def _keep_looking(address: Address, server: str) -> Connection:
    while True:
        # The search begins at once, but the old address has the first chance.
        urls, _slept = await asyncio.gather(urls_of(server), asyncio.sleep(_GAP))
        for url in urls:
            # Never from TLS down to a bare link, which any neighbour could announce.
            moved = url != address.url and url.partition(":")[0] == address.url.partition(":")[0]
            if moved and (connection := await _try(evolve(address, url=url), server)):
                return connection


async def _try(address: Address, server: str) -> Connection | None:
    with suppress(Unreachable):
        try:
            connection = await Connection.open(address)
        except Refusal as refusal:
            if refusal.code == Code.WRONG_PASSWORD:
                raise
            return None
        if connection.welcome.server == server:
            return connection
        connection.abort()
    return None
