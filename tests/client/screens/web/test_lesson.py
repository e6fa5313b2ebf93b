"""A class's tournament by the clock, from the host's form to the marks, with a lesson's mishaps."""

import asyncio
import sqlite3
from base64 import b64decode
from collections import defaultdict
from contextlib import AsyncExitStack, closing
from io import BytesIO

from attrs import evolve
from openpyxl import load_workbook

from marketday.link.files import accept_invitation, new_invitation
from marketday_protocol.model import SeatForfeited
from marketday_server.engine.packs import default_pack
from marketday_server.engine.verify import verify
from marketday_server.live.tournaments import attendance, tournament
from tests.support.browser import with_pages
from tests.support.page_socket import PageSocket
from tests.support.raw import eventually
from tests.support.relay import Relay
from tests.support.server import ServerClock
from tests.support.tournaments import Event, moved_date, recount

MINUTES, STEP = 10, 10
"""Every pupil takes STEP seconds for a decision."""
PUPILS = [f"Pupil {number}" for number in range(1, 29)]
LATE, LOCKED = PUPILS[-1], PUPILS[0]


class Lesson(AsyncExitStack):
    """A server, and the pages that are open on it. Its time passes only when the test says."""

    def __init__(self, date):
        super().__init__()
        self.date, self.began = date, date.now
        self.pages, self._away = {}, {}

    async def serve(self, folder):
        pack = default_pack("auction")
        pack = evolve(pack, products=pack.products[:8], cheques=pack.cheques[:8])
        settings = {"packs": {"auction": pack}, "accept_invitation": accept_invitation}
        self.server = await self.enter_async_context(with_pages(folder, **settings))
        self.clock = ServerClock(self.server)

    @property
    def event(self):
        [only] = self.server.tournaments.loaded.values()
        return only

    async def open(self, name, path, **opening):
        page = self.pages[name] = await PageSocket.open(self.server, path, **opening)
        return page

    async def arrive(self, name):
        """A pupil types a name on the front page, and presses the main button."""
        page = await self.open(name, "/")
        await page.until(self.event.stored.code)
        await page.do(page.primary, name=name)
        await page.until(lambda page: page.shown["saved"].get("names"))

    async def lose(self, *names):
        for name in names:
            page = self._away[name] = self.pages.pop(name)
            page.websocket.transport.abort()
        await eventually(lambda: not self._connected().intersection(names))

    async def bring_back(self, *names):
        for name in names:
            shown = self._away.pop(name).shown
            await self.open(name, shown["path"], saved=shown["saved"])
            self.pages[name].shown["saved"] = shown["saved"]
        await eventually(lambda: self._connected().issuperset(names))

    async def play_until(self, minute):
        while self.date.now < self.began + 60 * minute:
            await asyncio.gather(*map(self._take_turn, list(self.event.games.running.values())))
            self.date.now += STEP
            await self.clock.stay_awake(STEP)
            for _ in range(3):  # Timers start more timers, and the games begin in a later turn.
                await asyncio.sleep(0)

    async def _take_turn(self, table):
        """Each pupil who has a decision presses the main button, and then the bots answer."""
        if table.setup.paused or not (game := table.game):
            return
        referee = game.referee
        for seat in referee.public.to_move:
            name, prompt = table.occupant(seat).name, referee.prompt(seat)
            if name in self.pages and prompt and not table.occupant(seat).stand_in:
                await self._press(self.pages[name], referee, seat, prompt)
        people = referee.public.people
        await eventually(lambda: set(referee.public.to_move) <= set(people))

    async def _press(self, page, referee, seat, prompt):
        await page.until(lambda page: (page.primary or "").startswith(f"play {seat}.{prompt.id} "))
        await page.do(page.primary)
        await eventually(lambda: referee.prompt(seat) is not prompt)

    def _connected(self):
        return {row.name for row in self.event.info().entrants if row.connected}


