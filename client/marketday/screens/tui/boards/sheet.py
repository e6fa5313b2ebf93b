"""Tables of figures, such as the score sheet. Small ones stand side by side."""

from collections.abc import Sequence
from typing import Any

from textual import events
from textual.geometry import Region, Size

from marketday.language import written
from marketday.presenter.description import SheetPage, Table
from marketday.presenter.names import shortened
from marketday.presenter.scene import Sheet
from marketday.screens.tui.boards.canvas import Canvas, Picture
from marketday.screens.tui.boards.lettering import cut, fit, span, value_text, wrap
from marketday.screens.tui.boards.parts import tint
from marketday.screens.tui.widgets.dialogs import ScrollDialog

_WIDEST_COLUMN, _NARROWEST_HEADING, _USUAL_HEADING = 16, 18, 26


class Sheets(Picture):
    """Sheets, as tall as their width needs. They belong in a box that scrolls."""

    DEFAULT_CSS = "Sheets { height: auto; }"

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        super().__init__()
        self._sheets = sheets

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._draw(Canvas(width, 0))

    def _paint(self, size: Size, *, colour: bool) -> Canvas:
        self._draw(canvas := Canvas(*size, colour=colour))
        return canvas

    def _draw(self, canvas: Canvas) -> int:
        """Return the rows that the sheets take, which may be more than the canvas has."""
        room, sheets, bottom = canvas.area.width + 2, self._sheets, -1
        least = max((sum(_columns(each, room)) for each in sheets), default=0) + _NARROWEST_HEADING
        across = max(1, min(len(sheets), room // (least + 2)))
        pitch = room // across
        for first in range(0, len(sheets), across):
            row = enumerate(sheets[first : first + across])
            top = bottom + 1
            bottom = max(_draw_sheet(canvas, at * pitch, top, pitch - 2, s) for at, s in row)
        return max(0, bottom)


class SheetDialog(ScrollDialog):
    """One of a game's pages of sheets. The key that opens it closes it too."""

    def __init__(self, page: SheetPage[Any], table: Table[Any]) -> None:
        super().__init__(page.title, Sheets(page.shown(table)))
        self._key = page.key

    def on_key(self, event: events.Key) -> None:
        if event.key == self._key:
            event.stop()
            self.action_close()


def _columns(sheet: Sheet, width: int) -> list[int]:
    """Return the width of each column of figures, with the gap before it."""
    most = min(_WIDEST_COLUMN, max(4, (width - _NARROWEST_HEADING) // max(1, len(sheet.columns))))
    cells = zip(sheet.columns, *(row.cells for row in sheet.rows), strict=False)
    return [min(most, max(span(written(cell)) for cell in column) + 2) for column in cells]


def _draw_sheet(canvas: Canvas, x: int, y: int, width: int, sheet: Sheet) -> int:
    """Return the row after the sheet."""
    columns = _columns(sheet, width)
    longest = max(span(text) for text in (sheet.title, *(row.heading for row in sheet.rows)))
    margin = min(width - sum(columns) - 1, max(longest + 4, _USUAL_HEADING))
    edges = [x + margin + sum(columns[: at + 1]) for at in range(len(columns))]
    ink = "ink" if sheet.owner is None else f"seat-{sheet.owner}"
    canvas.text(x + 1, y, fit(sheet.title, margin), f"{ink} bold")
    for at, (column, edge) in enumerate(zip(columns, edges, strict=True)):
        ink = f"seat-{at} bold" if sheet.by_seat else "muted"
        canvas.flush_right(edge, y, shortened(tuple(sheet.columns), column - 1, cut)[at], ink)
    y += 1
    for count, row in enumerate(sheet.rows):
        lines = wrap(row.heading, margin - 1, 5) or [""]
        if row.total or count % 2 == 0:
            stripe = Region(x, y, margin + sum(columns) + 1, len(lines))
            canvas.fill(stripe, "panel" if row.total else "surface")
        if row.piece:
            canvas.text(x, y, "▌", tint(row.piece))
        for below, line in enumerate(lines):
            canvas.text(x + 1, y + below, line, "ink bold" if row.total else "ink")
        for cell, column, edge in zip(row.cells, columns, edges, strict=False):
            ink = "gold bold" if row.total else "ink"
            canvas.flush_right(edge, y, value_text(cell, column - 1), ink)
        y += len(lines)
    return y
