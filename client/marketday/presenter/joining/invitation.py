"""The invitation that brings others to a table: a command, a link and its QR code."""

import re
from functools import lru_cache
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


_QUIET_ZONE = 4
_HALVES = {(0, 0): " ", (1, 0): "▀", (0, 1): "▄", (1, 1): "█"}


@lru_cache(maxsize=64)
def qr_modules(text: str) -> tuple[tuple[int, ...], ...]:
    """Return the rows of modules, 1 for dark, with the quiet zone round them."""
    import segno

    code = segno.make_qr(text, error="l")
    return tuple(map(tuple, code.matrix_iter(border=_QUIET_ZONE)))


def qr_lines(text: str) -> list[str]:
    """Return the code as lines of half blocks, which must be drawn in black on white."""
    rows = [*qr_modules(text)]
    rows.append((0,) * len(rows[0]))  # The number of rows is always odd.
    pairs = zip(rows[::2], rows[1::2], strict=True)
    return ["".join(_HALVES[cell] for cell in zip(*pair, strict=True)) for pair in pairs]


def qr_for_terminal(text: str) -> str:
    """Return the code in the black and white of the 256 colours, which no theme changes."""
    return "\n".join(f"\x1b[38;5;16;48;5;231m{line}\x1b[0m" for line in qr_lines(text))
