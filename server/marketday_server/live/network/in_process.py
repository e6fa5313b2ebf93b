"""A connection to the server from its own process, with the checks and limits of a websocket."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import lru_cache

from marketday_protocol import codec
from marketday_protocol.codec import WIRE_FORMATS, Frame
from marketday_protocol.errors import Refusal
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Request
from marketday_server.live.network.handler import ClientHandler
from marketday_server.live.room.room import Room
from marketday_server.live.tables.lobby import Lobby

_unpack_once: Callable[..., Notice] = lru_cache(maxsize=64)(codec.unpack)
"""Pages that are sent the same bytes share one notice, and the work of decoding it."""


class _Pipe:
    """Frames that travel one way. A reader that falls `backlog` bytes behind is cut off."""

    def __init__(self, backlog: int) -> None:
        self._frames: asyncio.Queue[Frame | None] = asyncio.Queue()
        self._backlog = backlog
        self._waiting = self._largest = 0
        self._closed = False

    def put(self, frame: Frame) -> bool:
        """Add a frame, or return False if the pipe is closed or too full."""
        if self._closed or self._waiting > self._backlog + self._largest:
            return False
        self._largest = max(self._largest, len(frame)) if self._waiting else len(frame)
        self._waiting += len(frame)
        self._frames.put_nowait(frame)
        return True

    async def get(self) -> Frame | None:
        """Return the next frame, or None once the pipe is closed and empty."""
        if self._closed and self._frames.empty():
            return None
        frame = await self._frames.get()
        self._waiting -= len(frame or "")
        return frame

    def close(self) -> None:
        self._closed = True
        self._frames.put_nowait(None)


class InProcessConnection:
    """The client's end of a connection. Send `Hello` first, and read notices with `async for`."""

    def __init__(self, lobby: Lobby) -> None:
        limits = lobby.resources.limits
        self._largest_frame = limits.frame
        self._turns = lobby.reading_turns
        self._reader = codec.NoticeReader(_unpack_once)
        self.requests, self.notices = _Pipe(limits.backlog), _Pipe(limits.backlog)

    def send(self, request: Request) -> None:
        """Send without waiting. A closed connection shows in the notices ending, and not here."""
        frame = codec.pack(request)
        if len(frame) > self._largest_frame or not self.requests.put(frame):
            self.close()

    async def __aiter__(self) -> AsyncIterator[Notice]:
        while isinstance(frame := await self.notices.get(), bytes):
            # Hundreds may watch one table. They read in turn, so that other moves go in between.
            async with self._turns.setdefault(frame, asyncio.Lock()):
                await asyncio.sleep(0)
            yield self._reader.unpack(frame)

    def close(self) -> None:
        """Close the connection. Each end can still read what was sent before."""
        self.requests.close()
        self.notices.close()


class InProcessClient(ClientHandler):
    """The server's end of a connection."""

    __slots__ = ("_connection",)

    def __init__(self, connection: InProcessConnection, address: str, room: Room) -> None:
        super().__init__(WIRE_FORMATS[codec.MSGPACK], address, room)
        self._connection = connection

    def write(self, frame: Frame) -> None:
        if not self._connection.notices.put(frame):
            self._connection.close()

    async def read(self) -> Frame:
        frame = await self._connection.requests.get()
        if frame is None:
            raise EOFError
        return frame

    async def close(self, refusal: Refusal | None) -> None:
        self._connection.close()
