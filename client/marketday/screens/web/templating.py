"""The Jinja environment, and what its templates need worked out. All that they print is escaped."""

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any

import segno
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from marketday import language
from marketday.language import Money, number, written
from marketday.presenter import organising, review
from marketday.presenter.description import description_of
from marketday.presenter.joining import destinations
from marketday.presenter.names import names_at, names_in
from marketday.presenter.review import Chart
from marketday.presenter.sums import signed
from marketday.presenter.table import actions, menu, permissions, result, status
from marketday.screens.web import assets
from marketday.screens.web.compiling import DirectEnvironment
from marketday_protocol.codec import to_json
from marketday_protocol.games import GAMES
from marketday_protocol.model import Move
from marketday_protocol.requests import CHAT_LENGTH, NAME_LENGTH

_MOST_POINTS = 300


@lru_cache(maxsize=1024)
def _coins(amount: str) -> Markup:
    return Markup(f'<span class="coins">{assets.picture("coin")}{amount}</span>')


_json_of = lru_cache(maxsize=1024, typed=True)(to_json)


def json_of(value: object) -> str:
    """Return `to_json` of a value. Pages ask for the same few moves again and again."""
    return _json_of(value) if isinstance(value, Move | bool) else to_json(value)


def figure(value: int | str) -> str:
    """Return a figure as HTML. Money has a coin in place of its currency."""
    if isinstance(value, Money):
        return _coins(number(value))
    return written(value)


@lru_cache(maxsize=64)
def qr_code(link: str) -> Markup:
    return Markup(segno.make_qr(link, error="l").svg_inline(omitsize=True, svgclass="qr"))


def chart_line(chart: Chart, seat: int, width: int, height: int) -> list[tuple[float, float]]:
    """Return the points of a seat's line, in a box of this size."""
    last, span = len(chart.figures) - 1, chart.ceiling - chart.floor
    steps = (*range(0, last, 1 + last // _MOST_POINTS), last)
    drops = ((step, max(0, chart.ceiling - chart.figures[step][seat])) for step in steps)
    return [(round(width * x / max(1, last), 1), round(height * y / span, 1)) for x, y in drops]


@cache
def environment() -> Environment:
    env = DirectEnvironment(
        loader=FileSystemLoader([assets.FOLDER / "templates", assets.GAMES_FOLDER]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    modules = (actions, destinations, menu, organising, permissions, result, review, status)
    pictures = (assets.picture, assets.picture_of, assets.pawn, assets.initials, assets.sprite)
    own = (figure, qr_code, chart_line, reused, signed, skin)
    named = (*modules, *pictures, *own, description_of, names_at, names_in)
    env.globals |= {each.__name__.rpartition(".")[2]: each for each in named}
    env.globals |= {name: getattr(language, name) for name in language.__all__}
    env.globals |= {"to_json": json_of, "zip": zip}
    env.globals |= {"GAMES": GAMES, "NAME_LENGTH": NAME_LENGTH, "CHAT_LENGTH": CHAT_LENGTH}
    return env


def reused(macro: Callable[..., Markup], *arguments: Hashable) -> Markup:
    """Call a macro, unless some page has had its HTML for equal arguments in this language."""
    return _drawn(macro, arguments, language.current())


@lru_cache(maxsize=4096)
def _drawn(macro: Callable[..., Markup], arguments: tuple[Hashable, ...], _language: str) -> Markup:
    return macro(*arguments)


def skin(game: str) -> Any:
    """Return the macros `board(scene)` and `emblem(game)`: a game's own, or the generic ones."""
    return _skin_in(GAMES[game].folder)


@cache
def _skin_in(folder: str) -> Any:
    return environment().select_template([f"{folder}/web/board.html", "board.html"]).module


def render(template: str, macro: str, *arguments: Any) -> Markup:
    """Call one of a template's macros."""
    html: Markup = getattr(environment().get_template(template).module, macro)(*arguments)
    return html
