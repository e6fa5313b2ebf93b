"""One shop: its sign and money, its board of fields, and its way to the winning tile."""

from collections import Counter

from attrs import frozen
from textual.geometry import Offset, Region

from marketday.games.petshop.tui.layout import Fields, Layout
from marketday.games.petshop.tui.tiles import draw_tile, slab, tile_name
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import figure, first_fit, price, span
from marketday.screens.tui.boards.paint.motion import blend, during
from marketday.screens.tui.boards.paint.scene import Scene
from marketday.screens.tui.boards.paint.seat import seat_badges, seat_frame
from marketday_protocol.games.petshop import PetShopView, Rearranged, Sold, TileBought

_STRIPE = 4


@frozen
class ShopField:
    """A field of the viewer's own board, as the target of a click."""

    number: int


@frozen
class Arranging:
    cursor: int = 0
    lifted: int | None = None


def tile_in(view: PetShopView, seat: int, field: int) -> str | None:
    shop = view.shops[seat]
    return shop[field] if field < len(shop) else None


def fields_of(scene: Scene[PetShopView], layout: Layout, seat: int, cursor: int = 0) -> Fields:
    used = max(len(scene.view.shops[seat]), len(scene.outcome.shops[seat]), cursor + 1)
    return layout.fields(seat, used, scene.view.pack.fields, cursor)


def changed_fields(scene: Scene[PetShopView], seat: int) -> list[int]:
    """The fields that this step fills, empties or swaps."""
    before, after = scene.view, scene.outcome
    used = max(len(before.shops[seat]), len(after.shops[seat]))
    return [n for n in range(used) if tile_in(before, seat, n) != tile_in(after, seat, n)]


def till(layout: Layout, seat: int) -> Offset:
    """Where a shop's money is written."""
    return layout.walls(seat).top_right - Offset(6, 0)


def draw_shop(
    canvas: Canvas,
    scene: Scene[PetShopView],
    layout: Layout,
    seat: int,
    arranging: Arranging | None,
) -> None:
    walls, money = layout.walls(seat), _money_shown(scene, seat)
    if walls != layout.shop(seat):
        _awning(canvas, layout.shop(seat), seat)
    amount = f" {price(scene.view.pack, money, 13)} "
    room = walls.width - span(amount) - 4
    badges = sum(span(words) + 2 for words, _ink in scene.badges(seat)[:1])
    x = seat_frame(canvas, walls, scene, seat, room - badges)
    seat_badges(canvas, Region(x, walls.y, walls.x + room + 2 - x, 1), scene, seat)
    canvas.flush_right(walls.right - 1, walls.y, amount, "gold bold")
    _board(canvas, scene, layout, seat, arranging)
    _footer(canvas, scene, walls, seat, money)


def _money_shown(scene: Scene[PetShopView], seat: int) -> int:
    money = scene.view.money[seat]
    match scene.event:
        case Sold(seller, _tiles, amount) if seller == seat:
            return blend(money, money + amount, during(scene.progress, 0.6, 0.95))
        case TileBought(buyer, _tile, cost) if buyer == seat:
            return money - cost
    return money


def _awning(canvas: Canvas, shop: Region, seat: int) -> None:
    for x in range(shop.width):
        white = x // _STRIPE % 2
        glyph = "░" if white and not canvas.colour else "█"
        canvas.text(shop.x + x, shop.y, glyph, "paper" if white else f"seat-{seat}")


