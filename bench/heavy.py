"""How long one table's moves wait while others ask for the heaviest things. Prints one JSON line.

Run it with a Python that has Market Day installed. It starts a server of its own on 127.0.0.1.
"""

import asyncio
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

from attrs import evolve
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from marketday_protocol import codec
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.games.petshop import Customer, Tile
from marketday_server.engine.packs import default_pack

LONG_GAME = 1_000 if os.environ.get("BRIEF") else 9_980
"""Moves. Four players who never buy make 10,000 before the Pet Shop's last round ends."""
SPECTATORS = 50
RESYNCS = 15
ROUNDS = 10


class Client:
    """Reads only the notices that it waits for, so that the driver is never the slow one."""

    @classmethod
    async def open(cls, url, request=None, wire=codec.MSGPACK):
        self = cls()
        self.json = wire == codec.JSON
        options = {"proxy": None, "max_size": None, "max_queue": None, "compression": None}
        self.link = await connect(url, subprotocols=[wire], **options)
        await self.send(r.Hello())
        if request:
            await self.send(request)
        return self

    async def send(self, request):
        await self.link.send(codec.to_json(request) if self.json else codec.pack(request))

    async def frame(self, *kinds):
        while True:
            frame = await self.link.recv()
            for kind in kinds:
                if f'"{kind.tag.name}"' in frame[:24] if self.json else frame[1] == kind.tag:
                    return frame

    async def notice(self, *kinds):
        return codec.unpack(await self.frame(*kinds), n.Notice)


class Table:
    """A Pet Shop whose players never buy."""

    @classmethod
    async def open(cls, url, seats, pack=None):
        self = cls()
        host = await Client.open(url, r.Open(r.Player("P"), "petshop", seats, pack=pack))
        self.seated = await host.notice(n.Seated)
        join = r.Join(r.Player("P"), self.seated.table)
        self.players = [host, *[await Client.open(url, join) for _ in range(seats - 1)]]
        self.prompts = {each: (await each.notice(n.Snapshot)).prompt for each in self.players}
        return self

    async def move(self):
        """Return the seconds until its maker heard of it."""
        mover, prompt = next(pair for pair in self.prompts.items() if pair[1])
        self.prompts[mover], start, delay = None, time.perf_counter(), None
        await mover.send(r.Play(prompt.legal[-1], prompt.id))
        for player in sorted(self.players, key=lambda each: each is not mover):
            self.prompts[player] = (await player.notice(n.Update)).prompt or self.prompts[player]
            delay = delay or time.perf_counter() - start
        return delay


def large_pack(spelling):
    tiles = tuple(Tile(f"tile_{at}", {"en": f"Tile {at}"}, 1 + at, 99) for at in range(40))
    cards = [Customer((f"{spelling}_{at % 40}",), 50 + at) for at in range(299)]
    customers = (*cards, Customer(("tile_39",), 1_000_000))
    changes = {"start_tiles": (), "winning_tile": "tile_39", "start_money": 35}
    return evolve(default_pack("petshop"), tiles=tiles, customers=customers, **changes)


async def hints(url):
    table = await Table.open(url, 4, large_pack("tile"))
    for _ in range(ROUNDS):
        asker = next(player for player, prompt in table.prompts.items() if prompt)
        for _ in range(15):
            await asker.send(r.Hint())
        for _ in range(15):
            await asker.frame(n.Suggestion)
        await table.move()


async def packs(url):
    misspelt = large_pack("tyle")
    for pack in (misspelt, evolve(misspelt, customers=misspelt.customers * 100)) * (ROUNDS // 2):
        sender = await Client.open(url, r.Open(r.Player("P"), "petshop", 2, pack=pack))
        await sender.frame(n.Refused)
        await sender.link.close()


async def spectators(url, long):
    async def watch(wire):
        watcher = await Client.open(url, r.Watch("W", long.seated.table), wire)
        await watcher.frame(n.Snapshot)
        return watcher

    watchers = await asyncio.gather(*map(watch, [codec.MSGPACK, codec.JSON] * (SPECTATORS // 2)))
    await asyncio.gather(*(watcher.link.close() for watcher in watchers))


async def resyncs(url, long):
    watcher = await Client.open(url, r.Watch("W", long.seated.table), codec.JSON)
    for _ in range(RESYNCS):
        await watcher.send(r.Resync())
    for _ in range(RESYNCS + 1):
        await watcher.frame(n.Snapshot)
    await watcher.link.close()


async def records(url, long):
    """A finished game comes back from the journal for each of these."""
    for wire in (codec.MSGPACK, codec.JSON):
        player = await Client.open(url, r.Resume(long.seated.id, long.seated.token), wire)
        await player.send(r.GetRecord())
        await player.frame(n.RecordLines)
        await player.link.close()


def probe(url, pipe):
    """Move every 5 ms at a table of two until told to stop, and send back the worst delay."""

    async def play():
        worst = 0
        pipe.send("ready")
        while not pipe.poll():
            table = await Table.open(url, 2)
            for _ in range(2_900):  # The game lasts 3,000 moves.
                worst = max(worst, await table.move())
                await asyncio.sleep(0.005)
                if pipe.poll():
                    break
        pipe.send(worst)

    asyncio.run(play())


async def worst_delay(url, load):
    """In milliseconds. The probe has its own process, so making the load does not delay it."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=probe, args=(url, theirs), daemon=True
    )
    process.start()
    await asyncio.to_thread(ours.recv)
    await asyncio.sleep(0.2)
    await load
    ours.send("stop")
    return round(1000 * await asyncio.to_thread(ours.recv), 1)


async def measure(url):
    long = await Table.open(url, 4)
    for _ in range(LONG_GAME):
        await long.move()
    figures = {
        "idle": await worst_delay(url, asyncio.sleep(2)),
        "hints": await worst_delay(url, hints(url)),
        "packs": await worst_delay(url, packs(url)),
        "spectators": await worst_delay(url, spectators(url, long)),
        "resyncs": await worst_delay(url, resyncs(url, long)),
    }
    for player in long.players:
        await player.send(r.Auto())
    for player in long.players:
        await player.frame(n.Ended)
        with suppress(ConnectionClosed):
            await player.link.close()
    return figures | {"records": await worst_delay(url, records(url, long))}


def main(home):
    server = subprocess.Popen(
        [sys.executable, "-m", "marketday", "serve", "--host", "127.0.0.1", "--port", "0"],
        env=os.environ | {"MARKETDAY_HOME": home, "MARKETDAY_DISCOVERY": "off"},
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        url = next(line for line in server.stdout if "ws://" in line).split()[-1]
        print(json.dumps({"worst_delay_ms": asyncio.run(asyncio.wait_for(measure(url), 600))}))
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
