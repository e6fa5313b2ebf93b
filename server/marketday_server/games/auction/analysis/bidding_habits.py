"""Learning how high each rival will bid, from the rounds so far.

A habit sets a limit for each round: a multiple of some base, such as the money for each round
that is left, give or take some noise. Each habit is weighed by how well it explains the bids.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import exp, log
from typing import NamedTuple

from marketday_protocol.games.auction import (
    AuctionView,
    BidMade,
    Passed,
    ProductBought,
    ProductsLaid,
)
from marketday_protocol.model import Event
from marketday_server.engine.probability import normalised, posteriors
from marketday_server.games.auction.analysis.worth import rounds_to_come, useful_share

STEP = 0.3
"""Limits are kept as logarithms, in steps of this size."""
BASES = 5
MULTIPLES = range(-6, 10)
SHARPNESS = (3.0, 10.0)
"""The sharpness of the log-logistic noise on a limit, for a loose habit and a strict one."""
SURPRISE = 0.04
"""The chance that a round has nothing to do with the rival's habit."""
MEMORY = 16
"""How many rounds of a rival's bids are remembered."""
_HABITS = [(b, m, s) for b in range(BASES) for m in MULTIPLES for s in SHARPNESS]
_PRIOR = normalised([1 / (1 + (multiple / 3) ** 2) for _, multiple, _ in _HABITS])


class BidEvidence(NamedTuple):
    """What one round showed of a rival's limit."""

    bases: tuple[float, ...]
    reached: int
    """The most that it chose to bid; 0 if it bid only what it had to."""
    refused: int
    """The least that it could have raised to when it passed; 0 if it had no such choice."""


class BidLimit:
    """A belief about the most that one rival will bid in this round."""

    def __init__(self, bases: Sequence[float], beliefs: Sequence[float]) -> None:
        steps = [round(log(base) / STEP * 2) / 2 for base in bases]
        merged: dict[tuple[float, float], float] = defaultdict(float)
        for (base, multiple, sharpness), belief in zip(_HABITS, beliefs, strict=True):
            merged[steps[base] + multiple, sharpness] += belief
        self._parts = [(w, exp(-at * STEP), s) for (at, s), w in merged.items() if w > 0.002]
        self._parts.append((SURPRISE, 1 / bases[0], 1.0))
        self._known: dict[int, float] = {}
        self._total = sum(weight for weight, _, _ in self._parts)

    def reaches(self, amount: int) -> float:
        """Return the chance that it is willing to bid `amount`."""
        if amount not in self._known:
            x = max(0.0, amount - 0.5)
            chance = sum([w / (1 + (x * inverse) ** s) for w, inverse, s in self._parts])
            self._known[amount] = chance / self._total
        return self._known[amount]


def limits(events: Sequence[Event], view: AuctionView) -> dict[int, BidLimit]:
    """Return the likely limit of each rival that has money."""
    rivals = [seat for seat in range(view.seats) if seat != view.seat and view.money[seat]]
    seen, left = _observations(events, view), rounds_to_come(view) + 1
    found = _limits(
        tuple(tuple(seen[seat][-MEMORY:]) for seat in rivals),
        tuple(_bases(view, view.products, view.money[seat], left) for seat in rivals),
    )
    return dict(zip(rivals, found, strict=True))


@lru_cache(maxsize=32)
def _limits(
    seen: tuple[tuple[BidEvidence, ...], ...], bases: tuple[tuple[float, ...], ...]
) -> list[BidLimit]:
    beliefs = posteriors(_PRIOR, [list(map(_log_likelihoods, rival)) for rival in seen])
    return list(map(BidLimit, bases, beliefs))


def _bases(view: AuctionView, products: Sequence[int], money: int, left: int) -> tuple[float, ...]:
    """Return what a limit may go by. Each is about one round's share of the money at the start."""
    size, seats = len(view.pack.products), view.seats
    rounds = size // seats
    useful = useful_share(view)
    purse = useful * max(1, money)
    share, budget = useful * view.pack.start_money / rounds, purse / max(1, left)
    spread = max(1, products[0] - products[-1]) / (size * (seats - 1) / (seats + 1))
    best = products[0] / (size * seats / (seats + 1))
    return budget, budget * spread, share * spread, share * best, purse / rounds


def _observations(events: Sequence[Event], view: AuctionView) -> list[list[BidEvidence]]:
    """Return each seat's evidence. A bid that was taken back blurs only its own round."""
    seats = view.seats
    seen: list[list[BidEvidence]] = [[] for _ in range(seats)]
    money, left = [view.pack.start_money] * seats, len(view.pack.products) // seats + 1
    products: Sequence[int] = ()
    bids, chosen, refused = [0] * seats, [False] * seats, [0] * seats
    for event in events:
        if type(event) is BidMade:
            seat = event.seat
            chosen[seat] = bool(bids[seat]) or event.amount > bid_over(bids, 0)
            bids[seat], refused[seat] = event.amount, 0
        elif type(event) is Passed:
            above = [bid for bid in bids if bid > bids[event.seat]] or [0]
            to_cover = max(above) if view.options.raise_over == "highest" else min(above)
            refused[event.seat] = bid_over(bids, to_cover)
        elif type(event) is ProductsLaid:
            products, left = event.products, left - 1
            bids, chosen, refused = [0] * seats, [False] * seats, [0] * seats
        elif type(event) is ProductBought:
            seat, price = event.seat, event.price
            if seat != view.seat:
                bases = _bases(view, products, money[seat], left)
                choice = refused[seat] if price < refused[seat] <= money[seat] else 0
                seen[seat].append(BidEvidence(bases, price * chosen[seat], choice))
            money[seat] -= price
    return seen


@lru_cache(maxsize=256)
def _log_likelihoods(seen: BidEvidence) -> list[float]:
    logs = []
    low, high = max(0.0, seen.reached - 0.5), seen.refused - 0.5
    for base, multiple, sharpness in _HABITS:
        limit = seen.bases[base] * exp(multiple * STEP)
        chance = 1 / (1 + (low / limit) ** sharpness)
        if seen.refused:
            chance -= 1 / (1 + (high / limit) ** sharpness)
        logs.append(log(chance + SURPRISE / 2))
    return logs


def bid_over(bids: Sequence[int], amount: int) -> int:
    """Return the least amount over `amount` that nobody has bid."""
    amount += 1
    while amount in bids:
        amount += 1
    return amount
