"""Worker processes: the one way in which Market Day runs its own code in another process.

A call goes to the worker as a pickle, and its answer comes back as a line of base64 that holds one.
docs/architecture.md says why these are not the workers of multiprocessing or loky.
"""

import asyncio
import os
import pickle
import signal
import sys
import threading
import traceback
from base64 import b64decode, b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import load_game_files
from marketday_server.arena.child_process import ChildProcess, describe_exit, take_stdio

T = TypeVar("T")
# -P, or a random.py in the current folder would hide Python's own.
_COMMAND = (sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()")
_EXIT_TIMEOUT = 3
"""A worker has this many seconds to close what it keeps, and to end by itself."""


class Worker:
    """A process that calls functions for us, one at a time. Call `close` when done."""

    def __init__(self, stopped: Callable[[], bool] = lambda: False, niceness: int = 0) -> None:
        """Start the process. Raises MarketDayError.

        Any call is broken off soon after `stopped` returns True.
        """
        self._stopped = stopped
        # The workers already fill the cores, so NumPy needs no threads.
        env = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1"), "PYTHONHASHSEED": "0"}
        try:
            self._child = ChildProcess(_COMMAND, env=env)
        except OSError as error:
            raise MarketDayError(f"Cannot start a worker: {error.strerror}.") from None
        try:
            self.call(_prepare, sys.path, niceness)
        except BaseException:
            self.close()
            raise

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Return the function's result. Raises MarketDayError if it or the process fails."""
        # Pickled twice, so that a call which the worker cannot load is still read to its end.
        self._child.send(pickle.dumps(pickle.dumps((function, arguments))))
        while not self._stopped():
            try:
                line = self._child.read_line(0.1)
            except TimeoutError:
                continue
            except EOFError:
                how = describe_exit(self._child.close(_EXIT_TIMEOUT))
                raise MarketDayError(f"The work cannot go on: a worker {how}.") from None
            result: T
            result, failure = pickle.loads(b64decode(line))
            if failure is not None:
                raise MarketDayError(failure)
            return result
        self._child.signal("SIGTERM")
        raise MarketDayError("The worker was stopped.")

    def close(self) -> None:
        self._child.close(_EXIT_TIMEOUT)


class WorkerPool:
    """Up to `size` low-priority workers for an event loop, each started when it is needed."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._idle: list[Worker] = []
        self._closed = threading.Event()

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Return the function's result. Raises MarketDayError, and then replaces that worker."""
        if self._closed.is_set():
            raise MarketDayError("The worker was stopped.")
        return await asyncio.wrap_future(self._threads.submit(self._call, function, *arguments))

    def close(self) -> None:
        """Break off all calls, and wait for the workers to end."""
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        while self._idle:
            self._idle.pop().close()

    def _call(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = Worker(self._closed.is_set, niceness=10)
        try:
            result = worker.call(function, *arguments)
        except BaseException:
            worker.close()
            raise
        self._idle.append(worker)
        return result


# What runs in the worker


class Handle(NamedTuple):
    """A handle to an object in a worker. As an argument of a call, it becomes that object."""

    number: int


_kept: list[Any] = []


def keep(make: Callable[..., object], *arguments: object) -> Handle:
    """Make an object that stays in the worker between calls, and is closed when the worker ends."""
    _kept.append(make(*arguments))
    return Handle(len(_kept) - 1)


def _prepare(parents_path: list[str], niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    sys.path += [folder for folder in parents_path if folder not in sys.path]
    load_game_files()


def _serve() -> None:
    inbox, outbox = take_stdio()
    # Not SystemExit, which a house bot's runner would take for the bot's own.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The parent has closed or stopped us. A closed pipe is EPIPE, or on Windows EINVAL.
    with suppress(EOFError, OSError, KeyboardInterrupt):
        try:
            while True:
                outbox.write(b64encode(_answer(pickle.load(inbox))) + b"\n")
                outbox.flush()
        finally:
            for kept in _kept:
                kept.close()


def _answer(call: bytes) -> bytes:
    """Return a pickle of the call's result, and of the text of its failure or None."""
    try:
        function, arguments = pickle.loads(call)
        result = function(*[_kept[a.number] if isinstance(a, Handle) else a for a in arguments])
        return pickle.dumps((result, None))
    except MarketDayError as error:
        return pickle.dumps((None, str(error)))
    except Exception:
        return pickle.dumps((None, f"A worker failed.\n{traceback.format_exc()}"))
