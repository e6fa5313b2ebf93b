"""`marketday tournament`."""

from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError

_KEPT = "The tournament is kept: run the same command to go on with it."


@click.command()
@flags.game
@click.argument(
    "address", required=False, help="A server to run it on. Without it, this computer hosts it."
)
@flags.seats
@click.option("--games", metavar="K", default=10, show_default=True, help="For each entrant.")
@click.option("--entrants", metavar="N", type=int, help="Start by itself when N have entered.")
@click.option("--final", is_flag=True, help="End with one slow game among the best.")
@flags.option
@flags.pack
@flags.record
@flags.csv
@flags.standings
@flags.json
@flags.plain
@flags.password
def tournament(
    game: str,
    address: str | None,
    seats: int | None,
    games: int,
    entrants: int | None,
    final: bool,
    option: tuple[str, ...],
    pack: Path | None,
    record: Path | None,
    csv: Path | None,
    standings: Path | None,
    json: bool,
    plain: bool,
    password: str,
) -> None:
    """Run a live tournament that bots and people enter with a code."""
    import asyncio
    import os

    from marketday.app.cli.client import table_options, wants_full_screen
    from marketday.app.tournament import Exports, organise
    from marketday.link.address import parse_address
    from marketday.link.join_options import DEFAULT_SEATS
    from marketday.screens.organiser.control import Quit
    from marketday_protocol.tournaments import Organise

    table = table_options(game, seats, option, pack)
    assert table.game is not None
    request = Organise(
        "", table.game, seats or DEFAULT_SEATS, games, table.options, entrants, final, table.pack
    )
    if password:
        os.environ["MARKETDAY_PASSWORD"] = password  # For the server that this may start.
    server = None if address is None else parse_address(address, password)
    full_screen = not json and wants_full_screen(plain)
    exports = Exports(json, csv, standings, record)
    try:
        asyncio.run(organise(server, request, exports, full_screen=full_screen))
    except Quit:
        click.echo(_KEPT, err=True)
    except KeyboardInterrupt:
        raise MarketDayError(_KEPT) from None
