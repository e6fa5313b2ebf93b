"""Worker processes on this machine.

These are not multiprocessing's: a worker that dies must be replaced without harm to the others,
and Dask's own processes are daemons, which multiprocessing allows no children.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from time import monotonic

from attrs import evolve

from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import clean
from marketday_server.arena.blame import explain_death
from marketday_server.arena.match import Fixture, Forfeit, Match, Report, fixtures
from marketday_server.arena.slate import NOBODY, read_slate, take_news

_Process = subprocess.Popen[bytes]

MAX_WORKERS = 256
_BATCH_SECONDS = 0.1
"""Batches are sized to take about this long: few messages, and yet an even share of the work."""


class Worker:
    """A process that plays games, and is started again whenever a bot brings it down."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._folder = TemporaryDirectory(prefix="marketday-", ignore_cleanup_errors=True)
        self._process: _Process | None = None
        self._starting = threading.Lock()
        self._halted = False

    def play(self, batch: Sequence[Fixture]) -> list[Report]:
        """Raises MarketDayError if a bot cannot be loaded."""
        left, reports = deque(batch), []
        while left:
            process = self._process or self._start()
            try:
                _ask(process, list(left))
                death = None
            except EOFError:
                death = self._inquest(process)
            forfeits = left[0].forfeits
            for news in take_news(Path(self._folder.name)):
                if isinstance(news, Forfeit):
                    forfeits += (news,)
                else:
                    reports.append(news)
                    left.popleft()
                    forfeits = ()
            if death:
                forfeit, choices = death
                left[0] = evolve(left[0], choices=choices, forfeits=(*forfeits, forfeit))
        return reports

    def halt(self) -> None:
        """Stop play at once. Any thread may call this."""
        with self._starting:
            self._halted = True
            if self._process:
                _kill(self._process)

    def close(self) -> None:
        if self._process:
            self._bury(self._process)
        self._folder.cleanup()

    def _start(self) -> _Process:
        with self._starting:
            if self._halted:
                raise MarketDayError("The match was stopped.")
            self._process = process = _spawn(self._folder.name)
        try:
            if isinstance(error := _ask(process, self._match), MarketDayError):
                raise error
        except EOFError:
            forfeit, _ = self._inquest(process)
            spec = clean(self._match.specs[forfeit.seat])  # Bots are loaded in the order given.
            raise MarketDayError(f"{spec} failed to import: it {forfeit.reason}.") from None
        return process

    def _inquest(self, process: _Process) -> tuple[Forfeit, tuple[int, ...]]:
        """Who brought the process down and how, and the game's choices until then."""
        code = self._bury(process)
        thinker, choices, stacks = read_slate(Path(self._folder.name))
        reason, traceback = explain_death(code, stacks, self._match.time_limit)
        if thinker == NOBODY:
            raise MarketDayError(f"The match cannot go on: between moves, a worker {reason}.")
        return Forfeit(thinker, len(choices), reason, traceback), choices

    def _bury(self, process: _Process) -> int:
        """Let the process end by itself if it will, so that a bot's files are closed."""
        with self._starting:
            self._process = None
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=1)
        _kill(process)
        return process.wait()


def _spawn(folder: str) -> _Process:
    return subprocess.Popen(
        # -P, or a random.py in the current folder would hide Python's own.
        [sys.executable, "-P", "-m", "marketday_server.arena.worker", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # The workers already fill the cores, so NumPy needs no threads. And a bot that walks
        # through a set of names must meet them in one order in every worker.
        env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": "0"},
        # Ctrl-C is for the arena, which then stops its workers.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _kill(process: _Process) -> None:
    """With any processes that its bots have started, where the system can."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _ask(process: _Process, question: object) -> object:
    """Raises EOFError if the process dies before it answers."""
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        process.stdin.write(pickle.dumps(question))
        process.stdin.flush()
        return pickle.load(process.stdout)
    except (OSError, pickle.UnpicklingError):
        raise EOFError from None


def _cores() -> int:
    """How many this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def play_here(match: Match, workers: int | None = None) -> Generator[Report, None, None]:
    """Each game's report, as it is finished. Raises MarketDayError."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise MarketDayError(f"Set --workers to a number from 1 to {MAX_WORKERS}, not {workers}.")
    crew = [Worker(match) for _ in range(min(workers or _cores(), match.games))]
    schedule, drawing = fixtures(match), threading.Lock()
    done: SimpleQueue[list[Report] | Exception] = SimpleQueue()

    def draw(size: int) -> list[Fixture]:
        with drawing:
            return list(islice(schedule, size))

    def keep_busy(worker: Worker) -> None:
        size = 1
        try:
            while batch := draw(size):
                began = monotonic()
                done.put(worker.play(batch))
                size = size * 2 if monotonic() - began < _BATCH_SECONDS else max(1, size // 2)
        except Exception as error:
            done.put(error)
        finally:
            worker.close()

    threads = [threading.Thread(target=keep_busy, args=[worker], daemon=True) for worker in crew]
    for thread in threads:
        thread.start()
    try:
        yield from islice(_drain(done), match.games)
    except BaseException:
        for worker in crew:
            worker.halt()
        raise
    finally:
        for thread in threads:
            thread.join()


def _drain(done: SimpleQueue[list[Report] | Exception]) -> Iterator[Report]:
    while True:
        try:
            reports = done.get(timeout=0.5)  # On Windows, Ctrl-C cannot break an endless wait.
        except Empty:
            continue
        if isinstance(reports, Exception):
            raise reports
        yield from reports
