"""The commands for bots' authors: `bot`, `arena`, `compare` and `ask`."""

import os
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Any

import click

from marketday.app.cli import flags, streams
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import listed


@click.command()
@click.argument("bot", help=flags.BOT_HELP)
@flags.where_to_play
@click.option("--games", metavar="K", default=1, help="Play this many games.")
@flags.name
@flags.password
@flags.record
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=float,
    help="Forfeit a game after a move this slow. By default 10 for run:COMMAND, and else none.",
)
@flags.json
def bot(bot: str, record: Path | None, json: bool, **settings: Any) -> None:
    """Seat a bot at a live table."""
    import asyncio

    from marketday.app.bots.live import play_bot
    from marketday.app.bots.player import Result, result_line
    from marketday_server.arena.runners.runner import in_this_process
    from marketday_server.arena.runners.submissions import one_bot

    streams.log_to_stderr("marketday.bot", verbose=True)
    out, forfeits = sys.stdout, []
    record = record and record.absolute()  # A submission runs in its own folder.

    def show(result: Result | None) -> None:
        forfeits.append(result is None or result.forfeited)
        if result:
            print(result_line(result, json), file=out, flush=True)

    async def play() -> None:
        # Only a bot that may have to be stopped needs a second process.
        spec = one_bot(bot) if settings["time_limit"] else in_this_process(one_bot(bot))
        await play_bot(spec, record=record, _on_game=show, **settings)

    # What the bot itself prints must not get in among the JSON.
    with redirect_stdout(sys.stderr if json else out):
        asyncio.run(play())
    if any(forfeits):
        raise MarketDayError(
            f"The bot forfeited {sum(forfeits)} of {len(forfeits)}: mend what is shown above."
        )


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
def arena(json: bool, **settings: Any) -> None:
    """Play a match between bots, without a network.

    Each bot has a seat. With fewer --seats than bots, they play a round robin and are rated.
    """
    from marketday.app.bots.arena import run_arena, showing_match

    with showing_match(settings["games"], json) as on_game:
        result = run_arena(_on_game=on_game, **settings)
    if failed := [bot.name for bot in result.bots if 0 < bot.games == bot.forfeits]:
        raise MarketDayError(f"{listed(failed, 'and')} forfeited every game.")


@click.command()
@flags.game
@click.argument("old", help=flags.BOT_HELP)
@click.argument("new", help="The bot to judge, named in the same way.")
@flags.seats
@flags.seed
@flags.option
@flags.pack
@flags.record
@flags.time_limit
@flags.workers
@flags.json
def compare(record: Path | None, workers: int | None, json: bool, **settings: Any) -> None:
    """Tell whether a new bot is better than an old one.

    They share a table, of four seats by default, and play each deal from both sides until the
    verdict is sure: better, worse or same.
    """
    from marketday.app.bots.arena import print_comparison, progress_bar, run_comparison
    from marketday_server.arena.compare import Comparison, plan_comparison

    match, latest = plan_comparison(records=record is not None, **settings), Comparison()
    try:
        with closing(run_comparison(match, record, workers)) as deals, progress_bar(None) as show:
            for latest in deals:
                show(latest.games)
    finally:
        if latest.games:
            print_comparison(match, latest, json)
    for side, forfeits in zip(("old", "new"), latest.forfeits, strict=True):
        if forfeits == latest.games:
            raise MarketDayError(f"The {side} bot forfeited every game.")


@click.command()
@click.argument("bot", help=flags.BOT_HELP)
@click.argument("record", type=flags.PATH, help="A game's record.")
@click.option(
    "--line", metavar="N", type=int, required=True, help="The line of the move, counted from 1."
)
@flags.json
def ask(bot: str, record: Path, line: int, json: bool) -> None:
    """Ask a bot what it would play in place of a recorded move.

    It is first taken through its earlier moves, with the random numbers that it had. It runs in
    the foreground, where breakpoint() works.
    """
    if os.environ.get("PYTHONHASHSEED") != "0":
        sys.exit(_run_with_the_arenas_hashes())
    from marketday.app.bots.ask import ask_and_print

    ask_and_print(bot, record, line, json)


def _run_with_the_arenas_hashes() -> int:
    """Run this command anew, so that a bot walks through a set in the order that it did there."""
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the bot's debugger.
    command = [sys.executable, "-P", "-m", "marketday", *sys.argv[1:]]
    return subprocess.call(command, env=os.environ | {"PYTHONHASHSEED": "0"})
