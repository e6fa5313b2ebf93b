"""The runner for each kind of bot. A user's file or program gets a process of its own."""

import codecs
import json
import pickle
import re
import sys
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from io import BytesIO
from math import inf
from pathlib import Path
from random import Random
from time import monotonic, perf_counter
from traceback import FrameSummary, StackSummary
from typing import Any

from marketday_protocol.bot import BotFactory, as_note
from marketday_protocol.bot_runner import (
    Awaiter,
    BotFailure,
    BotRunner,
    Decision,
    InProcessRunner,
    illegal,
    too_slow,
)
from marketday_protocol.codec import from_plain, named_fields, parse_json, to_json
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.model import Event, Move, Prompt, View
from marketday_protocol.text import clean, quoted
from marketday_server.arena.child_process import ChildProcess, LineTooLong, describe_exit
from marketday_server.arena.runners import file_host, specs
from marketday_server.arena.runners.loading import OnlyBotRunner, load_bot, run_to_end
from marketday_server.arena.runners.specs import BotSpec, CommandSpec, FileSpec
from marketday_server.engine.house_bots import house_bot
from marketday_server.engine.rules import rules_of

LONGEST_LINE = 2**20
LEAST_TIME_TO_START = 5.0
"""A bot has at least this many seconds to start, however short the time limit for a move is."""
EXIT_TIMEOUT = 1.0
"""A process has this many seconds to end by itself, so that a bot's files are closed."""
_MAX_SECONDS = 86_400
_LOG_ADVICE = "Standard output is for one answer to each line: write anything else to stderr."
_FLUSH_ADVICE = "End each answer with a newline, and flush standard output after it."
_PYTHON_START = 60
"""Python itself has this many seconds to start, which are not the bot's time."""
_GRACE = 0.5
"""A bot that is only a little late fails when it answers, which saves starting it again."""
_MOST_DUMPED_LINES = 2000
_pickled = lru_cache(maxsize=1024)(pickle.dumps)
_CALLERS = ("bot_runner.py", "file_host.py")
_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')


def check_time_limit(seconds: float) -> None:
    """Raise MarketDayError if `--time-limit` is out of range."""
    if not 0 <= seconds <= _MAX_SECONDS:
        raise MarketDayError(
            f"Set --time-limit to at most {_MAX_SECONDS:,} seconds, or 0 for none."
        )


class ExternalRunner(BotRunner):
    """A runner that keeps a process from game to game. A new process is told the game so far."""

    def __init__(self, time_limit: float) -> None:
        """Allow `time_limit` seconds for a move, or with 0 any time."""
        self._limit = time_limit or inf
        self._child: ChildProcess | None = None
        self._last_view: View | None = None
        self._busy = False
        """The process has been sent something that it has not yet answered."""
        self.new_game("", "")

    def __getstate__(self) -> dict[str, Any]:
        """Leave the process out of a copy, which starts one of its own."""
        return vars(self) | {"_child": None}

    def load(self) -> None:
        if self._child is None:
            self._first, self._told, self._last_view = True, 0, None
            try:
                self._start()
            except OSError as error:
                raise MarketDayError(f"Cannot start {self}: {error.strerror}.") from None

    def new_game(self, game: str, seed: str) -> None:
        self._game, self._seed = game, seed
        self._first, self._told = True, 0

    def interrupt(self) -> None:
        if child := self._child:
            child.kill()

    def wind_down(self) -> None:
        if self._child:
            self._child.end_input()

    def close(self) -> None:
        self._stop(0 if self._busy else EXIT_TIMEOUT)

    @abstractmethod
    def _start(self) -> None:
        """Set `_child`. Raises OSError or MarketDayError."""

    def _running(self) -> ChildProcess:
        """Return the bot's process, after starting it if need be. Raises BotFailure."""
        try:
            self.load()
        except MarketDayError as error:
            timed_out = isinstance(error.__cause__, TimeoutError)
            raise BotFailure("could not be started", str(error), timed_out) from None
        assert self._child is not None
        return self._child

    def _stop(self, timeout: float = 0) -> int | None:
        child, self._child, self._busy = self._child, None, False
        return child.close(timeout) if child else None

    def _new_events(self, events: Sequence[Event]) -> Sequence[Event]:
        unseen, self._told = events[self._told :], len(events)
        return unseen

    def _changed_fields(self, view: View) -> dict[str, Any] | None:
        """Return the few fields that differ from the last view sent, or None if all must go."""
        last, self._last_view = self._last_view, view
        if type(last) is not type(view):
            return None
        before = vars(last)
        return {name: value for name, value in vars(view).items() if before[name] is not value}


