"""The Jinja environment. Everything that a template prints is escaped."""

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from marketday import language
from marketday.presenter import review
from marketday.presenter.description import description_of
from marketday.presenter.names import names_at, names_in
from marketday.presenter.table import actions, menu, permissions, result, status
from marketday.screens.web import artwork, drawing
from marketday_protocol.codec import to_json
from marketday_protocol.games import GAMES
from marketday_protocol.requests import CHAT_LENGTH, NAME_LENGTH


@cache
def environment() -> Environment:
    env = Environment(
        loader=FileSystemLoader([artwork.FOLDER / "templates", artwork.GAMES_FOLDER]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    modules = (actions, artwork, drawing, menu, permissions, result, review, status)
    functions = (artwork.picture, drawing.figure, description_of, names_at, names_in, to_json)
    named = (*modules, *functions, reused, skin)
    env.globals |= {each.__name__.rpartition(".")[2]: each for each in named}
    env.globals |= {name: getattr(language, name) for name in language.__all__}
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
