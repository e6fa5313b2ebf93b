"""`marketday arena`."""

from contextlib import closing
from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError


@click.command()
@flags.game
@click.argument(
    "bots",
    nargs=-1,
    required=True,
    metavar="BOT...",
    help=f"Two or more, or a folder or a zip of them. {flags.BOT_HELP}",
)
@flags.seats
@click.option(
    "--games", metavar="K", default=200, show_default=True, help="How many games to play."
)
@flags.seed
@flags.option
@flags.pack
@flags.record
@flags.csv
@flags.standings
@flags.time_limit
@flags.workers
@click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
@flags.json
def arena(
    game: str,
    bots: tuple[str, ...],
    seats: int | None,
    games: int,
    seed: int | None,
    option: tuple[str, ...],
    pack: Path | None,
    record: Path | None,
    csv: Path | None,
    standings: Path | None,
    time_limit: float,
    workers: int | None,
    scheduler: str | None,
    json: bool,
) -> None:
    """Play a match between bots, without a network.

    Each bot has a seat. With fewer --seats than bots, they play a round robin and are rated.
    """
    from marketday.app.arena import export, logged, play
    from marketday.app.cli.arena_output import print_json, print_table, progress
    from marketday.app.exports import check_sheet_files
    from marketday_protocol.options import parse_options
    from marketday_protocol.text import listed
    from marketday_server.arena.match import scheduled_games
    from marketday_server.arena.planning import plan_match
    from marketday_server.arena.summary import summarise

    match = plan_match(
        game,
        bots,
        seats=seats,
        games=games,
        seed=seed,
        options=parse_options(option),
        pack=pack,
        time_limit=time_limit,
        records=record is not None,
        outputs=[record, csv, standings],
    )
    check_sheet_files(csv, standings)
    reports = []
    try:
        with (
            closing(play(match, scheduled_games(match), workers, scheduler)) as played,
            progress(match.games) as advance,
        ):
            for report in logged(match, played, record):
                reports.append(report)
                advance()
    except KeyboardInterrupt:
        raise click.Abort from None
    finally:
        if reports:  # A match that was cut short still tells something.
            result = summarise(match, reports)
            try:
                export(match, reports, result, csv, standings)
            finally:
                if json:
                    print_json(result)
                else:
                    print_table(match, reports)
    if failed := [bot.name for bot in result.bots if 0 < bot.games == bot.forfeits]:
        raise MarketDayError(f"{listed(failed, 'and')} forfeited every game.")
