"""`marketday join`."""

from collections.abc import Mapping
from typing import Annotated

from typer import Option

from marketday.cli import flags
from marketday_protocol.errors import MarketDayError


def join(
    address: flags.Address = None,
    table: flags.Table = None,
    game: flags.QuickGame = None,
    seats: flags.Seats = None,
    new: Annotated[bool, Option("--new", help="Open a table of your own.")] = False,
    bots: Annotated[
        int | None, Option("--bots", metavar="N", help="Bring this many house bots.")
    ] = None,
    option: flags.Options = None,
    watch: Annotated[bool, Option("--watch", help="Watch without taking a seat.")] = False,
    name: flags.PlayerName = None,
    lang: flags.Language = None,
    plain: flags.Plain = False,
    password: flags.Password = "",
) -> None:
    """Play or watch at a server on the LAN."""
    from attrs import evolve

    from marketday import language
    from marketday.cli.wishing import checked_name, run_client, table_wish
    from marketday.link.address import parse_address
    from marketday.wish import DEFAULT_SEATS

    language.use(lang)
    shaping: dict[str, object] = {"--new": new or None, "--bots": bots}
    if table is not None:
        _exclude("--table names a table that is already set up", shaping)
    elif watch:
        _exclude("--watch takes no seat and opens no table", shaping | {"--option": option or None})
    if address is not None:
        parse_address(address)
    wish = evolve(
        table_wish(game, seats, option),
        join=True,
        address=address,
        password=password,
        name=checked_name(name),
        table=_checked_code(table),
        watch=watch,
        new=new,
        bots=_steady_bots(bots or 0, seats or DEFAULT_SEATS),
    )
    run_client(wish, plain)


def _exclude(reason: str, values: Mapping[str, object]) -> None:
    if given := [flag for flag, value in values.items() if value is not None]:
        raise MarketDayError(f"{reason}: leave out {' and '.join(given)}.")


def _checked_code(table: str | None) -> str | None:
    if table is not None and not table.strip():
        raise MarketDayError("Give --table the code that the table's host sees.")
    return table


def _steady_bots(count: int, seats: int) -> tuple[str, ...]:
    if not 0 <= count < seats:
        raise MarketDayError(
            f"A table of {seats} seats has room for you and 0 to {seats - 1} bots, not {count}: "
            "change --bots or --seats."
        )
    return ("steady",) * count
