"""Fetching a finished tournament's results and records."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from marketday.link.events import Dismissed, Reconnected
from marketday.link.files import record_name, save_record
from marketday.link.tournament import TournamentSession
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.notices import RecordLines, Refused
from marketday_protocol.record import read_record
from marketday_protocol.requests import Request
from marketday_protocol.tournaments import (
    GetResults,
    GetTournamentRecord,
    PlayedGame,
    Results,
    TournamentInfo,
)

T = TypeVar("T")
_FAILURES = (Code.DAMAGED, Code.STALLED, Code.NOT_FINISHED)
"""Any other refusal is of a command that was typed too late."""
_GAP = 0.012
"""Seconds from one request to the next, to stay within a server's limit of 100 a second."""


async def fetch_games(session: TournamentSession) -> tuple[PlayedGame, ...]:
    """Return every game's result. Raises MarketDayError."""
    return (await _ask(session, GetResults(), Results)).games


async def save_records(
    session: TournamentSession, games: Sequence[PlayedGame], folder: Path
) -> None:
    """Fetch each game's record into the folder. Raises MarketDayError."""
    for game in games:
        asking = _ask(session, GetTournamentRecord(game.number), RecordLines)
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
    return json.dumps({"standings": standings, "games": played} | outcome)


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
