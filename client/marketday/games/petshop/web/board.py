"""What the Pet Shop's template needs worked out."""

from collections import Counter
from collections.abc import Sequence

from attrs import frozen

from marketday.games.petshop import figures, words
from marketday.language import _
from marketday.presenter.table.state import TableState
from marketday.screens.web.boards.board import Board, Moment, Scene
from marketday_protocol.games.petshop import (
    Buy,
    CustomerLeft,
    Done,
    PetShopView,
    Rearrange,
    Sell,
    Sold,
    Tile,
)
from marketday_protocol.model import Event, Move, Prompt

_FACES = 6


@frozen
class Offer:
    """A line of the price list."""

    tile: Tile
    move: Buy
    pays: int
    """The most that a customer pays for this tile alone."""
    obstacle: words.Obstacle | None


class PetShopBoard(Board):
    template = "petshop/web/board.html"
    ways_out = (Done(),)
    rearrange = Rearrange
    score_sheet = staticmethod(figures.score_sheet)

    def heading(self, scene: Scene) -> str:
        if scene.view.last_round:
            return _("This is the last round.")
        return _("Round {round}").format(round=scene.view.round)

    def default_move(self, prompt: Prompt) -> Move:
        return next((move for move in (Done(), Sell()) if prompt.allows(move)), prompt.legal[0])

    def other_move(self, scene: Scene) -> Move | None:
        if scene.prompt and scene.view.customer:
            return next((move for move in scene.prompt.legal if move != scene.chosen), None)
        return super().other_move(scene)

    def pages(self, state: TableState) -> dict[str, tuple[str, str]]:
        own = {"arrange": (_("Arrange my shop"), "swap")} if state.me and state.playing else {}
        return {"prices": (_("Price list"), "cart")} | own

    def moment(self, before: PetShopView, events: Sequence[Event]) -> Moment | None:
        for event in events:
            if isinstance(event, Sold):
                wins = before.pack.winning_tile in event.tiles
                return Moment(before, (event,), 2.5 if wins else 1.1, "sale")
            if isinstance(event, CustomerLeft):
                return Moment(before, (event,), 0.6)
        return None

    def offers(self, view: PetShopView) -> list[Offer]:
        cards = sorted(view.pack.customers, key=lambda card: card.pays)
        pays = {card.wants: card.pays for card in cards}
        return [
            Offer(tile, Buy(tile.id), pays.get((tile.id,), 0), words.obstacle(view, tile))
            for tile in view.pack.tiles
        ]

    def shelf(self, scene: Scene, seat: int) -> list[tuple[Tile, int, bool]]:
        """Each tile in a shop, which of its kind it is, and whether the customer wants it."""
        view: PetShopView = scene.view
        wants = view.customer.wants if view.customer else ()
        seen: Counter[str] = Counter()
        tiles = []
        for tile in view.tiles(seat):
            seen[tile] += 1
            tiles.append((view.pack.tile(tile), seen[tile], seen[tile] <= wants.count(tile)))
        return tiles

    def wanted(self, view: PetShopView, holder: int) -> list[tuple[Tile, bool]]:
        """Each tile on the customer's card, and whether its holder has one for it."""
        held, tiles = Counter(view.tiles(holder)), []
        for tile in view.customer.wants if view.customer else ():
            tiles.append((view.pack.tile(tile), held[tile] > 0))
            held[tile] -= 1
        return tiles

    def face(self, view: PetShopView) -> str:
        """The same card always has the same face."""
        cards = view.pack.customers
        place = cards.index(view.customer) if view.customer in cards else 0
        return f"customers-{place % _FACES + 1}"