def _board(
    canvas: Canvas,
    scene: Scene[PetShopView],
    layout: Layout,
    seat: int,
    arranging: Arranging | None,
) -> None:
    view = scene.view
    fields = fields_of(scene, layout, seat, arranging.cursor if arranging else 0)
    if arranging is None and any(view.shops[seat][fields.shown.stop :]):
        _stacks(canvas, view, layout, seat)
        return
    tall = fields.row_height == 3
    moving = changed_fields(scene, seat) if isinstance(scene.event, Sold | Rearranged) else []
    lit = {arranging.cursor} if arranging else _wanted_fields(view, seat)
    # A lifted tile is shown where it would be put down.
    swapped = {}
    if arranging and arranging.lifted is not None:
        swapped = {arranging.cursor: arranging.lifted, arranging.lifted: arranging.cursor}
    for field in fields.shown:
        line, tile = fields.line(field), tile_in(view, seat, swapped.get(field, field))
        if tile and field not in moving:
            draw_tile(canvas, line, view.pack, tile, fields.row_height, lit=field in lit)
        else:
            if arranging and field in lit:
                slab(canvas, line, "gold", tall=tall)
            elif fields.row_height > 1:
                slab(canvas, line, "panel", tall=tall)
            canvas.centred(line, 0, "·", "faint")
        if seat == view.seat:
            canvas.mark(line.grow((tall, 0, tall, 0)), ShopField(field))
    if arranging:
        line = fields.line(arranging.cursor)
        canvas.text(line.x - 1, line.y, "►", "gold bold")
    out_of_sight = (tile for at, tile in enumerate(view.shops[seat]) if at not in fields.shown)
    _count_hidden(canvas, fields, sum(map(bool, out_of_sight)))


def _stacks(canvas: Canvas, view: PetShopView, layout: Layout, seat: int) -> None:
    """A shop with too many tiles to name each one shows a stack of each kind."""
    shop = view.shops[seat]
    counts = Counter(tile for tile in shop if tile)
    kinds = sorted(counts, key=view.pack.places.__getitem__)
    wanted = {shop[field] for field in _wanted_fields(view, seat)}
    fields = layout.fields(seat, len(kinds), len(kinds))
    for field, tile in zip(fields.shown, kinds, strict=False):
        line, pitch = fields.line(field), fields.row_height
        draw_tile(canvas, line, view.pack, tile, pitch, lit=tile in wanted, count=counts[tile])
        if seat == view.seat:
            canvas.mark(line, ShopField(shop.index(tile)))
    _count_hidden(canvas, fields, sum(counts[tile] for tile in kinds[len(fields.shown) :]))


def _count_hidden(canvas: Canvas, fields: Fields, hidden: int) -> None:
    """Say how many tiles there is no room for."""
    if hidden:
        more, room = f" +{hidden}", fields.region
        canvas.text(room.right - len(more), room.bottom - 1, more, "ink bold", "surface")


def _wanted_fields(view: PetShopView, seat: int) -> set[int]:
    """The tiles that the holder of the card has for its customer."""
    if view.customer is None or seat not in view.to_move:
        return set()
    return {
        field
        for tile, count in Counter(view.customer.wants).items()
        for field in [n for n, held in enumerate(view.shops[seat]) if held == tile][:count]
    }


def _footer(
    canvas: Canvas, scene: Scene[PetShopView], walls: Region, seat: int, money: int
) -> None:
    view, y, right = scene.view, walls.bottom - 1, walls.right - 1
    if status := _status(view, seat):
        right = canvas.flush_right(right, y, f" {status} ", "muted")
    pack = view.pack
    cost = pack.tile(pack.winning_tile).price
    owned = pack.winning_tile in view.shops[seat] or _has_won(view, seat)
    length = 10 if walls.width < 60 else 20
    name = tile_name(pack, pack.winning_tile, 9)
    room = right - walls.x - length - 4
    goal = f"✓ {name}" if owned else first_fit(room, f"{name} {figure(cost, 6)}", figure(cost, 6))
    full = length if owned else min(length, length * money // max(cost, 1))
    x = canvas.text(walls.x + 1, y, " " + "■" * full, "gold")
    x = canvas.text(x, y, "□" * (length - full), "faint")
    canvas.text(x, y, f" {goal} ", "gold bold" if owned else "muted")


def _has_won(view: PetShopView, seat: int) -> bool:
    return view.result is not None and seat in view.result.winners


def _status(view: PetShopView, seat: int) -> str:
    if view.stage == "buying" and seat in view.to_move:
        return _("buying")
    if view.stage == "buying":
        to_come = view.in_turn and view.to_move and not _is_before(view, view.starter, seat)
        return "" if to_come else _("done")
    if view.drawer is not None and view.to_move and _is_before(view, view.drawer, seat):
        return _("passed")
    return ""


def _is_before(view: PetShopView, first: int, seat: int) -> bool:
    """Whether, going round from `first`, the turn has already been past `seat`."""
    return (seat - first) % view.seats < (view.to_move[0] - first) % view.seats
