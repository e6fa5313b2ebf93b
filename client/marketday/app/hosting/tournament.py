"""Running a tournament from its opening to its exports, on this machine's server if need be."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from json import dumps
from pathlib import Path

from attrs import frozen

from marketday.app.hosting.server_process import HostedServer
from marketday.link.address import Address
from marketday.link.storage.records import make_folder
from marketday.link.tournament import TournamentSession
from marketday.screens.organiser import console, results, text
from marketday.screens.organiser.control import Display, follow
from marketday_protocol.errors import MarketDayError
from marketday_protocol.tournaments import Organise, PlayedGame, TournamentInfo
from marketday_server.arena.competition.export import (
    Sheet,
    check_sheet_files,
    results_sheet,
    save_sheet,
    standings_sheet,
)
from marketday_server.arena.competition.rating import GameResult

_LINGER = 3
"""Seconds for which a server of our own stays up at the end, until the entrants have hung up."""


@frozen
class Exports:
    json: bool
    csv: Path | None
    standings: Path | None
    records: Path | None


async def organise(
    address: Address | None, request: Organise, exports: Exports, *, full_screen: bool
) -> None:
    """Open the tournament, or go on with the same request's. Raises MarketDayError or Quit."""
    if exports.records:
        make_folder(exports.records)
    check_sheet_files(exports.csv, exports.standings)
    out = sys.stderr if exports.json else sys.stdout
    async with _server(address) as (reached_at, url):
        session = await TournamentSession.enter(reached_at, request)

        async def work(display: Display) -> None:
            await follow(session, display)
            await _export(session, exports)
            if full_screen:
                session.forget()  # The podium may stay up until the terminal is closed.

        try:
            if exports.json:
                print(dumps({"tournament": session.tournament.tournament}), flush=True)
            if full_screen:
                from marketday.screens.organiser import screen

                await screen.run(session, url, work)
            else:
                await console.run(session, url, work, out)
            info = session.tournament
            print(text.status(info), *text.standings(info), sep="\n", file=out, flush=True)
            if address is None:
                await _linger(session)
        finally:
            await session.close()
    session.forget()  # Last, so that a command killed before its exit gives the results again.


@asynccontextmanager
async def _server(address: Address | None) -> AsyncIterator[tuple[Address, str]]:
    """Where we reach the server, and the URL at which entrants do."""
    if address:
        yield address, address.url
        return
    server = HostedServer(None)
    await server.start()
    try:
        yield server.address, server.urls[0]
    finally:
        await server.stop()


async def _export(session: TournamentSession, exports: Exports) -> None:
    games = await results.fetch_games(session)
    if exports.records:
        await results.save_records(session, games, exports.records)
    try:
        if exports.csv:
            save_sheet("--csv", exports.csv, _results(games))
        if exports.standings:
            entrants = session.tournament.entrants
            ranked = [(e.rank, e.name, e.games, e.wins, e.forfeits) for e in entrants if e.rank]
            save_sheet("--standings", exports.standings, standings_sheet(ranked))
    except MarketDayError as error:
        raise MarketDayError(f"{error} Then run the command again to get the results.") from None
    if exports.json:
        print(results.as_json(session.tournament, games), flush=True)


def _results(games: Sequence[PlayedGame]) -> Sheet:
    names = sorted({name for game in games for name in game.names})
    return results_sheet(
        names,
        (
            GameResult(
                game.number,
                tuple(map(names.index, game.names)),
                game.winners,
                game.scores,
                game.forfeited,
            )
            for game in games
        ),
    )


async def _linger(session: TournamentSession) -> None:
    """Entrants hang up once they have the last standings."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER):
            if _anyone_connected(session.tournament):
                async for _event in session:
                    if not _anyone_connected(session.tournament):
                        break


def _anyone_connected(info: TournamentInfo) -> bool:
    return any(each.connected and each.kind != "house" for each in info.entrants)
