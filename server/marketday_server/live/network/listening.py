"""The socket that a server listens on, and its certificate."""

import asyncio
import errno
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import quoted

BACKLOG = 4096
_IN_USE = (errno.EADDRINUSE, 10048)  # The second is Windows' own.
_FORBIDDEN = (errno.EACCES, 10013)
_WINDOWS_RESETS = (64, 1236)  # ERROR_NETNAME_DELETED, ERROR_CONNECTION_ABORTED
_ACCEPT_FAILED = "Accept failed on a socket"
_RETRY_SECONDS = 2
log = logging.getLogger(__name__)


class _PortUnavailable(MarketDayError):
    """Another program listens there, or the system keeps it for itself."""


def listen(host: str, ports: Sequence[int]) -> socket.socket:
    """Listen on all of `host`'s addresses, at the first free port. Raises MarketDayError."""
    for port in ports[:-1]:
        with suppress(_PortUnavailable):
            return _listen(host, port)
    return _listen(host, ports[-1])


def _listen(host: str, port: int) -> socket.socket:
    try:
        both = not host and socket.has_dualstack_ipv6()
        family = socket.AF_INET6 if both or ":" in host else socket.AF_INET
        sock = socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except (OSError, TypeError, ValueError) as error:
        number = getattr(error, "errno", None)
        advice = "choose another with --port, or let --port 0 pick one."
        if number in _IN_USE:
            raise _PortUnavailable(f"Port {port} is in use: {advice}") from None
        if number in _FORBIDDEN and port < 1024:
            raise _PortUnavailable(f"You may not use port {port}: choose one above 1023.") from None
        if number in _FORBIDDEN:
            raise _PortUnavailable(f"Port {port} is reserved by the system: {advice}") from None
        raise MarketDayError(
            f"{quoted(host)} is not an address of this computer: change --host, or leave it out."
        ) from None
    # asyncio leaves this out on a socket that it did not make, and frames then wait 40 ms.
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


@asynccontextmanager
async def keep_accepting(
    host: str, sock: socket.socket, accept_on: Callable[[socket.socket], Awaitable[object]]
) -> AsyncIterator[None]:
    """Call `accept_on` with `sock`, and with a new one on its port whenever the loop closes it.

    Windows's event loop closes a listening socket when one peer resets during an accept (CPython
    issue 93821). It also logs a traceback for many a reset, which is dropped here.
    """
    loop, port = asyncio.get_running_loop(), sock.getsockname()[1]
    closed = asyncio.Event()
    outer_handler = loop.get_exception_handler()

    def handle(_loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if context["message"] == _ACCEPT_FAILED and context["socket"].fileno() == sock.fileno():
            closed.set()
        elif context["message"] != _ACCEPT_FAILED and _is_reset(context.get("exception")):
            log.debug("A connection was reset.")
        elif outer_handler:
            outer_handler(loop, context)
        else:
            loop.default_exception_handler(context)

    async def listen_again() -> None:
        nonlocal sock
        while await closed.wait():
            try:
                sock = _listen(host, port)
            except MarketDayError as error:
                log.warning("Nobody can join just now. %s", error)
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                closed.clear()
                await accept_on(sock)

    loop.set_exception_handler(handle)
    task = asyncio.create_task(listen_again())
    try:
        await accept_on(sock)
        yield
    finally:
        task.cancel()
        loop.set_exception_handler(outer_handler)


def _is_reset(error: object) -> bool:
    reset = isinstance(error, ConnectionResetError | ConnectionAbortedError)
    return reset or getattr(error, "winerror", None) in _WINDOWS_RESETS


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    """Load the server's certificate and its key. Raises MarketDayError."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise MarketDayError(
            "Give --cert a PEM certificate, and --key its PEM key without a passphrase."
        ) from None
    except OSError as error:
        raise MarketDayError(f"Cannot read the certificate or its key: {error.strerror}.") from None
    return context
