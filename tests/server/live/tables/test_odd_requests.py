"""Rare turns of events, and guests who ask for far too much."""

import socket

from attrs import evolve

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.games.petshop import Done, Rearrange, Tile
from marketday_protocol.model import TakenBack
from marketday_protocol.record import Record
from marketday_server.engine.packs import default_pack, schema
from marketday_server.live.tables import live_game
from marketday_server.live.tables.limits import Limits
from tests.support.raw import Raw, arrive, eventually, person, seated
from tests.support.server import running


async def shelve(server, *players):
    for player in players:
        await player.close()
    await eventually(lambda: not server.lobby.tables)
    server.lobby.resources.outbox.flush()  # A disk that fails next must not find this commit open.


async def test_a_seat_is_taken_back_from_a_bot_at_a_shelved_table_with_a_clock(tmp_path):
    async with running(tmp_path, limits=Limits(abandoned=0.01)) as server:
        anna, bo = await seated(server, seats=2, clock=600)
        await bo.ask(r.Leave())
        await shelve(server, anna, bo)
        back = await bo.reconnected(server)
        assert back.events[-1] == TakenBack(1)


async def test_a_disk_that_fails_as_a_player_comes_back_does_not_call_the_game_damaged(tmp_path):
    async with running(tmp_path, limits=Limits(abandoned=0.01)) as server:
        anna, bo = await seated(server, seats=2)
        [table] = server.lobby.tables.values()
        await shelve(server, anna, bo)
        back, journal = await Raw.connect(server), server.lobby.resources.journal
        journal._db.execute("PRAGMA query_only = ON")
        journal.save(table.stored, shelved=True)  # As if it had left memory this very moment.
        await back.send(r.Resume(anna.seated.id, anna.seated.token))
        await eventually(lambda: server.lobby.resources.outbox.stalled)
        journal._db.execute("PRAGMA query_only = OFF")
        await back.until(n.Snapshot)
        assert (await anna.reconnected(server)).view == anna.view


async def test_a_seat_cannot_swell_the_record_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr(live_game, "_MOST_UNPROMPTED", 3)
    swap = r.Play(Rearrange(0, 1))
    async with running(tmp_path) as server:
        anna, bo = await seated(server, "petshop", 2)
        assert [await anna.ask(swap) for _ in range(4)] == [None, None, None, Code.LIMIT]
        assert await bo.ask(swap) is None
    async with running(tmp_path) as server:
        anna = await anna.reconnected(server)
        assert await anna.ask(swap) == Code.LIMIT
        assert await anna.play(Done()) is None


async def test_a_frame_larger_than_the_backlog_does_not_make_a_slow_reader(tmp_path):
    async with running(tmp_path, limits=Limits(backlog=2000)) as server:
        anna = await arrive(server, r.Open(person(), "petshop", 2))
        [table] = server.lobby.tables.values()
        transport = table.clients[0]._websocket.transport
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2048)
        table.send(n.RecordLines(("x" * 1000,) * 1000))
        table.send(n.Said("Bo", 1, "Good game!"))
        assert (await anna.until(n.Said)).text == "Good game!"


async def test_long_messages_count_as_many(tmp_path):
    async with running(tmp_path, limits=Limits(messages=5)) as server:
        guest = await Raw.connect(server)
        requests = [r.Chat("x" * 15_000)] * 6
        for request in requests:
            await guest.send(request)
        codes = [(await guest.next()).code for _ in requests]
        assert codes == [Code.NOT_SEATED] * 5 + [Code.LIMIT]


async def test_a_record_is_written_once_however_many_ask(server, monkeypatch):
    written, lines = [], Record.lines
    monkeypatch.setattr(Record, "lines", lambda record: written.append(record) or lines(record))
    players = await seated(server, seats=2)
    for player in players:
        await player.send(r.Auto())
    for player in players:
        await player.until(n.Ended)
        assert await player.ask(r.GetRecord()) is None
    assert players[0].notices[-1] == players[1].notices[-1]
    assert len(written) == 1


async def test_a_packs_endless_ids_are_not_searched_for_a_near_miss(server, monkeypatch):
    searched = []
    monkeypatch.setattr(schema, "closest", lambda word, choices: searched.extend(choices))
    pack = evolve(default_pack("petshop"), tiles=(Tile("x" * 10_000, {"en": "X"}, 1, 9),))
    guest = await Raw.connect(server)
    assert await guest.ask(r.Open(person(), "petshop", 2, pack=pack)) == Code.BAD_PACK
    assert not searched
