"""Each seat's chance to win an Auction, from the total that it can expect."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, pvariance

from attrs import frozen

from marketday_protocol.games.auction import AuctionView, unseen
from marketday_protocol.model import Event
from marketday_server.engine.probability import count_distribution, softmax
from marketday_server.games.auction.analysis.worth import Worth, expected_range

SELLING_DOUBT = 0.18
BUYING_DOUBT = 0.2
"""How much one round of each stage scatters the totals, as a share of its cheques' range."""
SETTLED = 0.6
"""How far the order of the standing bids is trusted while a seat may still raise."""
POWER = 3.8
"""Scales the worth of money in later rounds. Like the others, it is fitted to games' results."""


@frozen
class Outlook:
    totals: tuple[float, ...]
    """By seat, from an arbitrary zero."""
    doubt: float
    """The lead that multiplies a seat's odds by e."""

    def chances(self) -> tuple[float, ...]:
        return tuple(softmax([total / self.doubt for total in self.totals]))

    def chance(self, seat: int, gain: float) -> float:
        """The seat's chance if it had this much more."""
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
    """Each product is taken to be as likely as any other to be picked in each round."""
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
