"""A round of bidding as numbers: the bids worth considering, and the inputs of the networks.

`options` and `features` use arithmetic only, with no branches. So the same code serves one
position here, and NumPy arrays of thousands while `bench/league` fits the networks.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import comb, sqrt
from statistics import fmean
from typing import NamedTuple, cast

from marketday_protocol.games.auction import AuctionPack, AuctionView
from marketday_server.engine.rules import clockwise

JUMPS = (2, 3, 4, 6, 9)
"""The numbers of steps by which a bid may jump over the highest."""


@lru_cache(maxsize=256)
def expected_range(cards: tuple[int, ...], drawn: int) -> float:
    """Return the mean gap between the best and the poorest of `drawn` of the sorted `cards`.

    It is the sum of each gap between neighbours, times the chance of a card on both sides of it.
    """
    size, drawn = len(cards), min(drawn, len(cards))
    return sum(
        (high - low) * (1 - (comb(below, drawn) + comb(size - below, drawn)) / comb(size, drawn))
        for below, (low, high) in enumerate(pairwise(cards), 1)
    )


class Scale(NamedTuple):
    """The sizes of a pack at one table, by which any pack is made to look like the default."""

    products: int
    cheque: float
    """The mean cheque."""
    stake: float
    """The mean gap between a round's best cheque and its poorest, and at least 1."""
    slope: float
    """The earnings from one more point of a product's worth, which a rival then lacks."""
    coin: float
    """The amount that matters as much in the bidding as 1 does in the default pack."""

    def worth(self, product: int) -> float:
        """Return what buying a product adds to a seat's cheques, if all pick at random."""
        return self.cheque + self.slope * (product - (self.products + 1) / 2)

    def absence(self, seats: int) -> float:
        """Return the lead lost by one product too few, as the others then get better cheques."""
        return self.stake / 2 / (seats - 1)


@lru_cache(maxsize=32)
def scale_of(pack: AuctionPack, seats: int) -> Scale:
    size, stake = len(pack.products), max(1.0, expected_range(tuple(sorted(pack.cheques)), seats))
    # A point passes one product of a rival. The two meet with a chance of seats / size, and the
    # better of them then takes a cheque that is higher by stake / (seats - 1).
    slope = seats / size * stake / (seats - 1)
    worth_bidding = min(pack.start_money, size // seats * stake)
    return Scale(size, fmean(pack.cheques), stake, slope, worth_bidding / (2.5 * size))


def rounds_to_come(view: AuctionView) -> int:
    """Return how many rounds of buying come after this one."""
    return len(view.pack.products) // view.seats - view.round


class Position(NamedTuple):
    """A turn to bid. Whatever is by seat starts with the bidder and goes clockwise."""

    scale: Scale
    must_lead: bool
    """True if a raise must beat the highest bid."""
    rounds: int
    """The number of rounds of buying after this one."""
    variety: float
    """The standard deviation of the products that have not been seen."""
    next_opener: int
    products: Sequence[int]
    """The products on offer, best first, and then 0 for each seat that has no money."""
    ranked: Sequence[int]
    """The bids, highest first."""
    bids: Sequence[int]
    money: Sequence[int]
    out: Sequence[bool]
    paid: Sequence[int]
    """The price of the last product that each seat bought."""


def position_of(view: AuctionView, to_come: Sequence[int]) -> Position:
    """Return the position of the seat that is to bid, given the products not yet seen."""
    order, count = clockwise(view.to_move[0], view.seats), len(to_come) or 1
    mean = sum(to_come) / count
    return Position(
        scale_of(view.pack, view.seats),
        view.options.raise_over == "highest",
        rounds_to_come(view),
        sqrt(sum([(product - mean) ** 2 for product in to_come]) / count),
        (view.first + view.round - order[0]) % view.seats,
        view.products + (0,) * (view.seats - len(view.products)),
        sorted(view.bids, reverse=True),
        [view.bids[seat] for seat in order],
        [view.money[seat] for seat in order],
        [view.out[seat] for seat in order],
        [view.sheet[seat][-1].price if view.sheet[seat] else 0 for seat in order],
    )


def bid_over(ranked: Sequence[int], amount: int) -> int:
    """Return the least amount over `amount` that is none of the bids, which are highest first."""
    amount = amount + 1
    for bid in reversed(ranked):
        amount = amount + (amount == bid)
    return amount


def options(at: Position) -> list[tuple[int, bool]]:
    """Return the amounts that the expert chooses among, each with whether it is legal.

    They are a pass, which is 0, the least opening, a cover of each bid, and some jumps.
    """
    mine, money, top = at.bids[0], at.money[0], at.ranked[0]
    # The step grows with the bids, so that a duel between the rich comes to an end.
    step = cast(int, 1 + (at.scale.coin / 2 + top / 32) // 1)
    found = [(0 * mine, mine > 0), (bid_over(at.ranked, 0 * mine), mine == 0)]
    for bid in at.ranked[:-1]:
        amount = bid_over(at.ranked, bid + step - 1)
        allowed = (bid == top) | (mine * at.must_lead == 0)
        found.append((amount, (bid > mine) & (amount <= money) & allowed))
    return found + [(top + jump * step, top + jump * step <= money) for jump in JUMPS]


def squashed(x: float) -> float:
    """Return 2x / (1 + |x|), which keeps the inputs from an odd pack between -2 and 2."""
    return 2 * x / (1 + abs(x))


def features(at: Position) -> list[float]:
    """Return the inputs of the networks: first the round's, and then each seat's."""
    scale, seats, rounds = at.scale, len(at.bids), at.rounds
    coin, top, mine = scale.coin, at.ranked[0], at.money[0]
    budget, usual_gap = 2.5 * seats * coin, scale.products / (seats + 1)
    inputs = [
        squashed(rounds * seats / 12) - 1,
        2 / (1 + rounds) - 1,
        squashed(usual_gap / 8) - 1,
        6 * at.variety / scale.products - 1.5,
        squashed(coin / scale.slope) - 0.5,
        squashed(coin) - 1,
        squashed(scale.cheque / scale.stake) - 1,
        at.must_lead,
        2 * at.products[0] / scale.products - 1,
        squashed(top * (rounds + 1) / mine) - 1,
        squashed((mine - top - 1 - rounds) / 4) - 1,
    ]
    for better, poorer in pairwise(at.products):
        gap = (poorer > 0) * (better - poorer) / usual_gap
        inputs += [gap - 1, squashed(2 * gap) - 1]
    for seat, (bid, money) in enumerate(zip(at.bids, at.money, strict=True)):
        place = sum([other > bid for other in at.bids])
        product = sum([(place == rank) * each for rank, each in enumerate(at.products)])
        inputs += [
            2 * squashed((money - bid) / (rounds + 1) / budget) - 2,
            squashed((money - bid - rounds) / 4) - 1,
            squashed(bid / budget),
            squashed(at.paid[seat] / budget) - 1,
            (at.products[0] - product) / usual_gap / seats,
            bid == 0,
            at.out[seat],
            at.next_opener == seat,
        ]
        if seat:
            inputs += [
                squashed((bid - at.bids[0]) / (3 * coin)),
                squashed((money - mine) / (4 * coin)),
                3 * (money - mine) / (money + mine),
            ]
    return inputs
