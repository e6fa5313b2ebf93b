"""A page's websocket with no browser behind it."""

import asyncio
import base64
import json
import re
from html import unescape

from websockets.asyncio.client import connect

from marketday.screens.web.assets import version
from marketday_protocol import requests as r
from tests.support.raw import PATIENCE, arrive, person

PARTS = ("header", "toast", "main", "footer", "dialog")


class PageSocket:
    def __init__(self, websocket):
        self.websocket = websocket
        self.shown = {"saved": {}}
        """The latest value of each key that the server has sent."""
        self.frames = []

    @staticmethod
    async def connect(server, origin=None):
        origin = origin or f"http://127.0.0.1:{server.port}"
        return await connect(server.url, subprotocols=["marketday.page"], origin=origin, proxy=None)

    @classmethod
    async def open(cls, server, path="/", origin=None, **opening):
        page = cls(await cls.connect(server, origin))
        await page.websocket.send(json.dumps({"version": version(), "path": path} | opening))
        return page

    @property
    def html(self):
        return "".join(self.shown.get(part, "") for part in PARTS)

    @property
    def visible(self):
        """The HTML without the words that are kept ready for other choices."""
        return unescape(re.sub(' data-labels="[^"]*"', "", self.html))

    @property
    def primary(self):
        """The intent of the main button, if the page waits for its player."""
        intents = re.findall(r'data-primary data-do="([^"]*)"', self.html)
        assert len(intents) <= 1
        return unescape(intents[0]) if intents else None

    async def do(self, intent, **fields):
        await self.websocket.send(json.dumps({"do": intent, "fields": fields}))

    async def send_part(self, intent, name, data, at=0, size=None):
        """Send a whole file, or with `size` a part of one."""
        place = {"at": str(at), "size": str(len(data) if size is None else size)}
        await self.do(intent, file=name, data=base64.b64encode(data).decode(), **place)

    async def act(self, action):
        """Do what the button for this action would, for the player whom the page shows."""
        await self.until(lambda page: ' menu"' in page.html)
        seat = re.search(r'"act (\w+) menu"', self.html)[1]
        await self.do(f"act {seat} {action}")

    async def answer(self, choice):
        await self.until(f'"answer {choice}"')
        await self.do(f"answer {choice}")

    async def share_with(self, name):
        await self.do("share")
        await self.until("Their name")
        await self.do("answer", answer=name)
        await self.until(name)

    async def until(self, wanted):
        """`wanted` is a test of the page, or else text that it must show."""
        async with asyncio.timeout(PATIENCE):
            while not (wanted(self) if callable(wanted) else wanted in self.visible):
                self.frames.append(await self.websocket.recv())
                message = json.loads(self.frames[-1])
                self.shown |= message | {"saved": self.shown["saved"] | message.get("saved", {})}

    async def in_phase(self, phase):
        await self.until(lambda page: page.shown.get("phase") == phase)

    async def press(self):
        await self.until(lambda page: page.primary)
        intent = self.primary
        await self.do(intent)
        await self.until(lambda page: page.primary != intent)

    async def play_to_the_end(self):
        while self.shown["phase"] != "over":
            await self.press()
            await self.until(lambda page: page.primary or page.shown["phase"] == "over")
            await asyncio.sleep(0.03)  # A page may send only so much in a second.


async def guest(server, code, name="Bo", **opening):
    page = await PageSocket.open(server, f"/t/{code}", **opening)
    await page.until(lambda page: page.primary)
    await page.do(page.primary, name=name)
    await page.in_phase("waiting")
    return page


async def alone_with_a_bot(server, game="auction", pack=None, **options):
    """The page is the host, once the client that opened the table has left."""
    options = {"pace": 0, "first": 1} | options
    opener = await arrive(server, r.Open(person(), game, 2, options, pack=pack))
    page = await guest(server, opener.code)
    await opener.ask(r.Leave())
    await page.press()
    await page.in_phase("playing")
    return page


async def host(server, game="auction"):
    page = await PageSocket.open(server)
    await page.until("Host a table")
    await page.do(f"game {game}")
    await page.do("open", name="Anna")
    await page.in_phase("waiting")
    return page
