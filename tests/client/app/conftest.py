import sys
from contextlib import chdir
from subprocess import CompletedProcess

import pytest

from marketday.app.cli import main


@pytest.fixture
def marketday(monkeypatch, capfd, tmp_path):
    """Run a command in this process, in the test's folder, and return what a process would."""
    monkeypatch.setattr("gc.set_threshold", lambda count: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["marketday", *map(str, arguments)])
        with chdir(tmp_path), pytest.raises(SystemExit) as stop:
            main()
        (out, err), status = capfd.readouterr(), stop.value.code
        if isinstance(status, str):
            status, err = 1, f"{err}{status}\n"
        return CompletedProcess(arguments, status or 0, out, err)

    return run
