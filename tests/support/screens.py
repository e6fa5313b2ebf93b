"""The full-screen client on a real server, as a player at the keyboard meets it."""

import asyncio
from contextlib import asynccontextmanager, contextmanager
from itertools import count
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

from textual import events
from textual.keys import key_to_character

from marketday.app.services import LocalServices
from marketday.link.join_options import JoinOptions
from marketday.link.session import Session
from marketday.screens.tui.app import MarketDay
from marketday.screens.tui.lobby import LobbyScreen
from marketday.screens.tui.table import TableScreen
from marketday.screens.tui.widgets.menu import Menu
from marketday_protocol.requests import Join, Player
from tests.support.raw import PATIENCE


class Lent(LocalServices):
    """Lends the test's server to a client that would start one."""

    urls = ("ws://192.168.1.20:7117", "ws://10.0.0.7:7117", "ws://127.0.0.1:7117")

    def __init__(self, server):
        self.address = server.address
        self.fate = None

    async def host(self):
        return _Hosted(self, None)

    async def solo(self, journal=None):
        return _Hosted(self, journal or "solo")


class _Hosted:
    ours = True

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
        self._presses = count(1)

    @property
    def screen(self):
        return self.app.screen

    @property
    def strips(self):
        return self.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def press(self, *keys):
        """Like the pilot's, which would wait until the server in this process is idle too."""
        for key in keys:
            press = events.Key(key, key_to_character(key))
            press.time += next(
                self._presses
            )  # A second apart, or a board takes them for a held key.
            self.app.post_message(press)
            await self.settle()

    async def type(self, words):
        for letter in words:
            self.app.post_message(events.Key("space" if letter == " " else letter, letter))
        await self.settle()

    def receive(self, *notices):
        """As if the server had sent them."""
        for notice in notices:
            self.app.presenter.session._events.put_nowait(notice)

    async def auto(self):
        await self.press("a", "down", "enter")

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
            shown = self.app.return_value or self.text
            raise AssertionError(f"It never happened. The app shows:\n{shown}") from None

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


def laptop(server, size=(80, 24), services=None, colours="truecolor", **options):
    """Run the client as Ana. Give `join` to go to the server's address."""
    options = {"name": "Ana", "address": server.url if options.get("join") else None} | options
    with patch("textual.constants.COLOR_SYSTEM", colours):  # Whatever terminal runs the tests.
        return opened(MarketDay(JoinOptions(**options), services or Lent(server)), size)


def person(name):
    return Player(name, person=True)


@asynccontextmanager
async def friend(server, request):
    """Someone at another laptop."""
    session = await Session.open(server.address, request)
    try:
        yield session
    finally:
        await session.close()


async def at_table(me):
    """Wait for the table's screen, and for a decision to make there."""
    await me.reaches(TableScreen)
    await me.until(lambda: me.screen.offered)
    await me.settle()
    return me.screen


@asynccontextmanager
async def with_soren(server, game="auction", size=(80, 24), pack=None, **options):
    """Ana in seat 0, where she starts, and a friend in seat 1."""
    options = {"pace": 0, "first": 0} | options
    table = {"game": game, "seats": 2, "pack": pack, "options": options}
    async with laptop(server, size, join=True, new=True, **table) as me:
        await me.reaches(LobbyScreen)
        code = me.app.presenter.state.table.table
        async with friend(server, Join(person("Søren"), code)) as soren:
            await me.press("enter")
            await at_table(me)
            yield me, soren


def solo(server, game="auction", seats=2, size=(80, 24), pack=None, **options):
    options, bots = {"pace": 0, "first": 0} | options, ("steady",) * (seats - 1)
    table = {"game": game, "seats": seats, "bots": bots, "pack": pack, "options": options}
    return laptop(server, size, solo=True, **table)


@contextmanager
def seeded(server, seed=0):
    """The same codes, deal and bots' moves every time."""
    codes = iter(("KOBE", "MUFA", "RILO", "TAPE"))
    server.lobby.resources.bots.rng.seed(seed)
    with (
        patch("marketday_protocol.deal.os", SimpleNamespace(urandom=Random(seed).randbytes)),
        patch("marketday_server.live.tables.lobby.random_codes", lambda: codes),
    ):
        yield
