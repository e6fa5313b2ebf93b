"""A client with no help from the SDK, which keeps every byte that it is sent."""

import asyncio

from websockets.asyncio.client import connect

from marketday_protocol import codec
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.diff import patch
from marketday_protocol.errors import Code
from marketday_protocol.room import Introduce

PATIENCE = 30


class Heard:
    """What a client knows from the frames that it has been sent."""

    def __init__(self):
        self.frames, self.notices, self.events = [], [], []
        self.seated = self.table = self.view = self.prompt = self.terms = self.polls = None

    @property
    def seat(self):
        return self.seated.seat

    @property
    def code(self):
        return self.seated.table

    def hear(self, frame):
        notice = codec.unpack(frame, n.Notice, self.terms.game if self.terms else "")
        self.frames.append(frame)
        self.notices.append(notice)
        match notice:
            case n.Seated():
                self.seated = notice
            case n.TableInfo():
                self.table = notice
            case n.Polls():
                self.polls = notice
            case n.Dealing():
                self.terms = notice.terms
            case n.Snapshot():
                self.view, self.prompt = notice.view, notice.prompt
                self.events = list(notice.events)
            case n.Update():
                self.view = patch(self.view, notice.changes)
                self.events += notice.events
                if notice.prompt or self.view.seat not in self.view.to_move:
                    self.prompt = notice.prompt
        return notice


class Raw(Heard):
    def __init__(self, websocket):
        super().__init__()
        self.websocket = websocket
        self.introduction = None

    @classmethod
    async def connect(cls, server, *, hello=True, **options):
        url = getattr(server, "url", server)
        options = {"subprotocols": [codec.MSGPACK], "proxy": None, "close_timeout": 0.1} | options
        raw = cls(await connect(url, max_queue=None, max_size=None, **options))
        if hello:
            await raw.send(r.Hello())
            await raw.until(n.Welcome)
        return raw

    async def send(self, request):
        await self.websocket.send(codec.pack(request))

    async def next(self):
        return self.hear(await asyncio.wait_for(self.websocket.recv(), PATIENCE))

    async def until(self, kind, wanted=lambda notice: True):
        while not (isinstance(notice := await self.next(), kind) and wanted(notice)):
            pass
        return notice

    async def settle(self):
        """Read all that has been sent so far, and return it. A second hello marks the end."""
        start = len(self.notices)
        await self.send(r.Hello())
        await self.until(n.Refused, lambda refused: refused.code == Code.HELLO_FIRST)
        del self.frames[-1], self.notices[-1]
        return self.notices[start:]

    async def ask(self, request):
        """Send a request, and return its refusal's code, or None."""
        await self.send(request)
        refusals = [notice for notice in await self.settle() if isinstance(notice, n.Refused)]
        return refusals[0].code if refusals else None

    async def play(self, move=None):
        return await self.ask(r.Play(move or self.prompt.moves()[-1], self.prompt.id))

    async def close(self):
        await self.websocket.close()

    async def reconnected(self, server):
        return await arrive(server, r.Resume(self.seated.id, self.seated.token), self.introduction)


def person(name="Anna", **fields):
    return r.Player(name, person=True, **fields)


async def arrive(server, request, introduction=None):
    raw = await Raw.connect(server)
    raw.introduction = introduction
    assert not introduction or await raw.ask(introduction) is None
    assert await raw.ask(request) is None
    return raw


async def seated(
    server, game="auction", seats=3, *, start=True, people=True, devices=(), **options
):
    """A full table of raw clients, in seat order, at which seat 0 starts.

    With `devices`, a token for each seat, they are people of the room and not scripts.
    """
    options = {"first": 0, "pace": 0} | options
    who = [Introduce(device, f"P{seat}") for seat, device in enumerate(devices)] or [None] * seats
    host = await arrive(server, r.Open(r.Player("P0", people), game, seats, options), who[0])
    others = [
        await arrive(server, r.Join(r.Player(f"P{seat}", people), host.code), who[seat])
        for seat in range(1, seats)
    ]
    if start and people:
        assert await host.ask(r.Start()) is None
    await settle(host, *others)
    return [host, *others]


async def settle(*clients):
    for client in clients:
        await client.settle()


async def step(players, choose=lambda moves: moves[0]):
    """Make one move, and let every client hear of it."""
    mover = next(player for player in players if player.prompt)
    assert await mover.play(choose(mover.prompt.moves())) is None
    await settle(*players)


def cheaply(moves):
    """Pass or finish buying where that is allowed, and else bid or pick the least."""
    return moves[-1] if moves[-1].tag.name in ("pass", "done") else moves[0]


async def play_until(players, reached):
    while not reached(players[0].view):
        await step(players, cheaply)


async def eventually(condition):
    """Wait for something that sends no word, such as the server noticing a closed socket."""
    async with asyncio.timeout(PATIENCE):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
