"""Nobody hears of a change before it is on the disk, and nothing else waits for the disk."""

import threading

import pytest

from marketday.app.history import past_games
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol import tournaments as t
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Bid
from marketday_server.live.journal.queries import Changes
from marketday_server.live.network.server import Settings, serve
from marketday_server.live.tables import outbox
from tests.support.raw import Raw, arrive, cheaply, eventually, play_until, seated, settle
from tests.support.server import running


class Disk:
    """Holds each commit at a gate, in the writer's thread."""

    def __init__(self, monkeypatch):
        self.commits = []
        self._gate = threading.Event()
        self.open, self.hold = self._gate.set, self._gate.clear
        self.open()
        write = Changes.write

        def gated(changes, db):
            self.commits.append(changes)
            self._gate.wait(60)
            write(changes, db)

        monkeypatch.setattr(Changes, "write", gated)

    async def hold_move(self, player, move):
        self.commits.clear()
        self.hold()
        await player.send(r.Play(move, player.prompt.id))
        await eventually(lambda: self.commits)


@pytest.fixture
def patience():
    return 600


@pytest.fixture
async def server(home, monkeypatch, patience):
    monkeypatch.setattr(outbox, "_PATIENCE", patience)
    async with running(home, durable=True) as server:
        yield server


@pytest.fixture
def disk(server, monkeypatch):
    disk = Disk(monkeypatch)
    yield disk
    disk.open()


async def has_heard_nothing(*clients):
    """A pong follows every frame that was sent before it."""
    for client in clients:
        await (await client.websocket.ping())
    return not any(client.websocket.recv_messages.frames for client in clients)


async def test_chat_at_another_table_arrives_while_a_move_waits_for_the_disk(server, disk):
    (anna, bo), (cy, dee) = await seated(server, seats=2), await seated(server, seats=2)
    await settle(anna, bo, cy, dee)
    await disk.hold_move(anna, Bid(4))
    await bo.send(r.Chat("Well?"))
    for line in ("One", "Two"):
        await cy.send(r.Idempotent(line, line))
        assert [(await each.next()).text for each in (cy, dee)] == [line, line]
        assert await cy.next() == n.Receipt(line)
    assert await has_heard_nothing(anna, bo)
    disk.open()
    await anna.until(n.Said)
    assert anna.view.bids == (4, 0)


async def test_a_game_s_last_move_leaves_by_no_way_before_it_is_synced(server, disk):
    players = anna, bo = await seated(server, seats=2)
    await play_until(players, lambda view: view.stage == "selling")
    await play_until(players, lambda view: len(view.hand(0)) == 1)
    if anna.prompt and bo.prompt:
        await anna.play()
    await settle(anna, bo)
    last = anna if anna.prompt else bo
    watcher = await arrive(server, r.Watch("Wim", anna.code))
    await settle(anna, bo)
    lister, returner = await Raw.connect(server), await Raw.connect(server)
    await disk.hold_move(last, cheaply(last.prompt.moves()))
    assert server.lobby.by_code(anna.code).last
    await anna.send(r.GetRecord())
    await watcher.send(r.Resync())
    await returner.send(r.Resume(bo.seated.id, bo.seated.token))
    await lister.send(r.ListTables())
    assert await has_heard_nothing(anna, watcher, returner, lister, bo)
    assert list(past_games()) == []
    disk.open()
    await anna.until(n.RecordLines)
    await returner.until(n.Snapshot)
    assert await lister.next() == n.Tables(())
    assert len(list(past_games())) == 1


async def test_a_receipt_for_leaving_waits_for_the_disk(server, disk):
    anna, bo = await seated(server, seats=2)
    await settle(anna, bo)
    disk.hold()
    await bo.send(r.Leave())
    await bo.send(r.Idempotent("gone"))
    assert await has_heard_nothing(bo, anna)
    disk.open()
    assert await bo.next() == n.Receipt("gone")


async def test_a_tournament_is_found_but_not_told_of_before_it_is_synced(server, disk):
    first, again = await Raw.connect(server), await Raw.connect(server)
    disk.hold()
    for organiser in (first, again):
        await organiser.send(t.Organise("a token of some length", "auction", 2, 4))
        assert await has_heard_nothing(organiser)
    disk.open()
    assert await first.until(t.Entered) == await again.until(t.Entered)


async def test_tables_share_one_sync(server, disk):
    first, *others = [(await seated(server, seats=2))[0] for _ in range(4)]
    await disk.hold_move(first, Bid(4))
    for player in others:
        await player.send(r.Play(Bid(4), player.prompt.id))
    await eventually(lambda: all(each.game.referee.step for each in server.lobby.tables.values()))
    disk.open()
    await settle(*others)
    assert [len(commit.moves) for commit in disk.commits] == [1, 3]


async def test_a_game_that_left_memory_before_its_sync_comes_back_whole(server, disk):
    anna, bo = await seated(server, seats=2)
    await disk.hold_move(anna, Bid(4))
    table = server.lobby.by_code(anna.code)
    table.game.submit(1, Bid(5), table.game.referee.prompt(1).id)
    server.lobby.unload(table)
    assert server.lobby.by_id(bo.seated.id).game.referee.public.bids == (4, 5)


async def test_a_last_refusal_follows_the_notices_that_wait(server, disk):
    anna, bo = await seated(server, seats=2)
    await disk.hold_move(anna, Bid(4))
    for _ in range(1000):
        await bo.send(r.GetPack())
    await eventually(lambda: server.lobby.by_code(anna.code).seated.get(1) is None)
    disk.open()
    assert (await bo.until(n.Refused)).code == Code.LIMIT
    assert bo.view.bids == (4, 0)


@pytest.mark.parametrize("patience", [0.5])
async def test_a_disk_that_does_not_answer_stalls_play_and_the_clock(server, disk):
    anna, bo = await seated(server, seats=2, clock=600)
    await disk.hold_move(anna, Bid(4))
    assert "does not answer" in (await bo.until(n.Stalled)).reason
    assert server.lobby.resources.timers.held
    disk.open()
    assert await bo.next() == n.Stalled(None)
    await bo.until(n.Update)


@pytest.mark.parametrize(
    ("settings", "expected"), [({}, [2, 1, 1]), ({"durable": False}, [1, 0, 1])]
)
async def test_a_server_syncs_through_the_drive_s_cache_unless_told_not_to(
    tmp_path, settings, expected
):
    async with serve(Settings(tmp_path / "server.db", **settings)) as server:
        db = server.lobby.resources.journal._db
        pragmas = ("synchronous", "fullfsync", "checkpoint_fullfsync")
        assert [db.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas] == expected
