"""What lets a live bot's game be studied later: its seed, and its notes.

The notes stay on its own machine, and go into its own copy of the record.
"""

from collections.abc import Iterable
from typing import NamedTuple

from attrs import evolve

from marketday_protocol.model import Move
from marketday_protocol.record import BotSeed, Record, Turn


class SentMove(NamedTuple):
    events: int
    """How many the game had had when the move was chosen."""
    move: Move
    note: str


def live_seed(value: str) -> str:
    """Return a bot's seed, from its seat's value for the deal, which rivals see only at the end."""
    return f"live {value}"


def with_notes(record: Record, seat: int, sent: Iterable[SentMove], seed: str) -> Record:
    """Return the bot's own copy, with its seed, which a tournament's deal would not give.

    Each note goes on the seat's next move after those events, if that is the move sent.
    """
    log, moves = list(record.log), list(sent)
    events = 0
    for at, item in enumerate(log):
        if not isinstance(item, Turn):
            events += 1
        elif item.seat == seat and item.move.prompted:
            due = [move for move in moves if move.events <= events]
            del moves[: len(due)]
            if due and due[-1].move == item.move and not (item.timed_out or item.by):
                log[at] = evolve(item, note=due[-1].note)
    return evolve(record, log=tuple(log), bot_seed=BotSeed(seat, seed))
