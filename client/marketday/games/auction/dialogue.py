"""Playing the Auction by typing."""

from collections.abc import Sequence

from marketday.games.auction.words import named
from marketday.language import _, all_of, money, number, one_of
from marketday.language.typed import InputError, Phrase, choose, names_of, read_amount
from marketday.screens.plain.games.dialogue import PASS, Aside, Dialogue
from marketday_protocol.games.auction import AuctionView, Bid, Bids, Entry, Pick
from marketday_protocol.model import Move, Pass, Prompt

_BID = Phrase("bid,raise,b")
_PICK = Phrase("pick,sell,play,pick product,sell product,product")


class AuctionDialogue(Dialogue[AuctionView]):
    def help(self) -> list[str]:
        return [
            _('To bid, type an amount: "7" or "bid 7". To stop raising, type "pass".'),
            _('To sell, type a product\'s number or name: "15" or "pick guitar".'),
        ]

    def asides(self) -> list[Aside[AuctionView]]:
        explanation = _("what each product cost and was sold for")
        return [Aside(Phrase("sheet,score sheet,score"), _("[NAME]"), explanation, _sheet)]

    def is_move(self, text: str, view: AuctionView | None) -> bool:
        return (
            PASS.matches(text)
            or any(verb.rest(text) is not None for verb in (_BID, _PICK))
            or any(map(str.isdecimal, text))
            or (view is not None and _product(text, view) is not None)
        )

    def read(self, text: str, view: AuctionView) -> Move:
        if PASS.matches(text):
            return Pass()
        if view.stage == "selling":
            if (product := _product(text, view)) is None:
                raise InputError(_("It is time to sell, so choose one of your products."))
            return Pick(product)
        amount = read_amount(_BID.rest(text, glued=True) or text, view.pack.currency)
        if amount is None:
            raise InputError(_('A bid is a whole number, such as "7".'))
        return Bid(amount)

    def ask(self, view: AuctionView, prompt: Prompt, names: Sequence[str]) -> list[str]:
        if view.stage == "selling":
            products = (named(view.pack, m.product) for m in prompt.legal if isinstance(m, Pick))
            return [
                _("Your turn. Type the number of a product to sell: {products}.").format(
                    products=one_of(products)
                )
            ]
        amounts = one_of(_span(move) for move in prompt.legal if isinstance(move, Bids))
        if not amounts:
            question = _('Your turn. With {money} you cannot raise, so type "pass".')
        elif prompt.allows(Pass()):
            question = _('Your turn. You have {money}. Bid {amounts}, or type "pass".')
        else:
            question = _("Your turn. You have {money}. You must bid: {amounts}.")
        wealth = money(view.pack, view.money[view.me])
        return [*_standing_bids(view, names), question.format(money=wealth, amounts=amounts)]

    def spell(self, move: Move, view: AuctionView) -> str:
        match move:
            case Bid(amount):
                return f"{_BID} {amount}"
            case Pick(product):
                return f"{_PICK} {product}"
        return str(PASS)

    def look(self, view: AuctionView, names: Sequence[str]) -> list[str]:
        pack = view.pack
        lines = [_holdings(view, seat, name) for seat, name in enumerate(names)]
        if view.stage == "buying":
            products = all_of(named(pack, product) for product in view.products)
            laid = _("Round {round}. Up for auction: {products}.")
            lines += [laid.format(round=view.round, products=products)]
            lines += _standing_bids(view, names)
        elif view.stage == "selling":
            cheques = all_of(money(pack, cheque) for cheque in view.cheques)
            laid = _("Round {round}. Cheques on the table: {cheques}.")
            lines += [laid.format(round=view.round, cheques=cheques)]
        if view.pick is not None:
            own = _("Your product {product} lies face down.")
            lines += [own.format(product=named(pack, view.pick))]
        return lines


def _product(text: str, view: AuctionView) -> int | None:
    rest = _PICK.rest(text, glued=True) or text
    if rest.strip(" .").isdecimal():
        return read_amount(rest, {})
    return _by_name(text, view, whole=True) or _by_name(rest, view, whole=rest == text)


def _by_name(text: str, view: AuctionView, *, whole: bool) -> int | None:
    held = view.hand(view.seat) if view.seat is not None else ()
    # Products may share a name, and then one's own is meant.
    products = (*held, *range(1, len(view.pack.products) + 1))
    names = {p: [named(view.pack, p), *names_of(view.pack.products[p - 1])] for p in products}
    return choose(text, names, whole=whole)


def _span(bids: Bids) -> str:
    if bids.low == bids.high:
        return number(bids.low)
    return _("{low} to {high}").format(low=number(bids.low), high=number(bids.high))


def _standing_bids(view: AuctionView, names: Sequence[str]) -> list[str]:
    """Each bid with the product that it would take now."""
    told = []
    amounts = sorted(filter(None, view.bids), reverse=True)
    for amount, product in zip(amounts, view.products, strict=False):
        seat = view.bids.index(amount)
        part = (
            _("{name} has passed at {amount} for {product}")
            if view.out[seat]
            else _("{name} offers {amount} for {product}")
        )
        bid, taken = money(view.pack, amount), named(view.pack, product)
        told.append(part.format(name=names[seat], amount=bid, product=taken))
    return [_("As it stands, {bids}.").format(bids="; ".join(told))] if told else []


def _holdings(view: AuctionView, seat: int, name: str) -> str:
    hand = all_of(named(view.pack, product) for product in view.hand(seat))
    sentence = (
        _("{name} has {money}, {cheques} in cheques, and these products: {products}.")
        if hand
        else _("{name} has {money}, {cheques} in cheques, and no products.")
    )
    cash, cheques = money(view.pack, view.money[seat]), money(view.pack, view.earned(seat))
    return sentence.format(name=name, money=cash, cheques=cheques, products=hand)


def _sheet(text: str, view: AuctionView, names: Sequence[str]) -> list[str]:
    chosen = choose(text, {seat: [name] for seat, name in enumerate(names)})
    lines = []
    for seat in range(view.seats) if chosen is None else [chosen]:
        lines.append(_holdings(view, seat, names[seat]))
        lines += [_entry(view, entry) for entry in view.sheet[seat]]
    return lines


def _entry(view: AuctionView, entry: Entry) -> str:
    sentence = (
        _("Product {product} cost {price}, and is not sold yet.")
        if entry.cheque is None
        else _("Product {product} cost {price}, and was sold for {cheque}.")
    )
    price, cheque = money(view.pack, entry.price), money(view.pack, entry.cheque or 0)
    return sentence.format(product=named(view.pack, entry.product), price=price, cheque=cheque)
