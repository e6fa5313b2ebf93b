"""Choosing a bid, and valuing the bidding still to come, by two small neural networks.

Each size of table has an actor, whose softmax is the chance of each of `options`, and a critic,
which says what each seat will gain in the rest of the buying. `python bench/league fit` makes both.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from operator import mul
from pathlib import Path

from marketday_server.engine.analyst import softmax
from marketday_server.games.auction.analysis.position import Position, features, options

NETWORKS = Path(__file__).parents[1] / "expert.json"
"""By seats, the actor's layers and the critic's. A unit is its bias and weights, in thousandths."""
RARE = 0.15
"""Below this share of the likeliest bid's chance, a bid is left over from exploring."""
THIS_ROUND = 2.5
"""The most to bid, in what is then left for each later round. In a war each raise looks cheap."""

Network = list[list[tuple[float, list[float]]]]


@cache
def _networks(seats: int) -> list[Network]:
    return [
        [[(bias / 1000, [w / 1000 for w in weights]) for bias, *weights in units] for units in net]
        for net in json.loads(NETWORKS.read_bytes())[str(seats)]
    ]


def _outputs(network: Network, inputs: Sequence[float]) -> list[float]:
    """Return y = Wx + b for the last layer. Each layer before it passes on max(0, Wx + b)."""
    for layer in network:
        outputs = [sum(map(mul, weights, inputs), bias) for bias, weights in layer]
        inputs = [y if y > 0 else 0.0 for y in outputs]
    return outputs


def bid_mix(at: Position) -> dict[int, float]:
    """Return the amounts that the expert may bid, with 0 for a pass, and the weight of each."""
    if amount := _bid_to_outlast(at):
        return {amount: 1.0}
    actor, _ = _networks(len(at.bids))
    scored = zip(options(at), _outputs(actor, features(at)), strict=True)
    allowed = [(amount, score) for (amount, legal), score in scored if legal]
    most = max(_ceiling(at), allowed[0][0])
    amounts, scores = zip(*[each for each in allowed if each[0] <= most], strict=True)
    mix: dict[int, float] = defaultdict(float)
    enough = _unbeatable(at)
    for amount, chance in zip(amounts, softmax(scores), strict=True):
        mix[min(int(amount), enough)] += chance
    least = RARE * max(mix.values())
    return {amount: chance for amount, chance in mix.items() if chance >= least}


def _unbeatable(at: Position) -> int:
    """Return the least bid that no rival can overtake. To bid more would gain nothing."""
    purses = [money for money, out in zip(at.money[1:], at.out[1:], strict=True) if not out]
    return max([at.ranked[0] + 1, *purses])


def _ceiling(at: Position) -> float:
    """Return the most to bid: within what the best product gains, and leaving some for later.

    A duel has no ceiling, since the rival has to match what is spent.
    """
    seats, gap = len(at.bids), at.products[0] - min(filter(None, at.products))
    lead = at.scale.slope * gap * seats / (seats - 1)
    share = THIS_ROUND / (THIS_ROUND + at.rounds)
    return seats + min(lead, share * at.money[0]) if seats > 2 else at.money[0]


def _bid_to_outlast(at: Position) -> int:
    """Return a bid that leads a lone rival who always raises by one to spend everything, or 0.

    In a rich pack the actor's steps are too coarse to leave a rival with exactly nothing.
    """
    top, (mine, theirs, *others) = at.ranked[0], at.money
    by_one = at.paid[1] == at.paid[0] + 1 and top == at.bids[0] + 1
    if others or at.scale.coin <= 1 or not by_one or not 0 < at.rounds <= mine - theirs:
        return 0
    return min(top + theirs // 8 + 1, theirs - 1) if top < theirs - 1 else 0


def horizon(at: Position) -> float:
    """Return the unit of the critic's outputs, in stakes. More rounds allow larger gains."""
    return (at.rounds + 3) / 8


def gains_to_come(at: Position) -> list[float]:
    """Return what each seat should gain over the mean seat, from this round on, among experts."""
    _, critic = _networks(len(at.bids))
    return [gain * horizon(at) * at.scale.stake for gain in _outputs(critic, features(at))]
