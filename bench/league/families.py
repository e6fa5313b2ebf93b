"""Families of strategies, and the optimiser that looks in them for the best reply to a bot.

A family is a bot class whose `RANGES` names its settings. `member` makes one of its bots.
"""

from collections import Counter
from types import SimpleNamespace

import numpy as np
from auction_rivals import at, stakes
from cmaes import CMA
from petshop_rivals import Rival, missing, price, profit, wealth

from marketday.auction import Bid, Pick
from marketday_protocol.games.auction import unseen
from marketday_protocol.model import Pass, changed
from marketday_server.engine.analyst import normalised
from marketday_server.engine.house_bots import Expert
from marketday_server.games.auction.analysis.picking import LikelyPick, Picker, likely_picks
from marketday_server.games.auction.analysis.position import bid_over, position_of

POPULATION = 16
BIDDING = {
    "share": (0, 1),  # The limit, as a share of the money left, before the factors below.
    "pace": (-0.3, 1.2),  # The power of the rounds left that divides it: 1 spends evenly.
    "curve": (-0.5, 2),  # The power of the gain in worth that multiplies it.
    "bully": (-2, 2),  # The power of its money over the mean rival's that multiplies it.
    "sunk": (-0.5, 1),  # The share of its standing bid that is added to the limit.
    "echo": (-0.5, 1),  # The share of the last round's highest price that is added.
    "close": (-0.5, 1.5),  # It concedes a gain of less than this many usual gaps.
    "reserve": (0, 4),  # The money that it keeps for each later round.
    "opening": (-1, 1),  # The opening bid, as a share of the limit. Up to 0, it is the least.
    "jump": (-1, 1),  # The share of the way to the limit that a raise goes. Up to 0, it is by one.
}


def member(family, point):
    """Return the bot at a point of the unit cube, which has one axis for each setting."""
    return type(family.__name__, (family,), vars(settings(family.RANGES, map(float, point))))


def settings(ranges, point):
    pairs = zip(ranges.items(), point, strict=True)
    return SimpleNamespace(**{name: low + x * (high - low) for (name, (low, high)), x in pairs})


def maximise(fitness, start, generations, seed, spread=0.25):
    """Return the point of the unit cube that CMA-ES has reached after so many generations.

    `fitness` is given a generation's points and its number, and returns a score for each point.
    """
    bounds = np.array([(0.0, 1.0)] * len(start))
    search = CMA(np.array(start), spread, bounds, seed=seed, population_size=POPULATION)
    for generation in range(generations):
        points = [search.ask() for _ in range(POPULATION)]
        scores = fitness(points, generation)
        search.tell([(point, -each) for point, each in zip(points, scores, strict=True)])
    return np.clip(search.mean, 0, 1)


def bid_by_rule(rule, at):
    """Return the bid for the best place that is within its limit, or 0 to pass.

    The rule's settings and the position may hold numbers, or arrays of them.
    """
    mine, money, seats = at.bids[0], at.money[0], len(at.bids)
    held = sum(
        np.where(sum(bid > mine for bid in at.bids) == n, at.products[n], 0) for n in range(seats)
    )
    held = np.where(mine > 0, held, at.products[-1])
    richer = money * (seats - 1) / (sum(at.money[1:]) + 1)
    purse = rule.share * money * (4 / (at.rounds + 1)) ** rule.pace * richer**rule.bully
    extra = rule.sunk * mine + rule.echo * np.max(at.paid, axis=0)
    leap = np.maximum(0, np.where(mine > 0, rule.jump, rule.opening))
    amount = np.where(mine > 0, 0, bid_over(at.ranked, 0))
    for place in reversed(range(seats - 1)):
        gain = np.maximum(0.01, (at.products[place] - held) * (seats + 1) / at.scale.products)
        limit = purse * (gain / (seats - 1)) ** rule.curve + extra
        limit = np.minimum(limit, money - rule.reserve * at.rounds)
        beaten = at.ranked[place]
        cover = bid_over(at.ranked, beaten + np.floor(leap * np.maximum(0, limit - beaten - 1)))
        allowed = np.where(mine > 0, (beaten > mine) & (place * at.must_lead == 0), leap > 0)
        amount = np.where(allowed & (gain > rule.close) & (cover <= limit), cover, amount)
    return amount


