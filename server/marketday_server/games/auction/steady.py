"""The Auction's `steady` bot: it bids to a budget, and keeps good products for uneven cheques."""

from bisect import bisect_right

from marketday_protocol.bot import Bot
from marketday_protocol.games.auction import AuctionPack, AuctionView, Bid, Pick
from marketday_protocol.words import Move, Pass

TYPICAL_LEAD = 0.35
"""How far a product that is worth bidding for lies above the round's poorest, as a share of all."""
OPENING_SHARE = 0.4
"""Every bid is paid, so it opens with only this much of what it would give for the best product."""
RAISES = 12
"""It raises in steps that reach its limit within so many, however much money a pack hands out."""


class Steady(Bot):
    def move(self, view: AuctionView, legal: list[Move]) -> Move:
        if view.stage == "selling":
            return self._pick(view)
        return self._bid(view, legal)

    def _bid(self, view: AuctionView, legal: list[Move]) -> Move:
        mine, poorest = view.bids[view.me], view.products[-1]
        rounds_left = len(view.pack.products) // view.seats - view.round + 1
        rate = going_rate(view.pack, view.money[view.me], rounds_left) * self.rng.uniform(0.8, 1.2)
        limit = rate * (view.products[0] - poorest)
        if not mine:
            return bid_over(legal, int(limit * OPENING_SHARE)) or legal[-1]

        def bargain(bid: Bid) -> float:
            product = view.products[sum(other > bid.amount for other in view.bids)]
            return rate * (product - poorest) - bid.amount

        step = int(limit / RAISES)
        covers = filter(None, (bid_over(legal, bid + step) for bid in view.bids if bid > mine))
        best = max(covers, key=bargain, default=None)
        # The standing bid is paid anyway, but to count on that is to raise by one for ever.
        return best if best and bargain(best) > max(0, bargain(Bid(mine))) else Pass()

    def _pick(self, view: AuctionView) -> Move:
        hand = view.hand(view.me)
        stakes = unevenness(view.pack, view.cheques) + self.rng.uniform(-0.15, 0.15)
        return Pick(hand[max(0, min(len(hand) - 1, int(stakes * len(hand))))])


def cheque_step(pack: AuctionPack) -> float:
    """About how much more a product fetches than the next poorer one."""
    return (max(pack.cheques) - min(pack.cheques)) / len(pack.products)


def going_rate(pack: AuctionPack, money: int, rounds_left: int) -> float:
    """What to give for each step up in worth: within the budget, and less than the step earns."""
    budget = money / rounds_left
    return min(budget / (TYPICAL_LEAD * len(pack.products)), 0.8 * cheque_step(pack))


def unevenness(pack: AuctionPack, cheques: tuple[int, ...]) -> float:
    """From 0 to 1, how much it matters to have the best product for these cheques."""
    widest = max(pack.cheques) - min(pack.cheques)
    usual = (len(cheques) - 1) / (len(cheques) + 1) * widest
    return max(0.0, min(1.0, 0.5 + 1.5 * (cheques[0] - cheques[-1] - usual) / (widest or 1)))


def bid_over(legal: list[Move], amount: int) -> Bid | None:
    """The least legal bid over `amount`. The legal bids come first, and in order."""
    place = bisect_right(
        legal, amount, key=lambda m: m.amount if isinstance(m, Bid) else amount + 1
    )
    move = legal[place] if place < len(legal) else None
    return move if isinstance(move, Bid) else None
