"""The users' own pictures that this computer has, in the data folder under their names.

A name is a hash, so a picture never changes, and a game that names one keeps it through any edit.
"""

import os
import threading
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from marketday.language import _
from marketday.link.files import home, write_file
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import OWN_PICTURE
from marketday_protocol.text import clean

MAX_BYTES = 256 * 2**20
_BLOCK = 4096
"""The smallest file takes this much of a disk."""
_NEW_SECONDS = 3600
"""A picture that was kept this recently may be on its way into a game or an edition."""
_keeping = threading.Lock()


class Full(MarketDayError):
    """The pictures take all the disk that they may."""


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
        with suppress(OSError):
            for name in pictures.keys() - new.keys():
                os.utime(folder() / name)
        if not new:
            return
        shown = clean(str(folder()))
        try:
            sizes = [path.stat().st_size for path in folder().glob("*.webp")]
            if sum(max(size, _BLOCK) for size in (*sizes, *map(len, new.values()))) > MAX_BYTES:
                text = _("Pictures have reached the limit of {size} MiB. Delete some in {folder}.")
                raise Full(text.format(size=MAX_BYTES >> 20, folder=shown))
            for name, data in new.items():
                write_file(folder() / name, data, private=True)
        except OSError as error:
            text = _("Cannot save pictures in {folder}: {cause}.")
            raise MarketDayError(text.format(folder=shown, cause=error.strerror)) from None


def keep_only(used: Collection[str], given_up: Collection[str]) -> None:
    """Delete the pictures that are not `used`. A new one stays, unless it has been `given_up`."""
    with _keeping:
        for path in folder().glob("*.webp"):
            with suppress(OSError):
                is_old = time.time() - path.stat().st_mtime > _NEW_SECONDS
                is_ours = OWN_PICTURE.fullmatch(path.name)
                if is_ours and path.name not in used and (is_old or path.name in given_up):
                    path.unlink()
