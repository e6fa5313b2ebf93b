"""A whole server: the journal, the tables and the sockets, started and stopped in order."""

import asyncio
import socket
import sqlite3
import ssl
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from attrs import Factory, field, frozen
from websockets.asyncio import server as websockets
from websockets.frames import CloseCode
from websockets.typing import Subprotocol

from marketday_protocol.codec import WIRE_FORMATS
from marketday_protocol.errors import Refusal
from marketday_protocol.lan import Announcement, machine_name
from marketday_protocol.model import Pack
from marketday_server.arena.child_process import allow_open_files
from marketday_server.live.journal.database import unusable
from marketday_server.live.journal.journal import Journal
from marketday_server.live.network.addresses import announce, urls
from marketday_server.live.network.handler import ClientHandler, PasswordCheck
from marketday_server.live.network.in_process import InProcessClient, InProcessConnection
from marketday_server.live.network.listening import BACKLOG, keep_accepting, listen
from marketday_server.live.network.websocket import (
    PING_SECONDS,
    QUIET_LOG,
    RESPONSE_SECONDS,
    Pages,
    RequestFilter,
    WebSocketClient,
    limited_frames,
    remote_address,
    with_request_timeout,
)
from marketday_server.live.room.room import Room
from marketday_server.live.tables.limits import AddressQuota, Limits, past_limit
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tournaments.directory import Directory

_CLOSE_SECONDS = 1


class Gateway:
    """Lets each client in, whatever its transport, and counts it against the limits."""

    def __init__(self, room: Room, password: str) -> None:
        self._room = room
        self._lobby = room.lobby
        self._password = PasswordCheck(password)
        self._limits = limits = room.lobby.resources.limits
        self._sockets = AddressQuota("connections", limits.connections_per_address)
        self._in_process: set[asyncio.Task[None]] = set()

    async def serve_client(self, websocket: websockets.ServerConnection) -> None:
        """Serve a client until it disconnects, or reject it if there are too many."""
        client = WebSocketClient(websocket, self._room)
        try:
            with self._counted(websocket):
                await self.serve(client)
        except Refusal as refusal:
            await client.reject(refusal)

    async def serve_page(self, websocket: websockets.ServerConnection, pages: Pages) -> None:
        """Serve a page. It is one connection, however many it makes within this process."""
        connect = partial(self.connect, remote_address(websocket))
        try:
            with self._counted(websocket):
                async with aclosing(limited_frames(websocket, self._limits)) as frames:
                    await pages.handle(websocket, frames, connect)
        except Refusal as refusal:
            await pages.refuse(websocket, refusal)
            await websocket.close(CloseCode.TRY_AGAIN_LATER, refusal.text)

    @contextmanager
    def _counted(self, websocket: websockets.ServerConnection) -> Iterator[None]:
        if len(self._sockets) >= self._limits.connections:
            raise past_limit(self._limits.connections, "connections to this server")
        self._sockets.take(websocket, remote_address(websocket))
        try:
            yield
        finally:
            self._sockets.release(websocket)

    async def serve(self, client: ClientHandler) -> None:
        connected = self._lobby.resources.outbox.connected
        connected.add(client)
        try:
            await client.serve(self._password)
        finally:
            connected.remove(client)

    def connect(self, address: str) -> InProcessConnection:
        """Connect from this process, on behalf of the peer with this IP address."""
        connection = InProcessConnection(self._lobby)
        client = InProcessClient(connection, address, self._room)
        task = asyncio.create_task(self.serve(client))
        self._in_process.add(task)
        task.add_done_callback(self._in_process.remove)
        task.add_done_callback(lambda _: connection.close())
        return connection

    async def close(self) -> None:
        """End the connections from this process."""
        for task in self._in_process:
            task.cancel()
        await asyncio.gather(*self._in_process, return_exceptions=True)


@frozen
class Settings:
    journal: Path
    host: str = "127.0.0.1"
    """An empty host stands for all interfaces."""
    ports: tuple[int, ...] = (0,)
    """The server listens on the first port that is free; 0 is any."""
    password: str = field(default="", repr=False)
    origins: tuple[str, ...] = ()
    tls: ssl.SSLContext | None = None
    packs: Mapping[str, Pack] = Factory(dict)
    limits: Limits = Factory(Limits)
    durable: bool = True
    shared: bool = False
    """True if other servers use the journal too, for other tables."""
    pages: Pages | None = None
    accept_invitation: Callable[[str], bool] = lambda secret: False
    """Uses up the secret of a link to the host's page, or returns False."""


