"""What products and money are likely to bring in by the end of an Auction."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import comb, log

from marketday_protocol.games.auction import AuctionView

BUYING_POWER = 0.24
"""The share of a round's stake that goes with having e times as much to bid."""
FEW_RIVALS = 2.5
"""How much further money goes where there are few rivals: it gains, and one of them loses."""
SMALL_CHANGE = 0.05
"""The share of the starting money below which buying power hardly falls any further."""
RESERVE = 0.4
"""What must be kept for a later round: 1, and this much for each rival who may bid lower."""


@lru_cache(maxsize=256)
def expected_range(cards: tuple[int, ...], drawn: int) -> float:
    """The mean gap between the best and the poorest of `drawn` cards, from sorted `cards`."""
    size, drawn = len(cards), min(drawn, len(cards))
    return sum(
        (high - low) * (1 - (comb(below, drawn) + comb(size - below, drawn)) / comb(size, drawn))
        for below, (low, high) in enumerate(pairwise(cards), 1)
    )


def rounds_to_come(view: AuctionView) -> int:
    """Of buying, after this one."""
    return len(view.pack.products) // view.seats - view.round


def _cheque_range(view: AuctionView) -> float:
    """The mean gap between a round's best cheque and its poorest."""
    return expected_range(tuple(sorted(view.pack.cheques)), view.seats)


def useful_share(view: AuctionView) -> float:
    """Of the starting money, the share that is worth bidding: 1 unless a pack is very rich."""
    at_stake = len(view.pack.products) // view.seats * _cheque_range(view)
    return min(1.0, (1 + at_stake / 4) / view.pack.start_money)


class Worth:
    """Values in money, during the buying stage."""

    def __init__(self, view: AuctionView, products_to_come: Sequence[int]) -> None:
        pack, seats = view.pack, view.seats
        self.rounds = rounds_to_come(view)
        self.usual = sum(pack.cheques) / len(pack.cheques)
        # Cheques go by rank in a round, so the products' worths span one round's cheques.
        self._step = _cheque_range(view) / (len(pack.products) - 1)
        self._middle = (len(pack.products) + 1) / 2
        self.leverage = float((seats / (seats - 1)) ** FEW_RIVALS)
        self._stake = self._step * expected_range(tuple(products_to_come), seats) * self.leverage
        self._reserve = 1 + RESERVE * (seats - 1)
        self._small_change = (
            SMALL_CHANGE * pack.start_money * self.rounds / (self.rounds + view.round)
        )

    def product(self, product: int) -> float:
        """The cheque that it is likely to fetch."""
        return self.usual + self._step * (product - self._middle)

    def rounds_missed(self, money: float) -> float:
        """How many later rounds a seat with this money must expect to sit out."""
        return max(0.0, self.rounds - money / self._reserve)

    def money(self, money: float, power: float = 1.0) -> float:
        """Money is worth itself, a product in each round that it lasts, and better products.

        `power` scales the last part. Only differences between two results mean anything.
        """
        if not self.rounds:
            return money
        better = BUYING_POWER * self._stake * self.rounds * log(money + self._small_change)
        return money + power * better - self.usual * self.rounds_missed(money)
