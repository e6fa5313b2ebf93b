"""`marketday play`."""

from pathlib import Path

import click

from marketday.app.cli import flags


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

    from marketday.app.cli.client import checked_name, run_client, table_options
    from marketday.link.join_options import DEFAULT_SEATS
    from marketday_server.engine.house_bots import house_bot_name

    options = table_options(game, seats, option, pack)
    bots = (house_bot_name(bot),) * ((seats or DEFAULT_SEATS) - 1)
    run_client(evolve(options, solo=True, name=checked_name(name), bots=bots), plain)
