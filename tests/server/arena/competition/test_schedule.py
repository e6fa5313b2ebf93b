from collections import Counter
from itertools import chain, combinations

import pytest

from marketday_server.arena.competition import schedule as pairing
from marketday_server.arena.competition.schedule import full_tables, schedule


def meetings(entrants, tables):
    met = Counter(dict.fromkeys(combinations(range(entrants), 2), 0))
    for table in tables:
        met.update(combinations(sorted(set(table) - {None}), 2))
    return met.values()


@pytest.mark.parametrize("entrants", [2, 3, 5, 7, 12, 31, 200])
@pytest.mark.parametrize("seats", [2, 3, 4, 6])
@pytest.mark.parametrize("games", [1, 7])
def test_all_play_as_often_and_in_every_seat(entrants, seats, games, monkeypatch):
    monkeypatch.setattr(pairing, "_MOST_SWAPS", 300)
    rounds = schedule(entrants, seats, games)
    for tables in rounds:
        playing = [entrant for table in tables for entrant in table if entrant is not None]
        assert len(playing) == len(set(playing))
    tables = list(chain(*rounds))
    had = Counter((entrant, seat) for table in tables for seat, entrant in enumerate(table))
    for entrant in range(entrants):
        counts = [had[entrant, seat] for seat in range(seats)]
        assert sum(counts) == games
        assert max(counts) - min(counts) <= 1
    assert {len(table) for table in tables} == {seats}
    assert sum(table.count(None) for table in tables) < seats or entrants < seats
    assert len(rounds) <= 2 * games


@pytest.mark.parametrize(
    ("entrants", "seats", "games", "spread"),
    [(12, 2, 11, 0), (7, 2, 6, 0), (7, 2, 9, 1), (16, 4, 5, 0), (7, 4, 4, 0), (30, 4, 20, 2)],
)
def test_pairs_meet_evenly(entrants, seats, games, spread):
    met = meetings(entrants, chain(*schedule(entrants, seats, games)))
    assert max(met) - min(met) <= spread


def test_a_seed_gives_one_schedule():
    assert schedule(20, 4, 3, "a") == schedule(20, 4, 3, "a") != schedule(20, 4, 3, "b")


def test_full_tables_seat_every_group_before_one_is_repeated():
    groups = Counter(tuple(sorted(table)) for table in full_tables(6, 3, 40, seed=1))
    assert groups == dict.fromkeys(combinations(range(6), 3), 2)


@pytest.mark.parametrize(("entrants", "count"), [(40, 10), (30, 17), (5, 3)])
def test_too_few_tables_for_every_group_give_all_a_like_number_of_games(entrants, count):
    tables = list(full_tables(entrants, 4, count, seed=1))
    played = Counter(chain(*tables))
    assert [len(set(table)) for table in tables] == [4] * count
    assert len(played) == entrants
    assert max(played.values()) - min(played.values()) <= 1
