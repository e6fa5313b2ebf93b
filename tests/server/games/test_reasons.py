"""Each reason that a hint or a review gives is checked against the position that it is given in."""

from collections import Counter
from random import Random
from statistics import fmean
from typing import NamedTuple

import pytest

from marketday_protocol.games import auction, petshop
from marketday_protocol.games.auction import Entry, Pick
from marketday_protocol.games.petshop import Buy, Done, Sell
from marketday_protocol.model import Pass
from marketday_server.engine.house_bots import advise, analyst_of
from tests.support.analysis import decisions
from tests.support.playing import Position, deal


class Case(NamedTuple):
    view: object
    legal: list
    move: object
    played: object
    """The move that the review found fault with, or None for a hint."""
    items: tuple
    deck: tuple
    """The customers to come, top first, which the analyst is never shown."""


def cases(referee, bots):
    """Yield each hint's reason, and the review's for a random move, with its case."""
    rng, analyst = Random(0), analyst_of(referee.rules.spec.name)
    for events, view, legal in decisions(referee, bots):
        if len(legal) > 1:
            deck = getattr(referee.state.hidden, "deck", ())
            top = deck and view.drawn % len(deck)
            deck = deck and deck[top:] + deck[:top]
            hint, played = advise(events, view, legal, rng), rng.choice([*legal[:4], legal[-1]])
            assert hint.move in legal
            yield hint.reason, Case(view, legal, hint.move, None, hint.reason.items, deck)
            if referee.step % 3 == 0 and (found := analyst.judge(events, view, played)):
                assert found.better in legal
                yield (
                    found.reason,
                    Case(view, legal, found.better, played, found.reason.items, deck),
                )


