"""The analyst that a game may bring for bots, hints and review, and its arithmetic of chances."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import exp
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

from attrs import frozen

from marketday_protocol.analysis import Advice, Reason
from marketday_protocol.bot import Bot
from marketday_protocol.games import Part
from marketday_protocol.model import Event, Move, View

V = TypeVar("V", bound=View)
QUICK_BOTS = Part[Mapping[str, type[Bot]]]("marketday_server.games.{}.bots", "BOTS")
"""A game's own `gentle` and `steady`, which need no events and are quick enough for any thread."""
LOGISTIC_SCALE = 0.55
"""The scale of a logistic distribution whose standard deviation is 1."""
ALIKE = 0.6
"""The prior chance that a rival plays as the other rivals do."""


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
    """Returns the work of judging a position, where a usual one's is about 1."""
    other_cards: Callable[[Sequence[Event], V], list[tuple[Event, V]]] = lambda events, view: []
    """Returns what the last event could as well have been, each with the view that would follow.

    All are equally likely. Where there are none, luck is counted from the position before.
    """


OWN_ANALYST = Part[Analyst[Any]]("marketday_server.games.{}.analysis", "ANALYST")


def logistic(x: float) -> float:
    return 1 / (1 + exp(-x)) if x > -500 else 0.0


def normalised(weights: Sequence[float]) -> list[float]:
    """Return the weights scaled to add up to 1, or equal shares if all are zero."""
    total = sum(weights)
    return [weight / total for weight in weights] if total else [1 / len(weights)] * len(weights)


def softmax(scores: Sequence[float]) -> list[float]:
    best = max(scores)
    return normalised([exp(score - best) for score in scores])


def count_distribution(chances: Iterable[float]) -> list[float]:
    """Return the chance that exactly 0, 1, 2, ... of these independent things happen."""
    counts = [1.0]
    for chance in chances:
        carried = 0.0
        for count, share in enumerate(counts):
            moved = share * chance
            counts[count] = share - moved + carried
            carried = moved
        counts.append(carried)
    return counts


def posteriors(
    prior: Sequence[float], evidence: Sequence[Sequence[Sequence[float]]]
) -> list[list[float]]:
    """Return, for each rival, the chance of each habit. What the others did counts as a hint.

    `evidence` holds, for each rival and each thing it did, the log-likelihood of each habit.
    """
    zeros = [0.0] * len(prior)
    own = [list(map(sum, zip(zeros, *seen, strict=True))) for seen in evidence]
    pooled = list(map(sum, zip(*own, strict=True)))

    def updated(beliefs: Sequence[float], logs: Sequence[float]) -> list[float]:
        best = max(logs)
        return normalised([p * exp(log - best) for p, log in zip(beliefs, logs, strict=True)])

    if len(own) == 1:
        return [updated(prior, own[0])]
    results = []
    for logs in own:
        others = updated(prior, [every - log for every, log in zip(pooled, logs, strict=True)])
        hinted = [p + ALIKE * (other - p) for p, other in zip(prior, others, strict=True)]
        results.append(updated(hinted, logs))
    return results
