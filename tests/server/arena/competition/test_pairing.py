"""Seating by the clock, fitting a latecomer in, and the score for unequal numbers of games."""

from collections import Counter
from itertools import chain, combinations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketday_server.arena.competition.pairing import Pairing, with_latecomer
from marketday_server.arena.competition.schedule import schedule
from marketday_server.arena.competition.standings import par_of, score_at_par


def test_a_class_meets_new_rivals_and_takes_turns_to_start():
    pairing, played = Pairing(4, Random(1)), []
    for _ in range(4):
        for lineup in pairing.everyone(range(28)):
            pairing.note(lineup)
            played.append(lineup)
    met = Counter(pair for lineup in played for pair in combinations(sorted(lineup), 2))
    assert len(met) > 0.95 * met.total()
    assert max(Counter(lineup[0] for lineup in played).values()) <= 2


def test_house_bots_are_spread_so_that_nobody_is_alone_with_them():
    assert [table.count(None) for table in Pairing(4, Random(1)).everyone(range(9))] == [1, 1, 1]
    assert Pairing(4, Random(1)).worth_starting(range(5)) == []


@settings(max_examples=25)
@given(st.integers(1, 9), st.integers(2, 5), st.integers(1, 4), st.integers(1, 4))
def test_a_latecomer_changes_nobody_elses_number_of_games(entrants, seats, games, own):
    before = list(chain.from_iterable(schedule(entrants, seats, games)))
    after = with_latecomer(before, entrants, own, seats, Random(0))
    counts = Counter(entrant for lineup in after for entrant in set(lineup) - {None})
    assert counts == dict.fromkeys(range(entrants), games) | {entrants: own}
    assert sum(lineup.count(None) for lineup in after) + counts.total() == seats * len(after)


@pytest.mark.parametrize(
    ("wins", "games", "late", "score"),
    [
        (2, 4, 0, 2),
        (4, 8, 0, 2),  # Twice as fast.
        (2, 2, 0, 2),  # Stopping while ahead is no better than losing the rest.
        (2, 3, 0.2, 2),  # Less than a game late.
        (2, 2, 0.5, 2.666667),  # Above two wins of four, and below three.
        (0, 0, 0.99, 0),
    ],
)
def test_the_score_is_the_wins_in_the_usual_number_of_games(wins, games, late, score):
    assert score_at_par(wins, games, par_of([0, 0, 0, 3, 4, 4, 9]), late) == score
