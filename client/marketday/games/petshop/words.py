"""The Pet Shop in words: its rules, moves, events, hints and lesson."""

from collections import Counter
from collections.abc import Iterable, Sequence

from attrs import evolve

from marketday.language import N_, _, all_of, label, money, ngettext, number
from marketday.presenter.description import HouseRule, Lesson, LessonStep, Section, stacked
from marketday.presenter.scene import Obstacle
from marketday_protocol.analysis import Reason
from marketday_protocol.games import petshop
from marketday_protocol.games.petshop import (
    Buy,
    Customer,
    Done,
    PetShopPack,
    PetShopView,
    Sell,
    Tile,
)
from marketday_protocol.model import Event, Move, Pass, Prompt

_COUNTED = {
    "fish food": (N_("a tub of fish food"), N_("{count} tubs of fish food")),
    "bird food": (N_("a bag of bird food"), N_("{count} bags of bird food")),
    "hay": (N_("a bale of hay"), N_("{count} bales of hay")),
    "cat food": (N_("a tin of cat food"), N_("{count} tins of cat food")),
    "dog food": (N_("a bag of dog food"), N_("{count} bags of dog food")),
    "goldfish": (N_("a goldfish"), N_("{count} goldfish")),
    "mouse": (N_("a mouse"), N_("{count} mice")),
    "hamster": (N_("a hamster"), N_("{count} hamsters")),
    "budgie": (N_("a budgie"), N_("{count} budgies")),
    "guinea pig": (N_("a guinea pig"), N_("{count} guinea pigs")),
    "rabbit": (N_("a rabbit"), N_("{count} rabbits")),
    "tortoise": (N_("a tortoise"), N_("{count} tortoises")),
    "kitten": (N_("a kitten"), N_("{count} kittens")),
    "puppy": (N_("a puppy"), N_("{count} puppies")),
    "parrot": (N_("a parrot"), N_("{count} parrots")),
    "cockatoo": (N_("the cockatoo"), N_("{count} cockatoos")),
}


def counted(pack: PetShopPack, tiles: Iterable[str]) -> str:
    """Return tiles as a sentence counts them: "a rabbit and 2 mice"."""
    return all_of(phrase(pack.tile(tile), count) for tile, count in Counter(tiles).items())


def phrase(tile: Tile, count: int) -> str:
    """Return the words for so many tiles. An author's name stands bare, with no grammar."""
    forms = _COUNTED.get(tile.name["en"]) if tile.name.keys() == {"en"} else None
    if forms is None:
        return label(tile.name) if count == 1 else f"{count} x {label(tile.name)}"
    return _(forms[0] if count == 1 else forms[1]).format(count=count)


def rules(pack: PetShopPack) -> tuple[Section, ...]:
    """Return the rules as a player reads them, with the pack's own amounts."""
    goal = pack.winning_tile
    setting_up = _(
        "Everyone opens a shop with {money} and {tiles}. The other tiles are the common stock, "
        "and the customer cards are shuffled. Lots are drawn for who starts, unless the host "
        "names someone."
    ).format(
        money=money(pack, pack.start_money), tiles=counted(pack, pack.start_tiles) or _("no tiles")
    )
    buying = _(
        "Every round opens with buying, all at the same time. Buy up to {buys} at the prices on "
        "the list, with money that you have, and then say that you are done. A shop may never "
        "hold more than {kind} of a kind. Arrange your board as you like: it changes nothing."
    ).format(buys=pack.buys_per_round, kind=pack.max_of_a_kind)
    winning = _(
        "Save up {price} and buy {tile}. The first to sell it to a customer, for {pays}, wins at "
        "once. After 500 rounds the game ends without a winner."
    ).format(
        price=money(pack, pack.tile(goal).price),
        tile=counted(pack, [goal]),
        pays=money(pack, max((c.pays for c in pack.customers if goal in c.wants), default=0)),
    )
    drawing = _(
        "Then each player in turn draws a customer, who wants one or two tiles and names a "
        "price. If you have all that the customer wants, you must sell: the tiles go back to "
        "the stock, and you take the money."
    )
    passing = _(
        "If you cannot sell, pass the card to your left. It goes round until someone sells or "
        "all have tried, and then to the bottom of the deck, so the customers come back in "
        "the same order. When everyone has drawn, the next player starts a new round."
    )
    return (
        Section(_("Setting up"), (setting_up,)),
        Section(_("Buying"), (buying,)),
        Section(_("Customers"), (drawing, passing)),
        Section(_("Winning"), (winning,)),
    )


def house_rules() -> dict[str, HouseRule]:
    return {
        "cockatoos": HouseRule(
            _("Cockatoos"),
            {
                "enough": (_("enough for all"), _("Every shop can buy one, and all buy at once.")),
                "one": (_("only one"), _("With only one in stock, players buy in turn.")),
            },
        ),
        "may_decline": HouseRule.switch(
            _("May decline"),
            no=_("A shop that can sell must sell."),
            yes=_("A shop that could sell may pass the card on."),
        ),
        "reshuffle": HouseRule.switch(
            _("Reshuffle"),
            no=_("The customers come back in the same order."),
            yes=_("The customers are shuffled each time round."),
        ),
    }


