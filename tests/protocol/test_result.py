import pytest
from attrs import evolve

from marketday_protocol.games import GAMES
from marketday_protocol.model import GameOver
from marketday_protocol.result import Result, result_of
from tests.support.playing import deal


def ended(winners, forfeited=(), money=(900, 500, 500, 100), shops=((),) * 4):
    end = GameOver(winners, money)
    view = deal("petshop", 4).public
    return evolve(view, money=money, shops=shops, result=end, forfeited=forfeited)


@pytest.mark.parametrize(
    ("named", "forfeited", "winners", "places"),
    [
        ((0,), (), (0,), (1, 2, 2, 4)),
        ((3,), (), (3,), (2, 3, 3, 1)),
        ((1, 3), (), (1, 3), (3, 1, 4, 1)),
        ((), (), (), (1, 2, 2, 4)),
        ((0,), (0,), (1, 2), (4, 1, 1, 3)),
        ((0, 3), (0,), (3,), (4, 2, 2, 1)),
        ((0,), (0, 1, 2), (3,), (4, 4, 4, 1)),
        ((), (0,), (), (4, 1, 1, 3)),
        ((0,), (0, 1, 2, 3), (), (4, 4, 4, 4)),
    ],
)
def test_winners_come_first_and_forfeited_seats_last(named, forfeited, winners, places):
    result = result_of(ended(named, forfeited))
    assert result == Result(winners, places, (900, 500, 500, 100), forfeited)
    assert result_of(ended(winners, forfeited)) == result


def test_a_pet_shop_is_ranked_by_money_and_tiles():
    result = result_of(ended((0,), (0,), shops=((), (), (), ("cockatoo",))))
    assert result == Result((3,), (4, 2, 2, 1), (900, 500, 500, 600), (0,))
    assert result.seats_by_place == [3, 1, 2, 0]


def test_the_lowest_score_may_win(monkeypatch):
    monkeypatch.setitem(GAMES._specs, "petshop", evolve(GAMES["petshop"], lowest_wins=True))
    result = result_of(ended((3,), (3,)))
    assert (result.winners, result.places) == ((1, 2), (3, 1, 1, 4))
