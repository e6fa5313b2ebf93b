"""Writing lines that any terminal or pipe can take."""

import shutil
import sys
import textwrap
import unicodedata
from contextlib import suppress

from marketday_protocol.text import clean

_NARROWEST, _WIDEST = 20, 100
_RESPELT = {"æ": "ae", "ø": "oe", "å": "aa", "Æ": "Ae", "Ø": "Oe", "Å": "Aa", "¿": "", "¡": ""}


def write(*lines: str) -> None:
    for line in lines:
        print(_wrapped(writable(clean(line))))
    sys.stdout.flush()


def _wrapped(line: str) -> str:
    """A terminal would break it in mid-word. A command stays whole, so that it can be copied."""
    if not sys.stdout.isatty() or "marketday " in line:
        return line
    width = min(max(shutil.get_terminal_size().columns - 1, _NARROWEST), _WIDEST)
    return textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)


def writable(text: str) -> str:
    """Respell what the output's encoding lacks: "sælg" as "saelg", which can be typed back."""
    return text if text.isascii() else "".join(map(_writable_letter, text))


def _writable_letter(letter: str) -> str:
    with suppress(UnicodeEncodeError):
        letter.encode(sys.stdout.encoding or "ascii")
        return letter
    bare = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return _RESPELT.get(letter, bare or "?")
