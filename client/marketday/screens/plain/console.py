"""Lines in and out, in a form that any terminal, pipe or file can take."""

import asyncio
import shutil
import sys
import textwrap
import threading
import unicodedata
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Self

from marketday_protocol.text import clean, tidy

CURSOR = "> "
_LONGEST_LINE = 4096
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")
_NARROWEST, _WIDEST = 20, 100
_RESPELT = {"æ": "ae", "ø": "oe", "å": "aa", "Æ": "Ae", "Ø": "Oe", "Å": "Aa", "¿": "", "¡": ""}


class Console:
    has_qr = False
    """True if the console can draw a QR code."""

    def __init__(self, scripted: bool) -> None:
        self.scripted = scripted
        """Input is a script, whose lines wait their turn, and not a person at a keyboard."""
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._wanted = threading.Semaphore(0)
        self._hidden = self._ended = False

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Self]:
        # A thread, because asyncio cannot wait for a file, or on Windows for any standard input.
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._feed, args=(loop,), daemon=True).start()
        yield self

    def say(self, *lines: str) -> None:
        write(*lines)

    def ring(self) -> None:
        """Sound the bell, where there is one."""

    def draw_qr(self, link: str) -> None:
        """Show a link's QR code, if `has_qr`."""

    async def read(self, *, hidden: bool = False) -> str | None:
        """Return the next line, or None at the end of input. A script's comments are skipped."""
        while not self._ended:
            self._hidden = hidden
            self._wanted.release()
            line = await self._lines.get()
            self._hidden, self._ended = False, line is None
            line = tidy((line or "")[:_LONGEST_LINE])
            if not (self._ended or (self.scripted and line[:1] in ("", "#"))):
                return line
        return None

    def _feed(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            for line in _input_lines():
                self._wanted.acquire()
                loop.call_soon_threadsafe(self._lines.put_nowait, line)
            loop.call_soon_threadsafe(self._lines.put_nowait, None)


def _input_lines() -> Iterator[str]:
    # Unbuffered: Python cannot exit while a thread waits inside a buffered reader.
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as stdin:
        while line := stdin.readline(_LONGEST_LINE):
            yield from _decoded(line).splitlines()
            while line and not line.endswith(b"\n"):
                line = stdin.readline(_LONGEST_LINE)


def _decoded(line: bytes) -> str:
    """Read a script in UTF-8, in Windows' own encoding, or in PowerShell's UTF-16."""
    line = (line[2:] if line.startswith(_BYTE_ORDER_MARKS) else line).replace(b"\0", b"")
    for encoding in ("utf-8", sys.stdin.encoding):
        with suppress(UnicodeDecodeError):
            return line.decode(encoding)
    return line.decode("cp1252", "replace")


def write(*lines: str) -> None:
    for line in lines:
        print(_wrapped(writable(clean(line))))
    sys.stdout.flush()


def _wrapped(line: str) -> str:
    """Wrap a line between words, as a terminal would not. A command stays whole, to be copied."""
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
