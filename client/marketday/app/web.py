"""Mounting the page on a server. Its modules are not loaded before the first visit."""

import asyncio
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from marketday_server.live.network.websocket import Pages

if TYPE_CHECKING:
    from websockets.asyncio.server import ServerConnection
    from websockets.http11 import Request, Response

    from marketday_server.live.network.in_process import InProcessConnection

_SUBPROTOCOL = "marketday.page"


class WebMount:
    def __init__(self) -> None:
        self.pages = Pages(_SUBPROTOCOL, self._respond, self._handle)
        self.urls: Sequence[str] = ()
        """The server's, once it listens. The likeliest for a friend is first."""
        self._loading: asyncio.Task[None] | None = None

    async def _load(self) -> None:
        def load() -> None:
            import_module("marketday.app.web_services")
            import_module("marketday.screens.web.site").warm_up()

        self._loading = self._loading or asyncio.create_task(asyncio.to_thread(load))
        await asyncio.shield(self._loading)

    async def _respond(self, _connection: "ServerConnection", request: "Request") -> "Response":
        await self._load()
        from marketday.screens.web import site

        return site.respond(request)

    async def _handle(
        self, websocket: "ServerConnection", connect: Callable[[], "InProcessConnection"]
    ) -> None:
        await self._load()
        from marketday.app.web_services import WebServices
        from marketday.link.address import page_link
        from marketday.presenter.joining.invitation import is_loopback
        from marketday.screens.web import site

        origin = websocket.request.headers.get("Origin", "") if websocket.request else ""
        if self.urls and (not origin or is_loopback(origin)):
            origin = page_link(self.urls[0])  # No phone reaches the host's own "localhost".
        await site.handle(websocket, WebServices(connect), origin)
