from random import Random

import pytest

from marketday_server.arena.competition.standings import win_rate


def width(deals):
    _, low, high = win_rate(deals)
    return high - low


def test_independent_games_get_wilsons_interval():
    assert win_rate([[1]] * 300 + [[0]] * 700) == pytest.approx((0.3, 0.2724, 0.3291), abs=1e-4)


def test_games_that_repeat_their_deal_add_no_certainty():
    assert width([[1] * 4, [0] * 4] * 50) == pytest.approx(width([[1], [0]] * 50), rel=0.01)


def test_a_clean_sweep_leaves_doubt():
    assert win_rate([[1] * 4] * 25) == pytest.approx((1, 0.867, 1), abs=1e-3)
    assert win_rate([[0] * 4] * 25) == pytest.approx((0, 0, 0.133), abs=1e-3)


def test_one_deal_says_next_to_nothing_and_no_game_nothing():
    assert width([[1, 0, 0, 0]]) > 0.8
    assert win_rate([]) == (0, 0, 1)


@pytest.mark.parametrize("deals", [2, 8, 60])
@pytest.mark.parametrize("rate", [0.03, 0.25, 0.5])
@pytest.mark.parametrize("luck", [0, 0.8])
def test_the_interval_holds_the_true_rate_as_often_as_it_claims(deals, rate, luck):
    rng = Random(1)

    def deal():
        fate = rng.random()
        return [(fate if rng.random() < luck else rng.random()) < rate for _ in range(4)]

    intervals = [win_rate([deal() for _ in range(deals)]) for _ in range(400)]
    assert sum(low <= rate <= high for _, low, high in intervals) >= 0.925 * 400
