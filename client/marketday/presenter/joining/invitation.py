"""What a host's screen shows to bring others to a table. `link.address` reads it back."""

import re
from urllib.parse import urlsplit

from marketday_protocol.codec import DEFAULT_PORT
from marketday_protocol.lan import for_shell, local_name

_CODE = re.compile(r"[B-DF-HJ-NP-TV-Z]{4,8}", re.IGNORECASE)
"""Codes have no vowels, and few computers' names are like that."""


def join_command(url: str, code: str) -> str:
    return f"marketday join {as_typed(url)} --table {code}"


def local_name_url(url: str) -> str:
    """Return this computer's server by its .local name, which outlasts a change of address.

    It is empty if the computer has no such name, or no other computer can reach the server.
    """
    parts, name = urlsplit(url), "" if is_loopback(url) else local_name()
    return name and f"{parts.scheme}://{name}:{parts.port}"


def as_typed(url: str) -> str:
    """Return the shortest way to write an address in a command."""
    parts = urlsplit(url)
    is_plain = parts.scheme == "ws" and not parts.path
    return for_shell(parts.netloc.removesuffix(f":{DEFAULT_PORT}") if is_plain else url)


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost")


def is_code(typed: str) -> bool:
    return _CODE.fullmatch(typed.strip()) is not None
