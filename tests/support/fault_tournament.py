"""The fault run's tournaments: one after another, each checked against its records."""

import asyncio
import json

from marketday.app.hosting.tournament import as_json, fetch_games, save_records
from marketday.link.connection import Unreachable
from marketday_protocol.tournaments import TournamentInfo
from tests.support.class_event import check_recount
from tests.support.tournaments import Event, answer_prompts

NAMES = "ABCDE"
GAMES = 3


class PatientEvent(Event):
    async def join(self, request, store=None):
        while True:
            try:
                return await super().join(request, store)
            except Unreachable:
                await asyncio.sleep(0.1)


async def hold_tournaments(address, folder, figures, is_calm):
    while not is_calm():
        async with PatientEvent(address) as event:
            await event.open(3, GAMES, {"clock": 600}, starts_at=len(NAMES))
            entrants = [await event.enter(name) for name in NAMES]
            await asyncio.gather(*map(answer_prompts, entrants))
            async for info in event.organiser:
                if isinstance(info, TournamentInfo) and info.phase == "over":
                    break
            games = await fetch_games(event.organiser)
            await save_records(event.organiser, games, folder / event.code)
        outcome = json.loads(as_json(info, games))
        check_recount(outcome, folder / event.code)
        assert [row["games"] for row in outcome["standings"]] == [GAMES] * len(NAMES)
        assert all(entrant.tournament.phase == "over" for entrant in entrants)
        figures["tournaments"] += 1
        figures["tournament forfeits"] += sum(len(game.forfeited) for game in games)
