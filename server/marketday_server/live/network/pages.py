"""Mounting web pages on the server's port: who may fetch them, and who may connect from one."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from attrs import frozen
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from marketday_server.live.network.in_process import InProcessConnection

RESPONSE_SECONDS = 120
"""A slow link may take this long over one HTTP response."""


@frozen
class Pages:
    """What the server needs of a web front end."""

    subprotocol: str
    respond: Callable[[ServerConnection, Request], Awaitable[Response]]
    """This answers a request that is not a websocket handshake."""
    handle: Callable[[ServerConnection, Callable[[], InProcessConnection]], Awaitable[None]]
    """This serves a websocket with `subprotocol`, given a way to connect as that peer."""


class RequestFilter:
    """The `process_request` of a server. It checks each request's `Origin` and `Host`."""

    def __init__(self, origins: Sequence[str], pages: Pages | None) -> None:
        self._origins = origins
        self._pages = pages
        computer = socket.gethostname().lower()
        self._names = {"localhost", computer, computer.partition(".")[0], *map(_name_in, origins)}

    async def __call__(self, connection: ServerConnection, request: Request) -> Response | None:
        """Return the response, or None to go on with the websocket handshake."""
        pages, header = self._pages, request.headers.get_all
        host, origin = ",".join(header("Host")), ",".join(header("Origin"))
        # A request with no origin is not a browser's.
        allowed = not header("Origin") or origin in self._origins
        offered = [name.strip() for name in ",".join(header("Sec-WebSocket-Protocol")).split(",")]
        if pages and (not header("Upgrade") or pages.subprotocol in offered):
            if not self._is_ours(host):
                return connection.respond(
                    HTTPStatus.FORBIDDEN,
                    "This server does not know that name for itself. Open it by its IP address, "
                    "or start it with --origin.\n",
                )
            if not header("Upgrade"):
                connection.close_timeout = RESPONSE_SECONDS
                return await pages.respond(connection, request)
            # The page's subprotocol is preferred to all others, so this lets in no other.
            allowed |= origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}")
        if allowed:
            return None
        return connection.respond(HTTPStatus.FORBIDDEN, "Pages from that origin may not connect.\n")

    def _is_ours(self, host: str) -> bool:
        """Return False for a name that anyone could point at this computer (DNS rebinding)."""
        name = _name_in(f"//{host}")
        try:
            ip_address(name)
        except ValueError:
            return bool(name) and (name in self._names or name.endswith(".local"))
        return True


def with_request_timeout(seconds: float) -> type[ServerConnection]:
    """Return a connection class that drops a peer whose request has not come after `seconds`.

    The library's own time-out also covers sending the response, so pages need that one long.
    """

    class TimedConnection(ServerConnection):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            self._request_timer = self.loop.call_later(seconds, self._drop_if_silent)

        def connection_lost(self, exc: Exception | None) -> None:
            self._request_timer.cancel()
            super().connection_lost(exc)

        def _drop_if_silent(self) -> None:
            if self.request is None:
                self.transport.abort()

    return TimedConnection


def _name_in(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return ""
