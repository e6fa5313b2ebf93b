"""A session keeps its seat, and loses nothing, when its link breaks."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from attrs import evolve

from marketday.link import connection, discovery
from marketday.link.events import (
    DealCheck,
    Disconnected,
    Finished,
    NewTable,
    Reconnected,
    Step,
)
from marketday.link.session import Session
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Bid, BidMade
from marketday_protocol.model import Event, Propose, Proposed
from marketday_protocol.notices import Refused, Said
from marketday_protocol.requests import Auto, Chat, Player, QuickMatch, Watch
from tests.support.raw import eventually
from tests.support.relay import Relay
from tests.support.server import running
from tests.support.sessions import against_a_bot, my_turn, play_on, two_people, until


async def test_after_a_cut_each_event_still_comes_once_and_in_order(server):
    async with Relay(server.port) as relay:
        session, heard = await against_a_bot(relay.address), []
        for round_ in (2, 5, 14):
            await play_on(session, lambda step, r=round_: step.view.round >= r, heard)
            relay.cut()
            await until(session, Disconnected, heard=heard)
            await until(session, Reconnected, heard=heard)
        end = await play_on(session, heard=heard)
    assert heard == [item for item in end.record.log if isinstance(item, Event)]


@pytest.mark.parametrize("arrives", [True, False])
async def test_a_move_made_as_the_link_dies_counts_once(server, arrives):
    async with Relay(server.port) as relay:
        anna, bo = await two_people(relay.address, server.address)
        if not arrives:
            relay.links[0].freeze()
        anna.play(Bid(9), anna.prompt.id)
        await (my_turn(bo) if arrives else asyncio.sleep(0))
        relay.cut()
        await until(anna, Reconnected)
        await eventually(lambda: anna.game.events[1:] == [BidMade(0, 9)] == bo.game.events[1:])


async def test_a_frozen_link_is_noticed_and_its_late_close_leaves_the_seat_online(
    server, monkeypatch
):
    monkeypatch.setattr(connection, "_PING_INTERVAL", 0.1)
    async with Relay(server.port) as relay:
        anna, bo = await two_people(relay.address, server.address)
        [old], [table] = relay.links, server.lobby.tables.values()
        ghost, websocket = table.seated.get(0), anna._connection.transport.websocket
        old.freeze()
        websocket.ping_timeout = 0.01
        await until(anna, Disconnected)
        await until(anna, Reconnected)
        old.thaw()
        await ghost._websocket.wait_closed()
        anna.play(Bid(3), 1)
        await my_turn(bo)
        assert bo.table.seats[0].connected


def test_a_dead_link_is_noticed_and_tried_again_within_five_seconds(monkeypatch):
    monkeypatch.undo()
    noticing = connection._PING_INTERVAL + connection._PING_TIMEOUT + connection._CLOSE_TIMEOUT
    assert max(noticing, connection.OPEN_TIMEOUT) + discovery._GAP < 5
    assert discovery._RETRY_SECONDS >= 600


async def test_a_client_that_is_ahead_of_the_restored_server_resyncs(tmp_path):
    async with running(tmp_path) as server:
        session = await against_a_bot(server.address)
        await play_on(session, lambda step: step.view.round == 3)
    with closing(sqlite3.connect(tmp_path / "server.db")) as db, db:
        db.execute("DELETE FROM moves")
    async with running(tmp_path, ports=(server.port,)):
        step = await until(session, Step, lambda step: step.rewound)
        assert (step.view.round, len(step.events)) == (1, 1)
        assert (await play_on(session)).deal is DealCheck.FAIR


async def test_a_session_finds_its_server_at_a_new_address(tmp_path, monkeypatch):
    async def urls_of(server_id):
        return [moved.url] if server_id == moved.id else []

    async with running(tmp_path) as moved, Relay(moved.port) as old_address:
        session = await against_a_bot(old_address.address)
        monkeypatch.setattr(discovery, "urls_of", urls_of)
        old_address.down = True
        old_address.cut()
        await until(session, Reconnected)
        assert session.address.url == moved.url


async def test_a_place_in_a_quick_match_that_was_given_away_is_asked_for_again(server):
    request = QuickMatch(Player("Anna", True), "auction", 2)
    async with Relay(server.port) as relay:
        anna = await Session.open(relay.address, request)
        relay.down = True
        relay.cut()
        await eventually(lambda: not any(table.clients for table in server.lobby.tables.values()))
        await Session.open(server.address, evolve(request, player=Player("Bo", True)))
        relay.down = False
        assert (await until(anna, Step)).view.seat == 1


async def test_a_refused_move_opens_the_prompt_again(server):
    session = await against_a_bot(server.address)
    step = await my_turn(session)
    session.play(Bid(999), step.prompt.id)
    assert session.prompt is None
    assert (await until(session, Refused)).code == Code.ILLEGAL_MOVE
    assert session.prompt == step.prompt


async def test_a_rematch_outlasts_a_cut(server):
    async with Relay(server.port) as relay:
        session = await against_a_bot(relay.address)
        first = await play_on(session)
        relay.links[0].freeze()
        session.rematch()
        await asyncio.sleep(0)
        relay.cut()
        await until(session, NewTable)
        second = await play_on(session)
    assert second.record.terms.id != first.record.terms.id
    assert second.deal is DealCheck.FAIR


async def test_auto_outlasts_a_cut(server):
    async with Relay(server.port) as relay:
        session = await against_a_bot(relay.address)
        await my_turn(session)
        relay.links[0].freeze()
        session.send(Auto())
        await eventually(session._outgoing.empty)
        relay.cut()
        assert (await until(session, Finished)).deal is DealCheck.FAIR


@pytest.mark.parametrize("arrives", [False, True])
async def test_a_chat_line_and_a_vote_sent_as_the_link_dies_arrive_once(server, arrives):
    async with Relay(server.port) as relay:
        session = await against_a_bot(relay.address, "petshop")
        await my_turn(session)
        watcher = await Session.open(server.address, Watch("Bo", session.table.table))
        link = relay.links[0]
        if arrives:
            link.writers[0].write = lambda data: None  # Only the server's answers are lost.
        else:
            link.freeze()
        session.send(Chat("once"))
        session.play(Propose("reshuffle", True))
        await eventually(session._outgoing.empty)
        if arrives:
            await eventually(lambda: watcher.game and watcher.game.view.motions)
        relay.cut()
        await until(session, Reconnected)
        session.send(Chat("last"))
        told = []
        await until(watcher, object, lambda e: told.append(e) or getattr(e, "text", "") == "last")
        events = [event for step in told if isinstance(step, Step) for event in step.events]
        assert [said.text for said in told if isinstance(said, Said)] == ["once", "last"]
        assert sum(isinstance(event, Proposed) for event in events) == 1
        assert not isinstance(await until(session, Refused | Said), Refused)
        await asyncio.gather(session.close(), watcher.close())
