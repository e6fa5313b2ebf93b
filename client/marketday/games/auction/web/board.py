"""What the Auction's template needs worked out."""

from collections.abc import Sequence

from attrs import frozen

from marketday.games.auction import figures, words
from marketday.language import _
from marketday.screens.web.boards.board import Board, Moment, Scene
from marketday_protocol.games.auction import (
    AuctionView,
    Bid,
    Bids,
    ChallengeDrawn,
    Pick,
    ProductBought,
    Revealed,
    Sale,
)
from marketday_protocol.model import Event, Move, Pass, Prompt


@frozen
class Lot:
    """A product on offer, and the bid that would take it."""

    product: int
    seat: int | None
    amount: int
    cheapest: Bid | None
    """The lowest bid with which the viewer would take it."""


@frozen
class Dial:
    """The legal bids, as places among the prompt's moves."""

    last: int
    place: int
    lower: Move | None
    higher: Move | None


class AuctionBoard(Board):
    template = "auction/web/board.html"
    ways_out = (Pass(),)
    pick = Pick
    named = staticmethod(words.named)
    challenge_text = staticmethod(words.challenge_text)

    def heading(self, scene: Scene) -> str:
        if scene.view.stage == "over":
            return _("The result")
        # A moment belongs to the round before the one that its move laid out.
        cut = max(
            (at for at, event in enumerate(scene.history) if event in scene.moment), default=None
        )
        return figures.round_title(scene.view, scene.view.stage, scene.history[:cut])

    def default_move(self, prompt: Prompt) -> Move:
        return Pass() if prompt.allows(Pass()) else prompt.moves()[0]

    def moment(self, before: AuctionView, events: Sequence[Event]) -> Moment | None:
        if revealed := tuple(e for e in events if isinstance(e, Revealed | ChallengeDrawn)):
            rule = _("The best product takes the best cheque.")
            return Moment(before, revealed, 2.6 if len(revealed) == 1 else 6, "sale", rule)
        if bought := tuple(event for event in events if isinstance(event, ProductBought)):
            return Moment(before, bought, 1.5, "gavel")
        return None

    def is_secret(self, prompt: Prompt) -> bool:
        return isinstance(prompt.legal[0], Pick)

    def lots(self, scene: Scene) -> list[Lot]:
        view: AuctionView = scene.view
        bids = list(view.bids)
        for bought in scene.moment:
            if isinstance(bought, ProductBought):
                bids[bought.seat] = bought.price
        by_rank = {rank: seat for seat, rank in figures.ranks(bids).items()}
        # Only the lowest of a range, or one above a standing bid, can be the cheapest for a rank.
        amounts = {*(bid + 1 for bid in bids), *(_lowest(scene.prompt) if scene.prompt else ())}
        legal = [Bid(n) for n in sorted(amounts) if scene.prompt and scene.prompt.allows(Bid(n))]
        cheapest = {figures.would_take(view, bid.amount): bid for bid in reversed(legal)}
        return [
            Lot(
                product,
                by_rank.get(rank),
                bids[by_rank[rank]] if rank in by_rank else 0,
                cheapest.get(product),
            )
            for rank, product in enumerate(view.products)
        ]

    def aimed_at(self, scene: Scene) -> int | None:
        """The product that the chosen bid would take."""
        bid = scene.chosen
        return figures.would_take(scene.view, bid.amount) if isinstance(bid, Bid) else None

    def picked(self, view: AuctionView) -> list[int]:
        """The seats whose product lies face down."""
        sellers = [
            seat for seat in range(view.seats) if view.stage == "selling" and view.hand(seat)
        ]
        return [seat for seat in sellers if seat not in view.to_move]

    def hand(self, scene: Scene, seat: int) -> list[int]:
        """Without the product that has just been turned over."""
        sold = {sale.product for sale in self.sales(scene)}
        return [product for product in scene.view.hand(seat) if product not in sold]

    def sales(self, scene: Scene) -> tuple[Sale, ...]:
        return next((event.sales for event in scene.moment if isinstance(event, Revealed)), ())

    def dial(self, scene: Scene) -> Dial | None:
        bids = [m for m in scene.prompt.moves() if isinstance(m, Bid)] if scene.prompt else []
        if not bids or scene.prompt is None:
            return None
        if not isinstance(scene.chosen, Bid):
            return Dial(len(bids) - 1, 0, None, bids[0])
        place = bids.index(scene.chosen)
        below: Move | None = Pass() if scene.prompt.allows(Pass()) else None
        above = bids[place + 1] if place + 1 < len(bids) else None
        return Dial(len(bids) - 1, place, bids[place - 1] if place else below, above)


def _lowest(prompt: Prompt) -> list[int]:
    return [entry.low for entry in prompt.legal if isinstance(entry, Bids)]
