"""The Auction in words: its rules, moves, events, hints and lesson."""

from collections.abc import Sequence

from attrs import evolve

from marketday.language import _, all_of, label, money, ngettext
from marketday.presenter.description import HouseRule, Lesson, LessonStep, Section, stacked
from marketday_protocol.analysis import Reason
from marketday_protocol.games import auction
from marketday_protocol.games.auction import AuctionPack, AuctionView, Bid, Bids, Pick
from marketday_protocol.model import Event, Move, Pass, Prompt


def named(pack: AuctionPack, product: int) -> str:
    """Return a product by its worth and its name, as "15 (guitar)"."""
    return f"{product} ({label(pack.products[product - 1])})"


def challenge_text(pack: AuctionPack, drawn: auction.ChallengeDrawn) -> str:
    return next((label(card.text) for card in pack.challenges if card.id == drawn.card), "")


def rules(pack: AuctionPack) -> tuple[Section, ...]:
    """Return the rules as a player reads them, with the pack's own amounts."""
    setting_up = _(
        "There are {products} products, worth 1 to {products}, and {cheques} cheques, from {least} "
        "to {most}. Everyone starts with {money}. Products that cannot make up a whole round are "
        "taken out unseen, with as many cheques."
    ).format(
        products=len(pack.products),
        cheques=len(pack.cheques),
        least=money(pack, min(pack.cheques)),
        most=money(pack, max(pack.cheques)),
        money=money(pack, pack.start_money),
    )
    opening = _(
        "Each round, one product is laid face up for each player who has money. Going "
        "clockwise, each of them must make an opening bid. It may be higher or lower than the "
        "others, but no two bids may be equal. If every amount that you can afford is taken, "
        "you sit the round out."
    )
    raising = _(
        "The bidding then goes on round the table. On your turn, raise your bid over one that "
        "is above yours, or pass. Once you pass, your bid stays where it is. The highest "
        "bidder is skipped until someone bids more."
    )
    paying = _(
        "When all the others have passed, the highest bid takes the best product, the second "
        "the next best, and so on. Everyone pays their own last bid, even after passing. "
        "Buying ends when the products or the money run out."
    )
    selling = _(
        "Each round, one cheque for each player is laid face up. Everyone who has a product "
        "puts one face down, and all are turned over together. The best product takes the "
        "best cheque, the second the next best, and so on, until everything is sold."
    )
    winning = _(
        "Add your cheques to the money that you have left. If you play with challenges, "
        "everyone draws one card with a gain or a cost. The highest total wins, and equal "
        "totals share the win."
    )
    return (
        Section(_("Setting up"), (setting_up,)),
        Section(_("Buying"), (opening, raising, paying)),
        Section(_("Selling"), (selling,)),
        Section(_("Winning"), (winning,)),
    )


def house_rules() -> dict[str, HouseRule]:
    return {
        "raise_over": HouseRule(
            _("Raise over"),
            {
                "any": (_("any higher bid"), _("A new bid need only beat one bid above yours.")),
                "highest": (_("the highest bid"), _("A new bid must beat all the others.")),
            },
        ),
        "cheques": HouseRule(
            _("Cheques laid"),
            {
                "per_player": (_("one per player"), _("A player who has sold out still counts.")),
                "per_seller": (
                    _("one per seller"),
                    _("No cheque is laid for a player who has sold out."),
                ),
            },
        ),
        "challenges": HouseRule.switch(
            _("Challenge cards"),
            no=_("The game ends with the last sale."),
            yes=_("At the end, everyone draws a gain or a cost."),
        ),
    }


def name_move(move: Move, view: AuctionView) -> str:
    pack = view.pack
    match move:
        case Bids(low, high) if low < high:
            return _("Bid from {low} to {high}").format(
                low=money(pack, low), high=money(pack, high)
            )
        case Bid(amount) | Bids(amount):
            return _("Bid {amount}").format(amount=money(pack, amount))
        case Pick(product):
            return _("Put product {product} face down").format(product=named(pack, product))
    return _("Pass")


