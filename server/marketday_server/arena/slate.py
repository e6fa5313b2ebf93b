"""What a worker does and has done, in files that can be read after its death."""

import mmap
import pickle
from array import array
from contextlib import suppress
from pathlib import Path

from marketday_server.arena.match import Forfeit, Report

_MOST_MOVES = 2**18
_THINKER, _STEP, _CHOICES = range(3)
NOBODY = -1


class Slate:
    """Written before each move. It is mapped memory, so that costs no system call."""

    def __init__(self, folder: Path) -> None:
        with (folder / "slate").open("w+b") as file:
            file.truncate((_CHOICES + _MOST_MOVES) * array("i").itemsize)
            self._cells = memoryview(mmap.mmap(file.fileno(), 0)).cast("i")
        self._cells[_THINKER] = NOBODY
        self.stacks = (folder / "stacks").open("wb")
        """For faulthandler to say where the process was when it ended."""
        self._news = (folder / "news").open("ab", buffering=0)
        self.calls = 0

    @property
    def thinker(self) -> int:
        return self._cells[_THINKER]

    def begin(self, thinker: int, step: int) -> None:
        """A bot's code is about to run."""
        self.calls += 1
        self._cells[_STEP] = step
        self._cells[_THINKER] = thinker

    def end(self) -> None:
        self._cells[_THINKER] = NOBODY

    def chose(self, step: int, choice: int) -> None:
        self._cells[_CHOICES + step] = choice

    def post(self, news: Forfeit | Report) -> None:
        """Unlike a pipe, this wakes nobody, which matters at a thousand games a second."""
        self._news.write(pickle.dumps(news))


def take_news(folder: Path) -> list[Forfeit | Report]:
    """All that was posted since the last call. The worker must be idle, or dead."""
    news = []
    with (folder / "news").open("r+b") as file:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                news.append(pickle.load(file))
        file.truncate(0)
    return news


def read_slate(folder: Path) -> tuple[int, tuple[int, ...], str]:
    """Who was thinking, the game's choices until then, and the stacks that were dumped."""
    try:
        cells = array("i", (folder / "slate").read_bytes())
        stacks = (folder / "stacks").read_text("ascii", errors="replace")
    except FileNotFoundError:
        return NOBODY, (), ""
    return cells[_THINKER], tuple(cells[_CHOICES : _CHOICES + cells[_STEP]]), stacks
