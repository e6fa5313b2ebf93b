"""Organising and playing a tournament through real sessions."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from types import SimpleNamespace

from attrs import evolve

from marketday.link.events import Dismissed, Finished, Step
from marketday.link.store import Store
from marketday.link.tournament import TournamentSession
from marketday_protocol.model import SeatForfeited
from marketday_protocol.notices import TableInfo
from marketday_protocol.requests import Player
from marketday_protocol.tournaments import (
    Enter,
    GetResults,
    Organise,
    Results,
    TournamentInfo,
    WatchTournament,
)
from marketday_server.engine.packs import default_pack
from marketday_server.live.tournaments import attendance, timing, tournament
from tests.support.raw import cheaply
from tests.support.sessions import until


def hurry(monkeypatch, grace=60):
    """Shorten the server's waits. An absent entrant forfeits its game after `grace` seconds."""
    monkeypatch.setattr(tournament, "INTERVAL", 0.02)
    monkeypatch.setattr(attendance, "BREAK", 0.05)
    monkeypatch.setattr(attendance, "GRACE", {"bot": grace, "person": grace})
    monkeypatch.setattr(attendance, "CLOCKS", {"bot": 500, "person": 600})


def moved_date(monkeypatch):
    """Return the date by which the bell rings. It stands still until the test adds to `now`."""
    date = SimpleNamespace(now=2e9)
    monkeypatch.setattr(timing, "time", lambda: date.now)
    return date


def short_pack():
    pack = default_pack("auction")
    return evolve(pack, products=pack.products[:6], cheques=pack.cheques[:6])


class Event(AsyncExitStack):
    """The sessions of one tournament of short Auctions. It closes them all."""

    def __init__(self, address):
        super().__init__()
        self.address = address
        self.organiser = self.code = None

    async def join(self, request, store=None):
        session = await TournamentSession.enter(self.address, request, store or Store())
        self.push_async_callback(session.close)
        return session

    async def open(self, seats=2, games=2, options=None, **details):
        options = {"pace": 0} | (options or {})
        request = Organise("", "auction", seats, games, options, pack=short_pack(), **details)
        self.organiser = await self.join(request)
        self.code = self.organiser.tournament.tournament

    async def enter(self, name, store=None, **player):
        return await self.join(Enter(Player(name, **player), self.code), store)

    async def watch(self):
        return await self.join(WatchTournament("TV", self.code))

    def playing(self, session):
        """Have the session answer its prompts. The task's result is all of its events."""
        task = asyncio.create_task(answer_prompts(session))
        self.callback(task.cancel)
        return task

    async def until(self, wanted):
        return await until(self.organiser, TournamentInfo, wanted)

    async def outcome(self):
        """The last standings by name, and the games."""
        info = await self.until(lambda info: info.phase == "over")
        self.organiser.send(GetResults())
        results = await until(self.organiser, Results)
        return {row.name: row for row in info.entrants}, results.games


async def answer_prompts(session):
    """Play until the tournament is over, and return the session's events."""
    events = []
    async for event in session:
        events.append(event)
        assert not isinstance(event, Dismissed), event.error
        prompt = isinstance(event, Step | TableInfo) and session.prompt
        if prompt and not session.table.paused:
            session.play(cheaply(prompt.moves()), prompt.id)
    return events


def records_in(events):
    return [event.record for event in events if isinstance(event, Finished)]


def recount(records):
    """Games, wins and forfeits by name, by the rules in docs/tournament.md."""
    games, wins, forfeits = Counter(), Counter(), Counter()
    for record in records:
        names, end = record.terms.seats, record.result
        forfeited = {item.seat for item in record.log if isinstance(item, SeatForfeited)}
        others = {at: total for at, total in enumerate(end.totals) if at not in forfeited}
        winners = tuple(at for at, total in others.items() if total == max(others.values()))
        assert end.winners == winners
        games.update(names)
        forfeits.update(names[at] for at in forfeited)
        wins.update({names[at]: 1 / len(winners) for at in winners})
    return {name: (games[name], round(wins[name], 6), forfeits[name]) for name in games}