class CommandRunner(ExternalRunner):
    """A runner for a `run:` bot, which reads a line of JSON for each decision and writes one."""

    def __init__(self, spec: CommandSpec, time_limit: float) -> None:
        super().__init__(time_limit)
        self._spec = spec
        self._fields: dict[str, str] = {}
        """Each field of the last view is kept here as JSON."""
        self._number = 0
        """This is the game's seed, as a number that any language can hold."""
        self._starting = False
        self._hung_at_start = False

    def __str__(self) -> str:
        return quoted(" ".join(self._spec.words), 200)

    def tell(self, events: Sequence[Event]) -> None:
        """Do nothing, since events go with the next decision."""

    def decide(self, events: Sequence[Event], view: View, prompt: Prompt) -> Decision:
        child = self._running()
        # The first answer waits for the program to start. One that hung then gets no more grace.
        grace = LEAST_TIME_TO_START if self._starting and not self._hung_at_start else 0
        question = self._question(events, view, _legal_json(prompt.legal))
        began = perf_counter()
        self._busy = True
        child.send(question)
        try:
            line = self._answer(child, max(self._limit, grace))
            seconds = 0.0 if self._starting else perf_counter() - began
            move, note = _read_answer(line, view.tag.name)
            if move is None or not prompt.allows(move):
                raise illegal(f"wrote {_shown(line)}", prompt.moves(), to_json)
            if child.unread.strip():
                raise BotFailure(f"wrote {_shown(child.unread)} after its answer", _LOG_ADVICE)
        except BotFailure:
            self._stop()  # Its later lines would be taken for answers to other decisions.
            raise
        self._busy = self._starting = self._hung_at_start = False
        return Decision(move, note, seconds)

    def _start(self) -> None:
        command = [specs.find_program(self._spec), *self._spec.words[1:]]
        # Without it, a program in Python keeps its answers in a buffer.
        self._child = ChildProcess(command, self._spec.folder, {"PYTHONUNBUFFERED": "1"})
        self._starting = True

    def _question(self, events: Sequence[Event], view: View, legal: str) -> bytes:
        first, self._first = self._first, False
        if first:
            self._number = Random(self._seed).randrange(2**31)
        if (fields := self._changed_fields(view)) is None:
            fields, self._fields = {view.family: view.tag.name, **vars(view)}, {}
        for name, value in fields.items():
            self._fields[name] = f'"{name}":{_json_text(value)}'
        return (
            f'{{"first":{_json_text(first)},"seed":{self._number},'
            f'"events":{_json_text(self._new_events(events))},'
            f'"view":{{{",".join(self._fields.values())}}},"legal":{legal}}}\n'
        ).encode()

    def _answer(self, child: ChildProcess, limit: float) -> bytes:
        """Return the next line that is not blank. Raises BotFailure."""
        deadline = perf_counter() + limit
        try:
            while not (line := child.read_line(deadline - perf_counter(), LONGEST_LINE).strip()):
                if perf_counter() > deadline:
                    raise BotFailure("wrote nothing but blank lines", _LOG_ADVICE, True)
        except TimeoutError:
            self._hung_at_start = self._starting
            raise too_slow(limit, _FLUSH_ADVICE) from None
        except LineTooLong:
            reason = f"wrote a line of more than {LONGEST_LINE // 2**20} MiB"
            raise BotFailure(reason, _LOG_ADVICE) from None
        except EOFError:
            raise BotFailure(describe_exit(self._stop(EXIT_TIMEOUT))) from None
        return line


