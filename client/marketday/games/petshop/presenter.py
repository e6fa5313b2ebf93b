"""The Pet Shop's sentences."""

from collections.abc import Sequence

from marketday.games.petshop import hints, lesson, rules
from marketday.games.petshop.figures import obstacle, standing_moves
from marketday.games.petshop.tiles import counted
from marketday.language import _, money, ngettext
from marketday.presenter.description import GamePresenter, HouseRule, Section, no_or_yes
from marketday.presenter.lesson import Lesson
from marketday_protocol.analysis import Reason
from marketday_protocol.games.petshop import (
    Buy,
    BuyingDone,
    CardPassed,
    CustomerDrawn,
    CustomerLeft,
    Done,
    PetShopPack,
    PetShopView,
    Rearranged,
    RoundStarted,
    Sell,
    Sold,
    TileBought,
)
from marketday_protocol.model import Event, Move, Pass, Prompt


class PetShopPresenter(GamePresenter[PetShopView]):
    @property
    def title(self) -> str:
        return _("The Pet Shop")

    @property
    def summary(self) -> str:
        return _("Run a shop, and be the first to sell the white cockatoo. For 2 to 4 players.")

    @property
    def score_name(self) -> str:
        return _("Money and tiles")

    @property
    def house_rules(self) -> dict[str, HouseRule]:
        return {
            "cockatoos": HouseRule(
                _("Cockatoos"),
                _("With only one in stock, players buy in turn."),
                {"enough": _("enough for all"), "one": _("only one")},
            ),
            "may_decline": HouseRule(
                _("May decline"), _("A shop that could sell may pass the card on."), no_or_yes()
            ),
            "reshuffle": HouseRule(
                _("Reshuffle"), _("The customers are shuffled each time round."), no_or_yes()
            ),
        }

    @property
    def who_starts(self) -> str:
        return _("The youngest starts. If nobody is named, lots are drawn.")

    def describe(self, move: Move, view: PetShopView) -> str:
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

    def last_move(
        self, view: PetShopView, events: Sequence[Event], seat: int, forced: bool
    ) -> Move | None:
        match [event for event in standing_moves(view, events) if event.seat == seat][-1:]:
            case [TileBought(tile=tile)]:
                return Buy(tile)
            case [event] if not forced:
                return {BuyingDone: Done(), Sold: Sell()}.get(type(event), Pass())
        return None

    def turn(self, view: PetShopView, prompt: Prompt) -> str:
        if view.customer is None:
            if len(prompt.legal) == 1:
                return _("Your turn: you can buy nothing more.")
            return _("Your turn: buy tiles for your shop.")
        text = (
            _("Your turn: you can sell {tiles} for {amount}.")
            if prompt.allows(Sell())
            else _("Your turn: the customer wants {tiles}, which you do not have.")
        )
        tiles, amount = counted(view.pack, view.customer.wants), view.customer.pays
        return text.format(tiles=tiles, amount=money(view.pack, amount))

    def waiting(self, view: PetShopView, names: str) -> str:
        if not view.to_move:
            return _("The next customer is on the way.")
        if view.stage == "customers":
            return _("The customer is at {name}'s shop.").format(name=names)
        text = ngettext("{names} is buying.", "{names} are buying.", len(view.to_move))
        return text.format(names=names)

    def why_not(self, move: Move, view: PetShopView, prompt: Prompt) -> str:
        if view.stage == "customers":
            if isinstance(move, Sell):
                return _("Your shop does not have all that the customer wants.")
            if isinstance(move, Pass):
                return _("A shop that can sell must sell.")
            return _("Buying is over for this round.")
        if not isinstance(move, Buy):
            return _("The customers come when everyone has finished buying.")
        found = move.tile in view.pack.places and obstacle(view, view.pack.tile(move.tile))
        return found.sentence if found else _("You cannot make that move now.")

    def slip(self, move: Move, view: PetShopView, prompt: Prompt) -> str:
        if not isinstance(move, Done) or view.bought[view.me] or len(prompt.legal) == 1:
            return ""
        text = _("You have {money} and have bought nothing this round.")
        return text.format(money=money(view.pack, view.money[view.me]))

    def explain(self, reason: Reason, view: PetShopView) -> str:
        return hints.explain(reason, view.pack)

    def lesson(self, usual: PetShopPack) -> Lesson:
        return lesson.lesson(usual)

    def worth(self, view: PetShopView) -> tuple[int, ...]:
        """Money, and tiles at list price."""
        return tuple(map(view.worth, range(view.seats)))

    def is_last_round(self, view: PetShopView) -> bool:
        return view.last_round

    def _narrate(self, event: Event, view: PetShopView, names: Sequence[str]) -> str:
        pack = view.pack
        match event:
            case RoundStarted(round, starter):
                return _("Round {round} begins, and {name} will draw the first customer.").format(
                    round=round, name=names[starter]
                )
            case TileBought(seat, tile, price):
                return _("{name} buys {tiles} for {amount}.").format(
                    name=names[seat], tiles=counted(pack, [tile]), amount=money(pack, price)
                )
            case BuyingDone(seat):
                return _("{name} has finished buying.").format(name=names[seat])
            case CustomerDrawn(seat, wants, pays):
                return _("{name} draws a customer who wants {tiles} and pays {amount}.").format(
                    name=names[seat], tiles=counted(pack, wants), amount=money(pack, pays)
                )
            case CardPassed(seat):
                return _("{name} passes the card on.").format(name=names[seat])
            case Sold(seat, tiles, amount):
                return _("{name} sells {tiles} for {amount}.").format(
                    name=names[seat], tiles=counted(pack, tiles), amount=money(pack, amount)
                )
            case CustomerLeft():
                return _("The customer leaves empty-handed.")
            case Rearranged(seat):
                return _("{name} rearranges the shop.").format(name=names[seat])
        return ""

    def _printed_rules(self, pack: PetShopPack) -> tuple[Section, ...]:
        return rules.sections(pack)
