"""A Python bot file, run in a process of its own. `file_host` is the other end."""

import codecs
import json
import pickle
import re
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from time import monotonic
from traceback import FrameSummary, StackSummary
from typing import Any

from marketday_protocol.bot import as_note
from marketday_protocol.bot_runner import BotFailure, Decision, too_slow
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Event, Prompt, View
from marketday_protocol.text import clean
from marketday_server.arena.processes.child import (
    ChildProcess,
    LineTooLong,
    describe_exit,
    python_command,
)
from marketday_server.arena.runners.external import (
    EXIT_TIMEOUT,
    LEAST_TIME_TO_START,
    LONGEST_LINE,
    ExternalRunner,
)
from marketday_server.arena.runners.specs import FileSpec

_PYTHON_START = 60
"""Python itself has this many seconds to start, which are not the bot's time."""
_GRACE = 0.5
"""A bot that is only a little late fails when it answers, which saves starting it again."""
_MOST_DUMPED_LINES = 2000

_pickled = lru_cache(maxsize=1024)(pickle.dumps)
_CALLERS = ("bot_runner.py", "file_host.py")
_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')


class _PickleStream:
    """Pickles that share a memo, so that what one game's earlier pickles held is not sent again."""

    def __init__(self) -> None:
        self._buffer = BytesIO()
        self._pickler = pickle.Pickler(self._buffer)

    def dumps(self, value: object) -> bytes:
        self._buffer.seek(0)
        self._buffer.truncate()
        self._pickler.dump(value)
        return self._buffer.getvalue()


class FileRunner(ExternalRunner):
    def __init__(self, spec: FileSpec, time_limit: float) -> None:
        super().__init__(time_limit)
        self._spec = spec
        self._remembers = True
        self._stream: _PickleStream | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_stream": None}

    def __str__(self) -> str:
        return clean(str(self._spec.path))

    def tell(self, events: Sequence[Event]) -> None:
        if self._remembers:
            self._ask(events, None, None)

    def decide(self, events: Sequence[Event], view: View, prompt: Prompt) -> Decision:
        seconds, choice, note = self._ask(events, view, prompt)
        return Decision(prompt.moves()[choice], as_note(note), seconds)

    def _start(self) -> None:
        command = python_command("marketday_server.arena.runners.file_host", str(self._spec.path))
        # A bot that walks through a set of names must meet them in one order on every run.
        self._child = child = ChildProcess(command, env={"PYTHONHASHSEED": "0"})
        limit = max(self._limit, LEAST_TIME_TO_START)
        try:
            settings = (self._spec.cls, bool(self._spec.submission), self._limit, sys.path)
            self._exchange(child, pickle.dumps(settings), _PYTHON_START)
            error, self._remembers = self._exchange(child, pickle.dumps(limit), limit)
        except BotFailure as failure:
            if not failure.timed_out:
                raise MarketDayError(f"{self} failed to import: it {failure.reason}.") from None
            raise MarketDayError(
                f"{self} failed to import: it ran over the time limit of {limit:g} s. Put any "
                'match or training that it starts under `if __name__ == "__main__":`. If it needs '
                "longer to load, raise --time-limit."
            ) from TimeoutError()
        if error:
            self._stop(EXIT_TIMEOUT)
            raise MarketDayError(clean(error))

    def _ask(self, events: Sequence[Event], view: View | None, prompt: Prompt | None) -> Any:
        child = self._running()
        first, self._first = self._first, False
        request = (
            (self._game, self._seed) if first else None,
            self._new_events(events) if self._remembers else (),
            view and (self._changed_fields(view) or view),
            prompt and _pickled(prompt.legal),
        )
        if first or self._stream is None:
            self._stream = _PickleStream()
        data = bytes([first]) + self._stream.dumps(request)
        failure, *answer = self._exchange(child, data, self._limit + _GRACE)
        if failure:
            raise BotFailure(*failure)
        if answer[0] > self._limit:
            raise too_slow(self._limit)
        return answer

    def _exchange(self, child: ChildProcess, request: bytes, timeout: float) -> Any:
        """Return the answer. Raises BotFailure if there is none, and then the process is stopped.

        Other lines are faulthandler's. They prove no crash, because on Windows it also logs
        exceptions that a library goes on to handle.
        """
        self._busy = True
        child.send(request)
        deadline, late = monotonic() + timeout, False
        dump: deque[bytes] = deque(maxlen=_MOST_DUMPED_LINES)
        try:
            while (line := child.read_line(deadline - monotonic(), LONGEST_LINE))[:1] != b"[":
                dump.append(line)
                late |= line.startswith(b"Timeout")
                if line and monotonic() > deadline:
                    raise TimeoutError
            answer, self._busy = json.loads(line), False
            return answer
        except TimeoutError:
            late = True
            child.signal("SIGUSR1")
            with suppress(EOFError, TimeoutError, LineTooLong):
                for _ in range(_MOST_DUMPED_LINES):
                    dump.append(child.read_line(EXIT_TIMEOUT, LONGEST_LINE))
        except (EOFError, LineTooLong, ValueError):
            pass
        stack = _bot_frames(b"\n".join(dump).decode("ascii", "replace"))
        code = self._stop(0 if late else EXIT_TIMEOUT)
        raise too_slow(self._limit, stack) if late else BotFailure(describe_exit(code), stack)


def _bot_frames(dump: str) -> str:
    """Return the main thread's frames below our call to the bot, from faulthandler's dump."""
    # The main thread comes last, with its innermost frame first.
    frames: list[FrameSummary] = []
    for file, line, name in _FRAME.findall(re.split(r"(?i)thread 0x", dump)[-1]):
        if Path(file).name in _CALLERS:
            break
        frames.insert(0, FrameSummary(_unescaped(file), int(line), _unescaped(name.strip())))
    lines = StackSummary.from_list(frames).format()
    return "".join(["It had got this far:\n", *lines]) if lines else ""


def _unescaped(text: str) -> str:
    """Undo faulthandler's escapes, unless the backslashes are those of a Windows path."""
    return text if re.match(r"\w:\\|\\\\", text) else codecs.decode(text, "unicode_escape")
