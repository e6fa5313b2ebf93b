"""Seating a bot for one game after another."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

from marketday.app.live_bots.player import BotPlayer, Result, log
from marketday.app.live_bots.threaded import ThreadedRunner
from marketday.link.address import Address, parse_address
from marketday.link.connection import Connection
from marketday.link.discovery import find_address
from marketday.link.join_options import DEFAULT_SEATS, JoinOptions
from marketday.link.session import JoinRequest, Session
from marketday.link.storage.folder_store import FolderStore
from marketday.link.storage.records import make_folder
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import game_spec
from marketday_protocol.options import settle_options
from marketday_protocol.requests import Player, QuickMatch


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
