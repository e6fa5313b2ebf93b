"""Running a server, with the page mounted on it, as a process's whole job."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from attrs import evolve
from websockets.asyncio.server import broadcast

from marketday.link.files import accept_invitation, lan_journal, last_port, write_server_file
from marketday_protocol.codec import DEFAULT_PORT, Frame
from marketday_protocol.errors import Refusal
from marketday_server.live.network.awake import keep_awake
from marketday_server.live.network.server import Server, Settings, serve
from marketday_server.live.network.websocket import Pages

if TYPE_CHECKING:
    from websockets.asyncio.server import ServerConnection
    from websockets.http11 import Request, Response

    from marketday_server.live.network.in_process import InProcessConnection

_SUBPROTOCOL = "marketday.page"
Work = Callable[[Server], Coroutine[None, None, None]]


class WebMount:
    """The page on a server. Its modules are not loaded before the first visit."""

    def __init__(self) -> None:
        self.pages = Pages(_SUBPROTOCOL, self._respond, self._handle, self._refuse)
        self.urls: Sequence[str] = ()
        """These are the server's URLs, once it listens. The likeliest for a friend is first."""
        self._by_name = ""
        self._loading: asyncio.Task[None] | None = None
        self._open: set[ServerConnection] = set()
        self._next_beat: asyncio.TimerHandle | None = None

    async def _load(self) -> None:
        def load() -> None:
            from marketday.link.address import page_link
            from marketday.presenter.joining.invitation import local_name_url

            if self.urls and (url := local_name_url(self.urls[0])):
                self._by_name = page_link(url)
            import_module("marketday.app.web_services")
            import_module("marketday.screens.web.site").warm_up(self._by_name)

        self._loading = self._loading or asyncio.create_task(asyncio.to_thread(load))
        await asyncio.shield(self._loading)

    async def _respond(self, _connection: "ServerConnection", request: "Request") -> "Response":
        await self._load()
        from marketday.screens.web import site

        return site.respond(request, self._by_name)

    async def _handle(
        self,
        websocket: "ServerConnection",
        frames: AsyncIterator[Frame],
        connect: Callable[[], "InProcessConnection"],
    ) -> None:
        await self._load()
        from marketday.app.web_services import WebServices
        from marketday.link.address import page_link
        from marketday.presenter.joining.invitation import is_loopback
        from marketday.screens.web import site

        origin = websocket.request.headers.get("Origin", "") if websocket.request else ""
        if self.urls and (not origin or is_loopback(origin)):
            origin = page_link(self.urls[0])  # No phone reaches the host's own "localhost".
        self._open.add(websocket)
        if self._next_beat is None:
            self._beat_later(site.HEARTBEAT)
        try:
            await site.handle(websocket, frames, WebServices(connect), origin)
        finally:
            self._open.remove(websocket)

    def _beat_later(self, heartbeat: str) -> None:
        """Send every open page a heartbeat each second, all in one turn of the loop."""

        def beat() -> None:
            self._next_beat = None
            if self._open:
                broadcast(self._open, heartbeat)
                self._beat_later(heartbeat)

        self._next_beat = asyncio.get_running_loop().call_later(1, beat)

    async def _refuse(self, websocket: "ServerConnection", refusal: Refusal) -> None:
        await self._load()
        from marketday.screens.web import site

        await site.refuse(websocket, refusal)


def lan_settings() -> Settings:
    """Return the settings of a server for the LAN that no flags describe."""
    return Settings(
        lan_journal(),
        host=os.environ.get("MARKETDAY_HOST", "").strip("[] "),
        ports=(*last_port(), DEFAULT_PORT, 0),
        password=os.environ.get("MARKETDAY_PASSWORD", ""),
    )


def run(settings: Settings, work: Work, *, web: bool) -> None:
    """Serve until `work` returns or a signal comes. Raises MarketDayError."""
    with suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=_fastest_loop) as runner:
        runner.run(_serve(settings, work, WebMount() if web else None))


def _fastest_loop() -> asyncio.AbstractEventLoop:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()


async def _serve(settings: Settings, work: Work, web: WebMount | None) -> None:
    pages = web.pages if web else None
    async with serve(evolve(settings, pages=pages, accept_invitation=accept_invitation)) as server:
        if web:
            web.urls = server.urls
        is_lan = settings.journal == lan_journal()
        if is_lan:
            where = {"url": server.urls[-1], "urls": server.urls, "port": server.port}
            write_server_file(id=server.id, web=bool(web), **where)
        gc.freeze()  # What is loaded by now stays, so no collection need pause play to look at it.
        # At the usual 5 ms, a busy event loop keeps the GIL from the thread that commits moves.
        sys.setswitchinterval(0.0001)
        working = asyncio.create_task(work(server))
        # A solo game's player is at this keyboard, and may let the computer sleep.
        awake = asyncio.create_task(keep_awake(lambda: is_lan and server.has_people))
        for stop in (signal.SIGINT, signal.SIGTERM):
            # Windows has no such handlers, and there Ctrl-C cancels this task.
            with suppress(NotImplementedError):
                asyncio.get_running_loop().add_signal_handler(stop, working.cancel)
        try:
            await asyncio.wait([working])
        finally:
            awake.cancel()
            if is_lan:
                write_server_file(id=server.id, port=server.port if server.in_use else None)
        if not working.cancelled():
            working.result()
