"""The rules of the Auction."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, cast

from attrs import evolve, frozen

from marketday_protocol.games import auction
from marketday_protocol.games.auction import AuctionView, Bid, Bids, Entry, Pick
from marketday_protocol.model import Event, GameOver, Move, Pass, changed, interned
from marketday_server.engine import rules, votes
from marketday_server.engine.rules import Outcome, State, clockwise, replaced


@frozen
class Hidden:
    """The piles, top first, and the face-down picks by seat."""

    products: tuple[int, ...]
    cheques: tuple[int, ...]
    challenges: tuple[auction.Challenge, ...]
    picks: tuple[int | None, ...]


Position = State[AuctionView, Hidden]
_PASS = Pass()
_pick_move, _bids_move = interned(Pick), interned(Bids)
_bid_made, _passed, _picked = (
    interned(auction.BidMade),
    interned(auction.Passed),
    interned(auction.Picked),
)


def start(deal: rules.Deal[AuctionView]) -> Outcome[AuctionView, Hidden]:
    pack, seats = cast(auction.AuctionPack, deal.terms.pack), deal.seats
    view = deal.view(
        round=0,
        to_move=(),
        stage="buying",
        first=deal.first,
        money=(pack.start_money,) * seats,
        products=(),
        bids=(0,) * seats,
        out=(False,) * seats,
        cheques=(),
        sheet=((),) * seats,
        challenges=(),
    )
    challenges = auction.challenge_pile(deal.seed, pack) if view.options.challenges else ()
    hidden = Hidden(*auction.piles(deal.seed, pack, seats), challenges, picks=(None,) * seats)
    events: list[Event] = []
    return _next_round(view, hidden, events), tuple(events)


def legal(state: Position, seat: int) -> tuple[Move, ...]:
    view = state.public
    if view.stage == "selling":
        return tuple(map(_pick_move, view.hand(seat)))
    mine = view.bids[seat]
    if not mine:
        return _free_bids(view.bids, 0, view.money[seat])
    above = [bid for bid in view.bids if bid > mine]
    to_cover = max(above) if view.options.raise_over == "highest" else min(above)
    return (*_free_bids(view.bids, to_cover, view.money[seat]), _PASS)


def play(state: Position, seat: int, move: Move) -> Outcome[AuctionView, Hidden]:
    view = state.public
    events: list[Event]
    if isinstance(move, Pick):
        events = [_picked(seat)]
        state = _pick(view, state.hidden, seat, move.product, events)
    elif isinstance(move, Bid):
        events = [_bid_made(seat, move.amount)]
        state = _go_on(state, seat, replaced(view.bids, seat, move.amount), view.out, events)
    else:
        events = [_passed(seat)]
        state = _go_on(state, seat, view.bids, replaced(view.out, seat, True), events)
    return state, tuple(events)


def secrets(state: Position, seat: int) -> Mapping[str, Any]:
    return {"pick": state.hidden.picks[seat]}


def imagine(view: AuctionView, events: Sequence[Event], rng: Random) -> Hidden:
    products, cheques = auction.unseen(view, events)
    rounds_left = len(view.pack.products) // view.seats - view.round
    challenges = view.pack.challenges if view.options.challenges else ()

    def pick(seat: int) -> int | None:
        if view.stage != "selling" or seat in view.to_move or not view.hand(seat):
            return None
        return view.pick if seat == view.seat else rng.choice(view.hand(seat))

    return Hidden(
        tuple(rng.sample(products, rounds_left * view.seats if view.stage == "buying" else 0)),
        tuple(rng.sample(cheques, len(cheques))),
        tuple(rng.sample(challenges, len(challenges))),
        tuple(map(pick, range(view.seats))),
    )


def is_simultaneous(view: AuctionView, move: Move) -> bool:
    return isinstance(move, Pick)


def abandon(state: Position) -> Outcome[AuctionView, Hidden]:
    result = rules.game_over(state.public, abandoned=True)
    return _end(state.public, state.hidden, result), (result,)


def sums(before: AuctionView, after: AuctionView, seat: int) -> tuple[int, ...]:
    """Return the seat's total with its last price or cheque, or at the end its whole sheet."""
    if after.result:
        cheques = (entry.cheque or 0 for entry in after.sheet[seat])
        drawn = (each.amount for each in after.challenges if each.seat == seat)
        return after.money[seat], *cheques, *drawn
    change = after.total(seat) - before.total(seat)
    return (before.total(seat), change) if change else ()


def _next_round(view: AuctionView, hidden: Hidden, events: list[Event]) -> Position:
    if view.stage == "buying" and hidden.products and any(view.money):
        return _lay_products(votes.next_round(view, events), hidden, events)
    sellers = tuple([seat for seat in range(view.seats) if view.hand(seat)])
    if sellers:
        return _lay_cheques(votes.next_round(view, events), hidden, sellers, events)
    return _finish(view, hidden, events)


# Stage 1: buying


