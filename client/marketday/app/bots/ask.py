"""Asking a bot for a recorded move again, in the state that it was in when it made it."""

import pdb
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from json import dumps
from pathlib import Path
from typing import NamedTuple

from marketday.app.bots.player import live_seed
from marketday.app.records import decision_on, read_checked_record, referee_before
from marketday.presenter.description import Table, description_of
from marketday.screens.plain.telling import scene_lines
from marketday_protocol.bot_runner import BotFailure, BotRunner, Decision, in_brief
from marketday_protocol.codec import as_dict
from marketday_protocol.errors import MarketDayError
from marketday_protocol.record import Record, Turn
from marketday_protocol.text import clean
from marketday_server.arena.match import bot_seed
from marketday_server.arena.runners.runner import in_this_process, open_runner
from marketday_server.arena.runners.specs import BotSpec
from marketday_server.arena.runners.submissions import one_bot
from marketday_server.engine.referee import TABLE, Referee

_NOT_RECORDED = (
    "Either it is not the bot that played, or it goes by something that no record holds, such as "
    "the clock, earlier games, or a generator other than self.rng."
)


class Answer(NamedTuple):
    decision: Decision | BotFailure
    warning: str
    """This says why the bot may not be in the state of the one that played, or is ""."""


def ask_and_print(bot: str, path: Path, line: int, json: bool) -> None:
    """Do what `marketday ask` does. Raises MarketDayError."""
    spec, game = one_bot(bot), read_checked_record(path)
    if not json:  # It comes first, to be there at a breakpoint and when the bot fails.
        print(*map(clean, _position_lines(game, line)), sep="\n", flush=True)
    # What the bot itself prints must not get in among the JSON.
    with redirect_stdout(sys.stderr if json else sys.stdout):
        decision, warning = ask(in_this_process(spec), game, line)
    if warning:
        print(clean(warning), file=sys.stderr)
    if isinstance(decision, BotFailure):
        raise MarketDayError("\n".join(map(clean, f"{spec.name} {decision}".splitlines())))
    if json:
        print(dumps({"move": as_dict(decision.move), "note": decision.note or None}))
    else:
        print(clean(f"{spec.name} would play {_with_note(decision)}"))


def _with_note(made: Turn | Decision) -> str:
    return f"{made.move!r}, and noted: {made.note}" if made.note else f"{made.move!r}."


def _position_lines(record: Record, line: int) -> Iterator[str]:
    """Yield the move on `line`, and then the table before it as its seat saw it."""
    referee, played = referee_before(line, record)
    player = f"{record.names[played.seat]} (seat {played.seat})"
    if played.timed_out or played.by in ("stand_in", "auto", "bell"):
        player = f"{'the clock' if played.timed_out else 'a house bot'}, for {player},"
    yield f"On line {line}, {player} played {_with_note(played)}"
    prompt = referee.prompt(played.seat)
    assert prompt is not None
    table = Table(referee.view(played.seat), record.names, tuple(referee.events()), prompt)
    told = scene_lines(description_of(record.terms.game).scene(table))
    yield from (f"  {each}" for each in told)
    yield f"  Legal: {in_brief([*map(repr, prompt.moves())])}"


def ask(bot: BotSpec, record: Record, line: int) -> Answer:
    """Take a bot through its seat's game up to `line`, and ask it there. Raises MarketDayError.

    There is no time limit. The record must follow the rules.
    """
    target = decision_on(line, record)
    played = record.log[target]
    assert isinstance(played, Turn)
    seat, referee = played.seat, Referee(record.terms, record.proof)
    earlier = [(at, item) for at, item in enumerate(record.log[:target]) if isinstance(item, Turn)]
    last = earlier[-1][1] if earlier else played
    if played.by == "stand_in" and last.seat == seat and not last.move.prompted:
        earlier.pop()  # A bot that forfeited here was asked before its seat was handed over.
    seed, warning = _seed(record, seat), ""
    if seed is None:
        warning = "The record does not hold this seat's random numbers, so the bot has others."
    with closing(open_runner(bot)) as runner:
        runner.load()
        runner.new_game(record.terms.game, seed or "")
        for at, turn in earlier:
            if turn.seat == seat and turn.move.prompted and not turn.by:
                with _silenced():
                    again = _decide(runner, referee, seat)
                warning = warning or _mismatch(turn, again, record.line_of(at))
            referee.play(turn)
        decision = _decide(runner, referee, seat)
    if not played.by:
        warning = warning or _mismatch(played, decision, line)
    return Answer(decision, "" if seat in record.terms.people else warning)


def _seed(record: Record, seat: int) -> str | None:
    if record.bot_seed and record.bot_seed.seat == seat:
        return record.bot_seed.seed
    if record.terms.table == TABLE and not any(record.terms.commitments):
        return bot_seed(record.proof.secret, record.terms.id, seat)
    value = record.proof.values[seat]
    return value and live_seed(value)


def _decide(runner: BotRunner, referee: Referee, seat: int) -> Decision | BotFailure:
    prompt = referee.prompt(seat)
    assert prompt is not None
    try:
        return runner.decide(list(referee.events()), referee.view(seat), prompt)
    except BotFailure as failure:
        return failure


def _mismatch(turn: Turn, again: Decision | BotFailure, line: int) -> str:
    """Return what it means that the bot did not repeat a recorded move, or "" if it did."""
    if turn.timed_out:
        return f"The clock made the move on line {line}, and how far the bot had got is not known."
    if isinstance(again, BotFailure):
        difference = again.reason
    elif again.move != turn.move:
        difference = f"plays {again.move!r} in place of {turn.move!r}"
    elif turn.note and again.note != turn.note:
        difference = "makes another note"
    else:
        return ""
    return f"The bot does not repeat the game: on line {line} it {difference}. {_NOT_RECORDED}"


@contextmanager
def _silenced() -> Iterator[None]:
    """Hide what a bot prints, and pass its breakpoints, on the way to the move that matters."""
    hooks = sys.breakpointhook, pdb.set_trace
    sys.breakpointhook = pdb.set_trace = lambda *_, **__: None
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            yield
    finally:
        sys.breakpointhook, pdb.set_trace = hooks
