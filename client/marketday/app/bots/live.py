"""Seating a bot at a live table, for `marketday bot` and for Python programs."""

import errno
import os
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path

from marketday.app.bots.player import BotPlayer, BotThread, Result, log
from marketday.link.address import Address, parse_address, read_invitation
from marketday.link.connection import Connection
from marketday.link.discovery import find_address
from marketday.link.events import Dismissed, NewTable, SessionEvent
from marketday.link.files import make_folder
from marketday.link.join_options import JoinOptions
from marketday.link.session import JoinRequest, Session
from marketday.link.store import FolderStore
from marketday.link.tournament import TournamentSession
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import game_spec, named_game
from marketday_protocol.model import Scalar
from marketday_protocol.options import settle_options
from marketday_protocol.requests import NAME_LENGTH, Player, QuickMatch
from marketday_protocol.tournaments import Enter, Forfeited, TournamentInfo, is_tournament_code
from marketday_server.arena.child_process import allow_open_files
from marketday_server.arena.runners.runner import check_time_limit
from marketday_server.arena.runners.specs import BotArgument, BotSpec, CommandSpec
from marketday_server.arena.runners.submissions import one_bot

_COMMAND_TIME_LIMIT = 10.0
"""A `run:` bot has this many seconds a move by default, since it may forget to flush."""
_OPEN_FILES = 10_240
_FORFEIT_REASONS = {
    "absent": "it was away",
    "clock": "it keeps running out of time. Start it again when it is mended",
    "left": "it kept failing",
}


async def play_bot(
    bot: BotArgument | BotSpec,
    address: str | None = None,
    *,
    table: str | None = None,
    enter: str | None = None,
    game: str | os.PathLike[str] | None = None,
    seats: int | None = None,
    new: bool = False,
    bots: int = 0,
    games: int = 1,
    options: Mapping[str, Scalar] | None = None,
    name: str | None = None,
    password: str | None = None,
    record: str | os.PathLike[str] | None = None,
    time_limit: float | None = None,
    _on_game: Callable[[Result | None], None] = lambda result: None,
) -> list[Result]:
    """Do what `marketday bot` does, and return each game's result.

    `bot` is a subclass of Bot, a function that makes one, or a BOT as on the command line. Give
    `table`, `enter`, a link as `address`, or `game` and `seats`. Gather several calls to seat
    several bots. Raises MarketDayError.
    """
    if enter is not None and table is not None:
        raise MarketDayError("A tournament has its own tables: leave out --table.")
    spec = one_bot(bot)
    where = JoinOptions(
        address=address,
        password=os.environ.get("MARKETDAY_PASSWORD", "") if password is None else password,
        name=name or spec.name[:NAME_LENGTH],
        table=table if enter is None else enter,
        game=named_game(game).name if game else None,
        seats=seats,
        new=new,
        options=dict(options or {}),
    ).with_bots(bots)
    if address is not None:
        where = where.invited_to(read_invitation(address).code)
    in_tournament = enter is not None or is_tournament_code(where.table or "")
    play = _play_tournament if in_tournament else _play_at_table
    if folder := None if record is None else Path(record):
        make_folder(folder)
    results = []
    async with (
        _loaded(spec, time_limit) as thread,
        aclosing(play(thread, where, games, folder)) as outcomes,
    ):
        async for outcome in outcomes:
            _on_game(outcome)
            results.append(outcome)
    return [result for result in results if result]


@asynccontextmanager
async def _loaded(spec: BotSpec, time_limit: float | None) -> AsyncIterator[BotThread]:
    """Give the bot, loaded on its thread for any number of games. Raises MarketDayError."""
    if time_limit is None:
        time_limit = _COMMAND_TIME_LIMIT if isinstance(spec, CommandSpec) else 0
    check_time_limit(time_limit)
    allow_open_files(_OPEN_FILES)
    thread = BotThread(spec, time_limit)
    try:
        await thread.call(thread.runner.load)
        yield thread
    except OSError as error:
        if error.errno != errno.EMFILE:
            raise
        raise MarketDayError("Too many files are open: raise `ulimit -n`.") from None
    finally:
        await thread.close()


async def _play_at_table(
    thread: BotThread, where: JoinOptions, games: int, folder: Path | None
) -> AsyncGenerator[Result, None]:
    """Yield each game's result. Except in a quick match, later games are rematches."""
    player = Player(where.name or "")
    request = where.request(player)
    if request is None or (where.table is not None and (where.new or where.bots)):
        raise MarketDayError(
            "Say where the bot should sit: either --table CODE, or --game GAME --seats N."
        )
    if where.game:
        settle_options(game_spec(where.game), where.seat_count, where.options)
    if games < 1:
        raise MarketDayError(f"Ask for 1 game or more, not {games}.")
    session = await _take_seat(where, player, request)
    try:
        for game in range(games):
            if game and isinstance(request, QuickMatch):
                session.move_on(request)
            elif game:
                session.rematch()
            yield await BotPlayer(session, thread, player.name).play(folder)
    except MarketDayError:
        raise  # The seat is kept, for the same command to take again.
    except BaseException:
        await session.leave()
        raise
    finally:
        await session.close()


async def _server_address(where: JoinOptions) -> Address:
    """Return the address given, or else find the server on the LAN. Raises MarketDayError."""
    if where.address is None:
        return await find_address(where.password, where.table)
    return parse_address(where.address, where.password)


async def _take_seat(where: JoinOptions, player: Player, request: JoinRequest) -> Session:
    address = await _server_address(where)
    async with await Connection.open(address) as connection:
        server, tables = connection.welcome.server, await connection.tables()
    where.check_table(address, tables)
    store = FolderStore()
    for problem in store.damaged_files():
        log.warning("%s", problem)
    if ticket := where.earlier_seat(store, player, server, tables):
        # The old table may be gone, or another bot of this name quicker.
        with suppress(MarketDayError):
            return await Session.open(address, ticket, store)
    return await Session.open(address, request, store)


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


async def _play_tournament(
    thread: BotThread, where: JoinOptions, games: int, folder: Path | None
) -> AsyncGenerator[Result | None, None]:
    """Yield each game's result, or None for one that the bot forfeited without seeing its end."""
    if where.game or where.seats or where.new or where.bots or where.options or games != 1:
        raise MarketDayError(
            "The organiser chooses a tournament's games: give its link or --enter alone."
        )
    request = Enter(Player(where.name or ""), where.table or "")
    session = await TournamentSession.enter(await _server_address(where), request)
    name = session.name or request.player.name
    log.info("%s has entered tournament %s.", name, session.tournament.tournament)
    try:
        async for event in session:
            while isinstance(event, NewTable):
                try:
                    yield await _TournamentPlayer(session, thread, name).play(folder)
                    event = session.tournament
                except _GameLost as lost:
                    await thread.recover()
                    event = lost.event
            if isinstance(event, Forfeited):
                log.warning("%s forfeits a game: %s.", name, _FORFEIT_REASONS[event.reason])
                yield None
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
