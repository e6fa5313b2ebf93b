"""The Jinja environment. Everything that a template prints is escaped."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from marketday import language
from marketday.presenter import charts, review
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
    modules = (
        actions,
        artwork,
        charts,
        drawing,
        menu,
        permissions,
        result,
        review,
        status,
    )
    env.globals |= {module.__name__.rpartition(".")[2]: module for module in modules}
    env.globals |= {name: getattr(language, name) for name in language.__all__}
    env.globals |= {"description_of": description_of, "to_json": to_json, "GAMES": GAMES}
    env.globals |= {"picture": artwork.picture, "figure": drawing.figure, "skin": skin}
    env.globals |= {"names_at": names_at, "names_in": names_in}
    env.globals |= {"NAME_LENGTH": NAME_LENGTH, "CHAT_LENGTH": CHAT_LENGTH}
    return env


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
