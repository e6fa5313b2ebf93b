"""Where a pack's pictures come from: the folder on the disk that holds the pack, or its zip."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from marketday_protocol.errors import Malformed
from marketday_protocol.text import check_size, clean, listed, quoted, read_start
from marketday_protocol.translation import _
from marketday_server.engine.packs import pictures, schema

if TYPE_CHECKING:
    from zipfile import ZipInfo

MAX_ZIP_BYTES = 64 * 2**20
"""The limit holds for a zip, and again for its files when they are unpacked."""
MAX_ZIP_FILES = 256
ZIP_START = b"PK\x03\x04"
_ZIP_ENTRY = b"PK\x01\x02"
Folder = Callable[[str], bytes]
"""Returns the contents of the picture file at a path that a pack names. Raises MarketDayError."""


def no_folder(written: str) -> bytes:
    text = _("{file} did not come with the pack. Put the pack and its pictures in one zip.")
    raise Malformed(text.format(file=quoted(written)))


def disk_folder(folder: Path) -> Folder:
    def read(written: str) -> bytes:
        path = folder
        with suppress(OSError, RuntimeError):  # Before Python 3.13, the second is a loop of links.
            for part in _parts(written):
                alike = (each for each in path.iterdir() if _key(each.name) == _key(part))
                path = path / part if (path / part).exists() else next(alike, path / part)
                if not path.resolve().is_relative_to(folder.resolve()):
                    raise _outside(written)
            if path.is_file():
                return read_start(path, pictures.MAX_BYTES + 1)
        raise _missing(written)

    return read


class Zip:
    """A zip with one pack in it. Nothing is unpacked to the disk, and only what is used is read."""

    def __init__(self, data: bytes, name: str) -> None:
        """Open the contents of a zip file with this name. Raises Malformed."""
        from zipfile import ZipFile

        self._name = name
        check_size(len(data), name, MAX_ZIP_BYTES)
        if data.count(_ZIP_ENTRY) > MAX_ZIP_FILES:  # Listing a million files would take seconds.
            text = _("{file} holds more than the limit of {limit} files.")
            raise Malformed(text.format(file=name, limit=MAX_ZIP_FILES))
        try:
            self._zip = ZipFile(BytesIO(data))
        except Exception:  # zipfile has many errors for a damaged file.
            raise self._damaged() from None
        members = self._zip.infolist()
        check_size(sum(each.file_size for each in members), name, MAX_ZIP_BYTES)
        self._files = {_path_in_zip(each): each for each in members if not each.is_dir()}
        # A Mac adds a hidden file for each real one, and Notepad saves a pack as pack.toml.txt.
        packs = [path for path in self._files if re.fullmatch(r"[^.].*\.toml(\.txt)?", path[-1])]
        if not packs:
            text = _(
                "{file} is a document or an archive with no pack in it: no file ends in .toml."
            )
            raise Malformed(text.format(file=name))
        if len(packs) > 1:
            files = listed((quoted("/".join(path)) for path in packs[:3]), _("and"))
            text = _("{file} holds several packs, such as {files}. Keep one.")
            raise Malformed(text.format(file=name, files=files))
        self._pack = packs[0]

    def pack(self) -> bytes:
        """Return the contents of the pack's own file. Raises Malformed."""
        return self._read(self._files[self._pack], schema.MAX_BYTES)

    def picture(self, written: str) -> bytes:
        """Be the `Folder` of the pack."""
        if member := self._files.get((*self._pack[:-1], *map(_key, _parts(written)))):
            return self._read(member, pictures.MAX_BYTES)
        raise _missing(written)

    def _read(self, member: "ZipInfo", limit: int) -> bytes:
        from zipfile import ZIP_DEFLATED, ZIP_STORED

        check_size(member.file_size, clean(member.filename), limit)
        # Python unpacks the rarer methods of compression with no bound on their size.
        if member.compress_type in (ZIP_STORED, ZIP_DEFLATED):
            with suppress(Exception), self._zip.open(member) as file:
                return file.read(limit)
        raise self._damaged()

    def _damaged(self) -> Malformed:
        text = _("{file} is damaged, has a password or is an unusual zip. Zip the files anew.")
        return Malformed(text.format(file=self._name))


def _path_in_zip(member: "ZipInfo") -> tuple[str, ...]:
    name = member.filename
    with suppress(UnicodeError):  # A Mac writes names in UTF-8 without saying so.
        name = name.encode("cp437").decode()
    return tuple(map(_key, PureWindowsPath(name).parts)) or ("",)


def _parts(written: str) -> tuple[str, ...]:
    """Split a path at either kind of slash. Raises Malformed if it leads out of the folder."""
    path = PureWindowsPath(written)
    if path.anchor or ".." in path.parts:
        raise _outside(written)
    return path.parts


def _key(name: str) -> str:
    """Return a key for matching file names as Windows and macOS do."""
    return unicodedata.normalize("NFC", name).casefold()


def _outside(written: str) -> Malformed:
    text = _("{file} is outside the pack's folder. Copy the picture there.")
    return Malformed(text.format(file=quoted(written)))


def _missing(written: str) -> Malformed:
    return Malformed(_("there is no file {file} beside the pack.").format(file=quoted(written)))
