"""The Auction's buying stage at thousands of tables at once, in NumPy, for fitting.

A product counts as its expected cheque, so there is no selling. An array that is by seat has a row
for each seat and a column for each table.
"""

import numpy as np
from attrs import evolve
from families import BIDDING, bid_by_rule, maximise, settings

from marketday_server.engine.packs import default_pack
from marketday_server.games.auction.analysis.position import (
    Position,
    Scale,
    features,
    options,
    scale_of,
)

FLOAT = np.float32


def odd_pack(rng):
    """Return a pack whose size, money and cheques are drawn at random."""
    usual = default_pack("auction")
    size = int(np.clip(rng.lognormal(np.log(20), 0.6), 6, 100))
    money = int(np.clip(2.5 * size * np.exp(rng.exponential(1.7) - 1), 1, 10_000))
    best = max(size, money * rng.lognormal(0.2, 1.7))
    cheques = 1 + best * np.linspace(rng.uniform(0, 0.7) ** 2, 1, size) ** rng.lognormal(0, 0.5)
    cheques = tuple(map(int, cheques))
    return evolve(usual, start_money=money, products=usual.products[:1] * size, cheques=cheques)


class Tables:
    """Each table keeps its pack, and deals again as soon as its buying ends."""

    def __init__(self, seats, packs, must_lead, rng):
        self.seats, self.must_lead, self.rng = seats, np.array(must_lead), rng
        self.scale = Scale(*np.array([scale_of(pack, seats) for pack in packs], FLOAT).T.copy())
        self.start_money = np.array([pack.start_money for pack in packs], FLOAT)
        self.each = np.arange(len(packs))
        self.money, self.bids, self.paid, self.products = np.zeros((4, seats, len(packs)), FLOAT)
        self.out = np.zeros((seats, len(packs)), bool)
        self.rounds, self.variety = np.zeros((2, len(packs)), FLOAT)
        self.opener, self.bidder = np.zeros((2, len(packs)), int)
        self.unseen = np.zeros((len(packs), int(self.scale.products.max())), bool)
        self._deal(self.each)
        self._lay(self.each)

    def clockwise(self):
        """Return the index that turns an array by seat, so that it starts with each bidder."""
        return (self.bidder + np.arange(self.seats)[:, None]) % self.seats, self.each

    def position(self):
        order = self.clockwise()
        return Position(
            self.scale,
            self.must_lead,
            self.rounds,
            self.variety,
            (self.opener + 1 - self.bidder) % self.seats,
            self.products,
            -np.sort(-self.bids, axis=0),
            *(each[order] for each in (self.bids, self.money, self.out, self.paid)),
        )

    def play(self, amounts):
        """Make each bidder's bid, or for 0 pass. Return the seats' gains, and where buying ended.

        A gain is what a product will earn less its price, over the table's mean, in stakes.
        """
        at = self.bidder, self.each
        self.out[at] = amounts == 0
        self.bids[at] = np.maximum(self.bids[at], amounts)
        last, top = self.bidder.copy(), self.bids.max(axis=0)
        seeking = np.ones(len(self.each), bool)
        for ahead in range(1, self.seats + 1):
            at = (last + ahead) % self.seats, self.each
            money, bid = self.money[at], self.bids[at]
            taken = ((self.bids > 0) & (self.bids <= money)).sum(axis=0)
            self.out[at] |= seeking & (bid == 0) & (taken == money)
            found = seeking & ~self.out[at] & (bid < top)
            self.bidder[found] = at[0][found]
            seeking &= ~found
        closed, gains = np.flatnonzero(seeking), np.zeros_like(self.bids)
        gains[:, closed] = self._hand_out(closed)
        ended = seeking & ((self.rounds == 0) | ~self.money.any(axis=0))
        self._deal(np.flatnonzero(ended))
        self._lay(closed)
        return gains, ended

    def _hand_out(self, tables):
        bids, scale = self.bids[:, tables], Scale(*(each[tables] for each in self.scale))
        places = (bids[:, None] < bids[None]).sum(axis=1)
        worths = scale.worth(self.products[places, tables])
        gains = np.where(bids > 0, worths - bids, -scale.absence(self.seats))
        self.money[:, tables] -= bids
        self.paid[:, tables] = np.where(bids > 0, bids, self.paid[:, tables])
        return (gains - gains.mean(axis=0)) / scale.stake

    def _deal(self, tables):
        sizes = self.scale.products[tables]
        self.money[:, tables], self.paid[:, tables] = self.start_money[tables], 0
        self.rounds[tables] = sizes // self.seats
        self.opener[tables] = self.rng.integers(self.seats, size=len(tables))
        self.unseen[tables] = np.arange(self.unseen.shape[1]) < sizes[:, None]

    def _lay(self, tables):
        self.rounds[tables] -= 1
        self.opener[tables] += 1
        self.bids[:, tables], self.out[:, tables] = 0, self.money[:, tables] == 0
        order = (self.opener[tables] + np.arange(self.seats)[:, None]) % self.seats
        self.bidder[tables] = (order[0] + self.out[order, tables].argmin(axis=0)) % self.seats
        unseen, rows = self.unseen[tables], np.arange(len(tables))
        lots = self.rng.random(unseen.shape, FLOAT) + unseen
        bidders = (~self.out[:, tables]).sum(axis=0)
        products = np.zeros((self.seats, len(tables)), FLOAT)
        for place in range(self.seats):
            drawn, laid = lots.argmax(axis=1), place < bidders
            lots[rows, drawn], unseen[rows, drawn] = 0, ~laid
            products[place] = laid * (drawn + 1)
        self.products[:, tables], self.unseen[tables] = -np.sort(-products, axis=0), unseen
        worths, count = np.arange(unseen.shape[1], dtype=FLOAT), np.maximum(1, unseen.sum(axis=1))
        variance = unseen @ worths**2 / count - (unseen @ worths / count) ** 2
        self.variety[tables] = np.sqrt(np.maximum(0, variance))


