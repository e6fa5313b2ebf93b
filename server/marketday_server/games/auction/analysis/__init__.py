"""The Auction's analyst: the expert's moves, and the judging of others."""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from marketday_protocol.analysis import Advice
from marketday_protocol.games import auction
from marketday_protocol.games.auction import AuctionView, Bid, Pick, unseen
from marketday_protocol.model import Event, Move, Pass, changed
from marketday_server.engine.analyst import Analyst, Verdict
from marketday_server.engine.rules import State
from marketday_server.games.auction import rules
from marketday_server.games.auction.analysis.bidding import bid_mix
from marketday_server.games.auction.analysis.outlook import buyers_totals, outlook
from marketday_server.games.auction.analysis.picking import Picker, likely_picks
from marketday_server.games.auction.analysis.position import position_of, scale_of
from marketday_server.games.auction.analysis.reasons import (
    reason_to_bid,
    reason_to_pick,
    weakest_equal,
)

REVIEW_ITERATIONS = 256
OTHER_DEALS, NEXT_DEALS = 32, 8
CRITICS_ERROR = 0.05
"""How far the critic may be out on what a bid costs, in stakes."""


def chances(events: Sequence[Event], view: AuctionView) -> tuple[float, ...]:
    return tuple(outlook(events, view).chances())


def advise(events: Sequence[Event], view: AuctionView, rng: Random) -> Advice:
    products, cheques = unseen(view, events)
    if view.stage == "selling":
        picker = Picker(view, cheques, likely_picks(events, view))
        product = weakest_equal(view, *rng.choices(picker.hand, picker.mix))
        return Advice(Pick(product), reason_to_pick(view, product))
    mix = bid_mix(at := position_of(view, products))
    [amount] = rng.choices(list(mix), list(mix.values()))
    return Advice(_bid_or_pass(amount), reason_to_bid(at, amount))


def _bid_or_pass(amount: int) -> Move:
    return Bid(amount) if amount else Pass()


def judge(events: Sequence[Event], view: AuctionView, played: Move) -> Verdict | None:
    if isinstance(played, Pick):
        return _judge_pick(events, view, played.product)
    return _judge_bid(events, view, played.amount if isinstance(played, Bid) else 0)


def _judge_bid(events: Sequence[Event], view: AuctionView, played: int) -> Verdict | None:
    """Judge a bid that the expert would not make by the critic's values after both."""
    mix = bid_mix(at := position_of(view, unseen(view, events)[0]))
    if played in mix:
        return None
    better = max(mix, key=mix.__getitem__)
    cost = _lead_after(events, view, better) - _lead_after(events, view, played)
    error = CRITICS_ERROR * scale_of(view.pack, view.seats).stake
    losses = _losses(events, view, [cost - error, cost + error])
    return Verdict(_bid_or_pass(better), reason_to_bid(at, better, played), losses)


def _lead_after(events: Sequence[Event], view: AuctionView, amount: int) -> float:
    """Return the seat's expected lead over the mean rival after a bid, whatever is dealt next."""
    rng, leads = Random(view.round), []
    for _ in range(NEXT_DEALS):
        state = State(view, rules.imagine(view, events, rng))
        after, news = rules.play(state, view.me, _bid_or_pass(amount))
        totals = buyers_totals([*events, *news], after.public)
        leads.append(totals.pop(view.me) - fmean(totals))
        if after.public.round == view.round:
            break
    return fmean(leads)


def _judge_pick(events: Sequence[Event], view: AuctionView, played: int) -> Verdict | None:
    """Judge a pick against the rivals' habits, and against rivals who play their best."""
    cheques, learned = unseen(view, events)[1], likely_picks(events, view)
    pickers = [Picker(view, cheques, each, REVIEW_ITERATIONS) for each in (learned, ())]
    hand, at = pickers[0].hand, pickers[0].hand.index(played)
    # What this seat gains from a pick, the others lose.
    lead = view.seats / (view.seats - 1)
    costs = {
        product: [lead * (picker.values[place] - picker.values[at]) for picker in pickers]
        for place, product in enumerate(hand)
    }
    better = weakest_equal(view, max(costs, key=lambda product: min(costs[product])))
    if better == weakest_equal(view, played):
        return None
    return Verdict(Pick(better), reason_to_pick(view, better), _losses(events, view, costs[better]))


def _losses(events: Sequence[Event], view: AuctionView, costs: list[float]) -> tuple[float, ...]:
    """Turn losses of money into losses of chance."""
    before = outlook(events, view)
    return tuple(before.loss(view.me, cost) for cost in costs)


def other_cards(events: Sequence[Event], view: AuctionView) -> list[tuple[Event, AuctionView]]:
    """Return a sample of the deals of a round. There is none after a reveal, which was luck too."""
    laid, rng = events[-1], Random(view.round)
    products, cheques = unseen(view, events)

    def deals(face_up: Sequence[int], face_down: Sequence[int]) -> list[tuple[int, ...]]:
        drawn = (rng.sample([*face_up, *face_down], len(face_up)) for _ in range(OTHER_DEALS))
        return [tuple(sorted(cards, reverse=True)) for cards in drawn]

    if isinstance(laid, auction.ProductsLaid):
        others = deals(laid.products, products)
        return [
            (auction.ProductsLaid(each, laid.opener), changed(view, products=each))
            for each in others
        ]
    if isinstance(laid, auction.ChequesLaid) and not any(map(view.earned, range(view.seats))):
        others = deals(laid.cheques, cheques)
        return [(auction.ChequesLaid(each), changed(view, cheques=each)) for each in others]
    return []


def effort(view: AuctionView) -> float:
    return len(view.pack.products) / 30


ANALYST = Analyst(chances, advise, judge, effort, other_cards)
