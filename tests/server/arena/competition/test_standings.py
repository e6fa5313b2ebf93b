import csv
from io import StringIO
from math import log10
from random import Random
from statistics import fmean

import pytest

from marketday_server.arena.competition.export import results_sheet, to_csv
from marketday_server.arena.competition.standings import (
    AVERAGE,
    GameResult,
    fit_ratings,
    head_to_head,
    standings,
)


def games(*played):
    """Each is a lineup, its winning seats, and perhaps its forfeited seats."""
    return [
        GameResult(number, lineup, winners, (10,) * len(lineup), *forfeited)
        for number, (lineup, winners, *forfeited) in enumerate(played)
    ]


def simulated(strengths, count, rng, repeats=1):
    results = []
    for deal in range(count):
        lineup = tuple(rng.sample(range(len(strengths)), 4))
        winners = tuple(rng.choices(range(4), [strengths[entrant] for entrant in lineup]))
        for _ in range(repeats):
            results.append(GameResult(len(results), lineup, winners, (0,) * 4, deal=deal))
    return results


def order(*played, **how):
    return "".join(standing.name for standing in standings("abcd", games(*played), **how))


def test_a_shared_win_is_split_and_a_house_bot_is_not_ranked():
    a, b = standings("ab", games(((0, 1, None), (0, 1)), ((1, 0, None), (1,)), ((0, None), (1,))))
    assert (a.name, a.rank, a.games, a.wins, a.win_rate) == ("a", 1, 3, 1.5, 0.5)
    assert (b.name, b.rank, b.games, b.wins, b.win_rate) == ("b", 2, 2, 0.5, 0.25)


def test_a_forfeited_game_is_lost_and_adds_no_total():
    results = [GameResult(0, (0, 1), (0,), (10, 1)), GameResult(1, (1, 0), (0,), (5, 99), (1,))]
    [a] = [standing for standing in standings("ab", results) if standing.name == "a"]
    assert (a.win_rate, a.mean_total, a.forfeits, a.rank) == (0.5, 10, 1, 2)


def test_a_bot_that_forfeited_every_game_is_below_one_that_only_lost():
    games = [GameResult(0, (0, 1), (0,), (9, 1), (1,))]
    games += [GameResult(number, (0, 2), (0,), (9, 1)) for number in range(1, 5)]
    _best, weak, broken = standings(["best", "broken", "weak"], games, by_rating=True)
    assert (weak.name, broken.name) == ("weak", "broken")
    assert broken.rating.value > weak.rating.value


def test_of_two_with_equal_wins_the_one_with_stronger_rivals_is_first():
    c_is_strong = [((2, 3), (0,))] * 3
    assert order(((0, 3), (0,)), ((1, 2), (0,)), *c_is_strong) == "cbad"


def test_a_tie_goes_to_the_lower_total_where_lowest_wins():
    results = [GameResult(0, (0, 1), (0,), (5, 9)), GameResult(1, (0, 1), (1,), (3, 2))]
    assert [standings("ab", results, lowest_wins=low)[0].name for low in (True, False)] == [*"ab"]


def test_before_any_game_the_order_is_that_of_entry():
    assert order() == "abcd"


def test_thirty_entrants_are_rated_by_strength_in_any_order_of_games():
    rng = Random(1)
    names = list(map(str, range(30)))
    results = simulated([1] * 29 + [3], 900, rng)
    ranked = standings(names, results, by_rating=True)
    assert ranked[0].name == "29" == max(ranked, key=lambda one: one.win_rate).name
    assert [one.rank for one in ranked] == list(range(1, 31))
    backwards = [GameResult(-r.number, r.lineup, r.winners, r.scores) for r in results]
    assert standings(names, backwards, by_rating=True) == ranked


@pytest.mark.parametrize("repeats", [1, 4])
def test_a_ratings_interval_holds_the_truth_about_as_often_as_it_claims(repeats):
    rng, strengths = Random(2), [1, 1, 2, 2, 3, 5]
    truth = [AVERAGE + 10 * (log10(one) - fmean(map(log10, strengths))) for one in strengths]
    held = [
        rating.low <= true <= rating.high
        for _ in range(100)
        for rating, true in zip(
            fit_ratings(6, simulated(strengths, 80, rng, repeats)), truth, strict=True
        )
    ]
    assert 0.92 <= fmean(held) <= 0.99


def test_head_to_head_counts_the_games_that_one_won_and_the_other_did_not():
    results = games(((0, 1, 2), (0,)), ((0, 1, None), (0, 1)), ((1, 0, 2), (0,)))
    assert head_to_head(3, results) == [[0, 1, 1], [1, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("name", "cell"),
    [("=1+1", "'=1+1"), (" @x", "' @x"), ("a;-2", "a;'-2"), ('Søren, "S"', 'Søren, "S"')],
)
def test_in_the_csv_a_name_stays_text_and_a_number_a_number(name, cell):
    data = to_csv(results_sheet([name], [GameResult(0, (0, None), (1,), (-5, 7), (0,))]))
    assert list(csv.reader(StringIO(data.decode("utf-8-sig")))) == [
        ["game", "seat", "bot", "total", "win", "forfeit"],
        ["1", "0", cell, "-5", "0", "1"],
        ["1", "1", "(house bot)", "7", "1", "0"],
    ]
