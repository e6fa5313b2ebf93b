"""Zip files that were handed in, each unpacked into a folder that lasts as long as this process."""

import atexit
import os
import shutil
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import quoted

MAX_BYTES = 256 * 2**20
_MOST_FILES = 20_000
_archive_of: dict[Path, Path] = {}
"""Each of these folders was unpacked from its zip."""


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)  # noqa: PTH113 - never raises


def unpacked(path: Path) -> Path:
    """Return `path` with each zip in it replaced by a folder of its files.

    Raises MarketDayError.
    """
    real = Path()
    for part in path.parts:
        real /= part
        if is_zip(real):
            real = _unpack(real, real.resolve(), real.stat().st_mtime_ns)
    return real


def with_zip_names(text: str) -> str:
    """Return a message with the zips' paths in place of the folders that they went into."""
    for folder, archive in reversed(_archive_of.items()):
        text = text.replace(str(folder), str(archive))
    return text


@cache
def _unpack(archive: Path, *version: object) -> Path:
    """Unpack a zip once for each `version`, as a notebook may outlast several."""
    from zipfile import ZipFile

    folder = Path(mkdtemp(prefix="marketday-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    try:
        with ZipFile(archive) as contents:
            members = contents.infolist()
            if len(members) > _MOST_FILES or sum(one.file_size for one in members) > MAX_BYTES:
                raise ValueError(f"it is over {MAX_BYTES // 2**20} MiB or {_MOST_FILES:,} files")
            if any(member.flag_bits & 1 for member in members):
                raise ValueError("it has a password")
            for member in members:
                member.filename = member.filename.replace("\\", "/")  # As PowerShell writes them.
                file = Path(contents.extract(member, folder))
                if member.external_attr >> 16 & 0o100:  # A run.txt may name a program beside it.
                    file.chmod(0o700)
    except Exception as error:  # Each method of compression has errors of its own.
        raise MarketDayError(f"Cannot unpack {quoted(archive, 500)}: {error}.") from None
    _archive_of[folder] = archive
    return folder
