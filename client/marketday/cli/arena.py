"""`marketday arena`."""

from contextlib import closing
from random import randrange
from typing import Annotated

from typer import Argument, Exit, Option

from marketday.cli import flags
from marketday_protocol.errors import MarketDayError

_INTERRUPTED = 130

Bots = Annotated[
    list[str],
    Argument(metavar="BOT", help="Two or more: random, steady, expert, file.py or file.py:Class."),
]
Games = Annotated[int, Option("--games", metavar="K", help="How many games to play.")]
Seed = Annotated[
    int | None, Option("--seed", metavar="S", help="The same seed gives the same games.")
]
TimeLimit = Annotated[
    float, Option("--time-limit", metavar="SECONDS", help="For a move; 0 for no limit.")
]
Workers = Annotated[
    int | None, Option("--workers", metavar="N", help="How many processes; by default, one a core.")
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
]


def arena(
    game: flags.Game,
    bots: Bots,
    seats: flags.Seats = None,
    games: Games = 200,
    seed: Seed = None,
    options: flags.Options = None,
    pack: flags.PackFile = None,
    record: flags.RecordDir = None,
    time_limit: TimeLimit = 5,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: flags.Json = False,
) -> None:
    """Play a match between bots, without a network.

    Each bot has a seat. With fewer --seats than bots, they play a round robin and are rated.
    """
    from marketday.cli.arena_output import Scorer, print_json, print_table
    from marketday_protocol.options import parse_options
    from marketday_server.arena.cluster import play_on_cluster
    from marketday_server.arena.match import plan_match
    from marketday_server.arena.pool import play_here
    from marketday_server.packs import load_pack

    if scheduler is not None and workers is not None:
        raise MarketDayError("Leave out --workers: with --scheduler, the cluster's own are used.")
    match = plan_match(
        game,
        bots,
        seats=seats,
        games=games,
        seed=randrange(1_000_000) if seed is None else seed,
        options=parse_options(options or ()),
        pack=load_pack(pack) if pack else None,
        time_limit=time_limit,
        records=record is not None,
    )
    scorer = Scorer(match, record)
    reports = play_here(match, workers) if scheduler is None else play_on_cluster(match, scheduler)
    show = print_json if as_json else print_table
    try:
        with closing(reports):
            scorer.follow(reports)
    except KeyboardInterrupt:
        raise Exit(_INTERRUPTED) from None
    finally:
        if scorer.reports:  # A match that was cut short still tells something.
            show(match, scorer.reports)
