"""The full-screen client on a real server, as a player at the keyboard meets it."""

import asyncio
from contextlib import asynccontextmanager, contextmanager
from itertools import count
from unittest.mock import patch

from textual import events
from textual.keys import key_to_character

from marketday.link.session import Session
from marketday.local import LocalServices
from marketday.tui.app import MarketDay
from marketday.tui.menu import Menu
from marketday.wish import Wish
from marketday_protocol.requests import Player

PATIENCE = 30


class Lent(LocalServices):
    """Lends the test's server to a client that would start one."""

    urls = ("ws://192.168.1.20:7117",)

    def __init__(self, server):
        self.address = server.address
        self.fate = None

    async def host(self):
        return _Hosted(self, None)

    async def solo(self, journal=None):
        return _Hosted(self, journal or "solo")


class _Hosted:
    def __init__(self, lender, solo):
        self._lender, self.solo = lender, solo
        self.address, self.urls = lender.address, () if solo else lender.urls

    async def stop(self):
        self._lender.fate = "stopped"

    async def let_run(self):
        self._lender.fate = "left running"


class Laptop:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return self.app.screen

    @property
    def lines(self):
        return [strip.text for strip in self.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def press(self, *keys):
        """Like the pilot's, which would wait until the server in this process is idle too."""
        for key in keys:
            self.app.post_message(events.Key(key, key_to_character(key)))
            await self.settle()

    async def type(self, words):
        for letter in words:
            self.app.post_message(events.Key("space" if letter == " " else letter, letter))
        await self.settle()

    async def settle(self):
        # A key goes down to the focused widget, and back up to whoever has a binding for it.
        for _ in range(3):
            await asyncio.sleep(0.002)
            if self.app.is_running and self.app.return_code is None:
                await self.pilot._wait_for_screen()

    async def until(self, holds):
        try:
            async with asyncio.timeout(PATIENCE):
                while not holds():  # noqa: ASYNC110 - any state at all may be waited for
                    await asyncio.sleep(0.02)
        except TimeoutError:
            raise AssertionError(f"It never happened. The screen:\n{self.text}") from None

    async def sees(self, words):
        await self.until(lambda: words in self.text)
        await self.settle()

    async def reaches(self, screen):
        await self.until(lambda: isinstance(self.screen, screen) and self.screen.is_mounted)
        await self.settle()

    async def point_at(self, label):
        """Go down the menus to the row with this label."""
        await self.sees(label)
        for _ in range(30):
            menu = self.app.focused
            if isinstance(menu, Menu) and menu.row and label in str(menu.row.label):
                return
            await self.press("down")
        raise AssertionError(f"The arrows do not reach {label}. The screen:\n{self.text}")

    async def choose(self, label):
        await self.point_at(label)
        await self.press("enter")

    async def click(self, words, offset=0):
        await self.sees(words)
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words) + offset, y))


@asynccontextmanager
async def opened(app, size=(80, 24)):
    async with app.run_test(size=size, notifications=True, tooltips=True) as pilot:
        yield Laptop(pilot)


def laptop(server, size=(80, 24), services=None, **wish):
    """Run the client as Ana. Give `join` to go to the server's address."""
    wish = {"name": "Ana", "address": server.url if wish.get("join") else None} | wish
    return opened(MarketDay(Wish(**wish), services or Lent(server)), size)


def person(name):
    return Player(name, person=True)


@asynccontextmanager
async def friend(server, errand):
    """Someone at another laptop."""
    session = await Session.open(server.address, errand)
    try:
        yield session
    finally:
        await session.close()


async def hears(session, wanted):
    async with asyncio.timeout(PATIENCE):
        async for news in session:
            if wanted(news):
                return news
    raise AssertionError("The session ended first.")


@contextmanager
def seeded(server, seed=0):
    """The same codes, deal and bots' moves every time."""
    values, codes = (f"{seed}-{n:032}" for n in count()), iter(("KOBE", "MUFA", "RILO", "TAPE"))
    server.lobby.venue.thinkers.rng.seed(seed)
    with (
        patch("marketday.link.session.random_value", values.__next__),
        patch("marketday_server.tables.table.random_value", values.__next__),
        patch("marketday_server.tables.table.utc_now", lambda: "2026-12-24T19:30:00Z"),
        patch.object(server.lobby, "_free_code", codes.__next__),
    ):
        yield
