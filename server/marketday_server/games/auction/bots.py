"""The Auction's quick house bots. They bid to a budget, and pick by how uneven the cheques are."""

from marketday_protocol.bot import Bot
from marketday_protocol.games.auction import AuctionView, Bid, Pick
from marketday_protocol.model import Move, Pass
from marketday_server.games.auction.analysis.position import bid_over, rounds_to_come

MOST_BUDGETS = 1.7
"""The highest bid, in rounds' shares of the bot's money, unless it keeps being outbid."""
OUTBID = 0.5
"""How much more the bot will bid for each round in a row in which it got the poorest product."""
OPENING_SHARE = 0.4
"""The opening bid, as a share of the limit for the best product. Every bid is paid."""
RAISES = 12
"""The most raises in which the bot reaches its limit, however much money a pack hands out."""
BIDDING_WHIM = 0.2


class Steady(Bot):
    picking_whim = 0.15

    def keenness(self, seats: int) -> float:
        """Return the bid for a usual gap between products, in rounds' shares of its money."""
        return 1.1

    def move(self, view: AuctionView, legal: list[Move]) -> Move:
        if view.stage == "selling":
            hand = view.hand(view.me)
            aim = _unevenness(view) + self.rng.uniform(-self.picking_whim, self.picking_whim)
            return Pick(hand[max(0, min(len(hand) - 1, int(aim * len(hand))))])
        keenness = self.keenness(view.seats) * self.rng.uniform(1 - BIDDING_WHIM, 1 + BIDDING_WHIM)
        limits = _limits(view, keenness)
        amount = _raise(view, limits) if view.bids[view.me] else _opening(view, limits[0])
        return Bid(amount) if amount else Pass()


class Gentle(Steady):
    """A bot that gives up early in the bidding, and is vague about when to sell its best."""

    picking_whim = 0.9

    def keenness(self, seats: int) -> float:
        return 0.15 + 0.12 * seats


def _limits(view: AuctionView, keenness: float) -> list[float]:
    """Return the most to bid for each product: within budget, and less than it would gain."""
    pack, money, rounds = view.pack, view.money[view.me], rounds_to_come(view)
    usual_gap = (view.seats - 1) / (view.seats + 1)
    urgency, spread = 1 + OUTBID * _times_outbid(view), max(pack.cheques) - min(pack.cheques)
    spare = money - rounds * (1 + view.seats / 4)
    limits = []
    for product in view.products:
        gap = (product - view.products[-1]) / len(pack.products)
        budgets = min(MOST_BUDGETS, keenness * gap / usual_gap) * urgency
        limits.append(min(budgets * money / (rounds + 1), 0.8 * gap * spread, spare))
    return limits


def _times_outbid(view: AuctionView) -> int:
    """Return in how many of the last rounds, in a row, the seat paid least."""
    played = view.round - 1
    prices = [[entry.price for entry in row] for row in view.sheet if len(row) == played]
    times = 0
    for entry, paid in zip(
        reversed(view.sheet[view.me]), reversed(list(zip(*prices, strict=True))), strict=False
    ):
        if len(paid) < 2 or entry.price > min(paid):
            break
        times += 1
    return times


def _opening(view: AuctionView, limit: float) -> int:
    ranked = sorted(view.bids, reverse=True)
    opening = bid_over(ranked, max(0, int(limit * OPENING_SHARE)))
    return opening if opening <= view.money[view.me] else bid_over(ranked, 0)


def _raise(view: AuctionView, limits: list[float]) -> int:
    """Return the best bargain among the covers, or 0 to pass."""
    bids, mine = sorted(view.bids, reverse=True), view.bids[view.me]
    step = max(0, int(limits[0] / RAISES))

    def bargain(amount: int) -> float:
        return limits[sum([bid > amount for bid in bids])] - amount

    least = max(bids) if view.options.raise_over == "highest" else 0
    covers = [bid_over(bids, max(bid + step, least)) for bid in view.bids if bid > mine]
    best = max(covers, key=bargain)
    # The standing bid is paid anyway, but to count on that is to raise by one for ever.
    return best if bargain(best) > max(0, bargain(mine)) else 0


def _unevenness(view: AuctionView) -> float:
    """Return, from 0 to 1, how much it matters to have the best product for these cheques."""
    cheques, widest = view.cheques, max(view.pack.cheques) - min(view.pack.cheques)
    usual = (len(cheques) - 1) / (len(cheques) + 1) * widest
    return max(0.0, min(1.0, 0.5 + 1.5 * (cheques[0] - cheques[-1] - usual) / (widest or 1)))


BOTS = {"gentle": Gentle, "steady": Steady}
