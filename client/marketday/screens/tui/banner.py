"""The market stall over the home screen, drawn in half-cell pixels."""

from textual.content import Content
from textual.widget import Widget

# A picture keeps its own colours in both themes: a white bird needs a dark wall.
_PAINTS = {
    ".": "#1f3a30",
    "r": "#c8503f",
    "w": "#f6efdd",
    "s": "#c9c2b0",
    "y": "#f2b950",
    "o": "#c98a2b",
    "b": "#a9744a",
    "d": "#6e4a2e",
    "k": "#1c1815",
    "g": "#8d8d8d",
}
_COCKATOO = """
.y..y.......
..y.yy......
..yyywww....
....wwwww...
....wwkwgg..
....wwwwgg..
...wwwww.g..
..wsswwww...
.wsswwwww...
.wswwwww....
wwwwwww.....
ww..g.g.....
"""
_GAVEL = """
............
....b.......
...bbb......
..bybbb.....
.bbbybbb....
..bbbyb.....
...bbbdd....
....b..dd...
........dd..
.yyy.....dd.
.ooo.yyy..d.
.yyy.ooo....
"""
_NAME = """
.................................................
.................................................
.................................................
y...y..yy..yyy..y..y.yyyy.yyyyy...yyy...yy..y...y
yy.yy.y..y.y..y.y.y..y......y.....y..y.y..y.y...y
y.y.y.y..y.y..y.yy...yyy....y.....y..y.y..y..y.y.
y...y.yyyy.yyy..y.y..y......y.....y..y.yyyy...y..
y...y.y..y.y.y..y..y.y......y.....y..y.y..y...y..
y...y.y..y.y..y.y..y.yyyy...y.....yyy..y..y...y..
.................................................
.................................................
.................................................
"""
_STRIPE = 6


class Banner(Widget):
    def render(self) -> Content:
        rows = _stall(self.size.width)
        pairs = zip(rows[::2], rows[1::2], strict=True)
        return Content("\n").join(Content.assemble(*map(_cell, *pair)).simplify() for pair in pairs)


def _stall(width: int) -> list[str]:
    """The rows of pixels: an awning, the name between the two games' wares, and the counter."""
    stripes = ("r" * _STRIPE + "w" * _STRIPE) * (width // _STRIPE + 1)
    scallops = "".join(f".{paint * (_STRIPE - 2)}." for paint in stripes[::_STRIPE])
    gap = "." * max(1, (width - 72) // 6)
    wares = [
        f"{bird}{gap}{name}{gap}{gavel}".center(width, ".")
        for bird, name, gavel in zip(_COCKATOO.split(), _NAME.split(), _GAVEL.split(), strict=True)
    ]
    rows = [stripes, stripes, stripes, scallops, *wares, "b" * width, "d" * width]
    return [row[:width] for row in rows]


def _cell(top: str, bottom: str) -> tuple[str, str]:
    """The wall is left blank, so that the picture also reads where colours are lost."""
    if top == bottom:
        return " " if top == "." else "█", f"{_PAINTS[top]} on {_PAINTS[top]}"
    if bottom == ".":
        return "▀", f"{_PAINTS[top]} on {_PAINTS[bottom]}"
    return "▄", f"{_PAINTS[bottom]} on {_PAINTS[top]}"
