from itertools import permutations

import pytest
from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.games.auction import Bid, BidMade, Bids
from marketday_protocol.games.petshop import Buy, Done, Rearrange
from marketday_protocol.model import ClockRanOut, HandOver, Prompt
from marketday_protocol.record import Turn
from marketday_server.engine.referee import Referee
from tests.support.playing import Position, deal, played_out


@pytest.mark.parametrize(
    ("seat", "move", "code"),
    [
        (1, Bid(5), Code.NOT_YOUR_TURN),
        (2, Bid(5), Code.NOT_SEATED),
        (-1, HandOver(), Code.NOT_SEATED),
        (0, Bid(61), Code.ILLEGAL_MOVE),
        (0, Bids(1, 60), Code.ILLEGAL_MOVE),
        (0, Done(), Code.ILLEGAL_MOVE),
        (0, Rearrange(0, 1), Code.ILLEGAL_MOVE),
    ],
)
def test_a_refused_move_has_a_code_and_changes_nothing(seat, move, code):
    game = Position("auction", 2)
    assert game.refusal(seat, move) == code
    assert game.referee.prompt(0) == Prompt(1, (Bids(1, 60),))


@pytest.mark.parametrize("name", GAMES)
def test_a_finished_game_has_no_prompts_and_takes_no_moves(name):
    game = Position(name, 2)
    played_out(game.referee)
    assert game.legal(0) == game.legal(1) == []
    assert game.refusal(0, HandOver()) == Code.GAME_OVER


def test_a_prompts_id_counts_only_its_own_seats_decisions():
    game = Position("petshop", 2)
    game.in_turn(Buy("hay"), Rearrange(0, 1), Buy("hay"))
    assert [game.referee.prompt(seat).id for seat in (0, 1)] == [3, 1]


def test_the_move_that_answered_a_prompt_can_be_looked_up():
    game = Position("petshop", 2)
    game.play(1, Buy("rabbit"))
    game.in_turn(Buy("hay"), Rearrange(0, 1), Done())
    answers = [game.referee.answer_to(0, prompt) for prompt in range(4)]
    assert answers == [None, Turn(0, Buy("hay")), Turn(0, Done()), None]


def test_seats_that_move_at_once_reach_the_same_position_in_any_order():
    turns = [Turn(0, Buy("hay")), Turn(1, Buy("hay")), Turn(2, Done())]
    views = []
    for order in permutations(turns):
        referee = deal("petshop", 3)
        for turn in order:
            referee.play(turn)
        views.append(referee.public)
    assert views == [views[0]] * 6


def test_a_move_that_the_clock_made_is_marked_and_logged_before_its_events():
    referee, turn = deal("auction", first=0), Turn(0, Bid(1), timed_out=True)
    assert referee.play(turn) == (ClockRanOut(0), BidMade(0, 1))
    assert (referee.step, referee.record().log[1:]) == (1, (turn, ClockRanOut(0), BidMade(0, 1)))


def test_rules_from_a_later_release_are_refused():
    referee = deal("auction")
    with pytest.raises(Refusal, match="newer Market Day"):
        Referee(evolve(referee.terms, rules=99), referee.proof)
