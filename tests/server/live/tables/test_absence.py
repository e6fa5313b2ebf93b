"""Clocks, pauses, stand-ins and sleeping laptops."""

import asyncio
import gc
import time
import weakref

import pytest

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Bid, BidMade
from marketday_protocol.model import ClockRanOut, HandedOver, TakenBack
from marketday_protocol.record import read_record
from marketday_server.live.tables.limits import Limits
from tests.support.raw import arrive, eventually, person, seated, settle
from tests.support.server import ServerClock, running


@pytest.fixture
def laptop(server):
    return ServerClock(server)


def seconds_left(client):
    return next(x.seconds for x in reversed(client.notices) if isinstance(x, n.Countdown))


async def test_when_the_clock_runs_out_one_marked_move_is_made(server, laptop):
    anna, bo, _ = await seated(server, clock=600)
    assert seconds_left(bo) == (pytest.approx(600, abs=30), None, None)
    await laptop.stay_awake(601)
    await bo.settle()
    assert [type(event) for event in bo.events[1:]] == [ClockRanOut, BidMade]
    assert seconds_left(bo) == (None, pytest.approx(600, abs=30), None)
    assert await anna.ask(r.Play(Bid(1), 1)) == Code.TOO_LATE


async def test_a_move_that_races_the_clock_counts_once_and_its_sender_hears_which(server):
    for delay in range(8):
        anna, _ = await seated(server, seats=2, clock=0.02)
        await asyncio.sleep(delay * 0.004)
        refusal = await anna.ask(r.Play(Bid(60), 1))
        by_the_clock = anna.events[1] == ClockRanOut(0)
        assert refusal == (Code.TOO_LATE if by_the_clock else None)
        assert (BidMade(0, 60) in anna.events) != by_the_clock


async def test_the_record_marks_the_clocks_moves(server):
    anna, *_ = await seated(server, seats=6, clock=0.001)
    if not anna.view.result:
        await anna.until(n.Ended)
    await anna.send(r.GetRecord())
    lines = (await anna.until(n.RecordLines)).lines
    turns = [item for item in read_record("\n".join(lines).encode()).log if hasattr(item, "move")]
    assert {turn.timed_out for turn in turns} == {True}


async def test_a_pause_stops_the_clock_and_the_moves(server, laptop):
    anna, bo, _ = await seated(server, clock=600)
    await laptop.stay_awake(200)
    assert await bo.ask(r.Pause()) is None
    await laptop.stay_awake(1000)
    assert await anna.play(Bid(1)) == Code.PAUSED
    assert await anna.ask(r.Pause(False)) is None
    assert seconds_left(anna)[0] == pytest.approx(400, abs=30)
    assert await anna.play(Bid(1)) is None


async def test_the_clock_waits_while_nobody_is_connected(server, laptop):
    players = await seated(server, clock=300)
    for player in players:
        await player.close()
    [table] = server.lobby.tables.values()
    await eventually(lambda: not table.clients)
    await laptop.stay_awake(600)
    assert (await players[0].reconnected(server)).prompt.id == 1


async def test_an_hours_sleep_times_nobody_out_and_reaps_no_table(server, laptop):
    anna, *_ = await seated(server, clock=300)
    waiting, other = await seated(server, seats=2, start=False)
    await asyncio.gather(waiting.close(), other.close())
    await eventually(lambda: len(laptop.timers.pending) == 2)
    await laptop.sleep(3600)
    assert await anna.settle() == []
    assert len(server.lobby.tables) == 2
    await laptop.stay_awake(3600)
    await anna.settle()
    assert ClockRanOut(0) in anna.events
    assert len(server.lobby.tables) == 1


async def test_the_clock_waits_after_a_sleep_that_only_the_date_shows(server, laptop, monkeypatch):
    """On macOS and Linux the monotonic clock stops during sleep."""
    await seated(server, clock=300)
    before, date = laptop.timers.now(), time.time
    monkeypatch.setattr(time, "time", lambda: date() + 3600)
    await laptop.stay_awake(5)
    assert laptop.timers.now() == before
    await laptop.stay_awake(20)
    assert laptop.timers.now() > before + 10


async def test_a_bot_stands_in_for_the_absent_until_they_return(server):
    anna, bo, cy = await seated(server)
    assert await bo.ask(r.StandIn(0)) == Code.NOT_ABSENT
    await anna.close()
    await bo.until(n.TableInfo, lambda table: not table.seats[0].connected)
    await bo.send(r.StandIn(0))
    await bo.until(n.Update, lambda update: update.prompt)
    assert bo.view.people == (1, 2)
    anna = await anna.reconnected(server)
    await settle(bo, cy)
    assert [type(event) for event in anna.events[1:]] == [HandedOver, BidMade, TakenBack]
    assert (bo.view.people, bo.table.seats[0].stand_in) == ((0, 1, 2), False)


async def test_a_closed_lid_shows_as_absence(tmp_path, monkeypatch):
    monkeypatch.setattr("marketday_server.live.network.server.PING_SECONDS", 0.1)
    monkeypatch.setattr("marketday_server.live.network.websocket.PING_SECONDS", 0.1)
    async with running(tmp_path) as server:
        anna = await arrive(server, r.Open(person(), "auction", 2))
        bot = await arrive(server, r.Join(r.Player("Bot"), anna.code))
        anna.websocket.transport.pause_reading()
        await bot.until(n.TableInfo, lambda table: not table.seats[0].connected)


async def test_a_spectator_can_neither_pause_nor_hand_over(server):
    anna, *_ = await seated(server)
    watcher = await arrive(server, r.Watch("Wim", anna.code))
    assert await watcher.ask(r.Pause()) == await watcher.ask(r.StandIn(0)) == Code.NOT_SEATED


async def test_an_abandoned_game_leaves_memory_and_comes_back_for_its_token(tmp_path):
    async with running(tmp_path, limits=Limits(abandoned=0.01)) as server:
        anna, bo = await seated(server, seats=2)
        await anna.play(Bid(9))
        await asyncio.gather(anna.close(), bo.close())
        await eventually(lambda: not server.lobby.tables)
    async with running(tmp_path) as server:
        assert not server.lobby.tables
        assert (await bo.reconnected(server)).view.bids == (9, 0)


async def test_a_player_who_missed_the_end_still_gets_it(server):
    anna, bo = await seated(server, seats=2)
    await bo.ask(r.Leave())
    await anna.send(r.Auto())
    await anna.until(n.Ended)
    await anna.close()
    await eventually(lambda: not server.lobby.tables)
    bo = await bo.reconnected(server)
    assert (bo.events, type(bo.notices[-1])) == (anna.events, n.Ended)
    await bo.send(r.GetRecord())
    assert "game_over" in (await bo.until(n.RecordLines)).lines[-1]


@pytest.mark.parametrize("options", [{}, {"clock": 60}])
async def test_a_finished_game_is_freed_without_a_garbage_collection(server, options):
    anna, bo = await seated(server, seats=2, **options)
    (match,) = (weakref.ref(table.game) for table in server.lobby.tables.values())
    gc.disable()
    try:
        await bo.ask(r.Leave())
        await anna.send(r.Auto())
        await anna.until(n.Ended)
        await anna.close()
        await eventually(lambda: match() is None)
    finally:
        gc.enable()
