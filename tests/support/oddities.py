"""Guests who send anything that is well-formed, and the checks that a server stays sound."""

import asyncio
from contextlib import suppress

from websockets.asyncio.client import connect

from marketday_protocol import codec
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games.petshop import Rearrange
from marketday_protocol.model import (
    POLLS,
    Abandon,
    Finish,
    GameOver,
    Move,
    Propose,
    Undo,
    Vote,
    types_in,
)
from marketday_server.live.tables import dispatch
from tests.support.odd_packs import ODD_PACKS
from tests.support.raw import PATIENCE
from tests.support.samples import sample

_NAMES = ["Anna", "anna", "Steady", "x" * 24, "猫", " Bo\n"]
_RULES = {"may_decline": True, "reshuffle": True, "raise_over": "highest", "cheques": "per_seller"}
_PACKS = {"auction": ODD_PACKS["one coin"], "petshop": ODD_PACKS["tiny shop"]}
_TIMINGS = [{"pace": 0}, {"pace": 0.002}, {"pace": 0, "clock": 0.003}, {"pace": 10, "clock": 9}]
_SPOILT = [{"first": 5}, {"first": True}, {"pace": -1}, {"clock": 5e-324}, {"": None}]
_ARRIVING = (r.QuickMatch, r.Open, r.Open, *[r.Join] * 4, r.Watch, r.Resume, r.Resume, r.AskSeat)
_ANY = types_in(r.__name__, r.Request)[1:]
_LIKELY = {
    None: _ARRIVING,
    "waiting": (*[r.Configure, r.Remove, r.Chat] * 2, r.AddBot, r.Start, r.Leave),
    "dealing": (r.Reveal, r.Reveal, r.Leave),
    "playing": (
        *[r.Play] * 6,
        r.Hint,
        r.Auto,
        r.Auto,
        r.Pause,
        r.StandIn,
        r.Leave,
        r.Resync,
        r.Idempotent,
        r.AnswerSeat,
        r.Nudge,
        r.StandInForIdle,
        r.SetClock,
        r.Adjourn,
    ),
    "over": (r.Rematch, r.Rematch, r.Rematch, r.GetRecord, r.Resume, r.Join, r.HoldRematch),
}


