"""What the templates need worked out: figures, QR codes and charts."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from attrs import frozen
from markupsafe import Markup

from marketday.language import Money, number, written
from marketday.presenter.joining.qr import qr_modules
from marketday.presenter.table.result import chart_ceiling
from marketday.screens.web.artwork import picture

WIDTH, HEIGHT = 300, 120
_MOST_POINTS = 300


@frozen
class Chart:
    lines: tuple[str, ...]
    """By seat, the points of a polyline."""
    ends: tuple[float, ...]
    """By seat, the height at which its line ends."""
    top: int
    """The figure at the top edge."""


def figure(value: int | str) -> str:
    """Return a figure as HTML. Money has a coin in place of its currency."""
    if isinstance(value, Money):
        return Markup(f'<span class="coins">{picture("coin")}{number(value)}</span>')
    return written(value)


@lru_cache(maxsize=64)
def qr_code(link: str) -> tuple[int, str]:
    """The side in modules, and a path that strokes the dark ones."""
    rows, strokes = qr_modules(link), []
    for y, row in enumerate(rows):
        x = 0
        for dark, run in groupby(row):
            length = len(list(run))
            strokes += [f"M{x} {y}.5h{length}"] * dark
            x += length
    return len(rows), "".join(strokes)


def chart(figures: Sequence[Sequence[float]], top: int | None = None) -> Chart:
    """`figures` are by step, and then by seat."""
    top = top or chart_ceiling(figures)
    shown = [*figures[: -1 : 1 + len(figures) // _MOST_POINTS], figures[-1]]
    across = WIDTH / max(1, len(shown) - 1)
    heights = [
        [round(HEIGHT * (1 - min(max(figure, 0), top) / top), 1) for figure in line]
        for line in zip(*shown, strict=True)
    ]
    lines = (" ".join(f"{at * across:.1f},{y}" for at, y in enumerate(line)) for line in heights)
    return Chart(tuple(lines), tuple(line[-1] for line in heights), top)
