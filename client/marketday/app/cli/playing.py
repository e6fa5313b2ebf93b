"""The commands for players: `play`, `learn`, `join` and `rules`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import listed
from marketday_protocol.translation import _


@click.command()
@flags.optional_game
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
def play(bot: str, name: str | None, plain: bool, **described: Any) -> None:
    """Play against house bots. With GAME, it starts at once."""
    from attrs import evolve

    from marketday.app.client import checked_name, checked_table, run_client
    from marketday_server.engine.house_bots import house_bot_name

    table = checked_table(**described)
    bots = (house_bot_name(bot),) * (table.seat_count - 1)
    run_client(evolve(table, solo=True, name=checked_name(name), bots=bots), plain)


@click.command()
@flags.game
@flags.lang
@flags.plain
def learn(game: str, plain: bool) -> None:
    """Learn a game by playing a short one, in three minutes."""
    from marketday.app.client import run_client
    from marketday.link.join_options import JoinOptions

    run_client(JoinOptions(learn=True, game=game), plain)


@click.command()
@flags.where_to_play
@flags.pack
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
    options: dict[str, Any],
    pack: Path | None,
    watch: bool,
    name: str | None,
    plain: bool,
    password: str,
) -> None:
    """Play or watch at a server on the LAN."""
    from attrs import evolve

    from marketday.app.client import checked_name, checked_table, run_client
    from marketday.link.address import read_invitation

    opening: dict[str, object] = {"--new": new or None, "--bots": bots, "--pack": pack}
    rules = {"--option": options or None}
    if enter is not None:
        others = opening | {"--table": table, "--game": game, "--seats": seats} | rules
        _refuse_any(others, _("A tournament has its own tables: leave out {flags}."))
    elif table is not None:
        _refuse_any(opening, _("--table names a table that is already set up: leave out {flags}."))
    elif watch:
        advice = _("--watch takes no seat and opens no table: leave out {flags}.")
        _refuse_any(opening | rules, advice)
    if address is not None:
        read_invitation(address)
    code = table if enter is None else enter
    if code is not None and not code.strip():
        raise MarketDayError(_("Give --table the code that the table's host sees."))
    where = evolve(
        checked_table(game, seats, options, pack).with_bots(bots),
        join=True,
        address=address,
        password=password,
        name=checked_name(name),
        table=code,
        enter=enter is not None,
        watch=watch,
        new=new or pack is not None,
    )
    run_client(where, plain)


def _refuse_any(values: Mapping[str, object], advice: str) -> None:
    """Raise MarketDayError, with the advice, if any of these flags was given."""
    if given := [flag for flag, value in values.items() if value is not None]:
        raise MarketDayError(advice.format(flags=listed(given, _("and"))))


@click.command()
@flags.optional_game
@click.option("--pack", metavar="FILE", type=flags.PATH, help="With these cards and prices.")
@flags.lang
def rules(game: str | None, pack: Path | None) -> None:
    """Read a game's rules."""
    from marketday.app.packs import load_pack
    from marketday.screens.plain.console import write
    from marketday.screens.plain.telling import rules_lines
    from marketday_protocol.games import GAMES
    from marketday_server.engine.packs import check_pack, default_pack
    from marketday_server.engine.rules import rules_of

    if pack:
        cards = load_pack(pack)
        its_rules = rules_of(game or cards.tag.name)
        cards = its_rules.spec.fitted(cards)
        check_pack(its_rules, cards)
    elif game:
        cards = default_pack(game)
    else:
        raise MarketDayError(_("Name a game, {games}, or give --pack.").format(games=listed(GAMES)))
    write(*rules_lines(cards))
