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
from marketday_server.arena.slate import NOBODY, read_slate

MAX_WORKERS = 256
_BATCH_SECONDS = 0.1
"""Batches grow until they take this long: few messages, and yet an even share of the work."""


class Worker:
    """A process that plays games, and is started again whenever a bot brings it down."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._folder = TemporaryDirectory(prefix="marketday-", ignore_cleanup_errors=True)
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self._halted = False

    def play(self, batch: Sequence[Fixture]) -> Iterator[Report]:
        """Raises MarketDayError if a bot cannot be loaded."""
        left = deque(batch)
        while left:
            process = self._process or self._start()
            forfeits = left[0].forfeits
            try:
                _send(process, list(left))
                while left:
                    message = _receive(process)
                    if isinstance(message, Forfeit):
                        forfeits += (message,)
                    elif isinstance(message, Report):
                        left.popleft()
                        forfeits = ()
                        yield message
            except EOFError:
                seat, choices, reason, traceback = self._inquest(process)
                forfeit = Forfeit(seat, len(choices), reason, traceback)
                left[0] = evolve(left[0], choices=choices, forfeits=(*forfeits, forfeit))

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

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._starting:
            if self._halted:
                raise MarketDayError("The match was stopped.")
            self._process = process = _spawn(self._folder.name)
        try:
            _send(process, self._match)
            if isinstance(error := _receive(process), MarketDayError):
                raise error
        except EOFError:
            bot, _, reason, _ = self._inquest(process)
            spec = clean(self._match.specs[bot])
            raise MarketDayError(f"{spec} failed to import: it {reason}.") from None
        return process

    def _inquest(self, process: "subprocess.Popen[bytes]") -> tuple[int, tuple[int, ...], str, str]:
        """Who brought the process down, after which choices, and how."""
        code = self._bury(process)
        thinker, choices, stacks = read_slate(Path(self._folder.name))
        reason, traceback = explain_death(code, stacks, self._match.time_limit)
        if thinker == NOBODY:
            raise MarketDayError(f"The match cannot go on: between moves, a worker {reason}.")
        return thinker, choices, reason, traceback

    def _bury(self, process: "subprocess.Popen[bytes]") -> int:
        """Let the process end by itself if it will, so that a bot's files are closed."""
        with self._starting:
            self._process = None
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=1)
        _kill(process)
        return process.wait()


def _spawn(folder: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        # -P, or a random.py in the current folder would hide Python's own.
        [sys.executable, "-P", "-m", "marketday_server.arena.worker", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # A bot that walks through a set of names must meet them in one order in every worker.
        env=os.environ | {"PYTHONHASHSEED": "0"},
        # Ctrl-C is for the arena, which then stops its workers.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """With any processes that its bots have started, where the system can."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _send(process: "subprocess.Popen[bytes]", message: object) -> None:
    assert process.stdin is not None
    try:
        process.stdin.write(pickle.dumps(message))
        process.stdin.flush()
    except OSError:
        raise EOFError from None


def _receive(process: "subprocess.Popen[bytes]") -> object:
    assert process.stdout is not None
    try:
        return pickle.load(process.stdout)
    except pickle.UnpicklingError:
        raise EOFError from None


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def play_here(match: Match, workers: int | None = None) -> Generator[Report, None, None]:
    """Each game's report, as it is finished. Raises MarketDayError."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise MarketDayError(f"Set --workers to a number from 1 to {MAX_WORKERS}, not {workers}.")
    crew = [Worker(match) for _ in range(min(workers or cores(), match.games))]
    schedule, drawing = fixtures(match), threading.Lock()
    reports: SimpleQueue[Report | Exception] = SimpleQueue()

    def draw(size: int) -> list[Fixture]:
        with drawing:
            return list(islice(schedule, size))

    def keep_busy(worker: Worker) -> None:
        size = 1
        try:
            while batch := draw(size):
                began = monotonic()
                for report in worker.play(batch):
                    reports.put(report)
                size *= 2 if monotonic() - began < _BATCH_SECONDS else 1
        except Exception as error:
            reports.put(error)
        finally:
            worker.close()

    threads = [threading.Thread(target=keep_busy, args=[worker], daemon=True) for worker in crew]
    for thread in threads:
        thread.start()
    try:
        for _ in range(match.games):
            yield _next(reports)
    except BaseException:
        for worker in crew:
            worker.halt()
        raise
    finally:
        for thread in threads:
            thread.join()


def _next(reports: SimpleQueue[Report | Exception]) -> Report:
    while True:
        with suppress(Empty):  # On Windows, Ctrl-C does not break a wait that has no end.
            report = reports.get(timeout=0.5)
            if isinstance(report, Exception):
                raise report
            return report
