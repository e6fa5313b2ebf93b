"""A grid of cells to paint on, in the theme's roles and not in colours, with frames and cards."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import groupby

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.geometry import Offset, Region, Size
from textual.renderables.digits import DIGITS, DIGITS3X3_BOLD
from textual.strip import Strip
from textual.widget import Widget

from marketday.screens.tui.boards.lettering import fit, letters, span
from marketday.screens.tui.widgets.theme import colours

THIN, HEAVY, DASHED, DOUBLE = "╭╮╰╯─│", "┏┓┗┛━┃", "╭╮╰╯╌╎", "╔╗╚╝═║"
_DIM = frozenset({"muted", "faint", "felt-ink", "paper-muted"})


class Canvas:
    """The cells of a picture, each with a letter, an ink and a ground.

    An ink is a role, such as "gold" or "gold bold". A ground is a role, perhaps "shaded".
    Whatever falls outside the canvas is dropped. Text keeps the ground that it lands on.
    """

    def __init__(self, width: int, height: int, *, colour: bool = True) -> None:
        self.area = Region(0, 0, width, height)
        self.colour = colour
        self.column_heights: dict[str, int] = {}
        """A skin that lists a zone down columns notes their height here, for the arrow keys."""
        self._letters = [[" "] * width for _ in range(height)]
        self._inks = [["ink"] * width for _ in range(height)]
        self._grounds = [["ground"] * width for _ in range(height)]
        self.targets: list[tuple[Region, Hashable]] = []

    def fill(self, region: Region, ground: str) -> None:
        x, y, width, height = region.intersection(self.area)
        for row in range(y, y + height):
            self._put(x, row, (" ",) * width, "ink", ground)

    def text(self, x: int, y: int, text: str, ink: str = "ink", ground: str | None = None) -> int:
        """Write text, and return the column after it."""
        cells = letters(text)
        if 0 <= y < self.area.height:
            start, end = max(0, -x), min(len(cells), self.area.width - x)
            if start < end:
                shown = list(cells[start:end])
                if end < len(cells) and not cells[end]:
                    shown[-1] = " "
                shown[0] = shown[0] or " "
                self._put(x + start, y, tuple(shown), ink, ground)
        return x + len(cells)

    def centred(self, region: Region, row: int, text: str, ink: str = "ink") -> None:
        """Write on a row of `region`, counted from its top, and never beyond its sides."""
        text = fit(text, region.width)
        self.text(region.x + (region.width - span(text)) // 2, region.y + row, text, ink)

    def flush_right(self, right: int, y: int, text: str, ink: str = "ink") -> int:
        """Write text that ends at `right`, and return the column at which it starts."""
        self.text(right - span(text), y, text, ink)
        return right - span(text)

    def dot(self, x: int, half_row: int, role: str) -> None:
        """Paint the upper or the lower half of a cell, which is about square."""
        y, lower = divmod(half_row, 2)
        if not self.area.contains(x, y):
            return
        half, other = ("▄", "▀") if lower else ("▀", "▄")
        if self._letters[y][x] != other:
            self.text(x, y, half, role)
        elif self.colour:
            self.text(x, y, half, role, self._inks[y][x])
        else:
            self.text(x, y, "█", role)

    def frame(self, region: Region, ink: str, lines: str = THIN) -> None:
        x, y, width, height = region
        top_left, top_right, bottom_left, bottom_right, across, down = tuple(lines)
        self.text(x, y, top_left + across * (width - 2) + top_right, ink)
        for row in range(y + 1, y + height - 1):
            self.text(x, row, down, ink)
            self.text(x + width - 1, row, down, ink)
        self.text(x, y + height - 1, bottom_left + across * (width - 2) + bottom_right, ink)

    def caption(self, region: Region, row: int, words: str, ink: str) -> None:
        """Set words into the top (row 0) or the bottom (row -1) of a frame."""
        if words := fit(words, region.width - 2):
            padded = f" {words} " if span(words) + 4 <= region.width else words
            self.centred(row_of(region, row), 0, padded, ink)

    def blank_card(self, region: Region, ground: str = "paper", heavy: bool = False) -> None:
        self.fill(region, ground)
        self.frame(region, "paper-ink" if heavy else "paper-muted", HEAVY if heavy else THIN)

    def card_back(self, region: Region) -> None:
        self.fill(region, "card-back")
        self.frame(region, "paper")
        x, y, width, height = inside(region)
        for row in range(height):
            weave = ("◊ " * width)[row % 2 :][:width]
            self.text(x, y + row, weave, "tile-3")

    def page_arrows(self, region: Region, shown: range, targets: Sequence[Hashable]) -> None:
        """Draw an arrow at each side beyond which there is more. A click chooses the nearest."""
        for x, arrow, beyond in (
            (region.x, "◄", shown.start - 1),
            (region.right - 1, "►", shown.stop),
        ):
            if 0 <= beyond < len(targets):
                self.text(x, region.y + region.height // 2, arrow)
                self.mark(Region(x, region.y, 1, region.height), targets[beyond])

    def big_number(self, region: Region, value: int, ink: str) -> bool:
        """Write a number three rows tall, and return whether there was room for it."""
        digits = str(int(value))
        if region.height < 3 or 3 * len(digits) > region.width:
            return False
        for row in range(3):
            strokes = (DIGITS3X3_BOLD[DIGITS.index(digit) * 3 + row].ljust(3) for digit in digits)
            self.centred(region, row, "".join(strokes), ink)
        return True

    def mark(self, region: Region, target: Hashable) -> None:
        """Say what a click in `region` means."""
        self.targets.append((region, target))

    def target_at(self, point: Offset) -> Hashable:
        hits = (target for region, target in reversed(self.targets) if region.contains(*point))
        return next(hits, None)

    def rows_unlike(self, other: "Canvas") -> list[int]:
        return [y for y in self.area.line_range if self._row(y) != other._row(y)]

    def strip(self, y: int, *, dark: bool) -> Strip:
        if y >= self.area.height:
            return Strip.blank(self.area.width)
        cells = zip(*self._row(y), strict=True)
        segments = [
            Segment("".join([cell[2] for cell in run]), _style(*pen, dark, self.colour))
            for pen, run in groupby(cells, key=lambda cell: cell[:2])
        ]
        return Strip(segments, self.area.width)

    def _row(self, y: int) -> tuple[list[str], list[str], list[str]]:
        return self._inks[y], self._grounds[y], self._letters[y]

    def _put(self, x: int, y: int, cells: tuple[str, ...], ink: str, ground: str | None) -> None:
        row, end = self._letters[y], x + len(cells)
        if not cells:
            return
        # Half of a wide letter cannot be shown.
        if not row[x]:
            row[x - 1] = " "
        if end < len(row) and not row[end]:
            row[end] = " "
        row[x:end] = cells
        self._inks[y][x:end] = [ink] * len(cells)
        if ground:
            self._grounds[y][x:end] = [ground] * len(cells)


class Picture(Widget):
    """A widget that shows a canvas. It paints when it is shown, so unseen changes cost nothing."""

    DEFAULT_CSS = "Picture { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False
    _painted: tuple[Size, Canvas] | None = None

    @property
    def canvas(self) -> Canvas:
        if self._painted is None or self._painted[0] != self.size:
            self._painted = self.size, self._paint(self.size, colour=not self.app.no_color)
        return self._painted[1]

    def repaint(self) -> None:
        self._painted = None
        self.refresh()

    def next_frame(self) -> None:
        """Paint now and send only the rows that changed, which a slow terminal is glad of."""
        if self._painted is None or self._painted[0] != self.size:
            self.repaint()
            return
        before, self._painted = self._painted[1], None
        if rows := self.canvas.rows_unlike(before):
            self.refresh(*(Region(0, y, self.size.width, 1) for y in rows))

    def render_line(self, y: int) -> Strip:
        return self.canvas.strip(y, dark=self.app.current_theme.dark)

    def _paint(self, size: Size, *, colour: bool) -> Canvas:
        raise NotImplementedError


@lru_cache(maxsize=2048)
def _style(ink: str, ground: str, dark: bool, colour: bool) -> Style:
    role, *weights = ink.split()
    palette = colours(dark=dark)
    style = Style(bold="bold" in weights)
    if colour:
        paint = Color.parse(palette[ground.split()[0]])
        paint = paint.darken(0.07) if ground.endswith("shaded") else paint
        return style + Style(color=palette[role], bgcolor=paint.rich_color)
    # Without colour, a highlight is reversed and a tile is underlined.
    return style + Style(
        color=palette["muted" if role in _DIM else "ink"],
        bgcolor=palette["ground"],
        reverse=ground == "gold",
        underline=ground.startswith(("tile", "white", "coin")),
    )


def inside(region: Region) -> Region:
    return region.shrink((1, 1, 1, 1))


def centre_in(region: Region, width: int, height: int) -> Region:
    x, y = (region.width - width) // 2, (region.height - height) // 2
    return Region(region.x + x, region.y + y, width, height)


def row_of(region: Region, row: int) -> Region:
    """Return one row of a region. A negative `row` counts from the bottom."""
    return Region(region.x, (region.bottom if row < 0 else region.y) + row, region.width, 1)


def window(count: int, room: int, focus: int) -> range:
    """Return the page that holds `focus`. It turns and does not slide, so a click moves nothing."""
    start = max(0, min(focus - focus % room, count - room))
    return range(start, min(count, start + room))
