"""What a game may bring for its house bots, hints and review. playouts.py serves one with none."""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

from attrs import frozen

from marketday_protocol.analysis import Advice, Reason
from marketday_protocol.bot import Bot
from marketday_protocol.games import Part
from marketday_protocol.model import Event, Move, View

V = TypeVar("V", bound=View)


class Verdict(NamedTuple):
    """A better move than the one played."""

    better: Move
    reason: Reason
    losses: tuple[float, ...]
    """The chance to win that was given up, estimated under each of several assumptions."""


@frozen
class Analyst(Generic[V]):
    """A game's analysis. It is given views and events only, so it cannot know a secret."""

    chances: Callable[[Sequence[Event], V], tuple[float, ...]]
    """Returns each seat's chance to win a game that is not over."""
    advise: Callable[[Sequence[Event], V, Random], Advice]
    """Chooses a move for a seat that has two or more."""
    judge: Callable[[Sequence[Event], V, Move], Verdict | None]
    """Looks for a better move than the one that was played."""
    effort: Callable[[V], float]
    """Returns the work of judging a position, where the default Pet Shop's is about 1."""
    other_cards: Callable[[Sequence[Event], V], list[tuple[Event, V]]] = lambda events, view: []
    """Returns what the last event could as well have been, each with the view that would follow.

    All are equally likely. Where there are none, luck is counted from the position before.
    """


OWN_ANALYST = Part[Analyst[Any]]("marketday_server.games.{}.analysis", "ANALYST")
QUICK_BOTS = Part[Mapping[str, type[Bot]]]("marketday_server.games.{}.bots", "BOTS")
"""A game's own `gentle` and `steady`, which need no events and are quick enough for any thread."""
