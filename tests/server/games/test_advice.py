import pickle
from collections import Counter
from random import Random

import pytest

from marketday_protocol.analysis import Advice, Reason
from marketday_protocol.games import auction, petshop
from marketday_protocol.games.auction import Bid, Entry, Pick, unseen
from marketday_protocol.games.petshop import Buy, Customer, CustomerDrawn, Done, Sell
from marketday_protocol.model import Pass, changed
from marketday_server.engine.analyst import normalised
from marketday_server.engine.house_bots import advise, analyst_of
from marketday_server.games.auction.analysis.picking import LikelyPick, Picker, likely_picks
from tests.support.analysis import decisions, winners
from tests.support.odd_packs import ODD_PACKS
from tests.support.playing import Position, deal

REASONS = {"auction": auction.REASONS, "petshop": petshop.REASONS}
COCKATOO, PUPPY = Customer(("cockatoo",), 1_000_000), Customer(("puppy",), 180)


def advice(position, events=(), seed=0):
    referee = position.referee
    return advise(list(events), referee.view(0), referee.legal(0), Random(seed))


@pytest.mark.parametrize(
    ("game", "seats", "options"),
    [
        ("auction", 2, {}),
        ("auction", 5, {"raise_over": "highest", "cheques": "per_seller", "challenges": True}),
        ("petshop", 2, {"may_decline": True}),
        ("petshop", 3, {"reshuffle": True, "cockatoos": "one"}),
    ],
)
def test_each_choice_gets_a_legal_move_a_listed_reason_and_chances(game, seats, options):
    for events, view, legal in decisions(deal(game, seats, **options), ["steady", "random"]):
        if len(legal) > 1:
            found = advise(events, view, legal, Random(0))
            assert found.move in legal
            assert tuple(found.reason.numbers) == REASONS[game][found.reason.code]
            assert all(type(n) is int and n >= 0 for n in found.reason.numbers.values())
            chances = analyst_of(game).chances(events, view)
            assert sum(chances) == pytest.approx(1)
            assert min(chances) >= 0


def test_what_a_hint_says_of_the_customers_to_come_is_true():
    referee, seen = deal("petshop", 4), Counter()
    deck = referee.state.hidden.deck
    for events, view, legal in decisions(referee, ["gentle"]):
        if view.seat == 0 and view.round < 15 and len(legal) > 1:
            reason = advise(events, view, legal, Random(0)).reason
            seen[reason.code] += 1
            if reason.code == "customers_to_come":
                left = deck[view.drawn :]
                count = sum(reason.items[0] in card.wants for card in left)
                assert reason.numbers == {"count": count, "cards": len(left)}
            elif reason.code == "customer_due":
                cards = [deck[(view.drawn + turn) % len(deck)] for turn in range(4)]
                due = [(tuple(sorted(card.wants)), card.pays) for card in cards]
                assert (reason.items, reason.numbers["pays"]) in due
    assert seen["customers_to_come"]
    assert seen["customer_due"]


def test_the_expert_bids_no_more_than_it_takes_to_be_sure_of_the_best_product():
    bids = 0
    for seed in range(10):
        for events, view, legal in decisions(deal("auction", 3, str(seed)), ["steady"]):
            if view.stage == "buying" and len(legal) > 1:
                move = advise(events, view, legal, Random(0)).move
                rivals = [seat for seat in range(3) if seat != view.me and not view.out[seat]]
                enough = max([max(view.bids) + 1, *(view.money[seat] for seat in rivals)])
                assert move == Pass() or move.amount <= enough
                bids += move == Bid(enough)
    assert bids


def test_advice_can_be_asked_of_another_process():
    position = Position("auction", 3)
    question = (advise, [], position.referee.view(0), position.legal(0), Random(0))
    ask, *arguments = pickle.loads(pickle.dumps(question))
    assert pickle.loads(pickle.dumps(ask(*arguments))) == advice(position)


def remembered(*top, money, shop=(), **options):
    """Two shops that have seen the whole deck, in which `top` comes next and the cockatoos last."""
    position = Position("petshop", 2, **options)
    rest = Counter(position.view.pack.customers) - Counter(top)
    order = [*top, *sorted(rest.elements(), key=lambda card: card == COCKATOO)]
    seen = [*order[-1:], *order]
    position.showing(round=22, drawn=len(seen), money=(money, 50), shops=(shop, ()))
    return position, [CustomerDrawn(0, card.wants, card.pays) for card in seen]


@pytest.mark.parametrize("card", [PUPPY, Customer(("tortoise",), 120)])
def test_it_buys_for_a_customer_that_it_remembers(card):
    found = advice(*remembered(card, money=70))
    assert found.move == Buy(card.wants[0])
    assert (found.reason.code, found.reason.items) == ("customer_due", card.wants)


