"""A process and its descendants, which all end when we say so or when our own process ends."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

Process = subprocess.Popen[bytes]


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


def new_group() -> PosixGroup | WindowsJob:
    return PosixGroup() if hasattr(os, "killpg") else WindowsJob()
