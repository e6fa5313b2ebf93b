"""Reading a file that a user names."""

import os
from pathlib import Path

from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.text import clean
from marketday_protocol.translation import _

_DOCUMENTS = (b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")


def read_file(path: Path, limit: int) -> bytes:
    """Return the bytes of a text file of up to `limit` bytes. Raises MarketDayError."""
    name = clean(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise MarketDayError(
            _why_unreadable(path, error).format(file=name, cause=error.strerror)
        ) from None
    check_contents(data, name, limit)
    return data


def check_contents(data: bytes, name: str, limit: int) -> None:
    """Raise Malformed for a file that is too large, or plainly not text."""
    if data.startswith(_DOCUMENTS):
        text = _("{file} is a document or an archive: save it as plain text.")
        raise Malformed(text.format(file=name))
    if len(data) > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise Malformed(_("{file} is over the limit of {size}.").format(file=name, size=size))


def _why_unreadable(path: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return _("Cannot read {file}: there is no such file.")
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        return _("Cannot read {file}: it is a folder.")  # Windows would say "Permission denied".
    return _("Cannot read {file}: {cause}.")