def test_it_does_not_buy_for_a_customer_whom_a_rival_serves_first():
    position, events = remembered(COCKATOO, PUPPY, money=70)
    assert advice(position, events).move == Buy("puppy")
    assert advice(position.showing(shops=((), ("puppy",))), events).move == Done()
    verdict = analyst_of("petshop").judge(events, position.referee.view(0), Buy("puppy"))
    assert verdict.reason == Reason("rival_sells_first", {}, ("puppy",))


def test_it_buys_the_winning_tile_in_the_round_in_which_its_customer_comes():
    found = advice(*remembered(PUPPY, COCKATOO, money=500))
    assert (found.move, found.reason.code) == (Buy("cockatoo"), "winner_due")


def test_letting_that_round_go_by_is_a_costly_mistake():
    position, events = remembered(PUPPY, COCKATOO, money=500)
    view = position.showing(money=(500, 480), starter=1).referee.view(0)
    verdict = analyst_of("petshop").judge(events, view, Done())
    assert (verdict.better, verdict.reason.code) == (Buy("cockatoo"), "winner_due")
    assert min(verdict.losses) > 0.2
    assert analyst_of("petshop").judge(events, view, Buy("cockatoo")) is None


def test_before_that_round_it_trades_on_but_never_risks_the_money():
    hay = Customer(("hay",), 20)
    position, events = remembered(PUPPY, hay, COCKATOO, money=500, shop=("hay",))
    assert advice(position, events).move == Buy("puppy")
    found = advice(position.showing(starter=1, money=(500, 90)), events)
    assert (found.move, found.reason.code) == (Done(), "winner_later")
    assert found.reason.numbers == {"rounds": 1}


def test_in_a_round_voted_to_be_the_last_the_richest_shop_is_the_favourite():
    position, events = remembered(PUPPY, COCKATOO, money=70, shop=("parrot", "parrot"))
    position.showing(money=(70, 260), last_round=True, starter=1)
    assert advice(position, events).move == Buy("puppy")
    poorer = analyst_of("petshop").chances(events, position.showing(money=(0, 400)).view)
    richer = analyst_of("petshop").chances(events, position.showing(money=(400, 400)).view)
    assert poorer[0] < 0.1
    assert richer[0] > 0.9


def test_it_declines_a_sale_only_for_a_much_better_one_in_the_same_round():
    hay, pair = Customer(("hay",), 20), Customer(("tortoise", "hay"), 145)

    def hint(shop):
        position, events = remembered(hay, pair, money=0, shop=shop, may_decline=True)
        position.showing(stage="customers", customer=hay, drawer=0, drawn=43, to_move=(0,))
        return advice(position, [*events, CustomerDrawn(0, hay.wants, hay.pays)])

    reason = Reason("better_customer", {"pays": 145}, ("hay", "tortoise"))
    assert hint(("hay", "tortoise")) == Advice(Pass(), reason)
    assert hint(("hay", "hay", "tortoise")).move == hint(("hay",)).move == Sell()


def outbid(products, bids, money=(60, 60)):
    return Position("auction", 2).showing(products=products, bids=bids, money=money)


def test_it_raises_for_a_much_better_product_and_not_for_a_slightly_better_one():
    assert advice(outbid((24, 2), (1, 3))).move in (Bid(4), Bid(5))
    found = advice(outbid((13, 12), (1, 3)))
    assert (found.move, found.reason.code) == (Pass(), "small_gap")


def test_it_keeps_a_coin_for_each_later_round():
    found = advice(outbid((20, 8), (1, 6), money=(13, 60)))
    assert (found.move, found.reason.code) == (Pass(), "keep_for_later_rounds")


@pytest.mark.parametrize("seats", [2, 3, 4, 5, 6])
def test_bidding_down_to_one_coin_is_a_mistake(seats):
    """Seat 0 raises by the least for as long as that leaves it a coin."""

    def reckless(view, legal):
        if view.seat == 0 and view.stage == "buying":
            leading = [bid for bid in legal if max(view.bids) < getattr(bid, "amount", 0)]
            return next((bid for bid in leading if bid.amount < view.money[0]), None)
        return None

    losses = []
    for events, view, legal in decisions(deal("auction", seats), ["expert"], instead=reckless):
        bid = reckless(view, legal)
        if bid and (verdict := analyst_of("auction").judge(events, view, bid)):
            losses.append(min(verdict.losses))
    assert any(loss > 0.005 for loss in losses)


@pytest.mark.parametrize("seats", [2, 3, 4, 5, 6])
def test_a_first_round_bid_that_leaves_one_coin_loses_most_of_the_chance(seats):
    view = Position("auction", seats).showing(bids=tuple(range(5, 5 + seats))).referee.view(0)
    verdict = analyst_of("auction").judge([], view, Bid(59))
    assert verdict.reason.code == "keep_for_later_rounds"
    assert min(verdict.losses) > 0.8 * analyst_of("auction").chances([], view)[0]


