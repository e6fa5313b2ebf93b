"""`marketday play`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

import click

from marketday.app.cli import flags
from marketday.language import _, error_text
from marketday.link.join_options import DEFAULT_SEATS, JoinOptions
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.games import GAMES, game_spec
from marketday_protocol.model import Pack, Scalar
from marketday_protocol.options import parse_options, settle_options
from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import listed, tidy


@click.command()
@click.argument("game", type=flags.GAME, required=False, help=flags.GAME_HELP)
@flags.seats
@click.option(
    "--bot",
    metavar="NAME",
    default="steady",
    help="Your opponents: random, gentle, steady or expert.",
)
@flags.option
@flags.pack
@flags.name
@flags.lang
@flags.plain
def play(
    game: str | None,
    seats: int | None,
    bot: str,
    option: tuple[str, ...],
    pack: Path | None,
    name: str | None,
    plain: bool,
) -> None:
    """Play against house bots. With GAME, it starts at once."""
    from attrs import evolve

    from marketday.link.join_options import DEFAULT_SEATS
    from marketday_server.engine.house_bots import house_bot_name

    options = table_options(game, seats, option, pack)
    bots = (house_bot_name(bot),) * ((seats or DEFAULT_SEATS) - 1)
    run_client(evolve(options, solo=True, name=checked_name(name), bots=bots), plain)


@click.command()
@flags.game
@flags.lang
@flags.plain
def learn(game: str, plain: bool) -> None:
    """Learn a game by playing a short one, in three minutes."""

    from marketday.link.join_options import JoinOptions
    from marketday_protocol.games import game_spec

    run_client(JoinOptions(learn=True, game=game_spec(game).name), plain)


@click.command()
@flags.where_to_play
@click.option("--watch", is_flag=True, help="Watch without taking a seat.")
@flags.name
@flags.lang
@flags.plain
@flags.password
def join(
    address: str | None,
    table: str | None,
    enter: str | None,
    game: str | None,
    seats: int | None,
    new: bool,
    bots: int | None,
    option: tuple[str, ...],
    watch: bool,
    name: str | None,
    plain: bool,
    password: str,
) -> None:
    """Play or watch at a server on the LAN."""
    from attrs import evolve

    from marketday.link.address import read_invitation
    from marketday.link.join_options import DEFAULT_SEATS

    shaping: dict[str, object] = {"--new": new or None, "--bots": bots}
    if enter is not None:
        others = {"--table": table, "--game": game, "--seats": seats, "--option": option or None}
        _exclude(_("A tournament has its own tables: leave out {flags}."), shaping | others)
    elif table is not None:
        _exclude(_("--table names a table that is already set up: leave out {flags}."), shaping)
    elif watch:
        _exclude(
            _("--watch takes no seat and opens no table: leave out {flags}."),
            shaping | {"--option": option or None},
        )
    if address is not None:
        read_invitation(address)
    options = evolve(
        table_options(game, seats, option),
        join=True,
        address=address,
        password=password,
        name=checked_name(name),
        table=_checked_code(table if enter is None else enter),
        enter=enter is not None,
        watch=watch,
        new=new,
        bots=_steady_bots(bots or 0, seats or DEFAULT_SEATS),
    )
    run_client(options, plain)


def _exclude(advice: str, values: Mapping[str, object]) -> None:
    if given := [flag for flag, value in values.items() if value is not None]:
        raise MarketDayError(advice.format(flags=listed(given, _("and"))))


def _checked_code(table: str | None) -> str | None:
    if table is not None and not table.strip():
        raise MarketDayError(_("Give --table the code that the table's host sees."))
    return table


def _steady_bots(count: int, seats: int) -> tuple[str, ...]:
    if not 0 <= count < seats:
        advice = _(
            "A table of {seats} seats has room for you and 0 to {most} bots, not {count}: "
            "change --bots or --seats."
        )
        raise MarketDayError(advice.format(seats=seats, most=seats - 1, count=count))
    return ("steady",) * count


@click.command()
@flags.game
@flags.lang
def rules(game: str) -> None:
    """Read a game's rules."""
    from marketday.app.services import LocalServices
    from marketday.screens.plain.output import write
    from marketday.screens.plain.telling import rules_lines
    from marketday_protocol.games import game_spec

    write(*rules_lines(LocalServices().default_pack(game_spec(game).name)))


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
