"""What a lesson is: a short staged game for two, on the real rules."""

from collections.abc import Sequence
from typing import TypeVar

from attrs import frozen

from marketday_protocol.deal import Proof, shuffled
from marketday_protocol.model import Move, Pack

T = TypeVar("T")


@frozen
class Lesson:
    secret: str
    """It fixes the deal."""
    pack: Pack
    steps: tuple[tuple[Move, str], ...]
    """Each of the learner's moves, with the one idea that it teaches."""
    replies: tuple[Move, ...]
    """The other seat's moves."""
    ending: str


def stacked(secret: str, pile: str, cards: Sequence[T]) -> tuple[T, ...]:
    """Return the order for a pack from which this secret's shuffle deals `cards` in turn."""
    places = shuffled(Proof(secret, (None, None)).seed, pile, range(len(cards)))
    return tuple(cards[places.index(place)] for place in range(len(cards)))
