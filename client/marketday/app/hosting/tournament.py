"""Running a tournament from its opening to its results, on this machine's server if need be."""

import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from json import dumps
from pathlib import Path
from typing import TypeVar

from marketday.app.client import wants_full_screen
from marketday.app.hosting.server_process import HostedServer
from marketday.link.address import parse_address
from marketday.link.events import Dismissed, Reconnected
from marketday.link.files import make_folder, record_name, save_record
from marketday.link.tournament import TournamentSession
from marketday.presenter.tasks import run_until_first_ends
from marketday.screens.organiser import OrganiserConsole, Quit
from marketday.screens.plain.console import Console
from marketday_protocol import tournaments
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.notices import RecordLines, Refused
from marketday_protocol.record import read_record
from marketday_protocol.requests import Request
from marketday_protocol.sums import ADDING_UP
from marketday_protocol.tournaments import PlayedGame, TournamentInfo
from marketday_server.arena.competition.export import SheetFiles
from marketday_server.arena.competition.standings import GameResult

_LINGER = 3
"""A server of our own stays up for this many seconds at the end, until the entrants hang up."""
T = TypeVar("T")
_FAILURES = (Code.DAMAGED, Code.STALLED, Code.NOT_FINISHED)
"""Any other refusal is of a command that was typed too late."""
_GAP = 0.012
"""Requests are this many seconds apart, to stay within a server's limit of 100 a second."""


async def organise(
    request: tournaments.Organise,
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

    async def play_and_save() -> None:
        await console.follow(entrants_url)
        if request.options.get("sums"):  # The last game's last sums belong in the marks.
            await _wait_for_entrants_to_leave(session, ADDING_UP)
        games = await fetch_games(session)
        if record:
            await save_records(session, games, record)
        _save_sheets(sheets, session.tournament, games)
        if json:
            print(as_json(session.tournament, games), flush=True)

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
        typed = await cleanup.enter_async_context(Console(scripted=True).opened())
        console = OrganiserConsole(session, typed, sys.stderr if json else sys.stdout)
        await run_until_first_ends(play_and_save(), console.take_commands())
        if address is None and not json and wants_full_screen(plain):
            session.forget()  # The podium may stay up until the terminal is closed.
            console.say("Phones and the TV show the podium until you type quit.")
            with suppress(Quit, asyncio.CancelledError):
                await console.take_commands()
        elif address is None:
            await _wait_for_entrants_to_leave(session)
    session.forget()  # Last, so that a command killed before its exit gives the results again.


def _save_sheets(sheets: SheetFiles, info: TournamentInfo, games: Sequence[PlayedGame]) -> None:
    names = sorted({name for game in games for name in game.names})
    played = [
        GameResult(g.number, tuple(map(names.index, g.names)), g.winners, g.scores, g.forfeited)
        for g in games
    ]
    ranked = [(e.rank, e.name, e.games, e.wins, e.forfeits) for e in info.entrants if e.rank]
    more = {"score": {each.name: each.score for each in info.entrants}} if info.par else {}
    if sums := tournaments.sums_by_name(games):
        for at, heading in enumerate(("sums_right", "sums")):
            more[heading] = {name: counts[at] for name, counts in sums.items()}
    try:
        sheets.save(names, played, ranked, more=more)
    except MarketDayError as error:
        raise MarketDayError(f"{error} Then run the command again to get the results.") from None


async def _wait_for_entrants_to_leave(session: TournamentSession, seconds: float = _LINGER) -> None:
    """Give the entrants a moment to get the last standings, after which they hang up."""
    events = aiter(session)
    with suppress(TimeoutError, StopAsyncIteration):
        async with asyncio.timeout(seconds):
            while any(e.connected and e.kind != "house" for e in session.tournament.entrants):
                await anext(events)


async def fetch_games(session: TournamentSession) -> tuple[PlayedGame, ...]:
    """Return every game's result. Raises MarketDayError."""
    return (await _ask(session, tournaments.GetResults(), tournaments.Results)).games


async def save_records(
    session: TournamentSession, games: Sequence[PlayedGame], folder: Path
) -> None:
    """Fetch each game's record into the folder. Raises MarketDayError."""
    for game in games:
        asking = _ask(session, tournaments.GetTournamentRecord(game.number), RecordLines)
        answer, _ = await asyncio.gather(asking, asyncio.sleep(_GAP))
        record = read_record("\n".join(answer.lines).encode())
        save_record(folder, record_name(record), record.to_bytes())


def as_json(info: TournamentInfo, games: Sequence[PlayedGame]) -> str:
    """Return the line that `--json` prints at the end."""
    standings = [
        {
            "rank": each.rank,
            "name": each.name,
            "games": each.games,
            "wins": int(each.wins) if each.wins.is_integer() else each.wins,
            "forfeits": each.forfeits,
        }
        | ({"score": each.score} if info.par else {})
        for each in info.entrants
        if each.rank
    ]
    played = [
        {
            "seats": game.names,
            "winners": game.winners,
            "forfeited": game.forfeited,
            "totals": game.totals,
            "places": game.places,
            "scores": game.scores,
            "final": game.final,
        }
        for game in games
    ]
    outcome = {"champion": info.champion, "drawn_final": info.drawn_final}
    return dumps({"standings": standings, "games": played} | outcome)


async def _ask(session: TournamentSession, request: Request, answer: type[T]) -> T:
    """Send a request, again after a lost link, and return the notice that answers it."""
    session.send(request)
    async for event in session:
        if isinstance(event, answer):
            return event
        match event:
            case Reconnected():
                session.send(request)
            case Refused() if event.code in _FAILURES:
                raise Refusal(event.code, event.text)
            case Dismissed():
                raise event.error
    raise MarketDayError("The link to the server was closed before the results came.")
