"""Seating a bot at a live table, for `marketday bot` and for Python programs."""

import errno
import os
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from marketday.app.bots.player import BotPlayer, Result, log
from marketday.app.bots.threaded import ThreadedRunner
from marketday.link.address import Address, parse_address, read_invitation
from marketday.link.connection import Connection
from marketday.link.discovery import find_address
from marketday.link.events import Dismissed, NewTable, SessionEvent
from marketday.link.join_options import DEFAULT_SEATS, JoinOptions
from marketday.link.session import JoinRequest, Session
from marketday.link.storage.folder_store import FolderStore
from marketday.link.storage.records import make_folder
from marketday.link.tournament import TournamentSession
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import game_spec
from marketday_protocol.model import Scalar
from marketday_protocol.options import settle_options
from marketday_protocol.requests import NAME_LENGTH, Player, QuickMatch
from marketday_protocol.tournaments import Enter, Forfeited, TournamentInfo, is_tournament_code
from marketday_server.arena.processes.child import allow_open_files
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


async def play_series(
    runner: ThreadedRunner, name: str, where: JoinOptions, games: int, folder: Path | None
) -> AsyncGenerator[Result, None]:
    """Yield each game's result. Except in a quick match, later games are rematches."""
    player = Player(name)
    request = _request(where, player)
    if games < 1:
        raise MarketDayError(f"Ask for 1 game or more, not {games}.")
    if folder:
        make_folder(folder)
    session = await _take_seat(where, player, request)
    try:
        for game in range(games):
            if game and isinstance(request, QuickMatch):
                session.move_on(request)
            elif game:
                session.rematch()
            yield await BotPlayer(session, runner, name).play(folder)
    except MarketDayError:
        raise  # The seat is kept, for the same command to take again.
    except BaseException:
        await session.leave()
        raise
    finally:
        await session.close()


def _request(where: JoinOptions, player: Player) -> JoinRequest:
    opens_a_table = where.new or where.bots
    request = where.request(player)
    if request is None or (where.table is not None and opens_a_table):
        raise MarketDayError(
            "Say where the bot should sit: either --table CODE, or --game GAME --seats N."
        )
    if where.game:
        seats = DEFAULT_SEATS if where.seats is None else where.seats
        settle_options(game_spec(where.game), seats, where.options)
    return request


async def server_address(where: JoinOptions, code: str | None) -> Address:
    """The address given, or else that of the server with this code. Raises MarketDayError."""
    if where.address is None:
        return await find_address(where.password, code)
    return parse_address(where.address, where.password)


async def _take_seat(where: JoinOptions, player: Player, request: JoinRequest) -> Session:
    address = await server_address(where, where.table)
    async with await Connection.open(address) as connection:
        server, tables = connection.welcome.server, await connection.tables()
    where.check_table(tables)
    store = FolderStore()
    for problem in store.damaged_files():
        log.warning("%s", problem)
    if ticket := where.earlier_seat(store, player, server, tables):
        # The old table may be gone, or another bot of this name quicker.
        with suppress(MarketDayError):
            return await Session.open(address, ticket, store)
    return await Session.open(address, request, store)


_REASONS = {
    "absent": "it was away",
    "clock": "it keeps running out of time. Start it again when it is mended",
    "left": "it kept failing",
}


class _GameLost(Exception):
    """The bot is no longer at its table, though it has not seen the game end."""

    def __init__(self, event: SessionEvent) -> None:
        self.event = event


class _TournamentPlayer(BotPlayer):
    _session: TournamentSession

    def _take(self, event: SessionEvent) -> None:
        over = isinstance(event, TournamentInfo) and event.phase == "over"
        if over or isinstance(event, NewTable | Forfeited):
            raise _GameLost(event)
        super()._take(event)

    def _give_up(self) -> None:
        if self._session.table.table == self._table:
            self._session.ready()


def play_games(
    runner: ThreadedRunner, name: str, where: JoinOptions, games: int, folder: Path | None
) -> AsyncGenerator[Result | Forfeited, None]:
    """Play in the tournament that a flag or a link names, or else at a table."""
    if where.address is not None:
        where = where.invited_to(read_invitation(where.address).code)
    if where.table is None or not (where.enter or is_tournament_code(where.table)):
        return play_series(runner, name, where, games, folder)
    if where.game or where.seats or where.new or where.bots or where.options or games != 1:
        raise MarketDayError(
            "The organiser chooses a tournament's games: give its link or --enter alone."
        )
    return _play_tournament(runner, name, where, where.table, folder)


async def _play_tournament(
    runner: ThreadedRunner, name: str, where: JoinOptions, code: str, folder: Path | None
) -> AsyncGenerator[Result | Forfeited, None]:
    """Yield how each game ended, until the tournament is over. Raises MarketDayError."""
    if folder:
        make_folder(folder)
    address = await server_address(where, code)
    session = await TournamentSession.enter(address, Enter(Player(name), code))
    name = session.name or name
    log.info("%s has entered tournament %s.", name, session.tournament.tournament)
    try:
        async for event in session:
            while isinstance(event, NewTable):
                try:
                    yield await _TournamentPlayer(session, runner, name).play(folder)
                    event = session.tournament
                except _GameLost as lost:
                    await runner.recover()
                    event = lost.event
            if isinstance(event, Forfeited):
                log.warning("%s forfeits a game: %s.", name, _REASONS[event.reason])
                yield event
            elif isinstance(event, Dismissed):
                raise event.error
        _log_place(session.tournament, name)
    finally:
        await session.close()


def _log_place(info: TournamentInfo, name: str) -> None:
    if info.drawn_final:
        text = "The final was a draw between %s. %s stood higher before it, and so has won."
        log.info(text, " and ".join(info.drawn_final), info.champion)
    ranked = [each for each in info.entrants if each.rank]
    for each in ranked:
        if each.name == name:
            text = "%s is number %s of %s, with %g wins in %s games."
            log.info(text, name, each.rank, len(ranked), each.wins, each.games)