async def test_a_class_ends_on_time_and_the_marks_agree_with_the_records(tmp_path, monkeypatch):
    monkeypatch.setattr(tournament, "INTERVAL", 0.1)
    monkeypatch.setitem(attendance.CLOCKS, "bot", 60)  # Or one STEP would time a bot out.
    async with Lesson(moved_date(monkeypatch)) as lesson:
        await lesson.serve(tmp_path / "before")
        relay = await lesson.enter_async_context(Relay(lesson.server.port))
        bots = await lesson.enter_async_context(Event(relay.address))
        host = await PageSocket.open(lesson.server, f"/host/{new_invitation()}")
        await host.until("New tournament")
        await host.do("tournament")
        await host.until("Open the tournament")
        for key, value in {
            "game": '"auction"',
            "length": f'"{MINUTES} minutes"',
            "pace": "0",
        }.items():
            await host.do(f"set {key}", **{key: value})
        await host.do("open")
        await host.until("Start the tournament")
        bots.code = lesson.event.stored.code
        for name in ("Bot 1", "Bot 2"):
            bots.playing(await bots.enter(name))
        await asyncio.gather(*map(lesson.arrive, PUPILS[:-1]))
        await host.until("29 are here")
        await host.do(host.primary)
        await host.until(f"{MINUTES} min left")
        await host.websocket.close()  # The teacher's tab is closed for most of the lesson.

        await lesson.lose(LOCKED)  # Before the first move.
        await lesson.play_until(2)
        await lesson.bring_back(LOCKED)
        await lesson.play_until(3)
        await lesson.arrive(LATE)
        await lesson.play_until(4)

        relay.down = True
        relay.cut()
        await lesson.lose(*PUPILS)
        await eventually(lambda: not lesson.event.connected)
        await lesson.play_until(5.5)
        relay.down = False
        await lesson.bring_back(*PUPILS)
        await eventually(lambda: lesson.event.connected == 30)
        await lesson.play_until(7)

        # A killed server leaves only what its journal has committed.
        await lesson.lose(*PUPILS)
        killed, after = lesson.server.lobby.resources.journal.path, tmp_path / "after"
        after.mkdir()
        with (
            closing(sqlite3.connect(killed)) as old,
            closing(sqlite3.connect(after / "server.db")) as new,
        ):
            old.backup(new)
        lesson.date.now += 30
        await lesson.serve(after)
        relay.port = lesson.server.port
        relay.cut()
        await lesson.bring_back(*PUPILS)
        await eventually(lambda: lesson.event.connected == 30)
        await lesson.play_until(MINUTES - STEP / 60)
        assert lesson.event.stored.phase == "playing"
        for page in lesson.pages.values():
            await page.until("1 min left")
        games = lesson.event.games.all
        lesson.date.now += STEP
        for page in lesson.pages.values():
            await page.until("wins the tournament")

        host = await PageSocket.open(lesson.server, "/host", saved=host.shown["saved"])
        await host.until("The marks are here")
        await host.do(f"visit {bots.code}")
        await host.until(lambda page: page.primary == "marks")
        await host.do("marks")
        await host.until(lambda page: "download" in page.shown)
        with lesson.server.lobby.resources.journal.reading() as read:
            records = [read.finished_game(game.table_id).record() for game in games if game.result]

    assert all(map(verify, records))
    assert any(turn.by == "bell" for record in records for turn in record.turns())
    assert not [item for record in records for item in record.log if type(item) is SeatForfeited]
    standings, seats = (
        list(sheet.values)[1:]
        for sheet in load_workbook(BytesIO(b64decode(host.shown["download"]["data"])))
    )
    counted = {name: row for name, row in recount(records).items() if "House bot" not in name}
    assert {row[1]: (row[4], row[3], row[5]) for row in standings} == counted
    assert sorted(counted) == sorted([*PUPILS, "Bot 1", "Bot 2"])
    par = sorted(games for games, _, _ in counted.values())[10]
    missed = defaultdict(int, {LATE: par * 3 // MINUTES})
    assert {row[1]: round(row[2], 4) for row in standings} == {
        name: round(wins * par / max(games, par - missed[name] / 2), 4)
        for name, (games, wins, _) in counted.items()
    }
    assert [row[0] for row in standings] == list(range(1, 31))
    assert [row[2] for row in standings] == sorted((row[2] for row in standings), reverse=True)
    assert [(row[1], row[3]) for row in seats] == [
        seat for each in records for seat in zip(each.terms.seats, each.result.totals, strict=True)
    ]
