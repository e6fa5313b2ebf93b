"""A `run:` bot: a program that reads a line of JSON for each decision, and writes one."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from time import perf_counter
from typing import Any

import attrs

from marketday_protocol.bot import as_note
from marketday_protocol.bot_runner import BotFailure, Decision, illegal, too_slow
from marketday_protocol.codec import as_dict, from_plain, parse_json, to_json
from marketday_protocol.errors import Malformed
from marketday_protocol.model import Event, Move, Prompt, Tagged, View
from marketday_protocol.text import clean, quoted
from marketday_server.arena.processes.child import ChildProcess, LineTooLong, describe_exit
from marketday_server.arena.runners.external import (
    EXIT_TIMEOUT,
    LEAST_TIME_TO_START,
    LONGEST_LINE,
    ExternalRunner,
)
from marketday_server.arena.runners.specs import CommandSpec, find_program

_LOG_ADVICE = "Standard output is for one answer to each line: write anything else to stderr."
_FLUSH_ADVICE = "End each answer with a newline, and flush standard output after it."


class CommandRunner(ExternalRunner):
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
            move, note = (_read_answer if len(line) > 200 else _read_short_answer)(
                line, view.tag.name
            )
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
        command = [find_program(self._spec), *self._spec.words[1:]]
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


_read_short_answer = lru_cache(maxsize=1024)(_read_answer)


def _shown(output: bytes | bytearray) -> str:
    text = clean(output[:400].decode(errors="replace").strip())
    return f"`{text if len(text) <= 100 else text[:97] + '...'}`"


def _json_text(value: Any) -> str:
    """Return the JSON of `as_dict(value)`, but faster, and as ASCII, which suits any locale."""
    kind = type(value)
    return (_WRITERS.get(kind) or _WRITERS.setdefault(kind, _writer(kind)))(value)


def _writer(kind: type) -> Callable[[Any], str]:
    if not attrs.has(kind):
        return lambda value: json.dumps(as_dict(value), separators=(",", ":"))
    names = [field.name for field in attrs.fields(kind)]
    head = [f'"{kind.family}":"{kind.tag.name}"'] if issubclass(kind, Tagged) else []
    template = "{" + ",".join([*head, *(f'"{name}":%s' for name in names)]) + "}"

    @lru_cache(maxsize=2048)
    def write(value: object) -> str:
        return template % tuple([_json_text(getattr(value, name)) for name in names])

    return write


def _array(items: tuple[object, ...]) -> str:
    return f"[{','.join(map(_json_text, items))}]"


_WRITERS: dict[type, Callable[[Any], str]] = {
    int: str,
    str: lru_cache(maxsize=2048)(json.dumps),
    bool: {True: "true", False: "false"}.__getitem__,
    type(None): lambda _: "null",
    tuple: _array,
    list: _array,
}
