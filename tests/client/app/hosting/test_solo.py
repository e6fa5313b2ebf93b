"""Games against bots: one journal for all of them, and a private server for each terminal."""

import asyncio
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from marketday.app.services import LocalServices
from marketday.link.address import Address
from marketday.link.connection import Connection
from marketday.link.session import Session
from marketday.link.store import FolderStore
from marketday_protocol.errors import MarketDayError
from marketday_protocol.requests import Open, Player
from marketday_server.live.journal.journal import Journal, take_in
from tests.support.journals import RELEASED_JOURNAL, query
from tests.support.server import serving
from tests.support.sessions import my_turn, play_on

RELEASED = Path(__file__).parents[3] / "released" / "v2"


async def begin(name):
    """Play two rounds alone, and return the server, the session and the last step."""
    hosted = await LocalServices().solo()
    request = Open(Player(name, True), "auction", 2, {"pace": 0}, ("steady",))
    session = await Session.open(hosted.address, request, solo=hosted.solo)
    return hosted, session, await play_on(session, lambda step: step.view.round == 3)


async def listed(address):
    async with await Connection.open(address) as connection:
        return await connection.tables()


async def test_two_terminals_play_alone_at_once_beside_a_server_and_resume(home, monkeypatch):
    with serving() as lan:
        monkeypatch.setenv("MARKETDAY_HOST", "127.0.0.2")
        games = dict(zip("AB", await asyncio.gather(*map(begin, "AB")), strict=True))
        for hosted, session, _ in games.values():
            assert hosted.address.url.startswith("ws://127.0.0.1:")
            await session.close()
            await hosted.stop()
        assert await listed(Address(lan.url)) == ()
    assert sorted(path.name for path in home.rglob("*.db")) == ["server.db", "solo.db"]
    tickets = FolderStore().free_tickets()
    assert len(tickets) == 2
    for ticket in tickets:
        hosted = await LocalServices().solo(ticket.solo)
        session = await Session.open(hosted.address, ticket)
        assert (await my_turn(session)).view == games[ticket.name][2].view
        await session.close()
        await hosted.stop()


def games_in(path):
    """Return every table with its pack, record's name, result and moves, as they are stored."""
    columns = "id, packs.pack, record, result, step, turn"
    joins = "tables JOIN packs ON digest = tables.pack LEFT JOIN moves USING (number)"
    return set(query(path, f"SELECT {columns} FROM {joins}"))


def test_old_journals_are_taken_in_whole_and_once(tmp_path):
    [solo] = RELEASED.glob("solo/solo/*.db")
    shared, old, expected = tmp_path / "solo.db", tmp_path / "solo" / "ab.db", set()
    old.parent.mkdir()
    for source in (solo, RELEASED / "home" / "server.db", solo):
        shutil.copyfile(source, old)
        expected |= games_in(old)
        take_in(old, shared)
        assert games_in(shared) == expected
        assert list(old.parent.iterdir()) == []


def test_a_journal_of_format_1_is_taken_in(tmp_path):
    old = shutil.copyfile(RELEASED_JOURNAL, tmp_path / "ab.db")
    moves = "SELECT id, record, step FROM tables LEFT JOIN moves USING (number) ORDER BY id, step"
    expected = query(old, moves)
    take_in(old, tmp_path / "solo.db")
    assert query(tmp_path / "solo.db", moves) == expected != []


async def test_a_damaged_old_journal_is_kept_and_stops_only_its_own_game(home):
    shutil.copytree(RELEASED / "solo", home)
    [old], [ticket] = home.glob("solo/*.db"), FolderStore().tickets()
    old.write_bytes(before := old.read_bytes()[:6000])
    with pytest.raises(MarketDayError, match=f"{old.name} is damaged"):
        await LocalServices().solo(ticket.solo)
    await (await LocalServices().solo()).stop()
    assert old.read_bytes() == before


def test_an_old_journal_that_is_in_use_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("marketday_server.live.journal.journal._TAKE_IN_SECONDS", 0)
    with closing(Journal(tmp_path / "ab.db")) as old:
        with pytest.raises(MarketDayError, match="already running"):
            take_in(old.path, tmp_path / "solo.db")
        assert old.path.exists()