class AuctionFacts:
    """Each method is named after a reason, and returns whether its sentence is true."""

    def __init__(self, case):
        view = self.view = case.view
        self.case, self.me, self.money = case, view.me, view.money[view.me]
        self.rivals = [seat for seat in range(view.seats) if seat != view.me]
        if view.stage == "selling":
            self.hand, self.pick = view.hand(view.me), case.move.product
            self.theirs = [product for seat in self.rivals for product in view.hand(seat)]
            return
        self.rounds = len(view.pack.products) // view.seats - view.round
        self.bid, self.least = self.standing(case.move), case.legal[0].amount
        cheapest = case.legal[-1 if view.bids[view.me] else 0]
        if case.played:
            self.other = self.standing(case.played)
        elif case.move != cheapest:
            self.other = self.standing(cheapest)
        else:
            self.other = self.least if case.move == Pass() else max(self.least, *view.bids) + 1
        self.holds_back = self.bid < self.other

    def standing(self, move):
        return self.view.bids[self.me] if move == Pass() else move.amount

    def taken(self, amount):
        return self.view.products[sum(self.view.bids[s] > amount for s in self.rivals)]

    def overtakers(self, amount):
        view = self.view
        free = [{*range(amount + 1, money + 1)} - {*view.bids} for money in view.money]
        return [s for s in self.rivals if view.bids[s] < amount and free[s] and not view.out[s]]

    def is_gain(self, gain, better, poorer):
        """In the default pack, a point of worth fetches from 3 to 5."""
        return better > poorer and 3 <= gain / (better - poorer) <= 5

    def usual_gap(self):
        """The mean gap between the best cheque and the last seller's, by dealing."""
        view, rng = self.view, Random(0)
        sellers = sum(bool(view.hand(seat)) for seat in range(view.seats))
        deals = [sorted(rng.sample(view.pack.cheques, len(view.cheques))) for _ in range(100)]
        return fmean(cheques[-1] - cheques[-sellers] for cheques in deals)

    def open_low(self):
        return not self.view.bids[self.me] and self.bid == self.least

    def small_gap(self, gain):
        products = self.view.products
        usual = 25 * (len(products) - 1) / (len(products) + 1)
        small = products[0] - products[-1] < usual
        return self.holds_back and small and self.is_gain(gain, products[0], products[-1])

    def worth_bidding(self, product, gain):
        return product == self.taken(self.bid) and self.is_gain(
            gain, product, self.taken(self.other)
        )

    def cannot_be_outbid(self, product):
        return product == self.taken(self.bid) and not self.overtakers(self.bid)

    def make_them_pay(self, product, cost):
        no_cheaper = {*range(self.bid + 1, cost)} <= {*self.view.bids}
        return product == self.taken(self.bid) and cost > self.bid > self.other and no_cheaper

    def too_dear(self, product, gain, cost):
        dear = gain <= cost == self.other - self.bid and product == self.taken(self.other)
        return dear and self.is_gain(gain, product, self.taken(self.bid))

    def rivals_will_raise(self, product):
        return self.holds_back and product == self.taken(self.other) and self.overtakers(self.other)

    def over_budget(self, cost, money, rounds):
        stated = (cost, money, rounds) == (self.other, self.money, self.rounds + 1)
        return self.holds_back and stated and cost * rounds > money

    def keep_for_later_rounds(self, rounds, worth):
        short = self.money - self.other < 2 * rounds + self.view.seats
        usual = abs(worth - fmean(self.view.pack.cheques)) < 1
        return self.holds_back and rounds == self.rounds > 0 and short and usual

    def bid_is_enough(self, product):
        return self.holds_back and product == self.taken(self.bid)

    def sure_cheque(self, cheque):
        return cheque == self.view.cheques[0] and all(self.pick > each for each in self.theirs)

    def just_enough(self, product):
        return product in self.theirs and self.pick == min(p for p in self.hand if p > product)

    def high_stakes(self, high, low):
        wide = {high, low} <= {*self.view.cheques} and high - low > self.usual_gap() - 8
        return wide and self.pick >= self.hand[len(self.hand) // 2] > self.hand[0]

    def low_stakes(self, high, low):
        narrow = {high, low} <= {*self.view.cheques} and high - low < self.usual_gap() * 2 / 3 + 8
        return narrow and self.pick == self.hand[0]

    def outmatched(self):
        return self.pick == self.hand[0] < max(self.theirs)


class PetShopFacts:
    """Each method is named after a reason, and returns whether its sentence is true."""

    def __init__(self, case):
        view = self.view = case.view
        self.case, self.move, self.items = case, case.move, case.items
        self.money, self.winner = view.money[view.me], view.pack.winning_tile
        self.due = case.deck[: view.round * view.seats - view.drawn]
        self.unseen = case.deck[: max(0, len(case.deck) - view.drawn)]

    def rounds_until(self, tile):
        turn = next(n for n, card in enumerate(self.case.deck) if tile in card.wants)
        return (self.view.drawn + turn) // self.view.seats + 1 - self.view.round

    def is_due(self, pays):
        return any((sorted(c.wants), c.pays) == (sorted(self.items), pays) for c in self.due)

    def lacks(self, seat, card):
        return list((Counter(card.wants) - Counter(self.view.tiles(seat))).elements())

    def served_first(self, turn):
        """Whether the card at this turn of the round meets a rival with its tiles on its way."""
        drawer, seats = self.view.starter + turn, self.view.seats
        before = range(drawer, drawer + (self.view.me - drawer) % seats)
        return any(not self.lacks(seat % seats, self.due[turn]) for seat in before)

    def winner_due(self):
        return self.move == Buy(self.winner) and self.rounds_until(self.winner) == 0

    def winner_later(self, rounds):
        return self.rounds_until(self.winner) == rounds > 0

    def winner_may_come(self, count, cards):
        return self.items == (self.winner,) and self.customers_to_come(count, cards)

    def saving(self, short):
        return self.move == Done() and short == self.view.pack.tile(self.winner).price - self.money

    def customer_due(self, pays):
        return self.move.tile in self.items and self.is_due(pays)

    def customers_to_come(self, count, cards):
        wanting = sum(self.move.tile in card.wants for card in self.unseen)
        return (
            self.items == (self.move.tile,)
            and (count, cards) == (wanting, len(self.unseen))
            and count
        )

    def no_customer_soon(self, rounds):
        [tile] = self.items
        return self.case.played == Buy(tile) and self.rounds_until(tile) >= rounds > 0

    def rival_sells_first(self):
        [tile] = self.items
        turns = [turn for turn, card in enumerate(self.due) if tile in card.wants]
        return self.case.played == Buy(tile) and any(map(self.served_first, turns))

    def nothing_pays(self):
        """No customer who is known to come, and whom no rival can serve, lacks only one tile."""
        for turn, card in enumerate(() if self.unseen else self.due):
            lacks = self.lacks(self.view.me, card)
            free = (self.view.starter + turn) % self.view.seats == self.view.me
            if free and len(lacks) == 1 and Buy(lacks[0]) in self.case.legal:
                return False
        return self.move == Done()

    def sale_wins(self):
        return self.move == Sell() and self.winner in self.view.customer.wants

    def sale_pays(self, pays):
        return self.move == Sell() and pays == self.view.customer.pays

    def better_customer(self, pays):
        return self.move == Pass() and self.is_due(pays) and pays > self.view.customer.pays


GAMES = {
    "auction": (AuctionFacts, auction.REASONS),
    "petshop": (PetShopFacts, petshop.REASONS),
}
TABLES = {
    "auction": [
        (2, {}),
        (3, {}),
        (4, {}),
        (5, {"raise_over": "highest", "cheques": "per_seller"}),
        (6, {"challenges": True}),
    ],
    "petshop": [(2, {"may_decline": True}), (3, {}), (4, {"may_decline": True})],
}
RARE = {"better_customer", "rival_sells_first"}
"""These seldom come up in play, so `test_advice.py` lays out a position for each."""


def checked(game, seed):
    """Check every reason in some games, and return the codes that were given."""
    (facts, reasons), given = GAMES[game], set()
    for seats, options in TABLES[game]:
        referee = deal(game, seats, seed, **options)
        for reason, case in cases(referee, ["steady", "gentle", "expert", "random"]):
            assert tuple(reason.numbers) == reasons[reason.code]
            assert all(type(number) is int for number in reason.numbers.values())
            assert getattr(facts(case), reason.code)(**reason.numbers), (reason, case[2:4])
            given.add(reason.code)
    return given


@pytest.mark.parametrize("game", GAMES)
def test_every_reason_is_true_of_the_position_in_which_it_is_given(game):
    assert checked(game, "seed") | checked(game, "another") | RARE >= set(GAMES[game][1])


@pytest.mark.parametrize("theirs", [(3, 9, 19), (19, 21, 24), (19, 21, 22)])
@pytest.mark.parametrize("cheques", [(60, 55), (70, 45), (120, 5)])
def test_nobody_is_told_to_keep_their_stronger_products_and_to_play_one(theirs, cheques):
    sheet = tuple(tuple(Entry(product, 1) for product in hand) for hand in ((18, 20, 23), theirs))
    position = Position("auction", 2)
    position.showing(stage="selling", products=(), cheques=cheques, sheet=sheet)
    for seed in range(5):
        hint = advise([], position.referee.view(0), position.legal(0), Random(seed))
        assert hint.move == Pick(18) or hint.reason.code not in ("low_stakes", "outmatched")
