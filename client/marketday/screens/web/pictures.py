"""Users' own pictures, on a page and in a saved replay.

They have no URL, since a browser would send no password with it. Each comes down the page's socket
once the page is drawn with it, and joins the sprite. So only a page that was let in gets any.
"""

import base64
import re
from collections.abc import Iterable

from markupsafe import Markup

from marketday.link import pictures
from marketday_protocol.model import OWN_PICTURE

_USED = re.compile(f'<use href="#art-({OWN_PICTURE.pattern})"')
_SYMBOL = Markup(
    '<symbol id="art-{}" viewBox="0 0 64 64" data-own>'
    '<image width="64" height="64" href="data:image/webp;base64,{}"/></symbol>'
)


def used_in(html: str) -> list[str]:
    """Return the names of the users' pictures that some HTML shows."""
    return _USED.findall(html)


def symbol(name: str) -> Markup:
    """Return a picture as a symbol for the sprite, or nothing if this computer lacks it."""
    data = pictures.read(name)
    return _SYMBOL.format(name, base64.b64encode(data).decode()) if data else Markup()


def sprite_of(names: Iterable[str]) -> Markup:
    """Return these pictures as the symbols of one SVG element."""
    symbols = Markup().join(map(symbol, names))
    return Markup('<svg class="sprite" aria-hidden="true">{}</svg>').format(symbols)


class PictureQueue:
    """The pictures that one page still has to be sent."""

    def __init__(self) -> None:
        self._held: set[str] = set()
        self._waiting: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def hold(self, names: Iterable[str]) -> None:
        """Note that the page has these pictures from before it lost its link."""
        self._held.update(filter(OWN_PICTURE.fullmatch, names))

    def next_for(self, parts: Iterable[object]) -> str:
        """Note the pictures in a message's parts, and return the next symbol to send, if any."""
        for html in parts:
            for name in used_in(html) if isinstance(html, str) else ():
                if name not in self._held:
                    self._held.add(name)
                    self._waiting.append(name)
        return symbol(self._waiting.pop(0)) if self._waiting else ""