def tell(event: Event, view: AuctionView, names: Sequence[str]) -> str:
    pack = view.pack
    match event:
        case auction.ProductsLaid(products, opener):
            laid = _("Up for auction: {products}. {name} opens the bidding.").format(
                products=all_of(named(pack, product) for product in products),
                name=names[opener],
            )
            broke = view.seats - len(products)
            gone = ngettext(
                "{count} player has no money and sits out, so a product leaves unseen.",
                "{count} players have no money and sit out, so as many products leave unseen.",
                broke,
            )
            return f"{laid} {gone.format(count=broke)}" if broke else laid
        case auction.BidMade(seat, amount):
            return _("{name} bids {amount}.").format(name=names[seat], amount=money(pack, amount))
        case auction.Passed(seat):
            return _("{name} passes.").format(name=names[seat])
        case auction.SatOut(seat):
            return _(
                "Every amount that {name} can pay has been bid, "
                "so they sit out and the poorest product leaves."
            ).format(name=names[seat])
        case auction.ProductBought(seat, product, price):
            return _("{name} gets product {product} for {amount}.").format(
                name=names[seat], product=named(pack, product), amount=money(pack, price)
            )
        case auction.ChequesLaid(cheques):
            return _("Cheques on the table: {cheques}.").format(
                cheques=all_of(money(pack, cheque) for cheque in cheques)
            )
        case auction.Picked(seat):
            return _("{name} puts a product face down.").format(name=names[seat])
        case auction.Revealed(sales):
            told = (_sale(sale, pack, names) for sale in sales)
            sellers = {sale.seat for sale in sales}
            idle = [name for seat, name in enumerate(names) if seat not in sellers]
            out = ngettext(
                "{names} has nothing to sell.", "{names} have nothing to sell.", len(idle)
            )
            last = [out.format(names=all_of(idle))] if idle else []
            return " ".join((_("The products are turned over."), *told, *last))
        case auction.ChallengeDrawn():
            return _challenge(event, pack, names[event.seat])
    return ""


def _sale(sale: auction.Sale, pack: AuctionPack, names: Sequence[str]) -> str:
    return _("{name} sells product {product} for {amount}.").format(
        name=names[sale.seat], product=named(pack, sale.product), amount=money(pack, sale.cheque)
    )


def _challenge(drawn: auction.ChallengeDrawn, pack: AuctionPack, name: str) -> str:
    text = challenge_text(pack, drawn)
    sentence = (
        _('{name} draws a challenge and pays {amount}: "{text}"')
        if drawn.amount < 0
        else _('{name} draws a challenge and gains {amount}: "{text}"')
    )
    return sentence.format(name=name, amount=money(pack, abs(drawn.amount)), text=text)


def why_not(move: Move, view: AuctionView, prompt: Prompt) -> str:
    if isinstance(move, Pick) and view.stage == "selling":
        return _("You have no product {product} to sell.").format(product=move.product)
    if view.stage == "selling":
        return _("It is time to sell, so choose one of your products.")
    if not isinstance(move, Bid):
        return _("You must bid once before you can pass.")
    cheapest = next((bids.low for bids in prompt.legal if isinstance(bids, Bids)), None)
    if move.amount > view.money[view.me]:
        return _("You have only {money}.").format(money=money(view.pack, view.money[view.me]))
    if move.amount and move.amount in view.bids:
        return _("{amount} has already been bid.").format(amount=money(view.pack, move.amount))
    if cheapest is None:
        return _("You cannot afford to raise.")
    return _("Bid at least {amount}.").format(amount=money(view.pack, cheapest))


def slip(move: Move, view: AuctionView, prompt: Prompt) -> str:
    if not isinstance(move, Bid):
        return ""
    top, purse = max(view.bids), view.money[view.me]
    if move.amount - top < max(purse / 3, view.pack.start_money / 6, 2):
        return ""
    text = _("{amount} is far more than you need to bid, and you pay it whatever happens.")
    return text.format(amount=money(view.pack, move.amount))


