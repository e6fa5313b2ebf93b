"""The services that a page's presenter needs from the server in whose process it runs."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from marketday.app.hosting.in_process import InProcessTransport
from marketday.app.services import LocalServices
from marketday.link.address import Address
from marketday.presenter.services import Replay
from marketday_protocol.analysis import Progress, Review
from marketday_protocol.record import Record
from marketday_server.live.network.in_process import InProcessConnection

T = TypeVar("T")
_KEPT = 16
"""This many games' replays and reviews are kept, since everyone at a table asks for the same."""
_replays: dict[str, Replay] = {}
_reviews: dict[str, Review] = {}
_reviewing: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()
_asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
"""By game, a lock on which other pages wait for the review that the first has asked for."""


class ThisServer:
    """The page's own server, as a `presenter.services.Hosted` that the page cannot stop."""

    urls, solo, ours = (), None, False

    def __init__(self, connect: Callable[[], InProcessConnection]) -> None:
        self.address = Address("ws://localhost", dial=lambda: InProcessTransport(connect()))

    async def stop(self) -> None:
        """Do nothing, since other people's games go on."""

    let_run = stop


class WebServices(LocalServices):
    """Every table is on this server, a game against bots too."""

    def __init__(self, connect: Callable[[], InProcessConnection]) -> None:
        self._server = ThisServer(connect)

    async def host(self) -> ThisServer:
        return self._server

    async def solo(self, journal: str | None = None) -> ThisServer:
        return self._server

    def hosts(self, server: str) -> bool:
        """Claim every server, so that a ticket's address, which a browser can change, is unused."""
        return True

    def urls_of(self, server: str) -> tuple[str, ...]:
        return ()

    def replay(self, record: Path | Record) -> Replay:
        assert isinstance(record, Record)
        game = record.terms.game + record.terms.id  # The lessons have one id.
        return _replays.get(game) or _keep(_replays, game, super().replay(record))

    async def review(self, record: Record) -> AsyncGenerator[Progress | Review, None]:
        """Review one game at a time, however many pages ask. A kept review waits for none."""
        game = record.terms.id
        reviewing = _reviewing.setdefault(asyncio.get_running_loop(), asyncio.Lock())
        async with _asking.setdefault(game, asyncio.Lock()):
            if (review := _reviews.get(game)) is None:
                async with reviewing, aclosing(super().review(record)) as steps:
                    async for step in steps:
                        if isinstance(step, Review):
                            review = _keep(_reviews, game, step)
                        else:
                            yield step
        assert review is not None
        yield review


def _keep(kept: dict[str, T], game: str, value: T) -> T:
    kept[game] = value
    for old in list(kept)[:-_KEPT]:
        kept.pop(old, None)
    return value
