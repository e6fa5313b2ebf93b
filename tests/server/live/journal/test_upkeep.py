"""What the journal does by itself: checkpoints, removing unused packs, and listing in order."""

import os
from contextlib import closing
from itertools import islice

import pytest
from attrs import evolve

from marketday.app.history import past_games
from marketday_server.live.journal import queries
from marketday_server.live.journal.database import IntegrityCheck
from marketday_server.live.journal.journal import Journal
from tests.support.journals import add_finished, copy_of, query, released_game


@pytest.fixture
def journal(home):
    with closing(Journal(home / "server.db")) as journal:
        yield journal


def test_the_log_is_copied_into_the_main_file_once_that_has_been_checked(journal, monkeypatch):
    monkeypatch.setattr("marketday_server.live.journal.journal._LOG_PAGES", 1)
    for checking in (True, False):
        monkeypatch.setattr(IntegrityCheck, "running", checking)
        journal.save(table := copy_of(released_game()[0], journal))
        journal.commit()
        assert (table.setup.id.encode() in journal.path.read_bytes()) is not checking


def test_a_paused_history_holds_no_checkpoint_back(journal, monkeypatch):
    monkeypatch.setattr(queries, "_BATCH", 3)
    table, turns = released_game()
    copies = [copy_of(table, journal) for _ in range(8)]
    for second, copy in enumerate(copies):
        deal = evolve(copy.setup.deal, started=f"2030-01-01T00:00:0{second}Z")
        add_finished(journal, [evolve(copy, setup=evolve(copy.setup, deal=deal))], turns)
    games = past_games()
    next(games)
    journal.save(copy_of(table, journal))
    journal.commit()
    [(busy, logged, copied)] = query(journal.path, "PRAGMA wal_checkpoint(PASSIVE)")
    assert (busy, copied) == (0, logged)
    assert len(list(games)) == 7


def test_games_of_one_second_are_listed_in_the_order_that_they_ended(journal, monkeypatch):
    monkeypatch.setattr("time.time_ns", iter(range(1000, 2000)).__next__)
    table, turns = released_game()
    tables = {code: copy_of(table, journal, code=code) for code in "CFHJKL"}
    add_finished(journal, map(tables.get, "KCLFJH"), turns)
    assert [game.table for game in islice(past_games(), 3)] == list("HJF")


def test_saved_records_of_one_second_are_listed_in_the_order_that_they_were_written(home):
    table, turns = released_game()
    with closing(Journal(home / "server.db")) as journal:
        add_finished(journal, [copy_of(table, journal, code=c) for c in "CFHJ"], turns)
    for game in past_games():
        os.utime(game.record, (0, "HCJF".index(game.table)))
    journal.path.unlink()
    assert [game.table for game in past_games()] == list("FJCH")


def test_a_pack_goes_with_the_last_table_that_uses_it(journal):
    def packs():
        journal.commit()
        return query(journal.path, "SELECT count(*) FROM packs")[0][0]

    table = released_game()[0]
    one, other = copy_of(table, journal), copy_of(table, journal)
    journal.save(one)
    journal.save(other)
    for money in (7, 8, 9):
        journal.save(evolve(one, pack=evolve(table.pack, start_money=money)))
        assert packs() == 2
    journal.save(one)
    assert packs() == 1
    journal.delete(one)
    assert packs() == 1
    journal.delete(other)
    assert packs() == 0
