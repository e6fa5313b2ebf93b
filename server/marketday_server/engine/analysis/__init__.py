"""Judging positions and moves, for the expert, for hints and for the review of a game."""

from collections.abc import Sequence
from random import Random

from marketday_protocol.analysis import Advice
from marketday_protocol.model import Event, Move, View
from marketday_server.engine.analysis.games import ANALYSTS


def advise(events: Sequence[Event], view: View, legal: list[Move], rng: Random) -> Advice:
    """The expert's move for the seat whose view this is, given all the game's events so far."""
    if len(legal) == 1:
        return Advice(legal[0], None)
    return ANALYSTS[view.tag.name].advise(events, view, rng)
