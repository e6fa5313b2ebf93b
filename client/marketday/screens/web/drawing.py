"""What the templates need worked out: figures, QR codes and the lines of charts."""

from functools import lru_cache

import segno
from markupsafe import Markup

from marketday.language import Money, number, written
from marketday.presenter.review import Chart
from marketday.screens.web.artwork import picture

WIDTH, HEIGHT = 300, 120
_MOST_POINTS = 300


def figure(value: int | str) -> str:
    """Return a figure as HTML. Money has a coin in place of its currency."""
    if isinstance(value, Money):
        return Markup(f'<span class="coins">{picture("coin")}{number(value)}</span>')
    return written(value)


@lru_cache(maxsize=64)
def qr_code(link: str) -> Markup:
    return Markup(segno.make_qr(link, error="l").svg_inline(omitsize=True, svgclass="qr"))


def across(chart: Chart, step: int) -> float:
    """Return how far along a chart's axis a step lies."""
    return round(WIDTH * step / max(1, len(chart.figures) - 1), 1)


def line(chart: Chart, seat: int) -> list[tuple[float, float]]:
    """Return the points of a seat's line."""
    last, span = len(chart.figures) - 1, chart.ceiling - chart.floor
    steps = (*range(0, last, 1 + last // _MOST_POINTS), last)
    drops = ((step, max(0, chart.ceiling - chart.figures[step][seat])) for step in steps)
    return [(across(chart, step), round(HEIGHT * drop / span, 1)) for step, drop in drops]
