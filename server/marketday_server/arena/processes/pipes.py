"""A child's standard input and output, used without ever blocking for longer than we choose.

`write` returns at once, and drops what a closed pipe will not take. `read` returns None if nothing
came in time, and no bytes at the end. A closed pipe is EPIPE, or on Windows EINVAL, so any OSError
is taken for one.
"""

import os
import select
import sys
import threading
from contextlib import suppress
from queue import Empty, Full, Queue, SimpleQueue
from typing import IO, Any

_CHUNK = 65536


class PolledPipes:
    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._stdin, self._stdout = stdin, stdout
        self._unsent = b""
        self._output: Any = None
        if sys.platform != "win32":
            os.set_blocking(stdin.fileno(), False)
            self._output = select.poll()
            self._output.register(stdout, select.POLLIN)

    def write(self, data: bytes) -> None:
        self._unsent += data
        try:
            self._unsent = self._unsent[os.write(self._stdin.fileno(), self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = b""

    def read(self, timeout: float) -> bytes | None:
        if self._unsent:  # Rare: more was written than the pipe holds.
            self.write(b"")
            timeout = min(timeout, 0.001)
        return os.read(self._stdout.fileno(), _CHUNK) if self._output.poll(timeout * 1000) else None

    def end_input(self) -> None:
        self._unsent = b""
        self._stdin.close()

    def close(self) -> None:
        self._stdout.close()


class ThreadedPipes:
    """Pipes for Windows, which cannot poll one. Each has a thread, which closes it."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        self._received: Queue[bytes] = Queue(maxsize=4)
        self._closed = False
        threading.Thread(target=self._keep_writing, args=[stdin], daemon=True).start()
        threading.Thread(target=self._keep_reading, args=[stdout], daemon=True).start()

    def write(self, data: bytes) -> None:
        self._unsent.put(data)

    def read(self, timeout: float) -> bytes | None:
        try:
            return self._received.get(timeout=timeout)
        except Empty:
            return None

    def end_input(self) -> None:
        self._unsent.put(None)

    def close(self) -> None:
        self._closed = True

    def _keep_writing(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            for data in iter(self._unsent.get, None):
                while data:
                    data = data[os.write(stdin.fileno(), data) :]

    def _keep_reading(self, stdout: IO[bytes]) -> None:
        with suppress(OSError), stdout:
            while not self._closed and (data := os.read(stdout.fileno(), _CHUNK)):
                self._hand_on(data)
        self._hand_on(b"")

    def _hand_on(self, data: bytes) -> None:
        while not self._closed:
            with suppress(Full):
                self._received.put(data, timeout=0.1)
                return


def open_pipes(stdin: IO[bytes], stdout: IO[bytes]) -> PolledPipes | ThreadedPipes:
    return (PolledPipes if hasattr(select, "poll") else ThreadedPipes)(stdin, stdout)
