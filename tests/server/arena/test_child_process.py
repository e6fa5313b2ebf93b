"""Child processes, also with each feature that Windows lacks taken away."""

import ctypes
import errno
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from marketday_server.arena.child_process import ChildProcess, describe_exit
from tests.support.arena import is_running, wait_for


def python(code):
    return ChildProcess([sys.executable, "-S", "-u", "-c", f"import os, sys, time\n{code}"])


@pytest.fixture(params=["as here", "without poll"])
def _pipes(request, monkeypatch):
    if request.param == "without poll":
        monkeypatch.delattr("select.poll", raising=False)


@pytest.mark.usefixtures("_pipes")
def test_more_than_a_pipe_holds_goes_both_ways():
    child = python("for line in sys.stdin.buffer: sys.stdout.buffer.write(line)")
    child.send(b"x" * 500_000 + b"\nend\n")
    assert (len(child.read_line()), child.read_line()) == (500_000, b"end")
    assert child.close(60) == 0


@pytest.mark.usefixtures("_pipes")
def test_a_child_that_does_not_read_blocks_nobody():
    child = python("time.sleep(999)")
    child.send(b"x" * 500_000)
    with pytest.raises(TimeoutError):
        child.read_line(0.05)
    assert child.close() is None


@pytest.mark.usefixtures("_pipes")
@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_closed_pipe_may_be_einval(monkeypatch):
    child = python("sys.stdin.read(); sys.exit(5)")
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", Mock(side_effect=OSError(errno.EINVAL, "Invalid argument")))
        child.send(b"hello\n")
        child.end_input()
        with pytest.raises(EOFError):
            child.read_line()
    assert child.close(60) == 5


def test_a_busy_child_ends_with_a_killed_parent_whatever_its_parent_id_says():
    busy = "import os; os.getppid = lambda: 2; print(os.getpid(), flush=True); sum(range(10**15))"
    parent = (
        "import sys; from marketday_server.arena.child_process import ChildProcess\n"
        f"child = ChildProcess([sys.executable, '-c', {busy!r}])\n"
        "print(int(child.read_line()), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", parent], **pipes) as process:
        pid = int(process.stdout.readline())
        assert is_running(pid)
        process.kill()
    wait_for(lambda: not is_running(pid))


def test_without_process_groups_a_child_is_put_in_a_job_that_kills_on_close(monkeypatch):
    kernel, start = Mock(), subprocess.Popen
    kernel.CreateJobObjectW.return_value, kernel.OpenProcess.return_value = 11, 22
    monkeypatch.delattr(os, "killpg", raising=False)
    monkeypatch.setattr(ctypes, "WinDLL", lambda name: kernel, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda *a, creationflags, **k: start(*a, **k))
    child = python("print(os.getpid()); time.sleep(999)")
    pid = int(child.read_line())
    child.close()
    _, kind, limits, size = kernel.SetInformationJobObject.call_args.args
    assert (kind, bytes(limits)[16:20], size) == (9, b"\0\x20\0\0", 144)
    assert [handle.value for handle in kernel.AssignProcessToJobObject.call_args.args] == [11, 22]
    assert [call.args[0].value for call in kernel.CloseHandle.call_args_list] == [22, 11]
    assert not is_running(pid)


def test_a_crash_on_windows_is_shown_as_its_status():
    assert "0xc0000005" in describe_exit(0xC0000005)
