"""Text that comes from people: made safe to show, easy to match, and read as it was saved."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.translation import _, language, pgettext

_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]")
# Controls, direction marks and overrides, and lone surrogates. Joiners stay: emoji need them.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
# With the invisible ones that come along when text is copied from a web page.
_SEPARATORS = re.compile(r"[\s_\u00ad\u200b\u2060-]+")
# Letters, signs, joiners, selectors and unassigned characters that are drawn as nothing.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8"
    "\U0001d159\U000e0000-\U000e0fff]"
)
_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be"]
_DOCUMENTS = (b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")


def clean(text: str) -> str:
    """Return `text` as one line that cannot steer a terminal."""
    if text.isprintable():
        return text
    return _UNSAFE.sub("", _BREAKS.sub(" ", text))


def tidy(text: str) -> str:
    """Return `text` clean, with composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", clean(text)).split())


def fold(text: str) -> str:
    """Return a key for matching names whatever their case, accents and spacing."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    if not letters.isascii():
        letters = "".join(filterfalse(unicodedata.combining, letters))
    return _SEPARATORS.sub("", letters)


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return what can be seen of a player's name, folded. Names with equal keys are one name."""
    return fold("".join(c for c in _BLANKS.sub("", name) if unicodedata.category(c) != "Cf"))


def quoted(value: object, width: int = 40) -> str:
    """Quote someone's input in a message, safely and briefly."""
    text = clean(str(value)[: width * 2])
    return f'"{text if len(text) <= width else text[: width - 3] + "..."}"'


def listed(items: Iterable[object], last: str = "") -> str:
    """Join items as a sentence does: "a, b or c"."""
    *others, final = [str(item) for item in items]
    return f"{', '.join(others)} {last or _('or')} {final}" if others else final


def label(names: Mapping[str, str]) -> str:
    """Return a pack's own text in this language, else our translation of its English, else any."""
    if language() in names:
        return clean(names[language()])
    text = names.get("en") or next(iter(names.values()), "")
    return text and clean(pgettext("pack", text))


def closest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` is probably a misspelling of."""
    from difflib import get_close_matches

    by_key = {fold(choice): choice for choice in choices}
    matches = get_close_matches(fold(word[:80]), by_key, n=1, cutoff=0.65)
    return by_key[matches[0]] if matches else None


def decode_file(data: bytes) -> str:
    """Return the text of a user's file, with a newline alone after each line. Raises Malformed."""
    from charset_normalizer import from_bytes

    # The default threshold takes a few signs in a short file for noise. The library's own best()
    # reads a UTF-8 pack with one "æble" as Windows-1252, so we take those two in our order.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=3, preemptive_behaviour=False)
    if not readings:
        raise Malformed(_("This is not a text file in a known encoding. Save it as UTF-8."))
    text = str(min(readings, key=lambda reading: min(_ENCODINGS.index(reading.encoding), 2)))
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_file(path: Path, limit: int) -> bytes:
    """Return the bytes of a text file of up to `limit` bytes. Raises MarketDayError."""
    data = read_start(path, limit + 1)
    check_contents(data, clean(str(path)), limit)
    return data


def read_start(path: Path, size: int) -> bytes:
    """Return a file's first `size` bytes. Raises MarketDayError."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        text = _why_unreadable(path, error)
        raise MarketDayError(text.format(file=clean(str(path)), cause=error.strerror)) from None


def check_contents(data: bytes, name: str, limit: int) -> None:
    """Raise Malformed for a file that is too large, or plainly not text."""
    if data.startswith(_DOCUMENTS):
        text = _("{file} is a document or an archive: save it as plain text.")
        raise Malformed(text.format(file=name))
    check_size(len(data), name, limit)


def check_size(size: int, name: str, limit: int) -> None:
    """Raise Malformed for a file of more than `limit` bytes."""
    if size > limit:
        most = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise Malformed(_("{file} is over the limit of {size}.").format(file=name, size=most))


def _why_unreadable(path: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return _("Cannot read {file}: there is no such file.")
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        return _("Cannot read {file}: it is a folder.")  # Windows would say "Permission denied".
    return _("Cannot read {file}: {cause}.")
