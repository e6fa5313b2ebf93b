"""The things that lie on both tables: cards, buttons, coins and figures."""

from collections.abc import Hashable, Sequence

from textual.geometry import Offset, Region
from textual.renderables.digits import DIGITS, DIGITS3X3_BOLD

from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import fit, span
from marketday.screens.tui.boards.paint.motion import blend, dealt

THIN, HEAVY, DASHED, DOUBLE = "╭╮╰╯─│", "┏┓┗┛━┃", "╭╮╰╯╌╎", "╔╗╚╝═║"
_COINS = 7


def frame(canvas: Canvas, region: Region, ink: str, lines: str = THIN) -> None:
    x, y, width, height = region
    top_left, top_right, bottom_left, bottom_right, across, down = tuple(lines)
    canvas.text(x, y, top_left + across * (width - 2) + top_right, ink)
    for row in range(y + 1, y + height - 1):
        canvas.text(x, row, down, ink)
        canvas.text(x + width - 1, row, down, ink)
    canvas.text(x, y + height - 1, bottom_left + across * (width - 2) + bottom_right, ink)


def caption(canvas: Canvas, region: Region, row: int, words: str, ink: str) -> None:
    """Words set into the top or the bottom of a frame."""
    words = fit(words, region.width - 2)
    canvas.centred(region, row, f" {words} " if span(words) + 4 <= region.width else words, ink)


def inside(region: Region) -> Region:
    return region.shrink((1, 1, 1, 1))


def card(canvas: Canvas, region: Region, ground: str = "paper", *, chosen: bool = False) -> None:
    """A blank face. A chosen card has a heavy edge."""
    canvas.fill(region, ground)
    frame(canvas, region, "paper-ink" if chosen else "paper-muted", HEAVY if chosen else THIN)


def card_back(canvas: Canvas, region: Region) -> None:
    canvas.fill(region, "card-back")
    frame(canvas, region, "paper")
    x, y, width, height = inside(region)
    for row in range(height):
        weave = ("◊ " * width)[row % 2 :][:width]
        canvas.text(x, y + row, weave, "tile-3")


def turning(canvas: Canvas, region: Region, progress: float) -> bool:
    """Draw a card as it is turned face up. Returns True, and draws nothing, once it is."""
    if progress >= 1:
        return True
    width = max(2, round(region.width * abs(1 - 2 * progress)))
    edge_on = Region(region.x + (region.width - width) // 2, region.y, width, region.height)
    (card_back if progress < 0.5 else card)(canvas, edge_on)
    return False


def button(canvas: Canvas, at: Offset, words: str, target: Hashable, *, chosen: bool) -> int:
    """Returns the column after the button."""
    if chosen:
        end = canvas.text(*at, f" ► {words} ", "ground bold", "gold")
    else:
        sides = "  " if canvas.colour else "[]"
        end = canvas.text(*at, f"{sides[0]} {words} {sides[1]}", "ink", "panel")
    canvas.mark(Region(*at, end - at.x, 1), target)
    return end


def button_width(words: str) -> int:
    return span(words) + 4


def page_arrows(canvas: Canvas, region: Region, shown: range, targets: Sequence[Hashable]) -> None:
    """An arrow at each side beyond which there is more. A click on it chooses the nearest."""
    for x, arrow, beyond in ((region.x, "◄", shown.start - 1), (region.right - 1, "►", shown.stop)):
        if 0 <= beyond < len(targets):
            canvas.text(x, region.y + region.height // 2, arrow)
            canvas.mark(Region(x, region.y, 1, region.height), targets[beyond])


def coins(canvas: Canvas, start: Offset, end: Offset, progress: float) -> None:
    """A handful of coins, thrown one after another in an arc."""
    for coin in range(_COINS):
        flight = dealt(progress, coin, _COINS)
        if 0 < flight < 1:
            swing = round((coin % 3 - 1) * 16 * flight * (1 - flight))
            x, y = blend(start.x, end.x, flight) + swing, blend(start.y, end.y, flight)
            canvas.text(x, y, "●", "coin bold")


def big_number(canvas: Canvas, region: Region, value: int, ink: str) -> bool:
    """Write a number three rows tall, if there is room for it."""
    digits = str(value)
    if region.height < 3 or 3 * len(digits) > region.width:
        return False
    for row in range(3):
        strokes = (DIGITS3X3_BOLD[DIGITS.index(digit) * 3 + row].ljust(3) for digit in digits)
        canvas.centred(region, row, "".join(strokes), ink)
    return True