def _lay_products(view: AuctionView, hidden: Hidden, events: list[Event]) -> Position:
    bidders = [s for s in clockwise(view.first + view.round - 1, view.seats) if view.money[s]]
    # The pile is shuffled, so the products that stay unturned are a random choice.
    products = tuple(sorted(hidden.products[: len(bidders)], reverse=True))
    events.append(auction.ProductsLaid(products, opener=bidders[0]))
    broke = tuple([not money for money in view.money])
    return State(
        changed(view, products=products, out=broke, to_move=(bidders[0],)),
        Hidden(hidden.products[view.seats :], hidden.cheques, hidden.challenges, hidden.picks),
    )


def _free_bids(standing: tuple[int, ...], above: int, money: int) -> tuple[Move, ...]:
    """Return the amounts over `above` that can be paid and that nobody has bid, as ranges."""
    ranges = []
    for taken in sorted(standing):
        if above < taken <= money:
            if taken > above + 1:
                ranges.append(_bids_move(above + 1, taken - 1))
            above = taken
    if money > above:
        ranges.append(_bids_move(above + 1, money))
    return tuple(ranges)


def _go_on(
    state: Position, last: int, bids: tuple[int, ...], out: tuple[bool, ...], events: list[Event]
) -> Position:
    """Give the word to the next bidder clockwise, or else close the round."""
    view = state.public
    highest = max(bids)
    for seat in clockwise(last + 1, view.seats):
        if out[seat] or bids[seat] == highest:
            continue
        if bids[seat] or view.money[seat] > view.seats or _free_bids(bids, 0, view.money[seat]):
            return State(changed(view, bids=bids, out=out, to_move=(seat,)), state.hidden)
        events.append(auction.SatOut(seat))
        out = replaced(out, seat, True)
    return _next_round(_hand_out(view, bids, events), state.hidden, events)


def _hand_out(view: AuctionView, bids: tuple[int, ...], events: list[Event]) -> AuctionView:
    sheet = list(view.sheet)
    prices = sorted(filter(None, bids), reverse=True)
    for price, product in zip(prices, view.products, strict=False):
        seat = bids.index(price)
        sheet[seat] += (Entry(product, price),)
        events.append(auction.ProductBought(seat, product, price))
    return changed(
        view,
        money=tuple([money - bid for money, bid in zip(view.money, bids, strict=True)]),
        sheet=tuple(sheet),
        products=(),
        bids=(0,) * view.seats,
        out=(False,) * view.seats,
    )


# Stage 2: selling


def _lay_cheques(
    view: AuctionView, hidden: Hidden, sellers: tuple[int, ...], events: list[Event]
) -> Position:
    count = len(sellers) if view.options.cheques == "per_seller" else view.seats
    cheques = tuple(sorted(hidden.cheques[:count], reverse=True))
    events.append(auction.ChequesLaid(cheques))
    return State(
        changed(view, stage="selling", cheques=cheques, to_move=sellers),
        Hidden(hidden.products, hidden.cheques[count:], hidden.challenges, (None,) * view.seats),
    )


def _pick(
    view: AuctionView, hidden: Hidden, seat: int, product: int, events: list[Event]
) -> Position:
    picks = replaced(hidden.picks, seat, product)
    waiting = tuple([other for other in view.to_move if other != seat])
    if waiting:
        hidden = Hidden(hidden.products, hidden.cheques, hidden.challenges, picks)
        return State(changed(view, to_move=waiting), hidden)
    return _next_round(_reveal(view, picks, events), hidden, events)


def _reveal(view: AuctionView, picks: tuple[int | None, ...], events: list[Event]) -> AuctionView:
    sheet, sales = list(view.sheet), []
    products = sorted(filter(None, picks), reverse=True)
    for product, cheque in zip(products, view.cheques, strict=False):
        seat = picks.index(product)
        sheet[seat] = tuple(
            [Entry(product, e.price, cheque) if e.product == product else e for e in sheet[seat]]
        )
        sales.append(auction.Sale(seat, product, cheque))
    events.append(auction.Revealed(tuple(sales)))
    return changed(view, sheet=tuple(sheet), cheques=())


# Stage 3 and the end


def _finish(view: AuctionView, hidden: Hidden, events: list[Event]) -> Position:
    drawn = []
    for seat, card in enumerate(hidden.challenges[: view.seats]):
        share = view.earned(seat) * abs(card.percent) // 100
        amount = card.amount + (share if card.percent > 0 else -share)
        drawn.append(auction.ChallengeDrawn(seat, card.id, amount))
    view = changed(view, challenges=tuple(drawn))
    result = rules.game_over(view)
    events += [*drawn, result]
    return _end(view, hidden, result)


def _end(view: AuctionView, hidden: Hidden, result: GameOver) -> Position:
    return State(
        changed(view, stage="over", to_move=(), result=result),
        evolve(hidden, picks=(None,) * view.seats),
    )


RULES = rules.Rules(
    spec=auction.SPEC,
    start=start,
    legal=legal,
    play=play,
    imagine=imagine,
    is_simultaneous=is_simultaneous,
    abandon=abandon,
    secrets=secrets,
    sums=sums,
    reveals=(auction.ProductsLaid, auction.ChequesLaid, auction.Revealed, auction.ChallengeDrawn),
)
