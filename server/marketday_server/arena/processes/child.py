"""A child process that is sent bytes and answers in lines, and both ends of its pipes."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from time import monotonic
from typing import BinaryIO

from marketday_server.arena.processes.group import new_group
from marketday_server.arena.processes.pipes import open_pipes

_POLL_INTERVAL = 0.1
"""No single wait is longer. Between waits we notice the child's end, and on Windows a Ctrl-C."""


class LineTooLong(Exception):
    """The child wrote more than was allowed without ending a line."""


class ChildProcess:
    """A process that shares our stderr. It and all that it starts end with `close`, or with us."""

    def __init__(
        self, command: Sequence[str], cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        """Start the command, with `env` added to our environment. Raises OSError."""
        self._group = new_group()
        try:
            self._process = process = self._group.start(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                cwd=cwd,
                env={**os.environ, **(env or {})},
            )
        except BaseException:
            self._group.close()
            raise
        assert process.stdin
        assert process.stdout
        self._pipes = open_pipes(process.stdin, process.stdout)
        self.unread = bytearray()
        """These bytes have arrived beyond the last line that was returned."""
        self._closing = threading.Lock()
        self._closed = False

    def send(self, data: bytes) -> None:
        """Send bytes without blocking or failing. If the child has ended, `read_line` says so."""
        self._pipes.write(data)

    def read_line(self, timeout: float = inf, longest: float = inf) -> bytes:
        """Return the next line. Raises TimeoutError, LineTooLong, or EOFError if it has ended."""
        deadline, unread, searched, ended = monotonic() + timeout, self.unread, 0, False
        while (end := unread.find(b"\n", searched)) < 0:
            searched = len(unread)
            if searched > longest:
                raise LineTooLong
            left = deadline - monotonic()
            data = self._pipes.read(max(0, min(left, _POLL_INTERVAL)))
            if data:
                unread += data
            elif data is not None or ended:
                raise EOFError
            elif left <= 0:
                raise TimeoutError
            else:
                # A process that it started may be holding the pipe open.
                ended = self._process.poll() is not None
        line = bytes(unread[:end])
        del unread[: end + 1]
        return line

    def signal(self, name: str) -> bool:
        """Send the child alone a signal, such as "SIGTERM". False if the system has no such."""
        if not hasattr(signal, name):
            return False
        with suppress(OSError):
            self._process.send_signal(getattr(signal, name))
        return True

    def kill(self) -> None:
        """End it and its descendants at once. Any thread may call this."""
        with self._closing, suppress(OSError):
            if not self._closed:
                self._group.kill()
                self._process.kill()

    def end_input(self) -> None:
        """Close its standard input, which asks it to end."""
        self._pipes.end_input()

    def close(self, timeout: float = 0) -> int | None:
        """Give it `timeout` seconds to end, and kill what is left. Returns its own exit code."""
        code = None
        try:
            self.end_input()
            with suppress(subprocess.TimeoutExpired):
                code = self._process.wait(timeout)
        finally:
            self.kill()
            with self._closing:
                if not self._closed:
                    self._closed = True
                    self._group.close()
                    self._pipes.close()
            self._process.wait()
        return code


def python_command(module: str, *arguments: str) -> list[str]:
    # -P, or a random.py in the current folder would hide Python's own.
    return [sys.executable, "-P", "-m", module, *arguments]


def describe_exit(code: int | None) -> str:
    """Say how a process ended, from what `close` returned, in words that follow its name."""
    if code is None:
        return "closed its output"
    if code < 0:
        return f"ended its process ({signal.strsignal(-code)})"
    # Windows reports a crash as a status such as 0xC0000005.
    return f"ended its process (exit code {code if code < 2**16 else hex(code)})"


def take_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Take the pipes from and to the parent. Other code then reads nothing and prints to stderr."""
    inbox, outbox = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return os.fdopen(inbox, "rb"), os.fdopen(outbox, "wb")


def allow_open_files(wanted: int) -> None:
    """Raise the limit on open files, such as pipes and sockets, which on macOS is only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for limit in (wanted, hard, 10_240):
            if 0 <= soft < limit:
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
                    return
