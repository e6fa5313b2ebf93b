"""Seating a bot at a live table, for `marketday bot` and for Python programs."""

import errno
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import partial
from pathlib import Path

from marketday.app.live_bots.player import Result
from marketday.app.live_bots.threaded import ThreadedRunner
from marketday.app.live_bots.tournament import play_games
from marketday.link.join_options import DEFAULT_SEATS, JoinOptions
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import game_spec
from marketday_protocol.model import Scalar
from marketday_protocol.requests import NAME_LENGTH
from marketday_server.arena.processes.open_files import allow_open_files
from marketday_server.arena.runners.external import check_time_limit
from marketday_server.arena.runners.opening import open_runner
from marketday_server.arena.runners.specs import BotArgument, BotSpec, CommandSpec
from marketday_server.arena.runners.submissions import one_bot
from marketday_server.engine.house_bots import STAND_IN

COMMAND_TIME_LIMIT = 10.0
"""Seconds for a `run:` bot's move, unless set: one that forgets to flush would wait for ever."""
_OPEN_FILES = 10_240


async def play_bot(
    bot: BotArgument,
    address: str | None = None,
    *,
    table: str | None = None,
    game: str | None = None,
    seats: int | None = None,
    new: bool = False,
    bots: int = 0,
    games: int = 1,
    options: Mapping[str, Scalar] | None = None,
    name: str | None = None,
    password: str | None = None,
    record: str | os.PathLike[str] | None = None,
    time_limit: float | None = None,
) -> list[Result]:
    """Do what `marketday bot` does, and return each game's result.

    `bot` is a subclass of Bot, a function that makes one, or a BOT as on the command line. Give
    `table`, a table's link as `address`, or `game` and `seats`. Gather several calls to seat
    several bots. Raises MarketDayError.
    """
    spec = one_bot(bot)
    where = JoinOptions(
        address=address,
        password=os.environ.get("MARKETDAY_PASSWORD", "") if password is None else password,
        table=table,
        game=game and game_spec(game).name,
        seats=seats,
        new=new,
        bots=house_bots(bots, seats),
        options=dict(options or {}),
    )
    folder = None if record is None else Path(record)
    async with (
        running_bot(spec, time_limit) as runner,
        aclosing(play_games(runner, name or table_name(spec), where, games, folder)) as results,
    ):
        return [result async for result in results if isinstance(result, Result)]


@asynccontextmanager
async def running_bot(spec: BotSpec, time_limit: float | None) -> AsyncIterator[ThreadedRunner]:
    """The bot, loaded and ready for any number of games. Raises MarketDayError."""
    if time_limit is None:
        time_limit = COMMAND_TIME_LIMIT if isinstance(spec, CommandSpec) else 0
    check_time_limit(time_limit)
    allow_open_files(_OPEN_FILES)
    runner = ThreadedRunner(partial(open_runner, spec, time_limit))
    try:
        await runner.load()
        yield runner
    except OSError as error:
        if error.errno != errno.EMFILE:
            raise
        raise MarketDayError("Too many files are open: raise `ulimit -n`.") from None
    finally:
        await runner.close()


def table_name(spec: BotSpec) -> str:
    return spec.name[:NAME_LENGTH]


def house_bots(count: int, seats: int | None) -> tuple[str, ...]:
    """Those that `--bots` brings. Raises MarketDayError."""
    seats = DEFAULT_SEATS if seats is None else seats
    if count and not 0 < count < seats:
        raise MarketDayError(
            f"A table of {seats} seats has room for your bot and 0 to {seats - 1} house bots, "
            f"not {count}: change --bots or --seats."
        )
    return (STAND_IN,) * count
