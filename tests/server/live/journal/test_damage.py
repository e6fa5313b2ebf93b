"""A damaged journal is named as damaged, and is left as it is."""

import shutil
import time
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from marketday.app.history import past_games
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import MarketDayError
from marketday_server.live.journal import database
from marketday_server.live.journal.database import read_only_uri
from marketday_server.live.journal.journal import CommitFailed, Journal
from tests.support.journals import add_finished, copy_of, query, released_game
from tests.support.raw import Raw, person
from tests.support.server import running

PAGE = 4096


@pytest.fixture
def path(home):
    """A stopped server's journal, with a few finished games."""
    table, turns = released_game()
    with closing(Journal(home / "server.db")) as journal:
        add_finished(journal, [copy_of(table, journal) for _ in range(4)], turns)
    return journal.path


@pytest.fixture
def killed(home, tmp_path):
    """A killed server's journal, whose newest game is only in the log."""
    table, turns = released_game()
    with closing(Journal(tmp_path / "live" / "server.db")) as journal:
        add_finished(journal, [copy_of(table, journal)], turns)
        shutil.copytree(journal.path.parent, home, ignore=shutil.ignore_patterns("*.lock", "*-shm"))
    return home / "server.db"


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def zero_root_page(path, name):
    [(page,)] = query(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    overwrite(path, (page - 1) * PAGE, bytes(PAGE))


def contents(path):
    return [file.read_bytes() for file in (path, database.wal_of(path)) if file.exists()]


def test_any_zeroed_page_keeps_the_server_from_starting(path):
    sound = path.read_bytes()
    for at in range(0, len(sound), PAGE):
        damaged = sound[:at] + bytes(PAGE) + sound[at + PAGE :]
        path.write_bytes(damaged)
        with pytest.raises(MarketDayError, match=r"server\.db is damaged .* restore a copy"):
            Journal(path)
        assert path.read_bytes() == damaged


def test_a_large_journal_is_checked_after_the_start_and_then_left_alone(path, monkeypatch, caplog):
    monkeypatch.setattr(database, "CHECKED_AT_ONCE", 0)
    zero_root_page(path, "finished_tables")
    before = path.read_bytes()
    with closing(Journal(path)) as journal:
        while not caplog.text:
            time.sleep(0.01)
        journal.save(copy_of(released_game()[0], journal))
        with pytest.raises(CommitFailed, match="damaged"):
            journal.commit()
    assert "restore a copy" in caplog.text
    assert path.read_bytes() == before


async def test_damage_that_a_commit_meets_is_not_blamed_on_the_disk(path, monkeypatch, caplog):
    monkeypatch.setattr(database.IntegrityCheck, "_check", lambda self: None)
    zero_root_page(path, "tables_by_pack")
    before = path.read_bytes()
    async with running(path.parent) as server:
        anna = await Raw.connect(server)
        await anna.send(r.Open(person(), "auction", 2))
        reason = (await anna.until(n.Stalled)).reason
    assert "damaged" in reason
    assert "disk" not in reason + caplog.text
    assert f"{path} is damaged" in caplog.text
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b""), "empty or missing"),
        (lambda path: path.unlink(), "empty or missing"),
        (lambda path: overwrite(database.wal_of(path), 0, bytes(32)), "header"),
        (lambda path: overwrite(database.wal_of(path), 16, b"salt"), "header"),
    ],
)
def test_a_log_that_cannot_be_read_is_named_and_kept(killed, caplog, spoil, cause):
    spoil(killed)
    before = contents(killed)
    with pytest.raises(MarketDayError, match=f"damaged .*{cause}"):
        Journal(killed)
    assert list(past_games()) == []
    assert cause in caplog.text
    assert contents(killed) == before


def test_a_sound_log_is_read(killed):
    with closing(Journal(killed)) as journal:
        assert len(list(journal.read.finished())) == 1


def test_an_emptied_journal_with_no_log_starts_afresh_and_says_so(path, caplog):
    path.write_bytes(b"")
    Journal(path).close()
    assert "is empty" in caplog.text


@pytest.mark.parametrize(
    ("file", "uri"),
    [
        (PurePosixPath("/a b/#1?/server.db"), "file:///a%20b/%231%3F/server.db"),
        (PureWindowsPath(r"C:\Users\Søren\server.db"), "file:///C:/Users/S%C3%B8ren/server.db"),
        (PureWindowsPath(r"\\school\homes\server.db"), "file:////school/homes/server.db"),
    ],
)
def test_a_journal_s_uri_names_no_host(file, uri):
    assert read_only_uri(file) == f"{uri}?mode=ro"
