"""A client that connects over a websocket."""

import logging
from collections.abc import Awaitable
from functools import lru_cache

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.protocol import OPEN
from websockets.server import ServerProtocol

from marketday_protocol.errors import Refusal
from marketday_protocol.notices import Kind
from marketday_protocol.wire_formats import WIRE_FORMATS, Frame
from marketday_server.live.network.handler import ClientHandler
from marketday_server.live.tournaments.directory import Directory

PING_SECONDS = 4
"""Pings are frequent, so that a table soon sees that a laptop has gone to sleep."""
_BOT_PING_SECONDS = 30
"""Bots are seldom pinged, because thousands would cost more in pings than in moves."""

# At DEBUG the library logs frames, and the host is a player too.
QUIET_LOG = logging.getLogger("marketday_server.websockets")
QUIET_LOG.setLevel(logging.CRITICAL)


class WebSocketClient(ClientHandler):
    __slots__ = ("_backlog", "_largest", "_websocket")

    disconnected = ConnectionClosed

    def __init__(self, websocket: ServerConnection, directory: Directory) -> None:
        wire = WIRE_FORMATS[str(websocket.subprotocol)]
        super().__init__(wire, remote_address(websocket), directory)
        self._websocket = websocket
        if websocket.request and websocket.response:
            # The handshake is over, and its headers are a fifth of a seat's memory.
            websocket.request.headers.clear()
            websocket.response.headers.clear()
        self._backlog = directory.lobby.resources.limits.backlog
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
