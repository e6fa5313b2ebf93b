"""Who gets in, and the stated limits."""

import socket

import msgpack
import pytest
import trustme
from websockets.exceptions import ConnectionClosed, InvalidStatus

from marketday.link.address import Address
from marketday.link.connection import Connection, Unreachable
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code, MarketDayError
from marketday_server.live.network import handler
from marketday_server.live.network.listening import tls_context
from marketday_server.live.tables.limits import Limits, parse_limits
from tests.support.raw import Raw, arrive, person, seated, step
from tests.support.server import running


async def greeting(server, password):
    raw = await Raw.connect(server, hello=False)
    await raw.send(r.Hello(password))
    return await raw.next()


async def turned_away(raw):
    refused = await raw.until(n.Refused, lambda refused: refused.code != Code.NOT_SEATED)
    with pytest.raises(ConnectionClosed) as closed:
        await raw.next()
    assert closed.value.rcvd.reason
    return refused


async def test_only_the_password_lets_a_guest_in(tmp_path, quick_guesses):
    async with running(tmp_path, password="bl\u00e5b\u00e6r") as server:
        for wrong in ("", "blabaer"):
            assert (await greeting(server, wrong)).code == Code.WRONG_PASSWORD
        assert isinstance(await greeting(server, "bla\u030ab\u00e6r"), n.Welcome)


async def test_guesses_queue_and_past_ten_are_refused_unread(monkeypatch):
    waits = []

    async def note(seconds):
        waits.append(seconds)

    monkeypatch.setattr(handler.asyncio, "sleep", note)
    monkeypatch.setattr(handler, "time", type("Stopped", (), {"monotonic": lambda: 0}))
    gate, codes = handler.PasswordCheck("right"), []
    for guess in ["wrong"] * 10 + ["right"]:
        with pytest.raises(MarketDayError) as refusal:
            await gate.verify("guesser", guess)
        codes.append(refusal.value.code)
    await gate.verify("neighbour", "right")
    assert codes == [Code.WRONG_PASSWORD] * 10 + [Code.LIMIT]
    assert waits == [*range(1, 11), 0]


async def test_a_browsers_origin_is_refused_unless_listed(tmp_path):
    async with running(tmp_path, origins=("http://ours.example",)) as server:
        await Raw.connect(server, origin="http://ours.example")
        with pytest.raises(InvalidStatus, match="403"):
            await Raw.connect(server, origin="http://theirs.example")


async def test_an_unknown_subprotocol_is_refused(server):
    with pytest.raises(InvalidStatus, match="400"):
        await Raw.connect(server, subprotocols=["marketday.v9.msgpack"])


async def test_wss_works_once_the_certificate_is_trusted(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "c")
    authority.cert_pem.write_to_path(tmp_path / "ca")
    async with running(tmp_path, tls=tls_context(tmp_path / "c", None)) as server:
        with pytest.raises(Unreachable, match="SSL_CERT_FILE"):
            await Connection.open(server.address)
        with pytest.raises(Unreachable, match="wss://"):
            await Connection.open(Address(server.url.replace("wss:", "ws:")))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca"))
        async with await Connection.open(server.address) as connection:
            assert connection.welcome.server == server.id


async def test_hello_must_come_first_and_in_time(tmp_path):
    async with running(tmp_path / "patient") as server:
        rude = await Raw.connect(server, hello=False)
        await rude.send(r.ListTables())
        assert (await turned_away(rude)).code == Code.HELLO_FIRST
    async with running(tmp_path / "hasty", limits=Limits(hello=1)) as server:
        silent = await Raw.connect(server, hello=False)
        assert "seconds to say hello" in (await turned_away(silent)).text


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (b"\xc1", "not msgpack"),
        ("{}", "uses binary frames"),
        (msgpack.packb([1, [16, "3"], 1]), "whole number"),
        (b"\x91" * 100 + b"\x00", "nested deeper than the limit of 16"),
    ],
)
async def test_a_malformed_message_is_refused_and_the_seat_is_kept(server, frame, cause):
    anna, *_ = await seated(server)
    await anna.websocket.send(frame)
    refused = await anna.next()
    assert refused.code == Code.MALFORMED
    assert cause in refused.text
    assert await anna.play() is None


async def test_an_oversized_frame_closes_with_the_limit(tmp_path):
    async with running(tmp_path, limits=Limits(frame=1000)) as server:
        raw = await Raw.connect(server)
        await raw.websocket.send(bytes(1001))
        with pytest.raises(ConnectionClosed, match="limit of 1000 bytes"):
            await raw.next()


async def test_connections_tables_and_spectators_have_limits(tmp_path):
    async with running(tmp_path, limits=Limits(connections=3, tables=1, spectators=1)) as server:
        anna = await arrive(server, r.Open(person(), "auction", 2))
        await arrive(server, r.Watch("Wim", anna.code))
        third = await Raw.connect(server)
        for request, what in (
            (r.Open(person(), "auction", 2), "1 tables"),
            (r.Watch("Wu", anna.code), "1 spectators"),
        ):
            assert await third.ask(request) == Code.LIMIT
            assert what in third.notices[-1].text
        assert "3 connections" in (await turned_away(await Raw.connect(server, hello=False))).text


async def test_a_flood_is_turned_away(tmp_path):
    async with running(tmp_path, limits=Limits(messages=2)) as server:
        flooder = await Raw.connect(server)
        for _ in range(100):
            flooder.websocket.protocol.send_binary(msgpack.packb([r.Hint.tag]))
        flooder.websocket.send_data()
        assert "2 messages a second" in (await turned_away(flooder)).text


async def test_a_bot_at_full_speed_never_meets_the_rate_limit(tmp_path):
    async with running(tmp_path, limits=Limits(messages=2)) as server:
        bot = await Raw.connect(server)
        for _ in range(3):
            await bot.send(r.Open(r.Player("Hasty"), "auction", 2, bots=("random",)))
            while not isinstance(notice := await bot.next(), n.Ended):
                assert not isinstance(notice, n.Refused)
                if getattr(notice, "prompt", None):
                    await bot.send(r.Play(bot.prompt.moves()[0], bot.prompt.id))


async def test_a_spectator_who_stops_reading_is_dropped_and_delays_nobody(tmp_path):
    async with running(tmp_path, limits=Limits(backlog=10_000, messages=10**6)) as server:
        players = await seated(server, seats=2)
        sleeper = await arrive(server, r.Watch("Wim", players[0].code))
        [table] = server.lobby.tables.values()
        transport = table.clients[-1]._websocket.transport
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2048)
        sleeper.websocket.transport.pause_reading()
        for _ in range(500):
            for _ in range(20):
                await players[0].send(r.Chat("\U0001f99c" * 300))
            await players[0].settle()
            assert transport.get_write_buffer_size() < 13_000
            if not players[0].table.spectators:
                break
        assert players[0].table.spectators == 0
        await step(players)


def test_limits_are_read_as_typed():
    assert parse_limits([" Tables = 7", "hello=2"]) == Limits(tables=7, hello=2)
    for wrong in ("chairs=3", "tables", "tables=0", "tables=many"):
        with pytest.raises(MarketDayError, match="limit"):
            parse_limits([wrong])