@frozen
class Server:
    id: str
    port: int
    urls: list[str]
    """The server's URLs: the likeliest for a friend first, and the nearest last."""
    lobby: Lobby
    tournaments: Directory
    connect: Callable[[str], InProcessConnection]
    """Connects from this process, on behalf of the peer with this IP address."""

    @property
    def in_use(self) -> bool:
        """Return whether any table or tournament is in memory."""
        return bool(self.lobby.tables or self.tournaments.loaded)

    @property
    def has_people(self) -> bool:
        """Return whether a person is connected, and is playing, watching or organising."""
        groups = chain(
            (table.clients for table in self.lobby.tables.values()),
            (tournament.members for tournament in self.tournaments.loaded.values()),
        )
        return any(not client.is_bot for group in groups for client in group)


@asynccontextmanager
async def serve(settings: Settings) -> AsyncIterator[Server]:
    """Restore the unfinished tables and accept clients. Raises MarketDayError."""
    async with AsyncExitStack() as stack:
        journal = Journal(settings.journal, durable=settings.durable, shared=settings.shared)
        stack.callback(journal.close)
        sock = stack.enter_context(listen(settings.host, settings.ports))
        port, tls = sock.getsockname()[1], settings.tls is not None
        lobby = stack.enter_context(closing(Lobby(journal, settings.limits, settings.packs)))
        tournaments = stack.enter_context(closing(Directory(lobby)))
        room = Room(tournaments, settings.accept_invitation)
        try:
            lobby.restore()
            tournaments.restore()
        except sqlite3.Error as error:
            raise unusable(journal.path, error) from None
        gateway = Gateway(room, settings.password)
        stack.push_async_callback(gateway.close)
        await stack.enter_async_context(_accept_websockets(settings, sock, room, gateway))
        announcement = Announcement(journal.server_id, machine_name(), tls, bool(settings.password))
        announcing = asyncio.create_task(announce(announcement, settings.host, port))
        try:
            addresses = urls(settings.host, port, tls=tls)
            yield Server(journal.server_id, port, addresses, lobby, tournaments, gateway.connect)
        finally:
            announcing.cancel()
            await asyncio.wait([announcing], timeout=_CLOSE_SECONDS)


@asynccontextmanager
async def _accept_websockets(
    settings: Settings, sock: socket.socket, room: Room, gateway: Gateway
) -> AsyncIterator[None]:
    limits, pages, lobby = settings.limits, settings.pages, room.lobby

    async def handle(websocket: websockets.ServerConnection) -> None:
        if pages and websocket.subprotocol == pages.subprotocol:
            await gateway.serve_page(websocket, pages)
        else:
            await gateway.serve_client(websocket)

    subprotocols = [pages.subprotocol, *WIRE_FORMATS] if pages else WIRE_FORMATS
    allow_open_files(limits.connections + BACKLOG)
    serve_on = partial(
        websockets.serve,
        handle,
        backlog=BACKLOG,
        ssl=settings.tls,
        process_request=RequestFilter(settings.origins, pages),
        create_connection=with_request_timeout(limits.hello) if pages else None,
        subprotocols=list(map(Subprotocol, subprotocols)),
        compression=None,
        max_size=limits.frame,
        open_timeout=limits.hello + (RESPONSE_SECONDS if pages else 0),
        ping_interval=PING_SECONDS,
        ping_timeout=2 * PING_SECONDS,
        close_timeout=_CLOSE_SECONDS / 2,
        server_header=None,
        logger=QUIET_LOG,
    )
    listeners: list[websockets.Server] = []

    async def accept_on(sock: socket.socket) -> None:
        listeners.append(await serve_on(sock=sock))

    try:
        async with keep_accepting(settings.host, sock, accept_on):
            yield
    finally:
        lobby.announce_stop()
        await asyncio.gather(*map(_close, listeners))


async def _close(listener: websockets.Server) -> None:
    listener.close()
    closed = asyncio.create_task(listener.wait_closed())
    await asyncio.wait([closed], timeout=_CLOSE_SECONDS)
    closed.cancel()
    # The library would wait for every handler, even one that waits for a full disk.
    for handler in listener.handler_tasks:
        handler.cancel()
    await asyncio.gather(*listener.handler_tasks, return_exceptions=True)
