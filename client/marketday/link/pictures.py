"""The users' own pictures that this computer has, in the data folder under their names.

A name is a hash, so a picture never changes, and a game that names one keeps it through any edit.
"""

import threading
from collections.abc import Mapping
from pathlib import Path

from marketday.language import _
from marketday.link.files import home, write_file
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import OWN_PICTURE
from marketday_protocol.text import clean

MAX_BYTES = 256 * 2**20
_BLOCK = 4096
"""The smallest file takes this much of a disk."""
_keeping = threading.Lock()


def folder() -> Path:
    return home() / "pictures"


def has(name: str) -> bool:
    return bool(OWN_PICTURE.fullmatch(name)) and (folder() / name).is_file()


def read(name: str) -> bytes | None:
    """Return a picture's WebP data, or None if this computer lacks it."""
    try:
        return (folder() / name).read_bytes() if OWN_PICTURE.fullmatch(name) else None
    except OSError:
        return None


def keep(pictures: Mapping[str, bytes]) -> None:
    """Keep these pictures by name, or none of them if they do not fit. Raises MarketDayError."""
    with _keeping:
        new = {name: data for name, data in pictures.items() if not has(name)}
        if not new:
            return
        shown = clean(str(folder()))
        try:
            sizes = [path.stat().st_size for path in folder().glob("*.webp")]
            if sum(max(size, _BLOCK) for size in (*sizes, *map(len, new.values()))) > MAX_BYTES:
                text = _("Pictures have reached the limit of {size} MiB. Delete some in {folder}.")
                raise MarketDayError(text.format(size=MAX_BYTES >> 20, folder=shown))
            for name, data in new.items():
                write_file(folder() / name, data, private=True)
        except OSError as error:
            text = _("Cannot save pictures in {folder}: {cause}.")
            raise MarketDayError(text.format(folder=shown, cause=error.strerror)) from None
