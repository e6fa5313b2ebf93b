"""The files that the page loads. They come from a fixed list, so no path leads anywhere else."""

import gzip
import hashlib
from functools import cache, cached_property
from pathlib import Path

from attrs import frozen

_FOLDER = Path(__file__).parent
SCRIPTS = ("page.js", "socket.js", "morph.js", "saved.js", "sound.js", "countdown.js", "taps.js")
_STYLES = ("static/base.css", "static/screens.css", "static/tv.css")


@frozen(slots=False)
class Asset:
    content_type: str
    """Fixed here, as Windows's registry may call a script plain text."""
    data: bytes

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.data, mtime=0)


def source(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


@cache
def style_sheet() -> str:
    boards = sorted(_FOLDER.parents[1].glob("games/*/web/*.css"))
    return "\n".join(source(str(name)) for name in (*_STYLES[:2], *boards, *_STYLES[2:]))


@cache
def assets() -> dict[str, Asset]:
    """By name."""
    script = "text/javascript; charset=utf-8"
    return {name: Asset(script, source(f"static/{name}").encode()) for name in SCRIPTS} | {
        "page.css": Asset("text/css; charset=utf-8", style_sheet().encode()),
        "icon.svg": Asset("image/svg+xml", source("pictures/table/logo.svg").encode()),
    }


@cache
def version() -> str:
    """Changes with anything that an open page holds, so that old and new are never mixed."""
    digest = hashlib.sha256(source("templates/shell.html").encode())
    for asset in assets().values():
        digest.update(asset.data)
    for path in sorted(_FOLDER.glob("pictures/*/*.svg")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
