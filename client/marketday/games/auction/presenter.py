"""The Auction's sentences."""

from collections.abc import Sequence

from marketday.games.auction import hints, lesson, rules
from marketday.games.auction.figures import challenge_text, named
from marketday.language import _, all_of, money, ngettext
from marketday.presenter.description import GamePresenter, HouseRule, Section, no_or_yes
from marketday.presenter.lesson import Lesson
from marketday_protocol.analysis import Reason
from marketday_protocol.games.auction import (
    AuctionPack,
    AuctionView,
    Bid,
    BidMade,
    Bids,
    ChallengeDrawn,
    ChequesLaid,
    Passed,
    Pick,
    Picked,
    ProductBought,
    ProductsLaid,
    Revealed,
    Sale,
    SatOut,
)
from marketday_protocol.model import Event, Move, Pass, Prompt


class AuctionPresenter(GamePresenter[AuctionView]):
    @property
    def title(self) -> str:
        return _("The Auction")

    @property
    def summary(self) -> str:
        return _("Buy cheaply, sell well, and end up the richest. For 2 to 6 players.")

    @property
    def score_name(self) -> str:
        return _("Total")

    @property
    def house_rules(self) -> dict[str, HouseRule]:
        return {
            "raise_over": HouseRule(
                _("Raise over"),
                _("Which bid a new bid must beat."),
                {"any": _("any higher bid"), "highest": _("the highest bid")},
            ),
            "cheques": HouseRule(
                _("Cheques laid"),
                _("How many cheques are laid once someone has sold out."),
                {"per_player": _("one per player"), "per_seller": _("one per seller")},
            ),
            "challenges": HouseRule(
                _("Challenge cards"), _("At the end, everyone draws a gain or a cost."), no_or_yes()
            ),
        }

    def describe(self, move: Move, view: AuctionView) -> str:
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

    def last_move(
        self, view: AuctionView, events: Sequence[Event], seat: int, forced: bool
    ) -> Move | None:
        if view.out[seat]:
            return None if forced else Pass()
        return Bid(view.bids[seat])

    def turn(self, view: AuctionView, prompt: Prompt) -> str:
        if view.stage == "selling":
            return _("Your turn: put a product face down.")
        if not any(view.bids):
            return _("Your turn: open the bidding.")
        if not prompt.allows(Pass()):
            return _("Your turn: you must bid, higher or lower.")
        if len(prompt.legal) == 1:
            return _("Your turn: you cannot afford to raise.")
        return _("Your turn: raise your bid, or pass.")

    def waiting(self, view: AuctionView, names: str) -> str:
        if not view.to_move:
            return _("The round is being settled.")
        if view.stage == "buying":
            return _("It is {name}'s turn to bid.").format(name=names)
        text = ngettext("{names} is choosing.", "{names} are choosing.", len(view.to_move))
        return text.format(names=names)

    def why_not(self, move: Move, view: AuctionView, prompt: Prompt) -> str:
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

    def slip(self, move: Move, view: AuctionView, prompt: Prompt) -> str:
        if not isinstance(move, Bid):
            return ""
        top, purse = max(view.bids), view.money[view.me]
        if move.amount - top < max(purse / 3, view.pack.start_money / 6, 2):
            return ""
        text = _("{amount} is far more than you need to bid, and you pay it whatever happens.")
        return text.format(amount=money(view.pack, move.amount))

    def explain(self, reason: Reason, view: AuctionView) -> str:
        return hints.explain(reason, view.pack)

    def lesson(self, usual: AuctionPack) -> Lesson:
        return lesson.lesson(usual)

    def round_name(self, view: AuctionView) -> str:
        if view.stage != "selling":
            return super().round_name(view)
        done = max(len(row) - len(view.hand(seat)) for seat, row in enumerate(view.sheet))
        return _("Round {round} (selling round {selling})").format(
            round=view.round, selling=done + 1
        )

    def worth(self, view: AuctionView) -> tuple[int, ...]:
        """A product counts at the price paid for it until it is sold."""
        return tuple(
            view.total(seat) + sum(entry.price for entry in entries if entry.cheque is None)
            for seat, entries in enumerate(view.sheet)
        )

    def _narrate(self, event: Event, view: AuctionView, names: Sequence[str]) -> str:
        pack = view.pack
        match event:
            case ProductsLaid(products, opener):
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
            case BidMade(seat, amount):
                return _("{name} bids {amount}.").format(
                    name=names[seat], amount=money(pack, amount)
                )
            case Passed(seat):
                return _("{name} passes.").format(name=names[seat])
            case SatOut(seat):
                return _(
                    "Every amount that {name} can pay has been bid, "
                    "so they sit out and the poorest product leaves."
                ).format(name=names[seat])
            case ProductBought(seat, product, price):
                return _("{name} gets product {product} for {amount}.").format(
                    name=names[seat], product=named(pack, product), amount=money(pack, price)
                )
            case ChequesLaid(cheques):
                return _("Cheques on the table: {cheques}.").format(
                    cheques=all_of(money(pack, cheque) for cheque in cheques)
                )
            case Picked(seat):
                return _("{name} puts a product face down.").format(name=names[seat])
            case Revealed(sales):
                told = (_sale(sale, pack, names) for sale in sales)
                sellers = {sale.seat for sale in sales}
                idle = [name for seat, name in enumerate(names) if seat not in sellers]
                out = ngettext(
                    "{names} has nothing to sell.", "{names} have nothing to sell.", len(idle)
                )
                last = [out.format(names=all_of(idle))] if idle else []
                return " ".join((_("The products are turned over."), *told, *last))
            case ChallengeDrawn():
                return _challenge(event, pack, names[event.seat])
        return ""

    def _printed_rules(self, pack: AuctionPack) -> tuple[Section, ...]:
        return rules.sections(pack)


def _sale(sale: Sale, pack: AuctionPack, names: Sequence[str]) -> str:
    return _("{name} sells product {product} for {amount}.").format(
        name=names[sale.seat], product=named(pack, sale.product), amount=money(pack, sale.cheque)
    )


def _challenge(drawn: ChallengeDrawn, pack: AuctionPack, name: str) -> str:
    text = challenge_text(pack, drawn)
    sentence = (
        _('{name} draws a challenge and pays {amount}: "{text}"')
        if drawn.amount < 0
        else _('{name} draws a challenge and gains {amount}: "{text}"')
    )
    return sentence.format(name=name, amount=money(pack, abs(drawn.amount)), text=text)
