import pytest

from marketday_protocol.errors import Code
from marketday_protocol.games.petshop import Done
from marketday_protocol.model import (
    HandOver,
    Propose,
    Proposed,
    RuleChanged,
    TakeBack,
    Vote,
    VoteClosed,
    Voted,
)
from marketday_protocol.record import Turn
from tests.support.playing import Position

MOTION = Propose("may_decline", True)
AYE, NO = Vote("may_decline", True), Vote("may_decline", False)


def table(people=(0, 1, 2), seats=3):
    return Position("petshop", seats, people=people)


def finish_round(game):
    number, events = game.view.round, []
    while game.view.round == number:
        events += game.in_turn(game.legal(game.view.to_move[0])[-1])
    return events


@pytest.mark.parametrize(
    ("name", "rule", "value"),
    [
        ("petshop", "may_decline", True),
        ("petshop", "reshuffle", True),
        ("auction", "raise_over", "highest"),
        ("auction", "cheques", "per_seller"),
    ],
)
def test_ruling_a_player_may_put_a_house_rule_to_the_vote_in_either_game(name, rule, value):
    game = Position(name, 2, people=[1])
    assert game.play(1, Propose(rule, value)) == [
        Proposed(1, rule, value),
        VoteClosed(rule, "carried"),
    ]
    assert RuleChanged(rule, value) in finish_round(game)
    assert getattr(game.view.options, rule) == value


def test_challenges_are_settled_before_the_game():
    assert (
        Position("auction", 2, people=[0]).refusal(0, Propose("challenges", True)) == Code.BAD_VOTE
    )


@pytest.mark.parametrize(
    "move",
    [
        Propose("cockatoos", "one"),
        Propose("raise_over", "highest"),
        Propose("may_decline", False),
        Propose("may_decline", "true"),
        Propose("may_decline", 1),
        AYE,
    ],
)
def test_a_vote_needs_a_votable_rule_and_a_new_value(move):
    assert table().refusal(0, move) == Code.BAD_VOTE


def test_ruling_only_seats_that_a_person_holds_have_a_vote():
    game = table(people=(0, 1))
    assert game.refusal(2, MOTION) == Code.BAD_VOTE
    game.play(0, MOTION)
    assert game.refusal(2, AYE) == Code.BAD_VOTE


@pytest.mark.parametrize(
    ("votes", "outcome"), [([NO, AYE, AYE], "carried"), ([NO, NO, NO], "rejected")]
)
def test_ruling_more_than_half_decides_and_half_does_not(votes, outcome):
    game = table(people=range(4), seats=4)
    game.play(0, MOTION)
    game.play(1, votes[0])
    assert game.play(2, votes[1]) == [Voted(2, "may_decline", votes[1].yes)]
    assert game.play(3, votes[2])[-1] == VoteClosed("may_decline", outcome)


def test_a_seat_votes_once_and_to_propose_is_to_vote():
    game = table()
    game.play(0, MOTION)
    game.play(1, NO)
    assert game.refusal(0, AYE) == game.refusal(1, AYE) == Code.BAD_VOTE


def test_ruling_play_goes_on_meanwhile_and_votes_need_no_prompt():
    game = table()
    prompt = game.referee.prompt(0)
    game.play(1, Done())
    game.play(1, MOTION)
    game.play(0, NO)
    assert (game.view.to_move, game.referee.prompt(0)) == ((0, 2), prompt)


def test_ruling_a_vote_still_open_at_the_end_of_the_next_round_lapses():
    game, lapse = table(), VoteClosed("may_decline", "lapsed")
    game.play(0, MOTION)
    assert lapse not in finish_round(game)
    assert lapse in finish_round(game)
    assert game.refusal(1, AYE) == Code.BAD_VOTE
    assert game.play(1, MOTION) == [Proposed(1, "may_decline", True)]


def test_ruling_the_outcome_applies_from_the_next_round_and_holds():
    game = table()
    game.play(0, MOTION)
    game.play(1, AYE)
    assert not game.view.options.may_decline
    assert RuleChanged("may_decline", True) in finish_round(game)
    assert RuleChanged("may_decline", True) not in finish_round(game) + finish_round(game)
    assert game.view.options.may_decline


@pytest.mark.parametrize("votes", [[AYE], [NO, NO]])
def test_ruling_an_outcome_yes_or_no_is_never_voted_on_again(votes):
    game = table()
    game.play(0, MOTION)
    for seat, vote in enumerate(votes, 1):
        game.play(seat, vote)
    for _ in range(3):
        finish_round(game)
    assert game.view.options.may_decline == votes[0].yes
    assert game.refusal(0, Propose("may_decline", not votes[0].yes)) == Code.BAD_VOTE


def test_ruling_whoever_asked_may_withdraw_a_vote_and_the_rule_can_be_voted_on_again():
    game = table()
    game.play(0, MOTION)
    game.play(1, NO)
    assert game.play(0, NO) == [VoteClosed("may_decline", "withdrawn")]
    assert game.refusal(2, AYE) == game.refusal(0, NO) == Code.BAD_VOTE
    game.play(1, MOTION)
    assert game.play(0, AYE)[-1] == VoteClosed("may_decline", "carried")
    assert game.refusal(1, NO) == Code.BAD_VOTE


def test_ruling_votes_are_journalled_like_any_move():
    game = table()
    game.play(0, MOTION)
    assert game.referee.record().log[-2:] == (Turn(0, MOTION), Proposed(0, "may_decline", True))


def test_a_seat_handed_to_a_house_bot_has_no_vote_until_a_person_takes_it_back():
    game = table()
    game.play(0, HandOver())
    assert game.refusal(0, MOTION) == Code.BAD_VOTE
    game.play(0, TakeBack(person=False))
    assert game.refusal(0, MOTION) == Code.BAD_VOTE
    game.play(0, TakeBack(person=True))
    assert game.view.people == (0, 1, 2)


def test_the_majority_is_of_those_who_are_still_there():
    game = table(people=(0, 1))
    game.play(0, MOTION)
    assert game.play(1, HandOver())[-1] == VoteClosed("may_decline", "carried")
    game = table(people=(0, 1))
    game.play(0, MOTION)
    game.play(0, HandOver())
    assert game.view.motions[0].status == "open"
