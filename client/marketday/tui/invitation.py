"""The line that a host's screen shows, and that a guest types."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from marketday.language import _
from marketday.link.address import Address, parse_address
from marketday_protocol.codec import DEFAULT_PORT
from marketday_protocol.errors import MarketDayError

_LINE = re.compile(
    r"\s*(?:marketday\s+)?(?:join\s+)?(.*?)(?:\s+--table[\s=]+(\S+))?\s*", re.IGNORECASE | re.DOTALL
)


def invitation(url: str, table: str) -> str:
    return f"marketday join {as_typed(url)} --table {table}"


def as_typed(url: str) -> str:
    """An address in the fewest keys."""
    parts = urlsplit(url)
    if parts.scheme != "ws" or parts.path:
        return url
    return parts.netloc.removesuffix(f":{DEFAULT_PORT}")


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost")


def read_invitation(typed: str) -> tuple[Address, str | None]:
    """Read an address, or that whole command with its table. Raises MarketDayError."""
    if line := _LINE.fullmatch(typed):
        with suppress(MarketDayError):
            return parse_address(line[1]), line[2]
    raise MarketDayError(_("That is not an address. Type it as the host's screen shows it."))
