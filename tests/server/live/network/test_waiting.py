"""Requests that must wait: for the disk, for a worker process, or for their turn."""

import asyncio

from attrs import evolve

from marketday_protocol import codec
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Bid, BidMade
from marketday_server.engine.packs import default_pack
from marketday_server.live.tables import dispatch, resources
from tests.support.fake import Fake, fake_server, family, play_until
from tests.support.raw import Raw, person, seated


async def stall(server, player):
    server.lobby.resources.journal._db.execute("PRAGMA query_only = ON")
    await player.send(r.Play(Bid(4), player.prompt.id))
    await player.until(n.Stalled)


async def test_a_link_that_chats_through_a_stall_still_answers_pings_and_loses_no_line(server):
    anna, bo = await seated(server, seats=2)
    await stall(server, anna)
    lines = [f"Line {number}" for number in range(25)]
    for line in lines:
        await bo.send(r.Chat(line))
        await asyncio.wait_for(await bo.websocket.ping(), 10)
    server.lobby.resources.journal._db.execute("PRAGMA query_only = OFF")
    assert [(await anna.until(n.Said)).text for _ in lines] == lines


async def test_a_leave_that_is_sent_during_a_stall_counts_although_the_link_closes(server):
    anna, bo = await seated(server, seats=2)
    await stall(server, anna)
    await bo.send(r.Leave())
    await bo.close()
    server.lobby.resources.journal._db.execute("PRAGMA query_only = OFF")
    await anna.until(n.TableInfo, lambda table: table.seats[1].absence == "left")


async def test_hints_and_large_packs_are_worked_on_in_another_process(server, monkeypatch):
    def on_the_event_loop(*_):
        raise AssertionError("This was to be done by a worker process.")

    anna, _ = await seated(server, seats=2)
    monkeypatch.setattr(resources.HouseBots, "move", on_the_event_loop)
    monkeypatch.setattr(resources, "check_pack", on_the_event_loop)
    assert [await anna.ask(r.Hint()) for _ in range(2)] == [None, None]
    first, second = anna.notices[-2:]
    assert first == second
    assert anna.prompt.allows(first.move)
    assert first.reason.code
    pack = default_pack("petshop")
    request = r.Open(person(), "petshop", 2, pack=evolve(pack, customers=pack.customers * 99))
    assert await (await Raw.connect(server)).ask(request) == Code.BAD_PACK


async def test_a_long_game_is_loaded_in_slices_with_the_same_result(tmp_path):
    with fake_server(tmp_path) as lobby:
        people = family(lobby)
        play_until(people, lambda view: view.round == 40)
        table, anna = lobby.by_code(people[0].code), people[0]
        for player in people:
            player.close()
        lobby.unload(table)
        back, request, turns = Fake(lobby), r.Resume(anna.seated.id, anna.seated.token), 0
        assert dispatch.is_slow(lobby, back.client, request)
        preparing = asyncio.create_task(dispatch.prepare(lobby, back.client, request))
        while not preparing.done():
            await asyncio.sleep(0)
            turns += 1
        assert turns > table.game.referee.step // 50 > 8
        assert back.ask(request) is None
        assert (back.events, back.view, back.prompt) == (anna.events, anna.view, anna.prompt)


async def test_a_json_snapshot_whose_events_recur_is_encoded_like_any_other_notice(tmp_path):
    with fake_server(tmp_path) as lobby:
        view = family(lobby, "auction")[0].view
    snapshot = n.Snapshot(7, (BidMade(0, 1), BidMade(1, 2)) * 3, view)
    assert codec.WIRE_FORMATS[codec.JSON].encode(snapshot) == codec.to_json(snapshot)
