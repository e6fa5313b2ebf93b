"""A server's address, and how to read one from whatever people type or paste."""

import re
from collections.abc import Callable
from typing import Protocol
from urllib.parse import urlsplit

from attrs import field, frozen

from marketday.language import _
from marketday_protocol.codec import DEFAULT_PORT
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Request
from marketday_protocol.text import quoted

_CODE_FLAG = re.compile(r"--(?:table|enter)[\s=]+(\S+)", re.IGNORECASE)
_COMMAND = re.compile(r"^\s*(?:marketday\s+)?(?:join|bot\s+\S+)(?:\s+|$)", re.IGNORECASE)
_URL = re.compile(r"\w+://\S+")
_PAGE = re.compile(r"(?:/tv?/(?P<code>\w+)|/tv|/learn/[\w/]+?)?/*$", re.IGNORECASE)
"""This matches the end of a path that names one of our pages. A proxy's path may come before it."""
_SCHEMES = {
    "ws": ("ws", DEFAULT_PORT),
    "wss": ("wss", DEFAULT_PORT),
    "http": ("ws", 80),
    "https": ("wss", 443),
}
"""Each scheme gives a websocket's scheme and a default port. A link means what a browser does."""


class Transport(Protocol):
    """A carrier of requests and notices: a websocket, or a pipe within the server's own process."""

    async def send(self, request: Request) -> None:
        """Send a request. A broken link shows in `receive`, and not here."""

    async def receive(self) -> Notice | None:
        """Return the next notice, or None once the link has ended. Raises Malformed."""

    async def close(self) -> None: ...

    def abort(self) -> None: ...


@frozen
class Address:
    url: str
    password: str = field(default="", repr=False)
    dial: Callable[[], Transport] | None = field(default=None, repr=False)
    """A function that connects to a server in this process. If set, the URL is not used."""

    def __str__(self) -> str:
        return self.url


@frozen
class Invitation:
    """A server, the code of a table or a tournament, or both."""

    address: Address | None
    code: str | None


def page_link(url: str, code: str = "") -> str:
    """Return the link to the page of the server at this ws:// or wss:// URL."""
    return "http" + url.removeprefix("ws") + (f"/t/{code}" if code else "")


def check_game_is_here(game: str, address: Address | None = None, code: str = "") -> None:
    """Raise MarketDayError if this computer lacks a game. The server's page can still play it."""
    if game not in GAMES:
        text = _("This computer lacks the game {game}. Give its file: marketday --game-file FILE")
        if address:
            text = _(
                "This computer lacks the game {game}. Play it in a browser at {link} "
                "or give its file: marketday --game-file FILE"
            )
        link = address and page_link(address.url, code)
        raise MarketDayError(text.format(game=quoted(game), link=link))


def read_invitation(typed: str) -> Invitation:
    """Read an address in any form in which we show one. Raises MarketDayError.

    That is `host`, `host:port`, a ws:// URL, a page's link, or a whole command or line with one.
    """
    flag = _CODE_FLAG.search(typed)
    code = flag[1] if flag else None
    url = _URL.search(typed)
    where = url[0] if url else _COMMAND.sub("", _CODE_FLAG.sub("", typed))
    where = where.strip().lstrip("\"'<(").rstrip("\"'>).,")
    if code and not where:
        return Invitation(None, code)
    try:
        address, linked_code = _read_url(where)
    except (ValueError, KeyError):
        raise _not_an_address(typed) from None
    return Invitation(address, linked_code or code)


def parse_address(typed: str, password: str = "") -> Address:
    """Return the server that an invitation names. Raises MarketDayError."""
    if address := read_invitation(typed).address:
        return Address(address.url, password)
    raise _not_an_address(typed)


def _read_url(text: str) -> tuple[Address, str | None]:
    """Return the server and the code in the path. Raises ValueError or KeyError."""
    if "://" not in text:
        bare_ipv6 = text.count(":") > 1 and not text.startswith("[")
        text = f"ws://[{text}]" if bare_ipv6 else f"ws://{text}"
    parts = urlsplit(text)
    scheme, default_port = _SCHEMES[parts.scheme]
    has_host = (parts.hostname or "").encode("idna")
    if not has_host or parts.port == 0 or not text.isprintable() or {" ", "@"} & set(text):
        raise ValueError(text)
    netloc = parts.netloc if parts.port else f"{parts.netloc.removesuffix(':')}:{default_port}"
    page = _PAGE.search(parts.path)
    assert page is not None
    # A chat app adds its own query to a link.
    query = f"?{parts.query}" if parts.query and parts.scheme == scheme else ""
    return Address(f"{scheme}://{netloc}{parts.path[: page.start()]}{query}"), page["code"]


def _not_an_address(typed: str) -> MarketDayError:
    text = _("{text} is not an address. Type it as the host's screen shows it.")
    return MarketDayError(text.format(text=quoted(typed)))
