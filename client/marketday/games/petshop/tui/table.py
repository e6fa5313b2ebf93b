"""The whole picture: shops, felt, and whatever is in the air between them."""

from attrs import frozen
from textual.geometry import Region

from marketday.games.petshop.tui.celebration import draw_celebration
from marketday.games.petshop.tui.customers import draw_customers, order_line
from marketday.games.petshop.tui.layout import Layout
from marketday.games.petshop.tui.price_list import Shelves, draw_price_list
from marketday.games.petshop.tui.shop import (
    Arranging,
    changed_fields,
    draw_shop,
    fields_of,
    tile_in,
    till,
)
from marketday.games.petshop.tui.tiles import draw_tile
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.motion import during, glide, middle
from marketday.screens.tui.boards.paint.pieces import coins
from marketday.screens.tui.boards.paint.scene import Scene
from marketday_protocol.games.petshop import (
    CustomerDrawn,
    PetShopView,
    Rearranged,
    Sold,
    TileBought,
)
from marketday_protocol.model import GameOver, Move


@frozen
class Pointer:
    """What the player is pointing at."""

    tile: int | None = None
    """An index in the price list, or None for the Done button."""
    answer: Move | None = None
    """To a customer: sell or pass."""
    arranging: Arranging | None = None
    browsing: bool = False
    """The price list has been called up while the customers come."""


def shows_prices(scene: Scene[PetShopView], pointer: Pointer) -> bool:
    buying = scene.view.stage == "buying" and not isinstance(scene.event, CustomerDrawn)
    return buying or pointer.browsing


def draw_table(canvas: Canvas, scene: Scene[PetShopView], area: Region, pointer: Pointer) -> None:
    view, layout = scene.view, Layout.of(area, scene.view)
    for seat in range(view.seats):
        draw_shop(canvas, scene, layout, seat, pointer.arranging if seat == view.seat else None)
    canvas.fill(layout.felt, "felt")
    result = scene.event if isinstance(scene.event, GameOver) else view.result
    if result and result.winners:
        draw_celebration(canvas, scene, area)
    elif shows_prices(scene, pointer):
        draw_price_list(canvas, scene, layout.felt, pointer.tile, active=not pointer.arranging)
    else:
        draw_customers(canvas, scene, layout, None if pointer.arranging else pointer.answer)
    match scene.event:
        case TileBought() as purchase:
            _purchase(canvas, scene, layout, purchase, pointer)
        case Sold() as sale:
            _sale(canvas, scene, layout, sale)
        case Rearranged() as swap:
            _swap(canvas, scene, layout, swap, pointer)


def _purchase(
    canvas: Canvas, scene: Scene[PetShopView], layout: Layout, bought: TileBought, pointer: Pointer
) -> None:
    pack = scene.view.pack
    shelves = Shelves.on(layout.felt, len(pack.tiles), pointer.tile or 0)
    shelf = shelves.line(pack.places[bought.tile]).crop_size((12, 1))
    fields = fields_of(scene, layout, bought.seat)
    for field in changed_fields(scene, bought.seat)[:1]:
        line = glide(shelf, fields.line(field), scene.progress)
        draw_tile(canvas, line, pack, bought.tile, fields.row_height)


def _sale(canvas: Canvas, scene: Scene[PetShopView], layout: Layout, sale: Sold) -> None:
    card, fields = layout.card(sale.seat), fields_of(scene, layout, sale.seat)
    if (flight := during(scene.progress, 0, 0.45)) < 1:
        for field in changed_fields(scene, sale.seat):
            if (tile := tile_in(scene.view, sale.seat, field)) and tile in sale.tiles:
                order = order_line(card, sale.tiles.index(tile), len(sale.tiles))
                line = glide(fields.line(field), order, flight)
                draw_tile(canvas, line, scene.view.pack, tile, pitch=1, lit=True)
    coins(canvas, middle(card), till(layout, sale.seat), during(scene.progress, 0.35, 0.95))


def _swap(
    canvas: Canvas, scene: Scene[PetShopView], layout: Layout, swap: Rearranged, pointer: Pointer
) -> None:
    own = pointer.arranging if swap.seat == scene.view.seat else None
    fields = fields_of(scene, layout, swap.seat, own.cursor if own else 0)
    for start, end in ((swap.to, swap.field), (swap.field, swap.to)):
        if tile := tile_in(scene.view, swap.seat, start):
            line = glide(fields.line(start), fields.line(end), scene.progress)
            draw_tile(canvas, line, scene.view.pack, tile, fields.row_height)
