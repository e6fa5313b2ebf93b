"""Writing lines that any terminal or pipe can take."""

import sys
import unicodedata
from contextlib import suppress

from marketday_protocol.text import clean

_RESPELT = {"æ": "ae", "ø": "oe", "å": "aa", "Æ": "Ae", "Ø": "Oe", "Å": "Aa", "¿": "", "¡": ""}


def write(*lines: str) -> None:
    for line in lines:
        print(writable(clean(line)))
    sys.stdout.flush()


def writable(text: str) -> str:
    """Respell what the output's encoding lacks: "sælg" as "saelg", which can be typed back."""
    return text if text.isascii() else "".join(map(_writable_letter, text))


def _writable_letter(letter: str) -> str:
    with suppress(UnicodeEncodeError):
        letter.encode(sys.stdout.encoding or "ascii")
        return letter
    bare = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return _RESPELT.get(letter, bare or "?")