class Auctioneer(Expert):
    """Bids by a rule or as `expert` does. Picks by a rule, as `expert` does, or by reading it."""

    RANGES = BIDDING | {
        "copies_bids": (-2, 1.5),  # The chance that it bids as `expert` does.
        "copies_picks": (-1, 3),  # The chance that it thinks about a pick, and follows no rule.
        "reads": (-1, 2),  # The chance that it then answers `expert`'s exact mix.
        "hoards": (-20, 20),  # What it adds, in that answer, to the worth of keeping its best.
        "bait": (-0.4, 0.4),  # It follows its rule, as bait, for cheques more even than this,
        "bait_rounds": (-0.6, 0.6),  # and for this share of the rounds at first.
        "aim": (-1, 1),  # The rule's place in the hand, from 0 to 1, before the terms below.
        "by_range": (-1, 4),
        "by_best": (-1, 1),
        "whim": (0, 0.5),
    }

    def move(self, view, legal):
        if len(legal) == 1:
            return legal[0]
        if view.stage == "selling":
            return self.pick(view, legal)
        if self.rng.random() < self.copies_bids:
            return super().move(view, legal)
        amount = int(bid_by_rule(self, position_of(view, ())))
        return Bid(amount) if amount else Pass()

    def pick(self, view, legal):
        sold = 1 - len(legal) / len(view.sheet[view.me])
        baiting = stakes(view) < self.bait or sold < self.bait_rounds
        if baiting or self.rng.random() > self.copies_picks:
            best = view.cheques[0] / max(view.pack.cheques)
            aim = self.aim + self.by_range * stakes(view) + self.by_best * best
            return at(legal, self.rng.gauss(aim, self.whim))
        if self.rng.random() > self.reads:
            return super().move(view, legal)
        cheques, known = unseen(view, self.events)[1], {}
        for seat in range(view.seats):
            if seat != view.me and view.hand(seat):
                theirs = changed(view, seat=seat)
                mix = Picker(theirs, cheques, likely_picks(self.events, theirs)).mix
                known[seat] = LikelyPick(tuple(normalised(mix)), 0.0)
        values = Picker(view, cheques, tuple(known.items()), 1).values
        place = max(range(len(legal)), key=lambda n: values[n] - self.hoards * n / len(legal))
        return Pick(view.hand(view.me)[place])


SHOPPING = {
    "horizon": (1, 14),  # The rounds in which a tile should sell, while the order is unknown,
    "memory": (0.5, 5),  # and once it is known.
    "patience": (0.3, 1),  # The worth of a known sale for each round that it is away.
    "shadow": (0, 1),  # The share of a sale that is lost to a rival who has the tiles,
    "threat": (0, 0.8),  # and to one who may yet buy them.
    "denial": (0, 1.5),  # The worth of taking a sale from a rival, beside its profit.
    "pair": (0, 1),  # The worth of the first tile of a pair.
    "spare": (0, 0.6),  # The worth of a second tile of a kind.
    "thrift": (0, 1.3),  # The power of the price that divides a tile's return.
    "bar": (0, 0.8),  # The least return on the price, in a shop with nothing,
    "rich_bar": (0, 2),  # and what is added by the time that it could afford to win.
    "save_from": (
        0.8,
        2.2,
    ),  # The wealth, in winning tiles, from which it buys for known cards.
    "expert_from": (-0.3, 2),  # The passes through the deck after which it plays as `expert`.
}


class Shopkeeper(Rival):
    """Buys the tile with the best expected return, counting the cards and the rivals' shelves."""

    RANGES = SHOPPING

    def __init__(self):
        super().__init__()
        self.expert = Expert()

    def saw(self, event):
        super().saw(event)
        self.expert.saw(event)

    def move(self, view, legal):
        if len(self.drawn) < self.expert_from * len(view.pack.customers):
            return super().move(view, legal)
        self.expert.rng = self.rng
        return self.expert.move(view, legal)

    def choose(self, view, tiles, new):
        progress = wealth(view) / price(view, view.pack.winning_tile)
        returns = Counter()
        for card, weight, drawers in self.customers(view, progress):
            lacks = missing(view, card)
            share = (self.spare, 1, self.pair)[len(lacks)]
            gain = weight * share * profit(view, card) * self.reach(view, card, drawers)
            for tile in dict.fromkeys(lacks or card.wants):
                returns[tile] += gain if view.pack.winning_tile not in card.wants else 0
        bar = self.bar + self.rich_bar * progress**2 * (not self.knows_the_order(view))
        worthy = [tile for tile in tiles if returns[tile] > bar * price(view, tile)]
        return max(worthy, key=lambda t: returns[t] / price(view, t) ** self.thrift, default=None)

    def customers(self, view, progress):
        """Return the cards to buy for, each with its weight and the seats that may draw it."""
        cards, seats = self.to_come(view), view.seats
        if self.knows_the_order(view):
            return [
                (card, self.patience ** (turn // seats), [view.starter + turn + turn // seats])
                for turn, card in enumerate(cards[: seats * round(self.memory + 0.01)])
            ]
        chance = min(1, self.horizon * seats / len(cards)) * (progress < self.save_from)
        return [(card, chance, range(seats)) for card in cards]

    def reach(self, view, card, drawers):
        """Return the chance that the card gets here, with a bonus if a rival would sell next."""
        seats, me = view.seats, view.me
        able = [
            all(shop.count(t) >= card.wants.count(t) for t in card.wants) for shop in view.shops
        ]
        total = 0
        for drawer in drawers:
            holders, chance = [(drawer + n) % seats for n in range(seats)], 1
            for seat in holders[: holders.index(me)]:
                chance *= 1 - (self.shadow if able[seat] else self.threat)
            total += chance * (
                1 + self.denial * any(able[s] for s in holders[holders.index(me) + 1 :])
            )
        return total / len(drawers)


FAMILIES = {"auction": Auctioneer, "petshop": Shopkeeper}
