"""`marketday join`."""

from collections.abc import Mapping

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import listed
from marketday_protocol.translation import _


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

    from marketday.app.cli.client import checked_name, run_client, table_options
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
