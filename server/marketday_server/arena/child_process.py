"""A child process that is sent bytes and answers in lines, and that never outlives its parent."""

import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from queue import Empty, Full, Queue, SimpleQueue
from time import monotonic
from typing import IO, Any, BinaryIO

_POLL_INTERVAL = 0.1
"""No single wait is longer. Between waits we notice the child's end, and on Windows a Ctrl-C."""
Process = subprocess.Popen[bytes]
_CHUNK = 65536


class LineTooLong(Exception):
    """The child wrote more than was allowed without ending a line."""


class ChildProcess:
    """A process that shares our stderr. It and all that it starts end with `close`, or with us."""

    def __init__(
        self, command: Sequence[str], cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        """Start the command, with `env` added to our environment. Raises OSError."""
        self._group = PosixGroup() if hasattr(os, "killpg") else WindowsJob()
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
        pipes = PolledPipes if hasattr(select, "poll") else ThreadedPipes
        self._pipes = pipes(process.stdin, process.stdout)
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


class PosixGroup:
    """A process group. Its leader is a shell that kills the group when a pipe from us closes.

    The system closes that pipe however we end, and a busy child cannot delay the shell. Being in
    a group of their own also keeps the terminal's Ctrl-C from the children.
    """

    def __init__(self) -> None:
        reading, writing = os.pipe()
        self._pipe = os.fdopen(writing, "wb", buffering=0)
        with os.fdopen(reading, "rb", buffering=0) as stdin:
            self._leader = subprocess.Popen(
                ["/bin/sh", "-c", "read line; kill -s KILL 0"],
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )

    def start(self, command: Sequence[str], **settings: Any) -> Process:
        return subprocess.Popen(command, process_group=self._leader.pid, **settings)

    def kill(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):  # macOS refuses if only zombies are left.
                os.killpg(self._leader.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._pipe.close()
        self._leader.wait()


class WindowsJob:
    """A job object, which Windows ends when its handle is closed, as it is when we end."""

    _NEW_PROCESS_GROUP = 0x200  # Keeps the console's Ctrl-C from the child.
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    _SET_QUOTA_AND_TERMINATE = 0x101

    def __init__(self) -> None:
        import ctypes

        self._handle = ctypes.c_void_p
        self._kernel = kernel = getattr(ctypes, "WinDLL")("kernel32")  # noqa: B009
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = self._handle
        self._job = self._handle(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, in which LimitFlags follows two 64-bit times.
        limits = (ctypes.c_uint32 * (36 if ctypes.sizeof(self._handle) == 8 else 28))()
        limits[4] = self._KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(
            self._job, self._EXTENDED_LIMIT_INFORMATION, limits, ctypes.sizeof(limits)
        )

    def start(self, command: Sequence[str], **settings: Any) -> Process:
        """Start a process in the job. If Windows refuses that, it runs and is killed alone."""
        process = subprocess.Popen(command, creationflags=self._NEW_PROCESS_GROUP, **settings)
        opened = self._kernel.OpenProcess(self._SET_QUOTA_AND_TERMINATE, False, process.pid)
        self._kernel.AssignProcessToJobObject(self._job, self._handle(opened))
        self._kernel.CloseHandle(self._handle(opened))
        return process

    def kill(self) -> None:
        self._kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        self.kill()
        self._kernel.CloseHandle(self._job)


class PolledPipes:
    """A child's standard input and output, which never block for longer than we choose.

    `write` returns at once, and drops what a closed pipe will not take. `read` returns None if
    nothing came in time, and no bytes at the end. A closed pipe is EPIPE, or on Windows EINVAL.
    """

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
