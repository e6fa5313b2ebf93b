"""A ticket leads back to a seat, until the seat is given up."""

import asyncio
import json
import shutil
import sys

import pytest

from marketday.link import discovery
from marketday.link.connection import Unreachable
from marketday.link.events import (
    DealCheck,
    Disconnected,
    Dismissed,
    Finished,
    Step,
)
from marketday.link.session import Session
from marketday.link.store import FolderStore, Store
from marketday_protocol.errors import Code, MarketDayError
from marketday_protocol.games.auction import Pick
from marketday_protocol.notices import TableInfo
from marketday_protocol.requests import Auto, Open, Player
from tests.support.raw import eventually
from tests.support.relay import Relay
from tests.support.server import running
from tests.support.sessions import against_a_bot, my_turn, play_on, two_people, until


async def test_two_clients_with_one_token_do_not_evict_each_other_for_ever(
    server, home, tmp_path, monkeypatch
):
    first = await against_a_bot(server.address)
    await my_turn(first)
    shutil.copytree(home, tmp_path / "copy")
    monkeypatch.setenv("MARKETDAY_HOME", str(tmp_path / "copy"))
    second = await Session.open(server.address, FolderStore().free_tickets()[0])
    assert (await until(first, Dismissed)).error.code == Code.REPLACED
    assert [news async for news in first] == []
    assert isinstance(await play_on(second), Finished)


async def test_a_relaunched_client_has_its_seat_its_pick_and_its_prompt(server):
    anna, bo = await two_people(server.address)
    selling = lambda step: step.view.stage == "selling"  # noqa: E731
    await asyncio.gather(play_on(anna, selling), play_on(bo, selling))
    product = anna.game.view.hand(0)[3]
    anna.play(Pick(product), anna.prompt.id)
    await until(anna, Step, lambda step: step.view.pick)
    assert FolderStore().free_tickets() == []
    await anna.close()
    assert [ticket.name for ticket in FolderStore().free_tickets()] == ["Anna"]
    await bo.close()
    again = {t.name: await Session.open(server.address, t) for t in FolderStore().free_tickets()}
    assert (await until(again["Anna"], Step)).view.pick == product
    assert (await until(again["Bo"], Step)).prompt == bo.prompt


async def test_a_client_that_missed_the_end_gets_it_from_a_restarted_server(tmp_path):
    async with running(tmp_path) as server:
        anna, bo = await two_people(server.address)
        bo.send(Auto())
        await until(bo, TableInfo, lambda table: table.seats[1].auto == "all")
        await bo.close()
        end = await play_on(anna)
        await anna.close()
    async with running(tmp_path) as server:
        late = await until(
            await Session.open(server.address, FolderStore().free_tickets()[0]), Finished
        )
    assert (late.record, late.deal) == (end.record, DealCheck.FAIR)


async def test_a_token_is_never_shown_to_another_server(tmp_path):
    async with running(tmp_path / "one") as one, running(tmp_path / "other") as other:
        await (await against_a_bot(one.address)).close()
        with pytest.raises(MarketDayError, match="Another server"):
            await Session.open(other.address, FolderStore().free_tickets()[0])
        with pytest.raises(Unreachable, match="seat is kept"):
            await discovery.reconnect(other.address, one.id, patience=0.05)


async def test_leaving_gives_up_the_ticket(server):
    await (await against_a_bot(server.address)).leave()
    assert FolderStore().free_tickets() == []
    await eventually(lambda: not server.lobby.tables)


@pytest.mark.parametrize("noticed", [True, False])
async def test_leaving_while_the_link_is_down_is_sent_when_it_is_back(server, home, noticed):
    async with Relay(server.port) as relay:
        anna, bo = await two_people(relay.address, server.address)
        relay.down = True
        relay.links[0].freeze()
        if noticed:
            relay.cut()
            await until(anna, Disconnected)
        leaving = asyncio.create_task(anna.leave(patience=None))
        await eventually(lambda: anna._leaving)
        relay.cut()
        await until(bo, TableInfo, lambda table: not table.seats[0].connected)
        assert {ticket.name for ticket in FolderStore().tickets()} == {"Anna", "Bo"}
        relay.down = False
        assert await leaving
        await until(bo, TableInfo, lambda table: table.seats[0].stand_in)
        assert [ticket.name for ticket in FolderStore().tickets()] == ["Bo"]


async def test_a_leave_that_never_arrives_keeps_the_ticket(server):
    async with Relay(server.port) as relay:
        session = await against_a_bot(relay.address)
        relay.down = True
        relay.cut()
        assert not await session.leave(patience=0)
    assert len(FolderStore().free_tickets()) == 1


async def test_each_session_keeps_its_ticket_in_its_own_store(server, tmp_path):
    stores = Store(), FolderStore(tmp_path / "other")
    for name, store in zip("AB", stores, strict=True):
        await Session.open(server.address, Open(Player(name, True), "auction", 2), store)
    assert [[ticket.name for ticket in store.tickets()] for store in stores] == [["A"], ["B"]]
    assert FolderStore().tickets() == []


@pytest.mark.skipif(sys.platform == "win32", reason="has no permission bits")
async def test_a_ticket_is_for_its_owner_alone(server, home):
    await against_a_bot(server.address)
    [path] = home.glob("seats/*.json")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert json.loads(path.read_text())["format"] == 1
