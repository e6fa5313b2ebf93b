"""The arithmetic of chances that the analysts share."""

from collections.abc import Iterable, Sequence
from math import exp

LOGISTIC_SCALE = 0.55
"""The scale of a logistic distribution whose standard deviation is 1."""
ALIKE = 0.6
"""The prior chance that a rival plays as the other rivals do."""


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
