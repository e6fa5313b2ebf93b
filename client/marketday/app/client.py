"""Starting a terminal client, once the table that its command line describes has been checked."""

import os
import sys
from pathlib import Path

import click

from marketday.app.packs import load_pack
from marketday.app.services import LocalServices
from marketday.language import _, error_text
from marketday.link.join_options import JoinOptions
from marketday.link.store import FolderStore
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.model import Scalar
from marketday_protocol.options import settle_options
from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import tidy
from marketday_server.engine.referee import checked_pack


def checked_table(
    game: str | None, seats: int | None, options: dict[str, Scalar], pack: Path | None = None
) -> JoinOptions:
    """Check the flags that describe a table. A pack implies its game. Raises MarketDayError."""
    cards = None
    if pack:
        cards = load_pack(pack)
        game = game or cards.tag.name
        cards = checked_pack(game, GAMES[game].seat_count(seats), options, cards)
    else:
        _check_for_some_game(game, seats, options)
    return JoinOptions(game=game, seats=seats, options=options, pack=cards)


def _check_for_some_game(game: str | None, seats: int | None, options: dict[str, Scalar]) -> None:
    """Check the seats and options against the game, or against any game while none is chosen."""
    refusals = []
    for spec in (GAMES[game],) if game else GAMES.values():
        try:
            settle_options(spec, spec.seat_count(seats), options)
        except Refusal as refusal:
            fit = (len(options.keys() & spec.house_rules), len(spec.seats))
            refusals.append((fit, refusal))
        else:
            return
    raise max(refusals, key=lambda pair: pair[0])[1]


def checked_name(name: str | None) -> str | None:
    if name is not None and not 0 < len(name := tidy(name)) <= NAME_LENGTH:
        raise MarketDayError(
            _("Give --name a name of 1 to {count} characters.").format(count=NAME_LENGTH)
        )
    return name


def wants_full_screen(plain: bool) -> bool:
    terminal = sys.stdin.isatty() and sys.stdout.isatty()
    return terminal and not plain and os.environ.get("TERM") not in ("dumb", "unknown")


def run_client(options: JoinOptions, plain: bool) -> None:
    if sys.stdin.isatty():
        _remember_player(options)
    if wants_full_screen(plain):
        from marketday.screens.tui import run
    else:
        from marketday.screens.plain.client import run
    try:
        run(options, LocalServices())
    except MarketDayError as error:
        raise MarketDayError(error_text(error)) from None


def _remember_player(options: JoinOptions) -> None:
    """Remember a name or a language that was given, so that it need not be given again."""
    chosen = {"name": options.name, "language": click.get_current_context().meta.get("language")}
    given, store = {key: value for key, value in chosen.items() if value}, FolderStore()
    # Remembering would set a damaged file aside before the client had named it.
    if given and not store.preferences_damaged:
        store.remember(**given)
