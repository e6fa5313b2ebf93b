"""Frames, blank cards, big figures, and the geometry that places them."""

from collections.abc import Hashable, Sequence

from textual.geometry import Region
from textual.renderables.digits import DIGITS, DIGITS3X3_BOLD

from marketday.screens.tui.boards.canvas import Canvas
from marketday.screens.tui.boards.lettering import fit, span

THIN, HEAVY, DASHED, DOUBLE = "╭╮╰╯─│", "┏┓┗┛━┃", "╭╮╰╯╌╎", "╔╗╚╝═║"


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


def frame(canvas: Canvas, region: Region, ink: str, lines: str = THIN) -> None:
    x, y, width, height = region
    top_left, top_right, bottom_left, bottom_right, across, down = tuple(lines)
    canvas.text(x, y, top_left + across * (width - 2) + top_right, ink)
    for row in range(y + 1, y + height - 1):
        canvas.text(x, row, down, ink)
        canvas.text(x + width - 1, row, down, ink)
    canvas.text(x, y + height - 1, bottom_left + across * (width - 2) + bottom_right, ink)


def caption(canvas: Canvas, region: Region, row: int, words: str, ink: str) -> None:
    """Set words into the top (row 0) or the bottom (row -1) of a frame."""
    if words := fit(words, region.width - 2):
        padded = f" {words} " if span(words) + 4 <= region.width else words
        canvas.centred(row_of(region, row), 0, padded, ink)


def blank_card(canvas: Canvas, region: Region, ground: str = "paper", heavy: bool = False) -> None:
    canvas.fill(region, ground)
    frame(canvas, region, "paper-ink" if heavy else "paper-muted", HEAVY if heavy else THIN)


def card_back(canvas: Canvas, region: Region) -> None:
    canvas.fill(region, "card-back")
    frame(canvas, region, "paper")
    x, y, width, height = inside(region)
    for row in range(height):
        weave = ("◊ " * width)[row % 2 :][:width]
        canvas.text(x, y + row, weave, "tile-3")


def page_arrows(canvas: Canvas, region: Region, shown: range, targets: Sequence[Hashable]) -> None:
    """Draw an arrow at each side beyond which there is more. A click on it chooses the nearest."""
    for x, arrow, beyond in ((region.x, "◄", shown.start - 1), (region.right - 1, "►", shown.stop)):
        if 0 <= beyond < len(targets):
            canvas.text(x, region.y + region.height // 2, arrow)
            canvas.mark(Region(x, region.y, 1, region.height), targets[beyond])


def big_number(canvas: Canvas, region: Region, value: int, ink: str) -> bool:
    """Write a number three rows tall, and return whether there was room for it."""
    digits = str(int(value))
    if region.height < 3 or 3 * len(digits) > region.width:
        return False
    for row in range(3):
        strokes = (DIGITS3X3_BOLD[DIGITS.index(digit) * 3 + row].ljust(3) for digit in digits)
        canvas.centred(region, row, "".join(strokes), ink)
    return True
