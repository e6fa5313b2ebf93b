"""The one interface through which hints, the expert and the review know a game."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Generic, TypeVar

from attrs import frozen

from marketday_protocol.analysis import Advice, Reason
from marketday_protocol.games import Part
from marketday_protocol.model import Event, Move, View

V = TypeVar("V", bound=View)


@frozen
class Verdict:
    """A better move than the one played."""

    better: Move
    reason: Reason
    losses: tuple[float, ...]
    """The chance to win that was given up, estimated under each of several assumptions."""


@frozen
class Analyst(Generic[V]):
    """A game's analysis. It is given views and events only, so it cannot know a secret."""

    chances: Callable[[Sequence[Event], V], tuple[float, ...]]
    """Each seat's chance to win a game that is not over."""
    advise: Callable[[Sequence[Event], V, Random], Advice]
    """Choose a move for a seat that has two or more."""
    judge: Callable[[Sequence[Event], V, Move], Verdict | None]
    """Look for a better move than this one."""
    luck: tuple[type[Event], ...]
    """The events that show a card."""
    other_cards: Callable[[Sequence[Event], V], list[tuple[Event, V]]]
    """What the last event could as well have been, each with the view that would have followed.

    All are equally likely. Where there are none, luck is counted from the position before.
    """
    effort: Callable[[V], float]
    """The work of judging a position with this pack, where the default Pet Shop's is about 1."""


_ANALYST = Part[Analyst[Any]]("marketday_server.games.{}.analysis", "ANALYST")


def analyst_of(game: str) -> Analyst[Any]:
    analyst = _ANALYST.of(game)
    assert analyst is not None
    return analyst


def advise(events: Sequence[Event], view: View, legal: list[Move], rng: Random) -> Advice:
    """The expert's move for the seat whose view this is, given all the game's events so far."""
    if len(legal) == 1:
        return Advice(legal[0], None)
    return analyst_of(view.tag.name).advise(events, view, rng)
