"""The Auction in a review: what came of a move, and the facts of a player's luck."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from marketday.games.auction.words import named
from marketday.language import _, all_of, money, ngettext
from marketday.presenter.description import Table
from marketday_protocol.analysis import Moment
from marketday_protocol.games.auction import AuctionView, Bid, Pick, ProductBought, Revealed, Sale
from marketday_protocol.model import Event

_LITTLE = 0.1
"""With less than this share of the money that it began with, a seat can hardly bid."""
_MUCH = 0.15
"""A close call is worth a word if this share of the best cheque hung on it."""


def aftermath(moment: Moment, then: Table[AuctionView], end: Table[AuctionView]) -> list[str]:
    later = end.events[len(then.events) :]
    if isinstance(moment.played, Pick):
        sales = next((event.sales for event in later if isinstance(event, Revealed)), ())
        return list(_after_pick(moment, then, sales)) if sales else []
    return list(_after_bid(moment, then, later, end.view))


def _after_pick(moment: Moment, then: Table[AuctionView], sales: Sequence[Sale]) -> Iterator[str]:
    """Tell the cheque that the pick got, and the one that the other move would have got."""
    view, other = then.view, moment.other
    assert isinstance(other, Pick)
    own = next(sale for sale in sales if sale.seat == view.me)
    cheque = view.cheques[sum(sale.product > other.product for sale in sales if sale != own)]
    text = (
        _("Nobody put down a stronger product, so {name} got the best cheque, {amount}.")
        if own == sales[0]
        else _("{name} got a cheque for {amount}.")
    )
    yield text.format(name=then.names[view.me], amount=money(view.pack, own.cheque))
    if cheque != own.cheque:
        text = _("Product {other} would have got {amount}.")
    elif other.product < own.product:
        text = _("As it turned out, product {other} would have got just as much.")
    else:
        text = _("Product {other} would have got no more, so the weaker one was enough this time.")
    yield text.format(other=named(view.pack, other.product), amount=money(view.pack, cheque))


def _after_bid(
    moment: Moment, then: Table[AuctionView], later: Sequence[Event], end: AuctionView
) -> Iterator[str]:
    """Tell what the seat bought, who got the product at stake, and what an empty purse led to."""
    view, pack, name = then.view, then.view.pack, then.names[then.view.me]
    bought = [event for event in later if isinstance(event, ProductBought)]
    ranked = [each for each in bought if each.product in view.products]
    ranked.sort(key=lambda each: -each.product)
    own = next((each for each in ranked if each.seat == view.me), None)
    if own is None:
        return
    if isinstance(moment.played, Bid) and own.price > moment.played.amount:
        yield _("The bidding went on.")
    at_stake = moment.reason.numbers.get("product")
    rivals = sorted((e for e in ranked if e != own), key=lambda each: each.product != at_stake)
    for each in own, *rivals[:1]:
        cheque = next(e.cheque for e in end.sheet[each.seat] if e.product == each.product)
        text = (
            _("{name} gets product {product} for {amount}.")
            if cheque is None
            else _("{name} got product {product} for {amount}, and later sold it for {cheque}.")
        )
        yield text.format(
            name=then.names[each.seat],
            product=named(pack, each.product),
            amount=money(pack, each.price),
            cheque=money(pack, cheque or 0),
        )
    left, rest = view.money[view.me] - own.price, [each for each in bought if each not in ranked]
    if rest and left < _LITTLE * pack.start_money:
        products = [named(pack, each.product) for each in rest if each.seat == view.me]
        text = ngettext(
            "{name} was left with {amount}, which bought only product {products}.",
            "{name} was left with {amount}, which bought only the products {products}.",
            len(products),
        )
        text = text if products else _("{name} was left with {amount}, and got no more products.")
        yield text.format(name=name, amount=money(pack, left), products=all_of(products))


def luck(end: Table[AuctionView], seat: int) -> Iterator[str]:
    """Tell the seat's closest call at a reveal, and its challenge card."""
    pack, names = end.view.pack, end.names
    calls = [
        (high, low)
        for event in end.events
        if isinstance(event, Revealed)
        for high, low in pairwise(event.sales)
        if high.product == low.product + 1 and high.cheque - low.cheque >= _MUCH * max(pack.cheques)
        if seat in (high.seat, low.seat)
    ]
    if calls:
        high, low = max(calls, key=lambda call: call[0].cheque - call[1].cheque)
        text = _(
            "A close call: {winner} put down {high} and got {more}, "
            "when {loser} put down {low} and got {less}."
        )
        yield text.format(
            winner=names[high.seat],
            high=named(pack, high.product),
            more=money(pack, high.cheque),
            loser=names[low.seat],
            low=named(pack, low.product),
            less=money(pack, low.cheque),
        )
    for drawn in end.view.challenges:
        if drawn.seat == seat and drawn.amount:
            text = (
                _("The challenge card gave {name} {amount}.")
                if drawn.amount > 0
                else _("The challenge card cost {name} {amount}.")
            )
            yield text.format(name=names[seat], amount=money(pack, abs(drawn.amount)))