def softmax(scores, legal):
    weights = np.exp(scores.clip(-30, 30)) * legal
    return weights / weights.sum(axis=1, keepdims=True)


def choose(actor, at, rng):
    """Return the actor's inputs, the legal options, its choice, that one's chance and amount."""
    inputs, (amounts, legal) = np.array(features(at), FLOAT).T, zip(*options(at), strict=True)
    legal, each = np.array(legal).T, np.arange(len(inputs))
    chances = softmax(actor(inputs), legal)
    choice = (chances / rng.standard_exponential(chances.shape)).argmax(axis=1)
    return inputs, legal, choice, chances[each, choice], np.array(amounts)[choice, each]


def leads(actor, seats, rules, games, rng):
    """Return each rule's mean lead over the actor's seats, in money, in `games` games each."""
    count, rules = len(rules), settings(BIDDING, np.repeat(rules, games, axis=0).T)
    packs = [default_pack("auction")] * count * games
    tables = Tables(seats, packs, [False] * len(packs), rng)
    total, playing = 0, np.ones(len(packs), bool)
    while playing.any():
        at = tables.position()
        amounts = np.where(tables.bidder == 0, bid_by_rule(rules, at), choose(actor, at, rng)[-1])
        gains, ended = tables.play(amounts)
        total, playing = total + playing * gains[0], playing & ~ended
    return (total * tables.scale.stake * seats / (seats - 1)).reshape(count, games).mean(axis=1)


def best_rule(actor, seats, rng, generations=20, games=100):
    """Return the point of the bidding rule that CMA-ES finds best against the actor."""

    def fitness(points, generation):
        return leads(actor, seats, points, games, rng)

    return maximise(fitness, [0.5] * len(BIDDING), generations, int(rng.integers(1 << 31)))
