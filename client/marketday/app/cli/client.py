"""What `play` and `join` share: checking a command line, and starting the right client."""

import os
import sys
from pathlib import Path

import click

from marketday.language import _, error_text
from marketday.link.join_options import DEFAULT_SEATS, JoinOptions
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.games import GAMES, game_spec
from marketday_protocol.model import Pack, Scalar
from marketday_protocol.options import parse_options, settle_options
from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import tidy


def table_options(
    game: str | None, seats: int | None, pairs: tuple[str, ...], pack_file: Path | None = None
) -> JoinOptions:
    """Check the flags that describe a table. Raises MarketDayError."""
    game = None if game is None else game_spec(game).name
    options, pack = parse_options(pairs), None
    if pack_file:
        pack = _checked_pack(pack_file, game, options)
        game = pack.tag.name
    _check_for_some_game(game, DEFAULT_SEATS if seats is None else seats, options)
    return JoinOptions(game=game, seats=seats, options=options, pack=pack)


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
    from marketday.app.services import LocalServices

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
    """A person who has given a name or a language once need not give it again."""
    from marketday.link.storage.folder_store import FolderStore

    chosen = {"name": options.name, "language": click.get_current_context().meta.get("language")}
    given, store = {key: value for key, value in chosen.items() if value}, FolderStore()
    # Remembering would set a damaged file aside before the client had named it.
    if given and not store.preferences_damaged:
        store.remember(**given)


def _checked_pack(file: Path, game: str | None, options: dict[str, Scalar]) -> Pack:
    from marketday_server.engine.packs import check_house_rules, check_pack, load_pack
    from marketday_server.engine.rules import rules_of

    pack = load_pack(file)
    rules = rules_of(game or pack.tag.name)
    pack = rules.spec.fitted(pack)
    check_pack(rules, pack)
    check_house_rules(rules, pack, options)
    return pack


def _check_for_some_game(game: str | None, seats: int, options: dict[str, Scalar]) -> None:
    """While the game is still to be chosen, it is enough that one of them will do."""
    refusals = []
    for spec in (GAMES[game],) if game else GAMES.values():
        try:
            settle_options(spec, seats, options)
        except Refusal as refusal:
            fit = (len(options.keys() & spec.house_rules), len(spec.seats))
            refusals.append((fit, refusal))
        else:
            return
    raise max(refusals, key=lambda pair: pair[0])[1]
