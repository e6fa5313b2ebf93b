"""What the page costs a server: `bench/run pages [CHECK...]`. It prints a Markdown table.

Each server is a real `marketday serve`, and each page a websocket with no browser.
With BASELINE, that interpreter's server gets the same load. README.md describes the checks.
"""

import asyncio
import gc
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from html import unescape
from http.client import HTTPConnection
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import quantiles
from time import monotonic

import psutil
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

sys.path.insert(0, str(Path(__file__).parents[1]))

from marketday_protocol.codec import JSON
from tests.support.page_socket import PageSocket
from tests.support.server import serving

PYTHONS = [sys.executable, *filter(None, [os.environ.get("BASELINE")])]
SCALE = 0.1 if os.environ.get("BRIEF") else 1
TABLES, FRONT_PAGES, SPECTATORS = (round(count * SCALE) for count in (75, 100, 300))
THINKING = 0.8
"""The seconds between two moves at one table, which outlast a move's usual beat."""
CROWD_THINKING = 3
"""The same at each of many tables."""


class Browser(PageSocket):
    """A page that keeps itself up to date, as the script does."""

    @classmethod
    async def visit(cls, server, path="/", **opening):
        page = await cls.open(server, path, version=server.version, **opening)
        page.changed, page.hears_heartbeats = asyncio.Event(), False
        server.tasks += map(asyncio.create_task, (page._read(), page._beat()))
        return page

    async def _read(self):
        async for frame in self.websocket:
            self.shown |= json.loads(frame)
            self.hears_heartbeats |= frame == "{}"
            self.changed.set()

    async def _beat(self):
        """Ask for a heartbeat each second, as the script of a server that sends none does."""
        await asyncio.sleep(3 + Random(id(self)).random())
        if self.hears_heartbeats:
            return
        with suppress(ConnectionClosed):
            while True:
                await self.websocket.send("{}")
                await asyncio.sleep(1)

    async def until(self, wanted):
        async with asyncio.timeout(60):
            while not (wanted(self) if callable(wanted) else wanted in self.html):
                self.changed.clear()
                await self.changed.wait()

    async def move(self, random):
        """Tap a piece, two times in three that one is on offer, and then the main button."""
        board = re.sub(r'(?s)<li [^>]*class="off.*?</li>', "", self.shown["main"])
        offers = re.findall(r'data-do="(select [^"]*)" aria-pressed="false"(?! aria-dis)', board)
        if offers and random.random() < 2 / 3:
            await self.do(unescape(random.choice(offers)))
            await asyncio.sleep(0.2)
        decision = self.primary.split()[:2]
        await self.do(self.primary)
        await self.until(lambda page: (page.primary or "").split()[:2] != decision)
        if (self.primary or "").startswith("answer"):  # "Are you sure?"
            await self.press()
            await self.until(lambda page: (page.primary or "").split()[:2] != decision)


class Phones:
    """A table of four phones, at the usual pace. No two tables have a name in common."""

    @classmethod
    async def seat(cls, server, game, number=0):
        self, host = cls(), await Browser.visit(server)
        self.phones, self.random, self.moves = [host], Random(number), 0
        await host.until("Host a table")
        await host.do(f"game {game}")
        await host.do("open", name=f"Anna{number}")
        await host.in_phase("waiting")
        self.code = host.shown["path"].rpartition("/")[2]
        await host.do("set seats", seats="4")
        for name in ("Bo", "Cy", "Di"):
            self.phones.append(guest := await Browser.visit(server, f"/t/{self.code}"))
            await guest.until(lambda page: page.primary)
            await guest.do(guest.primary, name=f"{name}{number}")
            await guest.in_phase("waiting")
        await host.press()
        await host.in_phase("playing")
        return self

    async def play(self, seconds, thinking):
        end = monotonic() + seconds
        await asyncio.sleep(self.random.random() * thinking)
        while monotonic() < end and self.phones[0].shown["phase"] == "playing":
            movers = [phone for phone in self.phones if (phone.primary or "").startswith("play")]
            await asyncio.sleep(thinking if movers else 0.05)
            if movers:
                await self.random.choice(movers).move(self.random)
                self.moves += 1


class Programs:
    """A Pet Shop of four programs that never buy. They speak JSON, which every version reads."""

    @classmethod
    async def seat(cls, url):
        self, request = cls(), {"type": "open", "game": "petshop", "seats": 4}
        self.prompts = {}
        for _seat in range(4):
            link = await connect(url, subprotocols=[JSON], proxy=None)
            await link.send(json.dumps({"type": "hello"}))
            await link.send(json.dumps(request | {"player": {"name": "P"}}))
            request = {"type": "join", "table": (await self.notice(link, "seated"))["table"]}
            self.prompts[link] = None
        for link in self.prompts:
            self.prompts[link] = (await self.notice(link, "snapshot"))["prompt"]
        return self

    @staticmethod
    async def notice(link, kind):
        while (notice := json.loads(await link.recv()))["type"] != kind:
            assert notice["type"] != "refused", notice
        return notice

    async def move(self):
        """Make a move, and wait until every seat has heard of it."""
        mover, prompt = next(pair for pair in self.prompts.items() if pair[1])
        self.prompts[mover], move = None, prompt["legal"][-1]
        await mover.send(json.dumps({"type": "play", "move": move, "prompt": prompt["id"]}))
        for link, before in self.prompts.items():
            self.prompts[link] = (await self.notice(link, "update")).get("prompt") or before


