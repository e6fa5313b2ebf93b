"""`marketday bot`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError

if TYPE_CHECKING:
    from marketday.app.live_bots.player import Result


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
def bot(
    bot: str,
    address: str | None,
    table: str | None,
    enter: str | None,
    game: str | None,
    seats: int | None,
    new: bool,
    bots: int | None,
    games: int,
    option: tuple[str, ...],
    name: str | None,
    password: str,
    record: Path | None,
    time_limit: float | None,
    json: bool,
) -> None:
    """Seat a bot at a live table."""
    import asyncio
    import sys
    from contextlib import aclosing, redirect_stdout

    from marketday.app.bots import house_bots, running_bot, table_name
    from marketday.app.cli.logs import log_to_stderr
    from marketday.app.live_bots.tournament import play_games
    from marketday.link.join_options import JoinOptions
    from marketday_protocol.games import game_spec
    from marketday_protocol.options import parse_options
    from marketday_protocol.tournaments import Forfeited
    from marketday_server.arena.runners.opening import in_this_process
    from marketday_server.arena.runners.submissions import one_bot

    if enter is not None and table is not None:
        raise MarketDayError("A tournament has its own tables: leave out --table.")
    log_to_stderr("marketday.bot", verbose=True)
    where = JoinOptions(
        address=address,
        password=password,
        table=table if enter is None else enter,
        enter=enter is not None,
        game=game and game_spec(game).name,
        seats=seats,
        new=new,
        bots=house_bots(bots or 0, seats),
        options=parse_options(option),
    )
    out = sys.stdout
    record = record and record.absolute()  # A submission runs in its own folder.

    async def play() -> list[bool]:
        """For each game, whether the bot forfeited it."""
        spec = one_bot(bot)
        if not time_limit:  # Only a bot that may have to be stopped needs a second process.
            spec = in_this_process(spec)
        forfeits, shown_name = [], name or table_name(spec)
        async with (
            running_bot(spec, time_limit) as runner,
            aclosing(play_games(runner, shown_name, where, games, record)) as results,
        ):
            async for result in results:
                forfeits.append(isinstance(result, Forfeited) or result.forfeited)
                if not isinstance(result, Forfeited):
                    print(_as_json(result) if json else _in_words(result), file=out, flush=True)
        return forfeits

    # What the bot itself prints must not get in among the JSON.
    with redirect_stdout(sys.stderr if json else out):
        if any(forfeits := asyncio.run(play())):
            raise MarketDayError(
                f"The bot forfeited {sum(forfeits)} of {len(forfeits)}: mend what is shown above."
            )


def _as_json(result: "Result") -> str:
    from json import dumps

    keys = ("game", "table", "seat", "winners", "totals", "forfeited", "timed_out")
    return dumps({key: getattr(result, key) for key in keys})


def _in_words(result: "Result") -> str:
    outcome = "won" if result.seat in result.winners else "lost" if result.winners else "drew"
    if result.forfeited:
        outcome = "forfeited, and a house bot finished the game"
    elif result.timed_out:
        outcome += f", and the clock made {result.timed_out} of its moves"
    totals = " / ".join(f"{total:,}" for total in result.totals)
    return f"{result.game} at {result.table}: seat {result.seat} {outcome}. Totals: {totals}."
