"""The likely worth of products and money by the end, and so each seat's chance to win."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import comb, log, sqrt
from statistics import fmean, pvariance

from attrs import frozen

from marketday_protocol.games.auction import AuctionView, unseen
from marketday_protocol.model import Event
from marketday_server.engine.analyst import count_distribution, softmax

BUYING_POWER = 0.24
"""The share of a round's stake that goes with having e times as much to bid."""
FEW_RIVALS = 2.5
"""How much further money goes where there are few rivals: it gains, and one of them loses."""
SMALL_CHANGE = 0.05
"""The share of the starting money below which buying power hardly falls any further."""
RESERVE = 0.4
"""The money to keep for a later round is 1, and this much for each rival who may bid lower."""
SELLING_DOUBT = 0.18
BUYING_DOUBT = 0.2
"""How much one round of each stage scatters the totals, as a share of its cheques' range."""
SETTLED = 0.6
"""How far the order of the standing bids is trusted while a seat may still raise."""
POWER = 3.8
"""A factor on the worth of money in later rounds. These four are fitted to games' results."""


@lru_cache(maxsize=256)
def expected_range(cards: tuple[int, ...], drawn: int) -> float:
    """Return the mean gap between the best and the poorest of `drawn` of the sorted `cards`."""
    size, drawn = len(cards), min(drawn, len(cards))
    return sum(
        (high - low) * (1 - (comb(below, drawn) + comb(size - below, drawn)) / comb(size, drawn))
        for below, (low, high) in enumerate(pairwise(cards), 1)
    )


def rounds_to_come(view: AuctionView) -> int:
    """Return how many rounds of buying come after this one."""
    return len(view.pack.products) // view.seats - view.round


def _cheque_range(view: AuctionView) -> float:
    """Return the mean gap between a round's best cheque and its poorest."""
    return expected_range(tuple(sorted(view.pack.cheques)), view.seats)


def useful_share(view: AuctionView) -> float:
    """Return the share of the starting money that is worth bidding: 1 unless a pack is rich."""
    at_stake = len(view.pack.products) // view.seats * _cheque_range(view)
    return min(1.0, (1 + at_stake / 4) / view.pack.start_money)


class Worth:
    """The worth of products and of money during the buying stage."""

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
        """Return the cheque that a product is likely to fetch."""
        return self.usual + self._step * (product - self._middle)

    def rounds_missed(self, money: float) -> float:
        """Return how many later rounds a seat with this money must expect to sit out."""
        return max(0.0, self.rounds - money / self._reserve)

    def money(self, money: float, power: float = 1.0) -> float:
        """Return money's worth: itself, a product in each round that it lasts, and better ones.

        `power` scales the last part. Only differences between two results mean anything.
        """
        if not self.rounds:
            return money
        better = BUYING_POWER * self._stake * self.rounds * log(money + self._small_change)
        return money + power * better - self.usual * self.rounds_missed(money)


@frozen
class Outlook:
    totals: tuple[float, ...]
    """Each seat's expected total, from an arbitrary zero."""
    doubt: float
    """The lead that multiplies a seat's odds by e."""

    def chances(self) -> tuple[float, ...]:
        return tuple(softmax([total / self.doubt for total in self.totals]))

    def chance(self, seat: int, gain: float) -> float:
        """Return the seat's chance if it had this much more."""
        scores = [total / self.doubt for total in self.totals]
        scores[seat] += gain / self.doubt
        return softmax(scores)[seat]


def outlook(events: Sequence[Event], view: AuctionView) -> Outlook:
    products, cheques = unseen(view, events)
    usual_range = expected_range(tuple(cheques), view.seats)
    rounds = max(len(view.hand(seat)) for seat in range(view.seats))
    if view.stage == "buying":
        worth = Worth(view, products)
        totals = [_while_buying(view, worth, seat) for seat in range(view.seats)]
        left = worth.rounds + 1
        variance = usual_range**2 * (SELLING_DOUBT**2 * (rounds + left) + BUYING_DOUBT**2 * left)
    else:
        totals = [_while_selling(view, cheques, seat) for seat in range(view.seats)]
        ranges = (view.cheques[0] - view.cheques[-1]) ** 2 * (rounds > 1)
        variance = SELLING_DOUBT**2 * (ranges + usual_range**2 * (rounds - 1))
    variance *= 2 / view.seats
    if view.options.challenges:
        earned = fmean(view.pack.cheques) * (len(view.pack.products) // view.seats)
        results = [card.amount + earned * card.percent / 100 for card in view.pack.challenges]
        variance += 0.6 * pvariance(results)
    return Outlook(tuple(totals), sqrt(variance) + 0.01)


def _while_buying(view: AuctionView, worth: Worth, seat: int) -> float:
    bid, total = view.bids[seat], sum(map(worth.product, view.hand(seat)))
    on_offer = list(map(worth.product, view.products))
    if bid:
        above = sum(other > bid for other in view.bids)
        to_open = sum(not other and not out for other, out in zip(view.bids, view.out, strict=True))
        now = fmean(on_offer[above : above + to_open + 1])
        total += now if view.out[seat] else SETTLED * now + (1 - SETTLED) * fmean(on_offer)
    elif not view.out[seat]:
        total += fmean(on_offer)
        bid = min(view.money[seat] // (worth.rounds + 1), max(view.bids))
    return total + worth.money(view.money[seat] - bid, POWER / worth.leverage)


def _while_selling(view: AuctionView, cheques_to_come: Sequence[int], seat: int) -> float:
    """Return a seat's expected total, if each product is as likely to be picked in each round."""
    hand, total = view.hand(seat), float(view.money[seat] + view.earned(seat))
    if not hand:
        return total
    rivals = [other for s in range(view.seats) if s != seat and (other := view.hand(s))]
    beaten = [fmean(theirs > mine for mine in hand for theirs in other) for other in rivals]
    ranks = count_distribution(beaten)
    total += sum(chance * cheque for chance, cheque in zip(ranks, view.cheques, strict=False))
    for ahead in range(1, len(hand)):
        present = [p for p, other in zip(beaten, rivals, strict=True) if len(other) > ahead]
        laid = len(present) + 1 if view.options.cheques == "per_seller" else view.seats
        spread = expected_range(tuple(cheques_to_come), laid)
        total += fmean(cheques_to_come) + spread * (0.5 - sum(present) / max(1, laid - 1))
    return total