@asynccontextmanager
async def started(python):
    """Yield a server whose page has been loaded, as by a first visit."""
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        env = os.environ | {"MARKETDAY_HOME": home, "MARKETDAY_DISCOVERY": "off"}
        start = serving(command=[python, "-m", "marketday"], env=env, cwd=home)
        server = await asyncio.to_thread(stack.enter_context, start)
        server.version, server.tasks = await asyncio.to_thread(page_version, server), []
        try:
            yield server
        finally:
            for task in server.tasks:
                task.cancel()
            await asyncio.gather(*server.tasks, return_exceptions=True)


def page_version(server):
    http = HTTPConnection("127.0.0.1", server.port)
    http.request("GET", "/")
    return re.search(rb"/static/(\w+)/", http.getresponse().read())[1].decode()


async def cpu_seconds(server, *work):
    process = psutil.Process(server.pid)
    before = sum(process.cpu_times()[:2])
    await asyncio.gather(*work)
    return sum(process.cpu_times()[:2]) - before


async def crowd(server):
    at_a_time = asyncio.Semaphore(10)

    async def seated(number):
        async with at_a_time:
            return await Phones.seat(server, "petshop", number)

    return await asyncio.gather(*map(seated, range(TABLES)))


# The checks. Each returns its figures by their headings.


async def move(server, game):
    table = await Phones.seat(server, game)
    seconds = await cpu_seconds(server, table.play(45 * SCALE, THINKING))
    return {f"A move at a table of four phones, {game}: CPU ms": 1000 * seconds / table.moves}


async def front(server):
    tables = await asyncio.gather(*(Programs.seat(server.url) for _ in range(TABLES)))

    async def played(table, number):
        await asyncio.sleep(CROWD_THINKING * number / TABLES)
        for _move in range(3):
            await table.move()
            await asyncio.sleep(CROWD_THINKING)

    async def share_of_a_core(*work):
        began = monotonic()
        return 100 * await cpu_seconds(server, *work) / (monotonic() - began)

    async def at_rest_and_in_play():
        await asyncio.sleep(4)
        at_rest = await share_of_a_core(asyncio.sleep(8))
        return at_rest, await share_of_a_core(*map(played, tables, range(TABLES)))

    without = await at_rest_and_in_play()
    for page in await asyncio.gather(*(Browser.visit(server) for _ in range(FRONT_PAGES))):
        await page.until("Host a table")
    figures = zip(("at rest", "in play"), await at_rest_and_in_play(), without, strict=True)
    heading = f"{FRONT_PAGES} idle front pages, with {TABLES} tables {{}}: % of a core"
    return {heading.format(how): total - tables for how, total, tables in figures}


async def players(server):
    playing = [table.play(12 * SCALE, CROWD_THINKING) for table in await crowd(server)]
    return await beside(server, f"{4 * TABLES} pages that play", playing)


async def spectators(server):
    table = await Phones.seat(server, "petshop")
    saved = {"format": 1, "at": table.code, "watching": True}
    opening = [Browser.visit(server, f"/t/{table.code}", saved=saved) for _ in range(SPECTATORS)]
    for page in await asyncio.gather(*opening):
        await page.in_phase("playing")
    return await beside(
        server, f"{SPECTATORS} pages that watch", [table.play(12 * SCALE, THINKING)]
    )


async def beside(server, load, playing):
    """Time another table's moves from a process of its own, which the pages cannot hold up."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        await asyncio.wrap_future(pool.submit(delays_at, server.url, server.pid, 0))
        timing = asyncio.wrap_future(pool.submit(delays_at, server.url, server.pid, 12 * SCALE))
        began = monotonic()
        busy = await cpu_seconds(server, timing, *playing) / (monotonic() - began)
    delay, work = (
        1000 * quantiles(each, n=100, method="inclusive")[98] for each in timing.result()
    )
    return {
        f"Another table's p99 delay, beside {load} the Pet Shop: ms": delay,
        "The server's CPU time during one of its moves, p99: ms": work,
        "The server meanwhile: % of a core": 100 * busy,
    }


def delays_at(url, pid, seconds):
    """Return the delay of each move, by the clock and in the CPU time of the server's loop."""

    def cpu():
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9

    async def timed():
        table, end, delays, work = await Programs.seat(url), monotonic() + seconds, [], []
        while monotonic() < end:
            began, used = monotonic(), cpu()
            await table.move()
            delays.append(monotonic() - began)
            work.append(cpu() - used)
            await asyncio.sleep(0.02)
        return delays, work

    gc.disable()
    return asyncio.run(timed())


async def run(check, python, *arguments):
    async with started(python) as server, asyncio.timeout(300):
        return await check(server, *arguments)


async def at_once(check, *arguments):
    """Measure CPU time on all servers at once, so that a machine that drifts slows all alike."""
    show(await asyncio.gather(*(run(check, python, *arguments) for python in PYTHONS)))


async def in_turn(check):
    show([await run(check, python) for python in PYTHONS])


def show(results):
    for heading in results[0]:
        figures = [each[heading] for each in results]
        ratios = [f"{figures[0] / other:.2f}" for other in figures[1:]]
        print(
            "|",
            " | ".join([heading, *(f"{each:.1f}" for each in figures), *ratios]),
            "|",
            flush=True,
        )


CHECKS = {
    "move": lambda: asyncio.gather(at_once(move, "auction"), at_once(move, "petshop")),
    "front": lambda: at_once(front),
    "players": lambda: in_turn(players),
    "spectators": lambda: in_turn(spectators),
}


async def main(names):
    if not CHECKS.keys() >= set(names):
        sys.exit(f"usage: run pages [{'|'.join(CHECKS)}]...")
    columns = ["", "This checkout", "Baseline", "Ratio"][: 2 * len(PYTHONS)]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    if not names:  # The first two are light, and count only CPU time.
        await asyncio.gather(CHECKS["move"](), CHECKS["front"]())
    for name in names or ("players", "spectators"):
        await CHECKS[name]()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
