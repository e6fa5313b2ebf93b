"""The price list: what each tile costs and fetches, and why some cannot be bought."""

from math import ceil

from attrs import frozen
from textual.geometry import Offset, Region

from marketday.games.petshop.tui.tiles import tile_name, tint
from marketday.games.petshop.words import obstacle
from marketday.language import _, label, money
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import figure, first_fit, fit, span
from marketday.screens.tui.boards.paint.motion import window
from marketday.screens.tui.boards.paint.pieces import button, page_arrows
from marketday.screens.tui.boards.paint.scene import Scene
from marketday_protocol.games.petshop import Buy, Done, PetShopPack, PetShopView, Tile

_COLUMN, _NOTE = 26, 10


@frozen
class Shelves:
    """The list's grid, which is read down the columns and takes pages if it must."""

    region: Region
    rows: int
    row_height: int
    columns: range

    @staticmethod
    def on(felt: Region, count: int, focus: int) -> "Shelves":
        above, below = 1 + (felt.height >= 9) + (felt.height >= 12), 1 + (felt.height >= 10)
        side = 1 + (felt.width >= 100)
        region = felt.shrink((above, side, below, side))
        fitting = max(2, min(4, region.width // _COLUMN))
        rows = min(region.height, ceil(count / fitting))
        row_height = max(1, min(3, (region.height + 1) // rows))
        return Shelves(region, rows, row_height, window(ceil(count / rows), fitting, focus // rows))

    def line(self, index: int) -> Region:
        column, row = divmod(index, self.rows)
        column = max(0, min(column, self.columns[-1]) - self.columns.start)
        width = min(40, self.region.width // len(self.columns))
        x, y = self.region.x + column * width, self.region.y + row * self.row_height
        return Region(x, y, width, 1)


def draw_price_list(
    canvas: Canvas, scene: Scene[PetShopView], felt: Region, cursor: int | None, *, active: bool
) -> None:
    """`cursor` is a place in the list, or None for the Done button."""
    view, tiles = scene.view, scene.view.pack.tiles
    shelves = Shelves.on(felt, len(tiles), cursor or 0)
    top, bottom = felt.y + (felt.height >= 12), felt.bottom - 1
    _heading(canvas, scene, shelves.region, top, on_done=active and cursor is None)
    longest = max(span(label(tile.name)) for tile in tiles)
    digits = max(span(figure(tile.price, 5)) for tile in tiles)
    for index, tile in enumerate(tiles):
        if index // shelves.rows in shelves.columns:
            _entry(canvas, view, shelves, (longest, digits), tile, active and index == cursor)
    columns = [Buy(tile.id) for tile in tiles[:: shelves.rows]]
    page_arrows(canvas, felt, shelves.columns, columns)
    line = Region(shelves.region.x + 1, bottom, shelves.region.width - 1, 1)
    if cursor is not None:
        _demand(canvas, view.pack, line, tiles[cursor])
    elif not all(obstacle(view, tile) for tile in tiles):
        legend = _("Beside each price: what a customer pays for that tile alone.")
        canvas.text(line.x, line.y, fit(legend, line.width), "felt-ink")


def _heading(
    canvas: Canvas, scene: Scene[PetShopView], list_: Region, y: int, *, on_done: bool
) -> None:
    view, x = scene.view, list_.x + 1
    title = _("Round {round} · Price list").format(round=view.round)
    if view.stage != "buying" or view.seat not in view.to_move:
        canvas.text(x, y, title, "ink bold")
        return
    x = button(canvas, Offset(x, y), _("Done"), Done(), chosen=on_done)
    bought, limit = view.bought[view.me], view.pack.buys_per_round
    tally = _("{count} of {limit} bought").format(count=bought, limit=limit)
    pips = "●" * bought + "○" * (limit - bought) if limit <= 8 else ""
    canvas.text(canvas.text(x + 2, y, pips, "gold") + 1, y, tally, "felt-ink")
    canvas.flush_right(list_.right - 1, y, title, "ink bold")


def _entry(
    canvas: Canvas,
    view: PetShopView,
    shelves: Shelves,
    widths: tuple[int, int],
    tile: Tile,
    chosen: bool,
) -> None:
    """`widths` are those of the longest name and price in the list."""
    pack, hindrance = view.pack, obstacle(view, tile)
    line = shelves.line(pack.places[tile.id])
    longest, digits = widths
    right = min(line.right - _NOTE - 1, line.x + longest + digits + 4)
    tag = Region(line.x + 1, line.y, right - digits - line.x - 1, 1)
    name, ink = tile_name(pack, tile.id, tag.width - 1), "felt-ink" if hindrance else "ink"
    if chosen:
        canvas.fill(Region(line.x, line.y, right - line.x, 1), "gold")
        canvas.text(line.x, line.y, "►", ink := "ground")
    elif not hindrance:
        canvas.text(line.x, line.y, "▐", tint(pack, tile.id))
        if shelves.row_height > 1:
            canvas.fill(Region(tag.x, tag.y, right - tag.x, 1), tint(pack, tile.id))
            canvas.text(right, line.y, "▌", tint(pack, tile.id))
            ink = "paper-ink"
    canvas.text(tag.x + 1, tag.y, name, f"{ink} bold" if chosen else ink)
    canvas.flush_right(right, line.y, figure(tile.price, 5), ink if hindrance else f"{ink} bold")
    note = fit(f"({hindrance.brief})", _NOTE) if hindrance else _fetches(pack, tile)
    canvas.text(right + 1, line.y, note, "felt-ink" if hindrance else "good")
    canvas.mark(line, Buy(tile.id))


def _fetches(pack: PetShopPack, tile: Tile) -> str:
    offers = [card.pays for card in pack.customers if card.wants == (tile.id,)]
    if not offers:
        return ""
    low, high = figure(min(offers), 6), figure(max(offers), 6)
    return first_fit(_NOTE, f"→ {low}-{high}" if low != high else f"→ {high}", f"→ {high}")


def _demand(canvas: Canvas, pack: PetShopPack, line: Region, tile: Tile) -> None:
    """Every customer who wants the tile: what they pay, and what else they want with it."""
    cards = [card for card in pack.customers if tile.id in card.wants]
    cards.sort(key=lambda card: (len(card.wants), card.pays))
    lead = _("Customers pay") if cards else _("No customer wants it.")
    x = canvas.text(line.x, line.y, lead + " ", "felt-ink")
    for room in (20, 12, 9, 7):
        offers = [(figure(card.pays, 9), _along(pack, tile, card.wants, room)) for card in cards]
        if x + sum(span(pays + along) + 3 for pays, along in offers) - 3 <= line.right:
            break
    for count, (pays, along) in enumerate(offers):
        gap, left = " · " if count else "", len(offers) - count
        if x + span(gap + pays + along) > line.right - (6 if left > 1 else 0):
            canvas.text(x, line.y, f" … +{left}", "felt-ink")
            return
        x = canvas.text(canvas.text(x, line.y, gap, "felt-ink"), line.y, pays, "good bold")
        x = canvas.text(x, line.y, along, "ink")


def _along(pack: PetShopPack, tile: Tile, wants: tuple[str, ...], width: int) -> str:
    others = list(wants)
    others.remove(tile.id)
    if not others:
        return ""
    if others == [tile.id]:
        return " " + _("for two")
    return " + " + tile_name(pack, others[0], width)


def about(view: PetShopView, tile: Tile) -> str:
    """A tile's whole name and price, and whatever stands in the way of buying it."""
    hindrance = obstacle(view, tile)
    named = f"{label(tile.name)}, {money(view.pack, tile.price)}."
    return f"{named[0].upper()}{named[1:]} {hindrance.sentence if hindrance else ''}".rstrip()
