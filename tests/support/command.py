"""Running the real `marketday` command."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "marketday"]


def marketday(*arguments, typed="", env=None, cwd=None):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=typed,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=100,
        check=False,
    )


def refusal(result):
    """The message of a command that must have failed plainly."""
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr.strip()
