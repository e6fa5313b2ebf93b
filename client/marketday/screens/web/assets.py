"""The files that the page loads. They come from a fixed list, so no path leads anywhere else."""

import gzip
import hashlib
from functools import cache, cached_property

from attrs import frozen

from marketday.screens.web.artwork import FOLDER, GAMES_FOLDER, sprite

SCRIPTS = ("page.js", "socket.js", "morph.js", "saved.js", "sound.js", "countdown.js", "taps.js")
_STYLES = ("base.css", "screens.css", "board.css", "tv.css")


@frozen(slots=False)
class Asset:
    content_type: str
    """Fixed here, as Windows's registry may call a script plain text."""
    data: bytes

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.data, mtime=0)


def source(name: str) -> str:
    return (FOLDER / name).read_text("utf-8")


@cache
def style_sheet() -> str:
    skins = sorted(GAMES_FOLDER.glob("*/web/*.css"))
    files = (*(FOLDER / "static" / name for name in _STYLES), *skins)
    return "\n".join(file.read_text("utf-8") for file in files)


@cache
def assets() -> dict[str, Asset]:
    """Return the files by name."""
    script = "text/javascript; charset=utf-8"
    return {name: Asset(script, source(f"static/{name}").encode()) for name in SCRIPTS} | {
        "page.css": Asset("text/css; charset=utf-8", style_sheet().encode()),
        "icon.svg": Asset("image/svg+xml", source("pictures/logo.svg").encode()),
    }


@cache
def version() -> str:
    """Changes with anything that an open page holds, so that old and new are never mixed."""
    digest = hashlib.sha256((source("templates/shell.html") + str(sprite())).encode())
    for asset in assets().values():
        digest.update(asset.data)
    return digest.hexdigest()[:12]
