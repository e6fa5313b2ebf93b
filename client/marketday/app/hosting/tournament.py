"""Running a tournament from its opening to its results, on this machine's server if need be."""

import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from json import dumps
from pathlib import Path

from marketday.app.client import wants_full_screen
from marketday.app.hosting.server_process import HostedServer
from marketday.link.address import parse_address
from marketday.link.files import make_folder
from marketday.link.tournament import TournamentSession
from marketday.screens.organiser import console, results, text
from marketday.screens.organiser.control import Display, follow
from marketday_protocol.errors import MarketDayError
from marketday_protocol.tournaments import Organise, PlayedGame, TournamentInfo
from marketday_server.arena.competition.export import SheetFiles
from marketday_server.arena.competition.standings import GameResult

_LINGER = 3
"""A server of our own stays up for this many seconds at the end, until the entrants hang up."""


async def organise(
    request: Organise,
    address: str | None,
    password: str,
    record: Path | None,
    csv: Path | None,
    standings: Path | None,
    json: bool,
    plain: bool,
) -> None:
    """Open the tournament, or go on with the same request's. Raises MarketDayError or Quit."""
    if record:
        make_folder(record)
    sheets = SheetFiles(csv, standings)
    full_screen = not json and wants_full_screen(plain)
    out = sys.stderr if json else sys.stdout

    async def work(display: Display) -> None:
        await follow(session, display)
        games = await results.fetch_games(session)
        if record:
            await results.save_records(session, games, record)
        _save_sheets(sheets, session.tournament, games)
        if json:
            print(results.as_json(session.tournament, games), flush=True)
        if full_screen:
            session.forget()  # The podium may stay up until the terminal is closed.

    async with AsyncExitStack() as cleanup:
        if address is None:
            if password:
                os.environ["MARKETDAY_PASSWORD"] = password  # The server's process reads it.
            hosted = await HostedServer(None).start()
            cleanup.push_async_callback(hosted.stop)
            server, entrants_url = hosted.address, hosted.urls[0]
        else:
            server = parse_address(address, password)
            entrants_url = server.url
        session = await TournamentSession.enter(server, request)
        cleanup.push_async_callback(session.close)
        if json:
            print(dumps({"tournament": session.tournament.tournament}), flush=True)
        if full_screen:
            from marketday.screens.organiser import screen

            await screen.run(session, entrants_url, work)
        else:
            await console.run(session, entrants_url, work, out)
        info = session.tournament
        print(text.status(info), *text.standings(info), sep="\n", file=out, flush=True)
        if address is None:
            await _wait_for_entrants_to_leave(session)
    session.forget()  # Last, so that a command killed before its exit gives the results again.


def _save_sheets(sheets: SheetFiles, info: TournamentInfo, games: Sequence[PlayedGame]) -> None:
    names = sorted({name for game in games for name in game.names})
    played = [
        GameResult(g.number, tuple(map(names.index, g.names)), g.winners, g.scores, g.forfeited)
        for g in games
    ]
    ranked = [(e.rank, e.name, e.games, e.wins, e.forfeits) for e in info.entrants if e.rank]
    try:
        sheets.save(names, played, ranked)
    except MarketDayError as error:
        raise MarketDayError(f"{error} Then run the command again to get the results.") from None


async def _wait_for_entrants_to_leave(session: TournamentSession) -> None:
    """Give the entrants a moment to get the last standings, after which they hang up."""
    events = aiter(session)
    with suppress(TimeoutError, StopAsyncIteration):
        async with asyncio.timeout(_LINGER):
            while any(e.connected and e.kind != "house" for e in session.tournament.entrants):
                await anext(events)
