"""Opens packs for play, and keeps their pictures for as long as anything here shows them."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from marketday.link import files, pictures
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import OWN_PICTURE, Pack
from marketday_protocol.text import fold
from marketday_server.engine.packs import load_edition, read_edition
from marketday_server.engine.packs.pictures import OwnPicture, read_picture

if TYPE_CHECKING:
    from marketday_server.live.journal.queries import Reader

T = TypeVar("T")
_loaded: set[str] = set()
"""The pictures of the files that this process has loaded, such as that of `serve --pack`."""


def load_pack(path: Path) -> Pack:
    """Read a TOML file or a zip, or find an edition here by its title. Raises MarketDayError."""
    for pack in () if os.path.exists(path) else own_editions():  # noqa: PTH110 - never raises
        if fold(str(path)) in map(fold, pack.title.values()):
            return pack
    edition = load_edition(path)
    _loaded.update(picture.name for picture in edition.pictures)
    _keep(edition.pictures)
    return edition.pack


def read_pack(data: bytes, name: str) -> Pack:
    """Read the contents of a TOML file or a zip with this name. Raises MarketDayError."""
    edition = read_edition(data, name)
    _keep(edition.pictures)
    return edition.pack


def keep_picture(data: bytes, name: str) -> str:
    """Keep an image file with this name, and return what a pack calls it. Raises MarketDayError."""
    picture = read_picture(data, name)
    _keep([picture])
    return picture.name


def own_editions() -> list[Pack]:
    """Return the editions that this computer's server keeps, the newest first. It need not run."""
    with suppress(MarketDayError, OSError, sqlite3.Error):
        stored = _from_journal(files.lan_journal(), lambda read: read.editions())
        return [each.pack for each in reversed(stored)]
    return []


def free_pictures(given_up: Collection[str] = ()) -> None:
    """Delete the pictures that no edition, game or record has. If one cannot be read, all stay."""
    with suppress(MarketDayError, OSError, sqlite3.Error):
        used = set(_loaded)
        for journal in (files.lan_journal(), files.solo_journal()):
            used.update(_from_journal(journal, lambda read: read.pictures()))
        for record in files.home().rglob("*.jsonl"):
            with record.open(encoding="latin-1") as lines:
                used.update(OWN_PICTURE.findall(lines.readline()))
        pictures.keep_only(used, given_up)


def _keep(own: Iterable[OwnPicture]) -> None:
    by_name = {picture.name: picture.data for picture in own}
    try:
        pictures.keep(by_name)
    except pictures.Full:
        free_pictures()
        pictures.keep(by_name)


def _from_journal(path: Path, query: "Callable[[Reader], Iterable[T]]") -> list[T]:
    from marketday_server.live.journal.database import open_to_read
    from marketday_server.live.journal.queries import Reader

    if (db := open_to_read(path)) is None:
        return []
    with closing(db):
        return list(query(Reader(db)))