def explain(reason: Reason, view: AuctionView) -> str:
    """Return why the expert would make a move, or nothing for an unknown reason."""
    pack = view.pack
    numbers, rounds = reason.numbers, reason.numbers.get("rounds", 0)
    sentence = {
        "open_low": _("Every bid is paid, even a losing one, so start with the least."),
        "small_gap": _(
            "The best product here should fetch only about {gain} more than the poorest, "
            "so spend little."
        ),
        "worth_bidding": _(
            "Product {product} should fetch about {gain} more than what you would get otherwise."
        ),
        "cannot_be_outbid": _("Nobody can take product {product} from you at this price."),
        "make_them_pay": _("To take product {product} from you, someone must bid {cost} or more."),
        "bid_is_enough": _(
            "As things stand you get product {product} without going higher, and every bid is paid."
        ),
        "too_dear": _(
            "Product {product} should fetch only about {gain} more, "
            "and would cost you at least {cost} more."
        ),
        "rivals_will_raise": _(
            "Someone can afford to go higher for product {product}, "
            "and you would pay your bid anyway."
        ),
        "over_budget": ngettext(
            "{cost} is a lot to bid when your {money} must last {rounds} round of buying.",
            "{cost} is a lot to bid when your {money} must last {rounds} rounds of buying.",
            rounds,
        ),
        "keep_for_later_rounds": ngettext(
            "Save money for the last round: a product sells for about {worth}.",
            "Save money for the {rounds} rounds to come: a product sells for about {worth}.",
            rounds,
        ),
        "sure_cheque": _("Whatever the others pick, this gets you at least {cheque}."),
        "just_enough": _(
            "Someone may pick product {product}, and this is your weakest product that beats it."
        ),
        "high_stakes": _(
            "The cheques run from {low} to {high}, so a strong product earns a lot now."
        ),
        "low_stakes": _(
            "From {low} to {high} is a smaller gap than usual, "
            "so keep your stronger products for later."
        ),
        "outmatched": _(
            "Someone holds a stronger product, so give up your weakest and keep the rest."
        ),
    }.get(reason.code, "")
    values = {key: money(pack, amount) for key, amount in numbers.items()}
    if "product" in numbers:
        values["product"] = named(pack, numbers["product"])
    return sentence.format_map(values | {"rounds": rounds})


# The lesson

_SECRET = "lesson 272"
"""It lays the products 6 and 1, then 4 and 3, then 5 and 2."""
_PRODUCTS = (2, 6, 8, 15, 22, 24)
_CHEQUES = (50, 10, 25, 20, 40, 5)


def lesson(usual: AuctionPack) -> Lesson:
    """Return the lesson. Whatever the learner bids, the last round's best is out of reach."""
    products = tuple(usual.products[worth - 1] for worth in _PRODUCTS)
    cheques = stacked(_SECRET, "cheques", _CHEQUES)
    steps = (
        LessonStep(
            _("First you buy. The highest bid takes the highest number, the house. Open with 2."),
            (Bid(2), Bid(1), Bid(3), Bid(4)),
        ),
        LessonStep(
            _("You were outbid. The house is far better than the pencil, so raise to 6."),
            (Bid(6), Bid(7), Bid(8)),
        ),
        LessonStep(
            _("Everyone must bid, and pays even if they lose. These two are alike: bid 1."),
            (Bid(1),),
        ),
        LessonStep(_("Pass. Your bid stands, and you get the football for just 1."), (Pass(),)),
        LessonStep(
            _("The last round of buying. Open low, and see what happens."), (Bid(1), Bid(2), Bid(3))
        ),
        LessonStep(
            _("You have too little money to beat that bid, so pass."), (Pass(),), shows="product 5"
        ),
        LessonStep(
            _("Now you sell. The best product takes the best cheque: play your house."), (Pick(6),)
        ),
        LessonStep(
            _("These cheques are alike, so save your good products: play the mug."),
            (Pick(2), Pick(3)),
        ),
        LessonStep(
            _("Both products are turned over at once. Play your last one."), (Pick(3), Pick(2))
        ),
    )
    return Lesson(
        _SECRET,
        evolve(usual, start_money=20, products=products, cheques=cheques),
        steps,
        (Bid(5), Pass(), Bid(2), Bid(13), Pick(5), Pick(4), Pick(1)),
        _(
            "That is the whole game: your cheques and your money are added up, "
            "and the richest wins."
        ),
    )
