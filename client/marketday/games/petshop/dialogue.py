"""Playing the Pet Shop by typing."""

import re
from collections.abc import Sequence

from marketday.games.petshop.words import USUAL_NAMES, counted, obstacle, phrase
from marketday.language import _, all_of, label, money, one_of
from marketday.language.typed import InputError, Phrase, choose, names_of
from marketday.screens.plain.games.dialogue import PASS, Aside, Dialogue
from marketday_protocol.games.petshop import Buy, Done, PetShopView, Rearrange, Sell, Tile
from marketday_protocol.model import Move, Pass, Prompt
from marketday_protocol.text import closest, quoted

_BUY = Phrase("buy,b")
_DONE = Phrase("done,finish,finish buying,d")
_SELL = Phrase("sell,s")
_TO = Phrase("to,to field")
_MOVE = re.compile(r"(?P<tile>.+?)\s*(?<!\d)(?P<to>\d{1,4})\.?")


class PetShopDialogue(Dialogue[PetShopView]):
    def help(self) -> list[str]:
        return [
            _('To buy, type one tile at a time: "buy fish food". Then type "done".'),
            _('When you hold a customer\'s card, type "sell" or "pass".'),
        ]

    def asides(self) -> list[Aside[PetShopView]]:
        return [
            Aside(
                Phrase("prices,price list"),
                _("[TILE]"),
                _("the price list, and who wants what"),
                _prices,
            ),
            Aside(Phrase("board,shop"), "", _("the fields of your board"), _board),
            Aside(
                Phrase("move,rearrange"),
                _("TILE to FIELD"),
                _("rearrange your board"),
                _rearrangement,
            ),
        ]

    def is_move(self, text: str, view: PetShopView | None) -> bool:
        if _DONE.matches(text) or PASS.matches(text):
            return True
        if any(verb.rest(text) is not None for verb in (_BUY, _SELL)):
            return True
        if view is None:
            usual = {name: names_of({"en": name}) for name in USUAL_NAMES}
            return choose(text, usual, whole=True) is not None
        return _wanted(text, view) is not None

    def read(self, text: str, view: PetShopView) -> Move:
        if _DONE.matches(text):
            return Done()
        if PASS.matches(text):
            return Pass()
        if _SELL.rest(text) is not None:
            return Sell()
        if (tile := _wanted(text, view)) is None:
            raise InputError(_no_such_tile(_BUY.rest(text), view))
        return Buy(tile.id)

    def ask(self, view: PetShopView, prompt: Prompt, names: Sequence[str]) -> list[str]:
        pack = view.pack
        if view.customer:
            if not prompt.allows(Sell()):
                question = _('Your turn. You do not have {tiles}, so type "pass".')
            elif prompt.allows(Pass()):
                question = _('Your turn. Type "sell" to sell {tiles} for {amount}, or "pass".')
            else:
                question = _('Your turn. Type "sell" to sell {tiles} for {amount}.')
            tiles, amount = counted(pack, view.customer.wants), money(pack, view.customer.pays)
            return [question.format(tiles=tiles, amount=amount)]
        own = _("Your turn. You have {money}, and your shop holds {tiles}.").format(
            money=money(pack, view.money[view.me]), tiles=_holdings(view, view.me)
        )
        offers = [pack.tile(move.tile) for move in prompt.legal if isinstance(move, Buy)]
        if not offers:
            return [own, _('You can buy no more this round, so type "done".')]
        priced = one_of(f"{label(tile.name)} ({money(pack, tile.price)})" for tile in offers)
        return [own, _('Type "done", or "buy" and one of these: {tiles}.').format(tiles=priced)]

    def spell(self, move: Move, view: PetShopView) -> str:
        if isinstance(move, Buy):
            return f"{_BUY} {label(view.pack.tile(move.tile).name)}"
        return str({Done: _DONE, Sell: _SELL, Pass: PASS}[type(move)])

    def look(self, view: PetShopView, names: Sequence[str]) -> list[str]:
        pack = view.pack
        lines = [
            _("{name} has {money}, and a shop that holds {tiles}.").format(
                name=name, money=money(pack, view.money[seat]), tiles=_holdings(view, seat)
            )
            for seat, name in enumerate(names)
        ]
        if view.customer:
            card = _("Round {round}. {name} has a customer who wants {tiles} and pays {amount}.")
            tiles, amount = counted(pack, view.customer.wants), money(pack, view.customer.pays)
            holder = names[view.to_move[0]]
            lines.append(card.format(round=view.round, name=holder, tiles=tiles, amount=amount))
        elif view.stage == "buying":
            goal = pack.tile(pack.winning_tile)
            buying = _("Round {round}: time to buy. To win, buy {tile} for {amount} and sell it.")
            price = money(pack, goal.price)
            lines.append(buying.format(round=view.round, tile=phrase(goal, 1), amount=price))
        return lines