@lru_cache(maxsize=1024)
def _legal_json(legal: tuple[Move, ...]) -> str:
    return _json_text(Prompt(0, legal).moves())


@lru_cache(maxsize=128)
def _read_answer(line: bytes, game: str) -> tuple[Move | None, str]:
    """Return an answer's move, or None if it is no move, and its note. Raises BotFailure."""
    try:
        answer = parse_json(line.decode("utf-8-sig", "replace"))
    except Malformed:
        answer = None
    if not isinstance(answer, dict):
        raise BotFailure(f"wrote {_shown(line)}, which is not a JSON object", _LOG_ADVICE)
    note = answer.pop("note", None)
    if not isinstance(note, str | None):
        raise BotFailure(f"wrote {_shown(line)}, in which the note is not a string")
    try:
        move = from_plain(answer, Move, game, named=True)
    except Malformed:
        move = None
    return move, as_note(note or "")


def _shown(output: bytes | bytearray) -> str:
    text = clean(output[:400].decode(errors="replace").strip())
    return f"`{text if len(text) <= 100 else text[:97] + '...'}`"


_json_text = json.JSONEncoder(separators=(",", ":"), default=named_fields).encode
"""This is faster than going through `as_dict`, and writes ASCII, which suits any locale."""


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
    """A runner for a Python bot file. `file_host` is the other end."""

    def __init__(self, spec: FileSpec, time_limit: float) -> None:
        super().__init__(time_limit)
        self._spec = spec
        self._remembers = self._may_be_stateless = True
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

    def close_if_stateless(self) -> bool:
        """End the process between games, and return True, unless the bot would forget something."""
        if self._child and self._may_be_stateless:
            with suppress(BotFailure):  # Its process has then been stopped.
                [self._may_be_stateless] = self._exchange(
                    self._child, file_host.IS_UNCHANGED, self._limit + LEAST_TIME_TO_START
                )
            if self._may_be_stateless:
                self.close()
        return self._child is None

    def _start(self) -> None:
        # -P, or a random.py in the current folder would hide Python's own.
        command = [sys.executable, "-P", "-m", file_host.__name__, str(self._spec.path)]
        # A bot that walks through a set of names must meet them in one order on every run.
        self._child = child = ChildProcess(command, env={"PYTHONHASHSEED": "0"})
        limit = max(self._limit, LEAST_TIME_TO_START)
        try:
            settings = (self._spec.cls, bool(self._spec.submission), self._limit, sys.path)
            self._exchange(child, pickle.dumps(settings), _PYTHON_START)
            error, *traits = self._exchange(child, pickle.dumps(limit), limit)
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
        self._remembers, self._may_be_stateless = traits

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
        data = (file_host.NEW_GAME if first else file_host.SAME_GAME) + self._stream.dumps(request)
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


def open_runner(spec: BotSpec, time_limit: float = 0, awaiter: Awaiter = run_to_end) -> BotRunner:
    """Make a bot's runner, without starting it. Only a process of its own is held to the limit."""
    match spec:
        case specs.HouseSpec():
            return InProcessRunner(partial(_house_bot, spec.bot), awaiter)
        case specs.FactorySpec():
            runner = OnlyBotRunner if spec.sole else InProcessRunner
            return runner(partial(_for_any_game, spec.factory), awaiter)
        case FileSpec():
            return FileRunner(spec, time_limit)
        case CommandSpec():
            return CommandRunner(spec, time_limit)


def in_this_process(spec: BotSpec) -> BotSpec:
    """Import a bot's file here, where it has the terminal and a debugger. Raises MarketDayError.

    Only for a command that runs one bot, since two files' modules could clash. A submission
    changes the current folder, so make other paths absolute first.
    """
    if isinstance(spec, FileSpec):
        cls = load_bot(spec.path, spec.cls, in_its_folder=bool(spec.submission))
        return specs.FactorySpec(spec.name, cls, sole=True)
    return spec


@cache
def _house_bot(name: str, game: str) -> BotFactory:
    return house_bot(name, rules_of(game))


def _for_any_game(factory: BotFactory, game: str) -> BotFactory:
    return factory
