"""Restarts, and disks that fail."""

import sqlite3
import sys
from contextlib import closing

import pytest

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, MarketDayError
from marketday_protocol.games.auction import Bid, Pick
from tests.support.raw import Raw, arrive, person, play_until, seated, settle
from tests.support.server import kill, running, serving


def change(folder, *statements):
    with closing(sqlite3.connect(folder / "server.db")) as db, db:
        for statement in statements:
            db.execute(statement)


async def test_after_kill_9_every_kind_of_table_is_as_it_was():
    with serving() as first:
        waiting = await arrive(first, r.Open(person(), "petshop", 3, {"reshuffle": True}))
        dealing = await arrive(
            first, r.Open(person(commitment=commit("v")), "auction", 2, {}, ("steady",))
        )
        players = await seated(first)
        await play_until(players, lambda view: view.stage == "selling")
        await players[1].play(Pick(players[1].view.hand(1)[0]))
        await players[2].ask(r.Pause())
        await settle(*players)
        kill(first)
    with serving() as second:
        assert second.port == first.port
        assert (await waiting.reconnected(second)).table == waiting.table
        assert (await dealing.reconnected(second)).terms == dealing.terms
        for before in players:
            now = await before.reconnected(second)
            assert (now.view, now.prompt, now.events) == (before.view, before.prompt, before.events)
            assert now.table.paused


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
async def test_a_full_disk_pauses_play_until_it_is_mended():
    import resource

    with serving() as server:
        anna, bo, _ = await seated(server)
        room = resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        await anna.send(r.Play(Bid(4), anna.prompt.id))
        assert "disk" in (await bo.next()).reason
        newcomer = await Raw.connect(server)
        await newcomer.send(r.Open(person(), "auction", 2))
        assert (await newcomer.next()).code == Code.STALLED
        await bo.send(r.Chat("hello?"))
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, room)
        assert await bo.next() == n.Stalled(None)
        await bo.until(n.Said)
        assert bo.view.bids == (4, 0, 0)
        assert "Play waits" in kill(server)[1]


async def test_a_read_only_disk_holds_the_move_and_the_clock(server):
    anna, bo, _ = await seated(server, clock=600)
    venue = server.lobby.resources
    venue.journal._db.execute("PRAGMA query_only = ON")
    await anna.send(r.Play(Bid(4), anna.prompt.id))
    assert "readonly" in (await bo.next()).reason
    assert venue.timers.now() == venue.timers.now()
    venue.journal._db.execute("PRAGMA query_only = OFF")
    assert [type(await bo.next()) for _ in range(3)] == [n.Stalled, n.Rights, n.Update]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: change(folder, "PRAGMA user_version = 99"), "newer"),
        (lambda folder: change(folder, "PRAGMA application_id = 7"), "not a Market Day journal"),
        (lambda folder: (folder / "server.db").write_bytes(b"my diary " * 999), "damaged"),
        (lambda folder: truncate(folder / "server.db"), "damaged"),
    ],
)
async def test_a_damaged_or_newer_journal_is_never_overwritten(tmp_path, spoil, cause):
    async with running(tmp_path) as server:
        await seated(server)
    spoil(tmp_path)
    before = (tmp_path / "server.db").read_bytes()
    with pytest.raises(MarketDayError, match=cause):
        async with running(tmp_path):
            pass
    assert (tmp_path / "server.db").read_bytes() == before


def truncate(path):
    path.write_bytes(path.read_bytes()[:6000])


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE tables SET setup = x'c1' WHERE number = 1",
        "UPDATE tables SET setup = 'text' WHERE number = 1",
        "UPDATE tables SET pack = x'00' WHERE number = 1",
        "UPDATE moves SET turn = x'93029210ccffc2' WHERE number = 1",
        "DELETE FROM moves WHERE number = 1 AND step = 1",
    ],
)
async def test_one_bad_table_does_not_keep_the_others_from_loading(tmp_path, caplog, damage):
    async with running(tmp_path) as server:
        bad, good = await seated(server), await seated(server)
        for players in (bad, good):
            await play_until(players, lambda view: view.round == 2)
    change(tmp_path, damage)
    async with running(tmp_path) as server:
        assert (await good[0].reconnected(server)).view == good[0].view
        unlucky = await Raw.connect(server)
        assert await unlucky.ask(r.Resume(bad[0].seated.id, bad[0].seated.token)) == Code.DAMAGED
    assert "was left alone" in caplog.text


async def test_a_second_server_on_the_same_data_is_refused(tmp_path):
    async with running(tmp_path):
        with pytest.raises(MarketDayError, match="already running"):
            async with running(tmp_path):
                pass


@pytest.mark.skipif(sys.platform == "win32", reason="has no permission bits")
async def test_the_journal_is_for_its_owner_alone(tmp_path):
    async with running(tmp_path):
        assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("server.db*")} == {0o600}