def _tile(text: str, view: PetShopView, *, whole: bool = False) -> Tile | None:
    names = {t: [*names_of(t.name), t.id, phrase(t, 1)] for t in view.pack.tiles}
    return choose(text, names, whole=whole)


def _wanted(text: str, view: PetShopView) -> Tile | None:
    """The tile in "buy hay", "buyhay" or just "hay"."""
    return (
        _tile(text, view, whole=True)
        or _tile(_BUY.rest(text) or "", view)
        or _tile(_BUY.rest(text, glued=True) or "", view, whole=True)
    )


def _no_such_tile(name: str | None, view: PetShopView) -> str:
    if not name:
        return _("Name a tile from the price list.")
    missing = _("There is no tile called {name}.").format(name=quoted(name))
    guess = closest(name, [label(tile.name) for tile in view.pack.tiles])
    return f"{missing} {_('Did you mean {guess}?').format(guess=guess)}" if guess else missing


def _holdings(view: PetShopView, seat: int) -> str:
    return counted(view.pack, view.tiles(seat)) or _("nothing")


def _prices(text: str, view: PetShopView, _names: Sequence[str]) -> list[str]:
    tile = _tile(text, view) if text else None
    if text and tile is None:
        raise InputError(_no_such_tile(text, view))
    return [_price(each, view) for each in ([tile] if tile else view.pack.tiles)]


def _price(tile: Tile, view: PetShopView) -> str:
    pack = view.pack
    offers = [
        _("{amount} for {tiles}").format(
            amount=money(pack, card.pays), tiles=counted(pack, card.wants)
        )
        for card in dict.fromkeys(pack.customers)
        if tile.id in card.wants
    ]
    demand = _("Customers pay {offers}.") if offers else _("No customer wants it.")
    price = f"{label(tile.name)}: {money(pack, tile.price)}."
    why_not = found.sentence if (found := obstacle(view, tile)) else ""
    return f"{price} {demand.format(offers='; '.join(offers))} {why_not}".rstrip()


def _own_shop(view: PetShopView) -> tuple[str | None, ...]:
    if view.seat is None:
        raise InputError(_("Only a player at the table can do that."))
    return view.shops[view.seat]


def _board(_text: str, view: PetShopView, _names: Sequence[str]) -> list[str]:
    fields = (
        _("{tile} in field {field}").format(tile=phrase(view.pack.tile(tile), 1), field=field)
        for field, tile in enumerate(_own_shop(view), 1)
        if tile
    )
    sentence = _("Your board has {count} fields, and holds {tiles}.")
    return [sentence.format(count=view.pack.fields, tiles=all_of(fields) or _("nothing"))]


def _rearrangement(text: str, view: PetShopView, _names: Sequence[str]) -> Rearrange:
    shop = _own_shop(view)
    found = _MOVE.fullmatch(text)
    if found is None or not 1 <= int(found["to"]) <= view.pack.fields:
        advice = _('Name a tile and a field from 1 to {count}, as in "move fish food to 5".')
        raise InputError(advice.format(count=view.pack.fields))
    words = found["tile"].split()
    cut = next((at for at in range(1, len(words)) if _TO.matches(" ".join(words[at:]))), None)
    name = " ".join(words[:cut])
    tile = _tile(name, view)
    fields = [
        field
        for field, held in enumerate(shop)
        if held and (name == str(field + 1) or (tile and held == tile.id))
    ]
    if not fields:
        raise InputError(_('That is not on your board. Type "board" to hear what is.'))
    to = int(found["to"]) - 1
    if fields == [to]:
        raise InputError(_("It is already in that field."))
    return Rearrange(next(field for field in fields if field != to), to)