def _own_winner(pack: PetShopPack) -> str:
    """Return the name of the tile that wins, or nothing if it is the printed game's."""
    name = pack.tile(pack.winning_tile).name
    return "" if name == {"en": "cockatoo"} else label(name)


def summary_for(pack: PetShopPack) -> str:
    text = _("Run a shop, and be the first to sell {tile}. For 2 to 4 players.")
    return _own_winner(pack) and text.format(tile=counted(pack, [pack.winning_tile]))


def house_rules_for(pack: PetShopPack) -> dict[str, HouseRule]:
    if not (tile := _own_winner(pack)):
        return {}
    name = _("Stock of {tile}").format(tile=tile)
    return {"cockatoos": evolve(house_rules()["cockatoos"], name=name)}


def name_move(move: Move, view: PetShopView) -> str:
    pack = view.pack
    match move:
        case Buy(tile):
            return _("Buy {tiles} for {amount}").format(
                tiles=counted(pack, [tile]), amount=money(pack, pack.tile(tile).price)
            )
        case Done():
            return _("Finish buying")
        case Sell() if view.customer:
            return _("Sell {tiles} for {amount}").format(
                tiles=counted(pack, view.customer.wants), amount=money(pack, view.customer.pays)
            )
        case Sell():
            return _("Sell to the customer")
    return _("Pass the card on")


def tell(event: Event, view: PetShopView, names: Sequence[str]) -> str:
    pack = view.pack
    match event:
        case petshop.RoundStarted(round, starter):
            return _("Round {round} begins, and {name} will draw the first customer.").format(
                round=round, name=names[starter]
            )
        case petshop.TileBought(seat, tile, price):
            return _("{name} buys {tiles} for {amount}.").format(
                name=names[seat], tiles=counted(pack, [tile]), amount=money(pack, price)
            )
        case petshop.BuyingDone(seat):
            return _("{name} has finished buying.").format(name=names[seat])
        case petshop.CustomerDrawn(seat, wants, pays):
            return _("{name} draws a customer who wants {tiles} and pays {amount}.").format(
                name=names[seat], tiles=counted(pack, wants), amount=money(pack, pays)
            )
        case petshop.CardPassed(seat):
            return _("{name} passes the card on.").format(name=names[seat])
        case petshop.Sold(seat, tiles, amount):
            return _("{name} sells {tiles} for {amount}.").format(
                name=names[seat], tiles=counted(pack, tiles), amount=money(pack, amount)
            )
        case petshop.CustomerLeft():
            return _("The customer leaves empty-handed.")
        case petshop.Rearranged(seat):
            return _("{name} rearranges the shop.").format(name=names[seat])
    return ""


def obstacle(view: PetShopView, tile: Tile) -> tuple[Obstacle, str, str] | None:
    """Return why a tile is not on offer: to be shown, in a word or two, and in a sentence.

    Money comes last, so that it is named only if it is all that is missing.
    """
    pack, seat = view.pack, view.seat
    if seat is not None and view.stage == "buying":
        if seat not in view.to_move:
            return Obstacle("closed"), _("wait"), _("You cannot buy until your next turn.")
        if view.bought[seat] >= pack.buys_per_round:
            return Obstacle("limit"), _("limit"), _("You have bought all that you may this round.")
    if seat is not None and (held := view.shops[seat].count(tile.id)) >= pack.max_of_a_kind:
        full = _("You have {count}, and a shop may hold no more.").format(count=held)
        return Obstacle("copies", held), _("have {count}").format(count=held), full
    if not view.stock[pack.places[tile.id]]:
        return Obstacle("stock"), _("sold out"), _("There are none left in stock.")
    if seat is not None and (lack := tile.price - view.money[seat]) > 0:
        more = _("You need {amount} more for it.").format(amount=money(pack, lack))
        return Obstacle("money", lack), _("too dear"), more
    return None


def demand(pack: PetShopPack, tile: Tile) -> str:
    """Return what each customer who wants the tile pays, and what else they want with it."""
    cards = [card for card in dict.fromkeys(pack.customers) if tile.id in card.wants]
    offers = []
    for card in sorted(cards, key=lambda card: (len(card.wants), card.pays)):
        others = list(card.wants)
        others.remove(tile.id)
        along = [label(pack.tile(other).name) for other in others]
        text = _("{amount} for two") if others == [tile.id] else _("{amount} with {tiles}")
        offers.append(
            (text if others else "{amount}").format(amount=number(card.pays), tiles=all_of(along))
        )
    text = _("Customers pay {offers}.") if offers else _("No customer wants it.")
    return text.format(offers="; ".join(offers))


def why_not(move: Move, view: PetShopView, prompt: Prompt) -> str:
    if view.stage == "customers":
        if isinstance(move, Sell):
            return _("Your shop does not have all that the customer wants.")
        if isinstance(move, Pass):
            return _("A shop that can sell must sell.")
        return _("Buying is over for this round.")
    # A tile that is not on offer has its own reason.
    return (
        "" if isinstance(move, Buy) else _("The customers come when everyone has finished buying.")
    )


