"""Lines in and out, through pipes and files."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Self

from marketday.screens.plain.output import write
from marketday_protocol.text import tidy

CURSOR = "> "
_LONGEST_LINE = 4096
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Console:
    has_qr = False
    """Whether it can draw a QR code."""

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
        """The next line, or None at the end of input."""
        if self._ended:
            return None
        self._hidden = hidden
        self._wanted.release()
        line = await self._lines.get()
        self._hidden, self._ended = False, line is None
        return None if line is None else tidy(line[:_LONGEST_LINE])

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
