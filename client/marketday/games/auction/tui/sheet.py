"""The score sheet: each product, with its price and its cheque under it."""

from collections.abc import Sequence

from textual.geometry import Region

from marketday.games.auction.tui.cards import product_name, tint
from marketday.games.auction.words import challenge_text
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import figure, fit, price, signed, span, wrap
from marketday_protocol.games.auction import AuctionView, Entry

_NAMES, _SUMS, _LINES = 12, 22, 3


def draw_sheet(view: AuctionView, names: Sequence[str], width: int, colour: bool) -> Canvas:
    margin, sums = _NAMES + 6 * (width >= 110), _SUMS + 4 * (width >= 110)
    room, most = width - margin - sums - 1, max(1, *map(len, view.sheet))
    across = max(1, min(most, room // 10))
    column = min(20, room // across)
    blocks = [-(-len(entries) // across) or 1 for entries in view.sheet]
    notes = [_challenge(view, seat, width - margin - 1) for seat in range(view.seats)]
    heights = [count * _LINES + len(note) for count, note in zip(blocks, notes, strict=True)]
    canvas, y = Canvas(width, sum(heights), colour=colour), 0
    for seat, entries in enumerate(view.sheet):
        if seat % 2 == 0:
            canvas.fill(Region(0, y, width, heights[seat]), "surface")
        canvas.text(1, y, fit(names[seat], margin - 2), f"seat-{seat} bold")
        for top in range(y, y + blocks[seat] * _LINES, _LINES):
            canvas.flush_right(margin - 1, top + 1, _("Price"), "muted")
            canvas.flush_right(margin - 1, top + 2, _("Cheque"), "muted")
        for count, entry in enumerate(entries):
            row, index = divmod(count, across)
            _entry(
                canvas,
                view,
                Region(margin + index * column, y + row * _LINES, column - 1, 1),
                entry,
            )
        _sums(canvas, view, Region(width - sums, y, sums - 1, _LINES), seat)
        for row, line in enumerate(notes[seat], y + blocks[seat] * _LINES):
            canvas.text(margin, row, line, "ink")
        y += heights[seat]
    return canvas


def _entry(canvas: Canvas, view: AuctionView, line: Region, entry: Entry) -> None:
    pack = view.pack
    canvas.fill(line, tint(pack, entry.product))
    canvas.centred(line, 0, f"{entry.product} {product_name(pack, entry.product)}", "paper-ink")
    canvas.centred(line, 1, figure(entry.price, line.width), "ink")
    if entry.cheque is None:
        canvas.centred(line, 2, "·", "muted")
    else:
        canvas.centred(line, 2, figure(entry.cheque, line.width), "good bold")


def _sums(canvas: Canvas, view: AuctionView, box: Region, seat: int) -> None:
    lines = (
        (_("Total"), view.total(seat), "gold bold"),
        (_("Money left"), view.money[seat], "ink"),
        (_("Cheques"), view.earned(seat), "good"),
    )
    for y, (heading, amount, ink) in enumerate(lines, box.y):
        canvas.text(box.x + 1, y, heading, "muted")
        canvas.flush_right(
            box.right, y, price(view.pack, amount, box.width - span(heading) - 2), ink
        )


def _challenge(view: AuctionView, seat: int, width: int) -> list[str]:
    for drawn in view.challenges:
        if drawn.seat == seat:
            text = challenge_text(view.pack, drawn)
            return wrap(f"{signed(view.pack, drawn.amount, 24)} · {text}", width, 4)
    return []
