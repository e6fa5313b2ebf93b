"""The socket that a server listens on, and its certificate."""

import errno
import socket
import ssl
import sys
from contextlib import suppress
from pathlib import Path

from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import quoted

BACKLOG = 4096
_BUSY = (errno.EADDRINUSE, 10048)  # The second is Windows' own.


class PortInUse(MarketDayError):
    """Another program listens there."""


def listen(host: str, port: int) -> socket.socket:
    """One socket, and so one port, for all of `host`'s addresses. Raises MarketDayError."""
    try:
        both = not host and socket.has_dualstack_ipv6()
        family = socket.AF_INET6 if both or ":" in host else socket.AF_INET
        sock = socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except (OSError, TypeError, ValueError) as error:
        number = getattr(error, "errno", None)
        if number in _BUSY:
            raise PortInUse(
                f"Port {port} is in use: choose another with --port, or let --port 0 pick one."
            ) from None
        if number == errno.EACCES:
            raise MarketDayError(f"You may not use port {port}: choose one above 1023.") from None
        raise MarketDayError(
            f"{quoted(host)} is not an address of this computer: change --host, or leave it out."
        ) from None
    # asyncio leaves this out on a socket that it did not make, and frames then wait 40 ms.
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    """Raises MarketDayError."""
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


def allow_open_files(wanted: int) -> None:
    """Each connection is an open file, and macOS allows only 256 unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for limit in (wanted, hard, 10_240):
            if 0 <= soft < limit:
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
                    return
