"""The Pet Shop's score sheet: each shop's books."""

from collections.abc import Sequence

from textual.geometry import Region

from marketday.games.petshop.figures import score_sheet
from marketday.language import number
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import fit, price, span
from marketday_protocol.games.petshop import PetShopView
from marketday_protocol.model import Event


def draw_sheet(
    view: PetShopView, names: Sequence[str], events: Sequence[Event], width: int, colour: bool
) -> Canvas:
    rows = score_sheet(view, events)
    headings = [row.heading for row in rows]
    canvas = Canvas(width, len(headings) + 1, colour=colour)
    margin = max(map(span, headings)) + 2
    column = min(20, (width - margin - 1) // view.seats)
    for row, heading in enumerate(headings, 1):
        last = row == len(headings)
        if row % 2:
            line = Region(0, row, margin + view.seats * column + 1, 1)
            canvas.fill(line, "panel" if last else "surface")
        canvas.text(1, row, heading, "ink bold" if last else "muted")
    for seat in range(view.seats):
        right = margin + (seat + 1) * column
        canvas.flush_right(right, 0, fit(names[seat], column - 1), f"seat-{seat} bold")
        for y, each in enumerate(rows, 1):
            figure = each.figures[seat]
            entry = price(view.pack, figure, column - 1) if each.is_money else number(figure)
            canvas.flush_right(right, y, entry, "gold bold" if y == len(rows) else "ink")
    return canvas
