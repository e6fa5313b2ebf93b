"""The Auction's analyst: the expert's moves, and the judging of others."""

from collections.abc import Sequence
from random import Random

from marketday_protocol.analysis import Advice
from marketday_protocol.games import auction
from marketday_protocol.games.auction import AuctionView, Bid, Pick, unseen
from marketday_protocol.model import Event, Move, Pass, changed
from marketday_server.engine.analyst import Analyst, Verdict
from marketday_server.games.auction.analysis.bidding import Bidder, limits
from marketday_server.games.auction.analysis.picking import LikelyPick, Picker, likely_picks
from marketday_server.games.auction.analysis.worth import Worth, outlook

REVIEW_ITERATIONS = 64
OTHER_DEALS = 32


def chances(events: Sequence[Event], view: AuctionView) -> tuple[float, ...]:
    return outlook(events, view).chances()


def advise(events: Sequence[Event], view: AuctionView, rng: Random) -> Advice:
    products, cheques = unseen(view, events)
    if view.stage == "selling":
        picker = Picker(view, cheques, likely_picks(events, view))
        [product] = rng.choices(picker.hand, picker.mix)
        return Advice(Pick(product), picker.reason(product))
    bidder = Bidder(view, Worth(view, products), limits(events, view))
    amount = bidder.best()
    return Advice(Bid(amount) if amount else Pass(), bidder.reason(amount))


def judge(events: Sequence[Event], view: AuctionView, played: Move) -> Verdict | None:
    if isinstance(played, Pick):
        return _judge_pick(events, view, played.product)
    return _judge_bid(events, view, played.amount if isinstance(played, Bid) else 0)


def _judge_bid(events: Sequence[Event], view: AuctionView, played: int) -> Verdict | None:
    """Judge a bid as the expert does, with money worth less and more, and with nothing learned."""
    worth, learned = Worth(view, unseen(view, events)[0]), limits(events, view)
    bidders = [Bidder(view, worth, learned, thrift) for thrift in (1.0, 0.6, 1.6)]
    bidders.append(Bidder(view, worth, limits((), view)))
    better = bidders[0].best()
    if better == played:
        return None
    costs = [bidder.plan(better).value - bidder.plan(played).value for bidder in bidders]
    reason = bidders[0].reason(better, played)
    return Verdict(Bid(better) if better else Pass(), reason, _losses(events, view, costs))


def _judge_pick(events: Sequence[Event], view: AuctionView, played: int) -> Verdict | None:
    """Judge a pick against the rivals' habits, and against rivals who play their best."""
    cheques, learned = unseen(view, events)[1], likely_picks(events, view)
    cunning = {seat: LikelyPick(guess.chances, 1.0) for seat, guess in learned.items()}
    pickers = [Picker(view, cheques, each, REVIEW_ITERATIONS) for each in (learned, cunning)]
    hand, at = pickers[0].hand, pickers[0].hand.index(played)
    # What this seat gains from a pick, the others lose.
    lead = view.seats / (view.seats - 1)
    costs = {
        product: [lead * (picker.values[place] - picker.values[at]) for picker in pickers]
        for place, product in enumerate(hand)
    }
    better = max(costs, key=lambda product: min(costs[product]))
    if better == played:
        return None
    reason = pickers[0].reason(better, played)
    return Verdict(Pick(better), reason, _losses(events, view, costs[better]))


def _losses(events: Sequence[Event], view: AuctionView, costs: list[float]) -> tuple[float, ...]:
    """Turn losses of money into losses of chance."""
    before = outlook(events, view)
    return tuple(before.chance(view.me, 0) - before.chance(view.me, -cost) for cost in costs)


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