def selling(cheques, *hands):
    sheet = tuple(tuple(Entry(product, 1) for product in hand) for hand in hands)
    position = Position("auction", len(hands))
    return position.showing(stage="selling", products=(), cheques=cheques, sheet=sheet)


def test_it_saves_its_best_product_for_uneven_cheques():
    hands = (2, 12, 24), (5, 13, 20)
    assert advice(selling((120, 5), *hands)).move == Pick(24)
    assert advice(selling((65, 60), *hands)).move != Pick(24)


def test_it_mixes_its_picks_against_a_rival_that_it_cannot_read():
    position = selling((90, 40), range(1, 13, 2), range(2, 14, 2))
    picks = Counter(advice(position, seed=seed).move for seed in range(40))
    assert len(picks) >= 3
    assert max(picks.values()) < 30


@pytest.mark.parametrize("place", [0, -1])
def test_it_learns_a_rivals_way_of_picking(place):
    """Against the rival's poorest or best product, it soon wins as cheaply as it can."""

    def rival(view, legal):
        return legal[place] if view.seat and view.stage == "selling" else None

    referee, wasted = deal("auction", 2), []
    for events, view, legal in decisions(referee, ["steady"], instead=rival):
        if view.seat == 0 and view.stage == "selling" and 1 < len(legal) <= 7:
            theirs, pick = view.hand(1)[place], advise(events, view, legal, Random(0)).move
            needed = min((mine for mine in view.hand(0) if mine > theirs), default=0)
            between = [p for p in view.hand(1) if needed < p < pick.product]
            wasted.append(pick.product > theirs and bool(between))
    assert len(wasted) == 6
    assert not any(wasted)


def test_it_trusts_only_the_habit_of_a_rival_who_gives_something_away():
    def trusted(pick):
        """The habits that it trusts after six such picks by a rival who bids as it does."""
        referee = deal("auction", 2)

        def rival(view, legal):
            return pick(list(referee.events()), view) if view.seat and view.cheques else None

        return next(
            dict(likely_picks(events, view))
            for events, view, legal in decisions(referee, ["expert"], instead=rival)
            if view.seat == 0 and view.cheques and len(legal) == 6
        )

    def answer(events, view):
        theirs, cheques = changed(view, seat=0), unseen(view, events)[1]
        mix = normalised(Picker(theirs, cheques, likely_picks(events, theirs)).mix)
        mine = Picker(view, cheques, ((0, LikelyPick(tuple(mix), 0.0)),), 1)
        return Pick(mine.hand[mine.values.index(max(mine.values))])

    assert trusted(answer) == {}
    assert trusted(lambda events, view: Pick(view.hand(1)[-1]))[1].cunning < 0.2


def test_it_takes_the_best_products_from_rivals_who_never_raise():
    def timid(view, legal):
        if view.seat and view.stage == "buying":
            return legal[-1] if view.bids[view.seat] else legal[0]
        return None

    referee = deal("auction", 4)
    assert winners(referee, ["expert"], instead=timid) == (0,)
    mine, *theirs = (sum(entry.product for entry in sheet) for sheet in referee.public.sheet)
    assert mine > 1.25 * max(theirs)


def test_it_bids_on_to_leave_a_rival_who_never_stops_without_money():
    def rival(view, legal):
        return legal[0] if view.seat else None

    referee = deal("auction", 2, pack=ODD_PACKS["rich"])
    assert winners(referee, ["expert"], instead=rival) == (0,)
    assert len(referee.public.sheet[1]) < len(referee.public.sheet[0])


def test_a_poor_shop_opens_with_several_cheap_tiles_and_not_one_dear_one():
    position = Position("petshop", 2)
    start = position.view.pack.start_tiles
    position.showing(money=(50, 0), shops=(start, (*start, "kitten")), to_move=(0,))
    assert position.view.pack.tile(advice(position).move.tile).price <= 25


def test_it_stocks_a_large_shop_in_which_each_tile_sells_slowly():
    referee = deal("petshop", 2, pack=ODD_PACKS["big shop"])
    view = next(view for _, view, _ in decisions(referee, ["expert"]) if view.round == 2)
    assert all(view.tiles(seat) for seat in range(2))


def test_a_poor_first_bidder_is_not_told_that_the_least_bid_takes_the_best_product():
    found = advice(Position("auction", 3).showing(money=(2, 22, 22)))
    assert (found.move, found.reason.code) == (Bid(1), "keep_for_later_rounds")


def test_the_one_card_that_has_not_been_seen_is_known():
    position = Position("petshop", 2).showing(round=21, drawn=40, money=(70, 50), shops=((), ()))
    seen = [card for card in position.view.pack.customers if card != PUPPY]
    found = advice(position, [CustomerDrawn(0, card.wants, card.pays) for card in seen])
    assert (found.move, found.reason.code) == (Buy("puppy"), "customer_due")
