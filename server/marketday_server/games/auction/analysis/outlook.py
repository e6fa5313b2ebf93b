"""Each seat's expected total, and so its chance to win."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, pvariance
from typing import NamedTuple

from marketday_protocol.games.auction import AuctionView, unseen
from marketday_protocol.model import Event
from marketday_server.engine.analyst import LOGISTIC_SCALE, count_distribution, softmax
from marketday_server.games.auction.analysis.bidding import gains_to_come
from marketday_server.games.auction.analysis.position import expected_range, position_of, scale_of

DOUBTS = (0.68, 0.71)
"""How much a round of selling, and one of buying, scatters the totals, as a share of its cheques'
range over the seats. `python bench/league fit-chances` finds them by maximum likelihood."""


class Outlook(NamedTuple):
    totals: list[float]
    """Each seat's expected total, from an arbitrary zero."""
    selling: float
    buying: float
    """The sums of the squared ranges of the cheques, over each stage's open rounds."""
    challenges: float
    """The variance of a challenge."""

    def chances(self, doubts: Sequence[float] = DOUBTS) -> list[float]:
        """Return softmax(totals / doubt), where doubt is the scale of the scatter still to come."""
        play = doubts[0] ** 2 * self.selling + doubts[1] ** 2 * self.buying
        doubt = sqrt(play / len(self.totals) ** 2 + 2 * LOGISTIC_SCALE**2 * self.challenges)
        return softmax([total / (doubt + 0.01) for total in self.totals])

    def loss(self, seat: int, cost: float) -> float:
        """Return the chance to win that the seat would lose with this much less."""
        poorer = [total - cost * (other == seat) for other, total in enumerate(self.totals)]
        return self.chances()[seat] - self._replace(totals=poorer).chances()[seat]


def outlook(events: Sequence[Event], view: AuctionView) -> Outlook:
    seats, whole = range(view.seats), len(view.pack.products) // view.seats
    cheques = unseen(view, events)[1]
    usual = expected_range(tuple(cheques), view.seats) ** 2
    rounds, challenges = max(len(view.hand(seat)) for seat in seats), 0.0
    if view.options.challenges:
        earned = fmean(view.pack.cheques) * whole
        challenges = pvariance([c.amount + earned * c.percent / 100 for c in view.pack.challenges])
    if view.stage == "buying":
        left = whole - view.round + 1
        return Outlook(buyers_totals(events, view), usual * whole, usual * left, challenges)
    totals = [_sellers_total(view, cheques, seat) for seat in seats]
    now = (view.cheques[0] - view.cheques[-1]) ** 2 * (rounds > 1)
    return Outlook(totals, now + usual * (rounds - 1), 0.0, challenges)


def buyers_totals(events: Sequence[Event], view: AuctionView) -> list[float]:
    """Return each seat's money, plus its products' worth, plus what it should yet gain."""
    scale = scale_of(view.pack, view.seats)
    totals = [
        money + sum([scale.worth(entry.product) + scale.absence(view.seats) for entry in entries])
        for money, entries in zip(view.money, view.sheet, strict=True)
    ]
    if view.stage == "buying":
        for ahead, gain in enumerate(gains_to_come(position_of(view, unseen(view, events)[0]))):
            totals[(view.to_move[0] + ahead) % view.seats] += gain
    return totals


def _sellers_total(view: AuctionView, cheques_to_come: Sequence[int], seat: int) -> float:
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
