"""For the fault run: a family that takes moves back, changes devices and plays rematches."""

import asyncio
from collections import Counter
from contextlib import suppress

from websockets.exceptions import WebSocketException

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.deal import random_value
from marketday_protocol.errors import Code
from marketday_protocol.model import Event, Undo, Undone, Vote
from marketday_protocol.record import read_record
from marketday_server.engine.verify import verify
from tests.support.raw import Raw, cheaply, eventually, person

_LINK = {"ping_interval": 0.5, "ping_timeout": 1, "open_timeout": 1}
_SEATS = 3


class Family:
    def __init__(self, url, rng, figures, is_calm):
        self.url, self.rng, self.figures, self.is_calm = url, rng, figures, is_calm
        self.tables = {}
        """By the game's number: its table's `seated`, which must be the same for everyone."""
        self.goes_on = {}

    async def play(self):
        options = {"pace": 0, "first": 0}
        host = Relative(self, r.Open(_new("Anna"), "auction", _SEATS, options))
        async with asyncio.TaskGroup() as relatives:
            relatives.create_task(host.play())
            await eventually(lambda: self.tables)
            for name in ("Bo", "Cy"):
                guest = Relative(self, r.Join(_new(name), self.tables[0].table))
                relatives.create_task(guest.play())


class Relative:
    def __init__(self, family, request):
        self._family, self._rng = family, family.rng
        self._request, self._name = request, request.player.name
        """The request for a seat that has had no answer yet."""
        self._ticket = self._once = None
        self._games, self._answered, self._undos = 0, 0, Counter()
        self._done = False

    async def play(self):
        while not self._done:
            with suppress(OSError, EOFError, WebSocketException):
                link = await Raw.connect(self._family.url, hello=False, **_LINK)
                try:
                    await self._use(link)
                finally:
                    link.websocket.transport.abort()
            await asyncio.sleep(0.02)

    async def _use(self, link):
        """Play over one link, until it breaks or the player moves to another device."""
        await link.send(r.Hello())
        from_old_table = self._request is None or isinstance(self._request, r.Rematch)
        await link.send(self._ticket if from_old_table else self._request)
        sent = set()
        while not self._done:
            notice = await link.next()
            if isinstance(notice, n.Refused) and isinstance(self._request, r.AskSeat):
                return  # The server has not yet noticed that the old device is gone.
            if request := self._hear(link, notice):
                await link.send(request)
            if self._changes_device(link):
                return
            for request in self._wishes(link):
                key = (link.seated.id, repr(request))
                if key not in sent or (type(request) is r.AnswerSeat and notice is link.table):
                    sent.add(key)
                    await link.send(request)

    def _hear(self, link, notice):
        match notice:
            case n.Seated() if notice.token:
                link.view = link.prompt = link.polls = link.table = None
                if self._request and notice.token == self._request.player.token:
                    first = self._family.tables.setdefault(self._games, notice)
                    assert first.id == notice.id, "A rematch was split over two tables."
                    self._family.figures["changes of seat"] += type(self._request) is r.AskSeat
                    self._request, self._ticket = None, r.Resume(notice.id, notice.token)
            case n.Receipt() if self._once and self._once.id == notice.id:
                self._once = None
            case n.Ended():
                return self._request or r.GetRecord()
            case n.RecordLines():
                return self._finish(link, read_record("\n".join(notice.lines).encode()))
            case n.Refused():
                assert notice.code not in (Code.BAD_TOKEN, Code.TABLE_FULL, Code.DAMAGED), notice
        return None

    def _changes_device(self, link):
        """Only while the game waits for this player, so that it cannot end meanwhile."""
        waits = (
            link.prompt and link.prompt.id > self._answered and not (self._once or self._request)
        )
        if not (waits and link.seat and self._rng.random() < 0.03):
            return False
        self._name = self._rng.choice([self._name, f"Guest {random_value()[:6]}"])
        self._request = r.AskSeat(_new(self._name), link.code, link.seat)
        return True

    def _wishes(self, link):
        if self._request or link.table is None:
            return
        table, seat = link.table, link.seat
        if table.host == seat:
            if table.phase == "waiting" and not (None in table.seats or table.not_ready):
                yield r.Start()
            for at, occupant in enumerate(table.seats):
                if occupant and occupant.asked_by:
                    yield r.AnswerSeat(at, occupant.asked_by, True)
        if link.polls and not self._once and table.phase == "playing":
            if any(seat not in poll.ayes + poll.noes for poll in link.polls.open):
                self._once = r.Idempotent(
                    random_value(), move=Vote("undo", self._rng.random() < 0.7)
                )
            elif link.polls.undo[seat] in ("free", "vote") and self._rng.random() < 0.05:
                self._once = r.Idempotent(random_value(), move=Undo())
                self._undos[link.seated.id] += 1
        if self._once:
            yield self._once
        if link.prompt:
            self._answered = link.prompt.id
            yield r.Play(cheaply(link.prompt.moves()), link.prompt.id)

    def _finish(self, link, record):
        family = self._family
        verify(record)
        assert [item for item in record.log if isinstance(item, Event)] == link.events
        assert record.names[link.seat] == self._name
        undos = [turn for turn in record.turns() if turn.move == Undo() and turn.seat == link.seat]
        assert len(undos) <= self._undos[link.seated.id], "An undo was made twice."
        if link.seat == 0:
            family.figures["undos"] += sum(isinstance(item, Undone) for item in record.log)
            family.figures["rematches"] += self._games > 0
        goes_on = family.goes_on.setdefault(self._games, not (self._games and family.is_calm()))
        self._games, self._answered, self._once, self._done = self._games + 1, 0, None, not goes_on
        self._request = r.Rematch(_new(self._name)) if goes_on else None
        return self._request


def _new(name):
    return person(name, token=random_value())
