"""One connection to a server, speaking in our types."""

import asyncio
import errno
import logging
import socket
import ssl
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Self

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.typing import Subprotocol

from marketday.language import _
from marketday.link.address import Address, Transport
from marketday_protocol import codec, record
from marketday_protocol.errors import Malformed, MarketDayError, ServerRefusal, UnknownTag
from marketday_protocol.notices import Notice, Refused, TableInfo, Tables, Welcome
from marketday_protocol.requests import Hello, ListTables, Request
from marketday_protocol.room import VouchRequests
from marketday_protocol.text import clean
from marketday_protocol.tournaments import ListTournaments, TournamentInfo, Tournaments

# Together these notice a dead link, and try a mended one, within five seconds.
_PING_INTERVAL = 1.5
_PING_TIMEOUT = 2.0
_CLOSE_TIMEOUT = 0.3
OPEN_TIMEOUT = 3.0
_ANSWER_TIMEOUT = 15.0  # A server takes its time over a password after wrong guesses.

# At DEBUG the library logs frames, and so tokens and picks.
_LOGGER = logging.getLogger("marketday.websockets")
_LOGGER.setLevel(logging.CRITICAL)


class Unreachable(MarketDayError):
    """No Market Day server answers, or the link to it broke. Trying again may help."""


class Connection:
    def __init__(self, address: Address, transport: Transport) -> None:
        self.address = address
        self.welcome = Welcome("", ())
        self.transport = transport
        self.send, self.close, self.abort = transport.send, transport.close, transport.abort

    @classmethod
    async def open(cls, address: Address) -> Self:
        """Connect and say hello. Raises Unreachable, or Refusal if the server says no."""
        transport = address.dial() if address.dial else await _WebSocket.open(address)
        connection = cls(address, transport)
        try:
            welcome = await connection.ask(Hello(address.password))
            if not isinstance(welcome, Welcome):
                raise Unreachable(_not_ours(address))
        except BaseException:
            connection.abort()
            raise
        connection.welcome = welcome
        return connection

    @classmethod
    async def to(cls, server: "Address | Connection") -> "Connection":
        """Return a connection that is open already, or open one."""
        return server if isinstance(server, Connection) else await cls.open(server)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()

    async def __aiter__(self) -> AsyncIterator[Notice]:
        """Yield each notice, until the link ends. Raises Malformed."""
        while (notice := await self.transport.receive()) is not None:
            yield notice

    async def tables(self) -> tuple[TableInfo, ...]:
        """Return the open tables, while we are at none. Raises Unreachable or Refusal."""
        answer = await self.ask(ListTables())
        return answer.tables if isinstance(answer, Tables) else ()

    async def tournaments(self) -> tuple[TournamentInfo, ...]:
        """Return the open tournaments, as `tables` does the tables."""
        answer = await self.ask(ListTournaments())
        return answer.tournaments if isinstance(answer, Tournaments) else ()

    async def ask(self, request: Request) -> Notice:
        """Send a request, and return the next notice. Raises Unreachable or Refusal."""
        await self.send(request)
        while isinstance(answer := await self.receive(_ANSWER_TIMEOUT), VouchRequests):
            pass  # They come unasked, and come again to whoever goes on to a table.
        if isinstance(answer, Refused):
            raise ServerRefusal(answer.code, answer.text)
        return answer

    async def receive(self, patience: float | None = None) -> Notice:
        """Return the next notice, if it comes within `patience` seconds. Raises Unreachable."""
        try:
            async with asyncio.timeout(patience):
                if (notice := await self.transport.receive()) is not None:
                    return notice
        except TimeoutError:
            pass
        except Malformed:
            raise Unreachable(_not_ours(self.address)) from None
        text = _("The server at {address} stopped answering.")
        raise Unreachable(text.format(address=self.address))


class _WebSocket:
    """A `Transport` over a websocket."""

    def __init__(self, websocket: ClientConnection) -> None:
        self.websocket = websocket
        self._notices = codec.NoticeReader()

    @classmethod
    async def open(cls, address: Address) -> Self:
        try:
            websocket = await connect(
                address.url,
                subprotocols=[Subprotocol(codec.MSGPACK)],
                proxy=None,
                compression=None,
                max_size=record.MAX_BYTES,
                open_timeout=OPEN_TIMEOUT,
                ping_interval=_PING_INTERVAL,
                ping_timeout=_PING_TIMEOUT,
                close_timeout=_CLOSE_TIMEOUT,
                logger=_LOGGER,
            )
        except (OSError, EOFError, ValueError, WebSocketException) as error:
            raise Unreachable(_explain(address, error)) from None
        return cls(websocket)

    async def send(self, request: Request) -> None:
        with suppress(ConnectionClosed):
            await self.websocket.send(codec.pack(request))

    async def receive(self) -> Notice | None:
        with suppress(ConnectionClosed):
            while True:
                with suppress(UnknownTag):
                    return self._notices.unpack(await self.websocket.recv(decode=False))
        return None

    async def close(self) -> None:
        await self.websocket.close()

    def abort(self) -> None:
        self.websocket.transport.abort()


def _explain(address: Address, error: Exception) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return _(
                "The certificate of {address} is not trusted ({cause}): "
                "ask the host for it, and name its file in SSL_CERT_FILE."
            ).format(address=address, cause=clean(error.verify_message))
        case ssl.SSLError():
            text = _("{address} does not speak TLS: try ws:// in place of wss://.")
        case socket.gaierror():
            text = _(
                "No computer has the name in {address}: check it, or use the host's IP address."
            )
        case OSError(errno=errno.EHOSTUNREACH) if sys.platform == "darwin":
            text = _(
                "{address} cannot be reached. If the host is up, allow your terminal under "
                "System Settings, Privacy & Security, Local Network."
            )
        case OSError(errno=errno.EMFILE):
            text = _("Too many files are open to connect to {address}: raise `ulimit -n`.")
        case OSError():
            text = _("No server answers at {address}: check the address, and that the host is up.")
        case _:
            return _not_ours(address)
    return text.format(address=address)


def _not_ours(address: Address) -> str:
    text = _("{address} does not answer as Market Day does: check the port, and ws:// or wss://.")
    return text.format(address=address)