def slip(move: Move, view: PetShopView, prompt: Prompt) -> str:
    if not isinstance(move, Done) or view.bought[view.me] or len(prompt.legal) == 1:
        return ""
    text = _("You have {money} and have bought nothing this round.")
    return text.format(money=money(view.pack, view.money[view.me]))


def explain(reason: Reason, view: PetShopView) -> str:
    """Return why the expert would make a move, or nothing for an unknown reason."""
    pack = view.pack
    numbers = reason.numbers
    rounds, count = numbers.get("rounds", 0), numbers.get("count", 0)
    wanted = ngettext(
        "{count} of the {cards} customers still to come wants {tiles}.",
        "{count} of the {cards} customers still to come want {tiles}.",
        count,
    )
    winner = _("The next customer for {tiles} comes {when}.")
    sentence = {
        "winner_due": winner,
        "winner_later": winner,
        "winner_may_come": wanted + " " + _("That sale would win the game."),
        "saving": _("Save up: you need {short} more for {tiles}."),
        "customer_due": _("A customer who pays {pays} for {tiles} comes {when}."),
        "better_customer": _(
            "Wait: a customer who pays {pays} for {tiles} comes later this round."
        ),
        "customers_to_come": wanted,
        "no_customer_soon": ngettext(
            "No customer will ask for {tiles} for {rounds} round.",
            "No customer will ask for {tiles} for {rounds} rounds.",
            rounds,
        ),
        "rival_sells_first": _("The customer for {tiles} comes to a rival who can sell first."),
        "nothing_pays": _("Nothing else that you can buy is likely to sell soon enough."),
        "sale_wins": _("This sale wins the game."),
        "sale_pays": _("This customer pays {pays}, and waiting for another is not worth it."),
    }.get(reason.code, "")
    later = ngettext("in {rounds} round", "in {rounds} rounds", rounds).format(rounds=rounds)
    values: dict[str, str] = {
        key: money(pack, numbers[key]) for key in ("pays", "short") if key in numbers
    }
    values |= {"tiles": counted(pack, reason.items), "when": later if rounds else _("this round")}
    return sentence.format_map({**numbers, **values})


# The lesson

_SECRET = "lesson"
_TILES = ("goldfish", "mouse", "hamster", "rabbit", "fish_food", "bird_food", "puppy")
_DECK = (
    Customer(("puppy",), 180),
    Customer(("rabbit",), 80),
    Customer(("fish_food", "fish_food"), 40),
    Customer(("cockatoo",), 1_000_000),
    Customer(("cockatoo",), 1_000_000),
    # These are never drawn. They give each tile that may be chosen a customer on the price list.
    Customer(("goldfish",), 30),
    Customer(("mouse",), 35),
    Customer(("hamster",), 45),
    Customer(("bird_food",), 15),
)


def lesson(usual: PetShopPack) -> Lesson:
    """Return the lesson. Whatever is bought, the cockatoo is first affordable in round 3."""
    tiles = (*map(usual.tile, _TILES), evolve(usual.tile("cockatoo"), price=120))
    anything = tuple(map(Buy, _TILES))
    steps = (
        LessonStep(
            _("You run a pet shop. Choose the rabbit and buy it, to sell it for more."),
            (Buy("rabbit"),),
        ),
        LessonStep(_("You have one tub of fish food. Buy another."), (Buy("fish_food"),)),
        LessonStep(
            _("A shop holds only two of a kind, so no more fish food. Buy whatever you like."),
            anything,
            shows="offer fish_food",
        ),
        LessonStep(_("Your basket has room for one more. Choose again."), anything),
        LessonStep(
            _("Four tiles a round fill your basket. Finish buying, and the customers come."),
            (Done(),),
            shows="offer bird_food",
        ),
        LessonStep(
            _("A customer! You have no puppy, so pass the card to the next shop."), (Pass(),)
        ),
        LessonStep(
            _("The other shop had no rabbit, so its customer comes to you. Sell!"), (Sell(),)
        ),
        LessonStep(
            _("A new round. You are saving up for the cockatoo, so finish buying."),
            (Done(),),
            shows="offer cockatoo",
        ),
        LessonStep(
            _("This customer wants two things, and only a shop with both can sell."), (Sell(),)
        ),
        LessonStep(
            _("This is the customer who wins the game! But you need the cockatoo first."), (Pass(),)
        ),
        LessonStep(
            _("You can afford the cockatoo: it costs 120 here, and usually 500."),
            (Buy("cockatoo"),),
        ),
        LessonStep(_("Finish buying, and see who comes."), (Done(),)),
        LessonStep(_("Sell the cockatoo, and you win."), (Sell(),)),
    )
    return Lesson(
        _SECRET,
        evolve(
            usual, start_money=80, tiles=tiles, customers=stacked(_SECRET, "customers 0", _DECK)
        ),
        steps,
        (Buy("puppy"), Done(), Sell(), Pass(), Done(), Pass(), Pass(), Done()),
        _("That is the whole game. The customers come back in the same order, so remember them!"),
    )