class Oddball:
    """One connection. `tickets` is shared, so that they take each other's seats."""

    def __init__(self, rng, tickets, bots):
        self.rng, self.tickets, self.bots = rng, tickets, bots
        self.heard = set()
        """Every kind of notice and refusal."""

    async def connect(self, server):
        self.lobby, self.json = server.lobby, self.rng.random() < 0.5
        protocol = codec.JSON if self.json else codec.MSGPACK
        self.link = await connect(server.url, subprotocols=[protocol], proxy=None, max_queue=None)
        self.phase = self.prompt = self.step = self.seat = None
        await self.send(
            r.Hello(whole_views=self.rng.random() < 0.1, revision=self.rng.choice([1, 2, 2, 2]))
        )

    def encode(self, request):
        return codec.to_json(request) if self.json else codec.pack(request)

    async def send(self, request):
        await self.link.send(self.encode(request))

    async def settle(self):
        """Read up to the refusal of a second hello, and return the codes of the others."""
        await self.send(r.Hello())
        codes = []
        async with asyncio.timeout(PATIENCE):
            while Code.HELLO_FIRST not in codes:
                read = codec.from_json if self.json else codec.unpack
                notice = read(await self.link.recv(), n.Notice)
                self._hear(notice)
                codes += [notice.code] if isinstance(notice, n.Refused) else []
        self.heard.update(codes)
        return codes[:-1]

    def request(self):
        rng = self.rng
        kind = rng.choice(_LIKELY[self.phase] if rng.random() < 0.8 else _ANY)
        return sample(kind, rng) if rng.random() < 0.1 else self._plausible(kind)

    def _hear(self, notice):
        self.heard.add(type(notice))
        match notice:
            case n.Seated():
                self.seat, self.step = notice.seat, None
                self.tickets += [notice] if notice.token else []
            case n.TableInfo():
                self.phase = notice.phase
            case n.Update() | n.WholeUpdate() | n.Snapshot():
                assert isinstance(notice, n.Snapshot) or notice.step == self.step + 1
                assert isinstance(notice, n.Update) or notice.view.seat == self.seat
                assert self.seat is not None or notice.prompt is None
                self.step, self.prompt = notice.step, notice.prompt or self.prompt
                self.over = any(isinstance(event, GameOver) for event in notice.events)
            case n.Ended():
                assert self.over
            case n.Refused():
                assert notice.text
                if notice.code == Code.NOT_SEATED:
                    self.phase = None

    def _plausible(self, kind):
        rng, pick = self.rng, self.rng.choice
        ticket = pick(self.tickets[-pick([2, 4, 30]) :] or [n.Seated("", "", 0, "")])
        token = pick([None, None, None, ticket.token, pick("abc") * 16])
        player = r.Player(pick(_NAMES), rng.random() < 0.7, token, pick([None, commit("red")]))
        game, seats = pick(list(_PACKS)), pick([2, 2, 2, 3, 3, 4, 6])
        options = pick(_TIMINGS) | (pick(_SPOILT) if rng.random() < 0.2 else {})
        bots = tuple(rng.choices(self.bots, k=pick([0, 0, 0, 1, 9])))
        pack = pick([*[_PACKS[game]] * 8, None, pick(list(ODD_PACKS.values()))])
        fields = {
            r.Play: (self._move(), self.prompt and self.prompt.id + pick([0, 0, 0, 0, -1, 1])),
            r.QuickMatch: (player, game, min(seats, 3), options, bots),
            r.Open: (player, game, seats, options, bots, pack),
            r.Join: (player, pick([ticket.table.lower(), *self._waiting()])),
            r.Watch: (player.name, ticket.table),
            r.Resume: (ticket.id, ticket.token),
            r.Rematch: (player,),
            r.Configure: (game, seats, options, pack),
            r.AddBot: (pick(self.bots),),
            r.Remove: (rng.randint(-1, 4),),
            r.StandIn: (rng.randint(-1, 3),),
            r.Idempotent: (pick("abcdef"), None, self._move()),
            r.AskSeat: (player, ticket.table, rng.randint(-1, 2)),
            r.AnswerSeat: (*pick(self._askers() or [(0, "Anna")]), rng.random() < 0.8),
            r.Nudge: (rng.randint(-1, 2),),
            r.StandInForIdle: (rng.randint(-1, 2),),
            r.SetClock: (pick([0.0, 0.003, 9.0, -1.0]),),
            r.Reveal: ("red",),
            r.Pause: (rng.random() < 0.3,),
        }
        return kind(*fields[kind]) if kind in fields else sample(kind, rng)

    def _waiting(self):
        return [table.setup.code for table in self.lobby.listed() if table.in_lobby] * 3

    def _askers(self):
        seats = [enumerate(table.info().seats) for table in self.lobby.listed()]
        return [
            (at, seat.asked_by) for each in seats for at, seat in each if seat and seat.asked_by
        ]

    def _move(self):
        rng = self.rng
        if self.prompt and rng.random() < 0.6:
            return rng.choice(self.prompt.moves())
        rule, value = rng.choice(list(_RULES.items()))
        rearrange = Rearrange(rng.randrange(2), rng.randrange(4))
        vote = Vote(rng.choice([rule, *POLLS]), rng.random() < 0.5)
        return rng.choice(
            [
                Propose(rule, value),
                vote,
                rearrange,
                Undo(),
                Undo(),
                rng.choice([Finish(), Abandon()]),
                sample(Move, rng),
            ]
        )


def audit_every_request(monkeypatch):
    """Check the server around each request. It logs what a failed check raises."""
    handle = dispatch.handle

    def audited(lobby, guest, request):
        with suppress(Refusal):  # Bringing a table into memory is no change.
            list(dispatch._loading(lobby, guest, request))
        before, table = _state(lobby, guest), lobby.table_of(guest)
        idle = guest.seat is not None and table.occupant(guest.seat).absence == "idle"
        done = handle(lobby, guest, request)
        unchanged = _state(lobby, guest) == before
        assert done or idle or unchanged, f"A refusal changed something: {request}"
        assert guest.table_id is None or guest in lobby.table_of(guest).clients
        for table in lobby.tables.values():
            _check(lobby, table)
        return done

    monkeypatch.setattr(dispatch, "handle", audited)


def _state(lobby, guest):
    tables = [
        (table.stored, table.clients, table.info(), table.game and table.game.referee.step)
        for table in lobby.tables.values()
    ]
    return tables, guest.table_id, guest.seat, guest.name, set(lobby.resources.timers.pending)


def _check(lobby, table):
    setup, here = table.setup, [guest.seat for guest in table.clients if guest.seat is not None]
    assert all(guest.table_id == table.id for guest in table.clients)
    assert len(here) == len(set(here))
    assert sorted(here) == sorted(table.seated)
    assert all(setup.seats[at].key for at in here)
    assert table.last or any(seat and seat.key for seat in setup.seats)
    assert table.clients or table.unload_timer.running
    if table.phase == "waiting":
        assert None in setup.seats or table.not_ready or not (setup.quick or setup.rematch)
    elif table.phase == "dealing":
        assert table._reveal_timer.running
    elif table.phase == "playing":
        game, public = table.game, table.game.referee.public
        assert not any(setup.seats[at].stand_in for at in public.people)
        assert all(setup.seats[at].absence in (None, "idle") for at in here)
        if game._automatic_seats() and not (setup.paused or game._hold_timer.running):
            assert game._move_timer.running or game._thinking
