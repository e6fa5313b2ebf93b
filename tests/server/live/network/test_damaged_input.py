"""Whatever guests send, the server stays sound and the game at the next table goes on.

For a long run, set MARKETDAY_SEEDS to the number of seeds to try.
"""

import asyncio
import json
import logging
import os
from random import Random

import msgpack
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from marketday_protocol import codec
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_server.live.tables.limits import Limits
from tests.support.oddities import Oddball, audit_every_request
from tests.support.raw import Raw, cheaply, eventually, play_until, seated, settle, step
from tests.support.samples import spliced, with_one_part_swapped
from tests.support.server import running

LONG = int(os.environ.get("MARKETDAY_SEEDS", "0"))
BOTS = ("random", "steady", *["expert"] * bool(LONG))  # An expert starts a process.
LIMITS = Limits(tables=8, spectators=2, messages=10**6, reveal=0.02, abandoned=0.1)
WRONG = [None, True, -1, 2**63, 0.5, float("nan"), "", "\x1b[2J", "x" * 5000, [], [[[]]], {"": {}}]


@pytest.fixture(autouse=True)
def audit(monkeypatch, caplog):
    audit_every_request(monkeypatch)
    yield
    complaints = [line for line in caplog.get_records("call") if line.levelno >= logging.WARNING]
    assert not complaints


async def crowd(server, guests):
    for guest in guests:
        await guest.connect(server)
    return guests


async def go_on(neighbours):
    if not neighbours[0].view.result:
        await step(neighbours, cheaply)


async def wind_up(server, guests, neighbours):
    """The neighbours finish their game and everyone goes, which leaves the server empty."""
    for guest in guests:
        guest.link.transport.abort()
    await play_until(neighbours, lambda view: view.result)
    assert neighbours[0].events == neighbours[1].events
    for neighbour in neighbours:
        await neighbour.close()
    lobby = server.lobby
    await eventually(lambda: not lobby.tables)
    assert not lobby.resources.timers.pending
    assert not any(index for index in vars(lobby).values() if isinstance(index, dict))


def damage(guest, rng):
    """One of the guest's requests, with some bytes or one value spoilt."""
    request = guest.request()
    if rng.random() < 0.5:
        if guest.json:
            return json.dumps(with_one_part_swapped(codec.as_dict(request), rng.choice(WRONG), rng))
        plain = msgpack.unpackb(codec.pack(request))
        return msgpack.packb(with_one_part_swapped(plain, rng.choice(WRONG), rng))
    edits = [(rng.random(), rng.randrange(4), rng.randbytes(rng.randrange(4))) for _ in range(2)]
    data = spliced(codec.to_json(request).encode() if guest.json else codec.pack(request), edits)
    as_text = guest.json != (rng.random() < 0.05)
    return data.decode(errors="replace") if as_text else data


@pytest.mark.parametrize("seed", range(LONG or 1))
async def test_damaged_frames_harm_nothing(tmp_path, seed):
    rng, tickets = Random(seed), []
    async with running(tmp_path, limits=LIMITS) as server:
        neighbours = await seated(server, seats=2)
        guests = await crowd(server, [Oddball(rng, tickets, BOTS) for _ in range(4)])
        for turn in range(400):
            guest = rng.choice(guests)
            await guest.send(guest.request())
            await guest.link.send(damage(guest, rng))
            await guest.settle()
            if turn % 10 == 0:
                await go_on(neighbours)
        assert all({Code.MALFORMED, n.Seated} <= guest.heard for guest in guests)
        await wind_up(server, guests, neighbours)


@pytest.mark.parametrize("seed", range(LONG or 2))
async def test_bytes_that_are_no_websocket_frames_only_end_their_own_link(tmp_path, seed):
    rng = Random(seed)
    async with running(tmp_path, limits=LIMITS) as server:
        neighbours = await seated(server, seats=2)
        for _ in range(10):
            noisy = await Raw.connect(server, hello=rng.random() < 0.7)
            # A reserved bit is set, so the server need not wait for the rest of a long frame.
            noisy.websocket.transport.write(b"\xc2\x84" + rng.randbytes(200))
            with pytest.raises(ConnectionClosed) as closed:
                await noisy.next()
            assert closed.value.rcvd.code == CloseCode.PROTOCOL_ERROR
            reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
            writer.write(rng.randbytes(200) + b"\r\n\r\n")
            assert b"101" not in (await reader.read())[:20]
            writer.close()
            await go_on(neighbours)
        await wind_up(server, [], neighbours)


async def bustle(server, guests, rng):
    """A few guests send a few requests each, all at once, and some links break."""
    busy = rng.sample(guests, rng.randint(1, 3))
    for guest in busy:
        for _ in range(rng.choice([1, 1, 1, 3])):
            await guest.send(guest.request())
    for guest in busy:
        if rng.random() < 0.04:
            guest.link.transport.abort()
            await guest.connect(server)
        await guest.settle()


@pytest.mark.parametrize("seed", range(LONG or 1))
async def test_odd_requests_broken_links_and_restarts_harm_nothing(tmp_path, seed):
    rng, tickets = Random(seed), []
    guests = [Oddball(rng, tickets, BOTS) for _ in range(6)]
    async with running(tmp_path, limits=LIMITS) as server:
        neighbours = await seated(server, seats=2)
    for last in (False, False, True):
        async with running(tmp_path, limits=LIMITS) as server:
            neighbours = [await neighbour.reconnected(server) for neighbour in neighbours]
            await settle(*neighbours)
            await crowd(server, guests)
            for turn in range(120):
                await bustle(server, guests, rng)
                if turn % 10 == 0:
                    await go_on(neighbours)
            if last:
                await wind_up(server, guests, neighbours)
                await check_every_ticket(server, tickets)
    heard = set().union(*(guest.heard for guest in guests))
    assert {n.Snapshot, n.Update, n.Ended, Code.NOT_SEATED} <= heard
    assert len(heard) > 20


async def check_every_ticket(server, tickets):
    """Each game that began can still be read from the journal."""
    raw = await Raw.connect(server)
    for table_id, token in {ticket.id: ticket.token for ticket in tickets}.items():
        assert await raw.ask(r.Resume(table_id, token)) in (None, Code.BAD_TOKEN)
        await raw.ask(r.Leave())
