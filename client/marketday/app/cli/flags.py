"""The arguments and flags that several commands share. Each is a decorator for a command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from marketday_protocol.text import quoted
from marketday_protocol.translation import _


class WholeNumber(click.ParamType[int]):
    """A parameter like `click.INT`, with its error in the player's language."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return int(value)
        except ValueError:
            self.fail(_("{value} is not a whole number.").format(value=quoted(value)), param, ctx)


class Game(click.ParamType[str]):
    """A game's name, or the path of its file. Either becomes the name."""

    name = "game"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from marketday_protocol.games import named_game

        return named_game(value).name


class _NamingGames(click.Parameter):
    """A parameter whose help names our games, which are loaded only when it is shown."""

    def get_help_record(self, ctx: click.Context) -> Any:
        from marketday_protocol.games import OWN_GAMES

        games = f"{', '.join(spec.name for spec in OWN_GAMES)}, or a game's .py file"
        record = super().get_help_record(ctx)
        return record and (record[0], record[1].format(games=games))


class _GameArgument(_NamingGames, click.Argument): ...


class _GameOption(_NamingGames, click.Option): ...


def _parsed_options(_context: click.Context, _parameter: click.Parameter, pairs: list[str]) -> Any:
    from marketday_protocol.options import parse_options

    return parse_options(pairs)


def _encodable(_context: click.Context, _parameter: click.Parameter, value: str | None) -> Any:
    """Refuse undecodable bytes, which Python lets through from the command line."""
    try:
        (value or "").encode()
    except UnicodeEncodeError:
        raise click.BadParameter(_("it is not text in this terminal's encoding.")) from None
    return value


NUMBER = WholeNumber()
PATH = click.Path(path_type=Path, readable=False)
"""Click does not check this path: whoever opens it says what is wrong."""

game = click.argument("game", cls=_GameArgument, type=Game(), help="{games}.")
optional_game = click.argument(
    "game", cls=_GameArgument, type=Game(), required=False, help="{games}."
)
address = click.argument(
    "address",
    required=False,
    help="host, host:port or a ws:// URL. Without it, the server is looked for on the LAN.",
)
record_file = click.argument("file", type=PATH, help="A game's record.")
option = click.option(
    "--option",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parsed_options,
    help="A house rule, or the setting pace, clock, chat or sums. Repeatable.",
)
seats = click.option("--seats", metavar="N", type=NUMBER, help="The number of seats.")
pack = click.option("--pack", metavar="FILE", type=PATH, help="Play with these cards and prices.")
record = click.option(
    "--record", metavar="DIR", type=PATH, help="Save each game's record in this folder."
)
_SHEET_HELP = "It is an Excel workbook if FILE ends in .xlsx, and otherwise CSV."
csv = click.option(
    "--csv", metavar="FILE", type=PATH, help=f"Save a row for each seat of each game. {_SHEET_HELP}"
)
standings = click.option(
    "--standings", metavar="FILE", type=PATH, help=f"Save a row for each name. {_SHEET_HELP}"
)
json = click.option("--json", is_flag=True, help="Print JSON, for scripts.")
name = click.option("--name", metavar="NAME", callback=_encodable, help="Your name at the table.")
plain = click.option(
    "--plain", is_flag=True, help="Lines of text, for screen readers and simple terminals."
)
password = click.option(
    "--password",
    metavar="TEXT",
    default="",
    envvar="MARKETDAY_PASSWORD",
    show_envvar=True,
    callback=_encodable,
    help="The server's password.",
)


def where_to_play(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags that name a server, and a table or a tournament at it."""
    flags = (
        address,
        click.option(
            "--table", metavar="CODE", callback=_encodable, help="Go to the table with this code."
        ),
        click.option("--enter", metavar="CODE", help="Play in the tournament with this code."),
        click.option("--game", cls=_GameOption, type=Game(), help="A quick match of {games}."),
        seats,
        click.option("--new", is_flag=True, help="Open a table of your own."),
        click.option("--bots", metavar="N", type=NUMBER, help="Bring this many house bots."),
        option,
    )
    for flag in reversed(flags):
        command = flag(command)
    return command


def use_language(context: click.Context, code: str | None = None) -> None:
    """Speak the language that --lang named, or else the remembered one, or else the system's."""
    from marketday import language

    if code is not None:
        language.use(code)
        context.meta["language"] = language.current()
    elif "language" not in context.meta:
        from marketday.language import system_locales
        from marketday.link.store import FolderStore

        remembered = FolderStore().preferences.language or ""
        language.use(language.best_of([remembered, *system_locales()]))


def _on_lang(context: click.Context, _parameter: click.Parameter, code: str | None) -> None:
    # Commands that take no --lang speak English, so the group leaves the default to its command.
    if code is not None or not isinstance(context.command, click.Group):
        use_language(context, code)


lang = click.option(
    "--lang",
    metavar="LANG",
    is_eager=True,  # So that a mistake in another flag is told in this language.
    expose_value=False,
    callback=_on_lang,
    help="en, da or es. The translations are machine-made.",
)

BOT_HELP = "A house bot such as steady, file.py, file.py:Class, a folder, or run:COMMAND."
seed = click.option("--seed", metavar="S", type=int, help="The same seed gives the same games.")
time_limit = click.option(
    "--time-limit",
    metavar="SECONDS",
    default=5.0,
    show_default=True,
    help="For a move; 0 for no limit.",
)
workers = click.option(
    "--workers", metavar="N", type=int, help="How many processes; by default, one a core."
)
