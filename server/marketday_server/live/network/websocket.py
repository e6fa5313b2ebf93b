"""The traffic at the server's port: clients over websockets, and requests for web pages."""

import asyncio
import logging
import socket
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from functools import lru_cache
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from attrs import frozen
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.protocol import OPEN
from websockets.server import ServerProtocol

from marketday_protocol.codec import WIRE_FORMATS, Frame
from marketday_protocol.errors import Refusal
from marketday_protocol.notices import Kind
from marketday_server.live.network.handler import ClientHandler, RateLimit
from marketday_server.live.network.in_process import InProcessConnection
from marketday_server.live.room.room import Room
from marketday_server.live.tables.limits import Limits, past_limit

PING_SECONDS = 4
"""Pings are frequent, so that a table soon sees that a laptop has gone to sleep."""
_BOT_PING_SECONDS = 30
"""Bots are seldom pinged, because thousands would cost more in pings than in moves."""

# At DEBUG the library logs frames, and the host is a player too.
QUIET_LOG = logging.getLogger("marketday_server.websockets")
QUIET_LOG.setLevel(logging.CRITICAL)
RESPONSE_SECONDS = 120
"""A slow link may take this long over one HTTP response."""


class WebSocketClient(ClientHandler):
    __slots__ = ("_backlog", "_largest", "_websocket")

    disconnected = ConnectionClosed

    def __init__(self, websocket: ServerConnection, room: Room) -> None:
        wire = WIRE_FORMATS[str(websocket.subprotocol)]
        super().__init__(wire, remote_address(websocket), room)
        self._websocket = websocket
        if websocket.request and websocket.response:
            # The handshake is over, and its headers are a fifth of a seat's memory.
            websocket.request.headers.clear()
            websocket.response.headers.clear()
        self._backlog = room.lobby.resources.limits.backlog
        self._largest = 0
        """The size of the largest frame that may be waiting. One long snapshot is no backlog."""

    def write(self, frame: Frame) -> None:
        transport = self._websocket.transport
        if transport.is_closing() or self._websocket.protocol.state is not OPEN:
            return
        waiting = transport.get_write_buffer_size()
        if waiting > self._backlog + self._largest:
            transport.abort()  # It resyncs when it comes back, and nobody waits for it.
            return
        payload = frame.encode() if isinstance(frame, str) else frame
        size = len(payload)
        self._largest = max(self._largest, size) if waiting else size
        transport.write(_header(size, payload is not frame) + payload)

    def read(self) -> Awaitable[Frame]:
        return self._websocket.recv()

    async def close(self, refusal: Refusal | None) -> None:
        if refusal is None:
            await self._websocket.close(CloseCode.INTERNAL_ERROR, "the server failed")
        else:
            reason = refusal.text.encode("ascii", "replace")[:120].decode()
            await self._websocket.close(CloseCode.POLICY_VIOLATION, reason)

    async def ping(self) -> bool:
        try:
            await (await self._websocket.ping())
        except ConnectionClosed:
            return False
        return True

    def seated_as(self, kind: Kind) -> None:
        super().seated_as(kind)
        seconds = _BOT_PING_SECONDS if self.is_bot else PING_SECONDS
        self._websocket.ping_interval, self._websocket.ping_timeout = seconds, 2 * seconds


def remote_address(websocket: ServerConnection) -> str:
    """Return the peer's IP address, or an empty string if it has gone already."""
    return str(websocket.remote_address[0]) if websocket.remote_address else ""


@lru_cache(maxsize=4096)
def _header(size: int, is_text: bool) -> bytes:
    """Return what goes before a payload. With no mask or compression, all clients get the same."""
    protocol = ServerProtocol(state=OPEN, logger=QUIET_LOG)
    (protocol.send_text if is_text else protocol.send_binary)(bytes(size))
    frame = b"".join(protocol.data_to_send())
    return frame[: len(frame) - size]


@frozen
class Pages:
    """The interface that the server needs of a web front end."""

    subprotocol: str
    respond: Callable[[ServerConnection, Request], Awaitable[Response]]
    """Answers a request that is not a websocket handshake."""
    handle: Callable[
        [ServerConnection, AsyncIterator[Frame], Callable[[], InProcessConnection]], Awaitable[None]
    ]
    """Serves a websocket with `subprotocol`, given its frames and a way to connect as that peer."""
    refuse: Callable[[ServerConnection, Refusal], Awaitable[None]]
    """Tells a page which limit it is past, before its websocket is closed."""


async def limited_frames(
    websocket: ServerConnection, limits: Limits
) -> AsyncGenerator[Frame, None]:
    """Yield a page's frames, of which the first is its hello. Raises Refusal past a limit."""
    try:
        async with asyncio.timeout(limits.hello):
            hello = await websocket.recv()
    except TimeoutError:
        raise past_limit(limits.hello, "seconds to say hello") from None
    yield hello
    rate = RateLimit(limits.messages)
    async for frame in websocket:
        rate.spend(0)  # A long frame is a part of a file, which the server has asked for.
        yield frame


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
