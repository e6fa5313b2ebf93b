"""One shop: its sign and money, its board of tiles, and its way to the winning tile."""

from collections import Counter
from functools import partial

from textual.geometry import Region

from marketday.games.petshop.tui.layout import Fields, Layout
from marketday.language import Money
from marketday.presenter.names import shortened
from marketday.presenter.scene import Piece, Value, Zone
from marketday.screens.tui.boards import parts
from marketday.screens.tui.boards.canvas import Canvas
from marketday.screens.tui.boards.lettering import (
    cut,
    figure,
    first_fit,
    span,
    value_text,
)
from marketday.screens.tui.boards.parts import draw_seat
from marketday.screens.tui.boards.stage import Place, Stage, blend, during

_STRIPE = 4


def draw_shop(stage: Stage, layout: Layout, seat: int) -> None:
    canvas, shop, walls = stage.canvas, stage.zone(f"shop {seat}"), layout.walls(seat)
    if walls != layout.shop(seat):
        for x in range(walls.width):
            white = x // _STRIPE % 2
            glyph = "░" if white and not canvas.colour else "█"
            canvas.text(walls.x + x, walls.y - 1, glyph, "paper" if white else f"seat-{seat}")
    money = _money_shown(stage, shop)
    amount = f" {value_text(money, 13)} "
    draw_seat(stage, walls, seat, walls.width - span(amount) - 3)
    canvas.flush_right(walls.right - 1, walls.y, amount, "gold bold")
    _footer(stage, walls, shop, money if isinstance(money, int) else 0)
    cursor = stage.cursor.index if stage.cursor and stage.cursor.zone == shop.key else None
    used = max((at + 1 for at, tile in enumerate(shop.pieces) if tile), default=0)
    fields = layout.fields(seat, max(used, (cursor or 0) + 1), shop.size, cursor or 0)
    canvas.column_heights[shop.key] = fields.rows
    if cursor is None and used > fields.shown.stop:
        _stacks(stage, layout, shop, seat)
    else:
        _board(stage, fields, shop, cursor)


def _money_shown(stage: Stage, shop: Zone) -> Value:
    """During a sale, the money is counted up as the coins arrive."""
    money = shop.fields[0].value
    if not isinstance(money, Money):  # The player has yet to work it out.
        return money
    sales = [c for c in stage.zone("customer") if "sold" in c.marks and c.owner == shop.owner]
    takings = sum(card.number or 0 for card in sales)
    return Money(money.pack, money + blend(0, takings, during(stage.progress, 0.6, 0.95)))


def _board(stage: Stage, fields: Fields, shop: Zone, cursor: int | None) -> None:
    canvas, tall = stage.canvas, fields.row_height == 3
    serving = cursor is None and stage.scene.seats[shop.owner or 0].awaited
    for field in fields.shown:
        line, tile = fields.line(field), next(iter(shop.pieces[field:]), None)
        if field == cursor or fields.row_height > 1:
            slab(canvas, line, "gold" if field == cursor else "panel", tall=tall)
        canvas.centred(line, 0, "·", "faint")
        if tile:
            lit = field == cursor or (serving and "wanted" in tile.marks)
            stage.place(tile, line, partial(draw_tile, pitch=fields.row_height, lit=lit))
        if field == cursor:
            canvas.text(line.x - 1, line.y, "►", "gold bold")
        if shop.rearrange:
            canvas.mark(line.grow((tall, 0, tall, 0)), Place(shop.key, field))
    hidden = (tile for at, tile in enumerate(shop.pieces) if tile and at not in fields.shown)
    _count_hidden(stage, fields, len(list(hidden)))


def _stacks(stage: Stage, layout: Layout, shop: Zone, seat: int) -> None:
    """Show a stack of each kind, in a shop with too many tiles to name each one."""
    counts = Counter(tile.colour for tile in shop)
    tops = {tile.colour: tile for tile in reversed(list(shop))}
    kinds = sorted(tops.values(), key=lambda tile: tile.colour or 0)
    fields, serving = layout.fields(seat, len(kinds), len(kinds)), stage.scene.seats[seat].awaited
    for field, tile in zip(fields.shown, kinds, strict=False):
        lit, count = serving and "wanted" in tile.marks, counts[tile.colour]
        stack = partial(draw_tile, pitch=fields.row_height, lit=lit, count=count)
        stage.place(tile, fields.line(field), stack)
        if shop.rearrange:
            stage.canvas.mark(fields.line(field), Place(shop.key, shop.pieces.index(tile)))
    _count_hidden(stage, fields, sum(counts[tile.colour] for tile in kinds[len(fields.shown) :]))


def _count_hidden(stage: Stage, fields: Fields, hidden: int) -> None:
    """Say how many tiles there is no room for."""
    if hidden:
        more, room = f" +{hidden}", fields.region
        stage.canvas.text(room.right - len(more), room.bottom - 1, more, "ink bold", "surface")


def _footer(stage: Stage, walls: Region, shop: Zone, money: int) -> None:
    """Draw a bar that fills as the shop saves for the winning tile."""
    canvas, y, right = stage.canvas, walls.bottom - 1, walls.right - 1
    if shop.note:
        right = canvas.flush_right(right, y, f" {shop.note} ", "muted")
    owned = next((tile for tile in shop if "winning" in tile.marks), None)
    saving = shop.field("short")
    if (goal := owned or (saving.piece if saving else None)) is None:
        return
    length, name, cost = 10 if walls.width < 60 else 20, tile_name(stage, goal, 9), goal.number or 0
    room = right - walls.x - length - 4
    words = f"✓ {name}" if owned else first_fit(room, f"{name} {figure(cost, 6)}", figure(cost, 6))
    full = length if owned else min(length, length * money // max(cost, 1))
    x = canvas.text(walls.x + 1, y, " " + "■" * full, "gold")
    x = canvas.text(x, y, "□" * (length - full), "faint")
    canvas.text(x, y, f" {words} ", "gold bold" if owned else "muted")


def tile_name(stage: Stage, tile: Piece, width: int) -> str:
    """Return a name that fits, and is unlike that of any other kind of tile on the table."""
    if span(tile.label) <= width:
        return tile.label
    kinds = {p.colour: p.label for p in (*stage.scene.pieces(), tile) if p.colour is not None}
    colours = sorted(kinds)
    return shortened(tuple(map(kinds.__getitem__, colours)), width, cut)[
        colours.index(tile.colour or 0)
    ]


def tint(tile: Piece) -> str:
    return "white" if "winning" in tile.marks else parts.tint(tile)


def slab(canvas: Canvas, line: Region, ground: str, *, tall: bool) -> None:
    """Draw a blank tile. A tall one reaches half a row above and below its line."""
    canvas.fill(line, ground)
    if tall and canvas.colour:
        canvas.text(line.x, line.y - 1, "▄" * line.width, ground)
        canvas.text(line.x, line.y + 1, "▀" * line.width, ground)


def draw_tile(
    stage: Stage, line: Region, tile: Piece, *, pitch: int, lit: bool = False, count: int = 1
) -> None:
    """Draw a tile, or a stack of `count`. `pitch` is the rows from one tile to the next."""
    # Tiles on neighbouring lines touch, and two of a kind would melt into one.
    shade = " shaded" if pitch == 1 and line.y % 2 else ""
    slab(stage.canvas, line, "gold" if lit else tint(tile) + shade, tall=pitch == 3)
    times = f"{count}×" if count > 1 else ""
    name = times + tile_name(stage, tile, max(2, line.width - len(times)))
    bold = " bold" if "winning" in tile.marks else ""
    stage.canvas.centred(line, 0, name, "ground bold" if lit else f"paper-ink{bold}")
