"""What a review says, held against what happened in the game."""

import pickle
import re

import pytest

from marketday.app.services import LocalServices
from marketday.presenter.description import description_of
from marketday.presenter.replay import table_at
from marketday.presenter.review import player_reviews
from marketday_protocol.analysis import Moment, Reason, Review, SeatReview
from marketday_protocol.games import named_game
from marketday_protocol.games.auction import Bid, Pick, Revealed
from marketday_protocol.games.petshop import Buy, CustomerDrawn, Done, Sold
from marketday_protocol.model import Undo
from marketday_protocol.record import Turn
from tests.support.analysis import decisions, played, reviewed
from tests.support.own_games import game_file
from tests.support.playing import deal


def told(referee, seat=0):
    record = referee.record()
    return player_reviews(reviewed(record), LocalServices().replay(record))[seat]


def all_on_a_kitten(view, legal):
    if view.seat == 0 and view.round == 1 and not view.customer:
        return Buy("kitten") if Buy("kitten") in legal else Done()
    return None


def unwanted_kitten():
    """Return a game in which no customer asks for a kitten before round 12."""
    return deal("petshop", 2, "k7", people=(0, 1))


def luck(referee, seat=0):
    replay = LocalServices().replay(referee.record())
    end = table_at(replay, len(replay.steps) - 1)
    return " ".join(description_of(referee.terms.game).luck(end, seat))


def test_a_shop_that_sank_its_money_into_an_unwanted_kitten_is_shown_that_purchase():
    referee = played(unwanted_kitten(), ["steady"], instead=all_on_a_kitten)
    cards = [event for event in referee.events() if isinstance(event, CustomerDrawn)]
    asked = 1 + next(at for at, card in enumerate(cards) if "kitten" in card.wants) // 2
    ana = told(referee)
    assert asked > 10
    wait = f"Ana bought a kitten in round 1, and nobody asked for one until round {asked}."
    assert wait in ana.remarks
    first = ana.moments[0]
    assert (first.round, first.played) == ("Round 1", "Ana chose “Buy a kitten for 50 kr”.")
    assert first.position.scene().zone("shop 0").field("money").value == 50
    assert f"In round {asked} " in first.then
    assert "came off" not in first.then


def test_a_purchase_that_was_taken_back_waits_for_no_customer():
    referee = unwanted_kitten()
    referee.play(Turn(0, Buy("kitten")))
    referee.play(Turn(0, Undo()))
    assert "a kitten in round 1," not in luck(played(referee, ["steady"]))


def test_the_customers_that_went_to_others_can_be_counted_in_the_log():
    referee, drawers, lost = played(deal("petshop", 3), ["steady"]), [], 0
    for event in referee.events():
        if isinstance(event, CustomerDrawn):
            drawers.append(event.seat)
        lost += isinstance(event, Sold) and drawers[-1] == 0 != event.seat
    assert f"{lost} of the {drawers.count(0)} customers that Ana drew went to" in luck(referee)


def test_a_seat_that_bid_itself_down_to_one_is_told_what_that_left_it():
    referee = deal("auction", 3, first=0)
    referee.play(Turn(0, Bid(59)))
    moment = told(played(referee, ["steady"])).moments[0]
    won, *later = referee.public.sheet[0]
    assert moment.played == "Ana chose “Bid A$ 59”."
    assert f"for A$ 59, and later sold it for A$ {won.cheque}." in moment.then
    assert f"Ana was left with A$ 1, which bought only product {later[0].product} (" in moment.then


@pytest.mark.parametrize("secret", ["one", "two", "three"])
def test_the_cheque_that_another_pick_would_have_got_is_the_one_that_the_rules_give(secret):
    def first_sale(choose):
        referee = deal("auction", 3, secret)
        view = next(v for _, v, _ in decisions(referee, ["steady"]) if v.stage == "selling")
        seen, step = referee.view(0), referee.step + 1
        referee.play(Turn(0, pick := Pick(choose(view.hand(0)))))
        referee.play(Turn(1, Pick(view.hand(1)[2])))
        events = referee.play(Turn(2, Pick(view.hand(2)[-2])))
        [sales] = [event.sales for event in events if isinstance(event, Revealed)]
        return referee.record(), step, seen, pick, next(s.cheque for s in sales if s.seat == 0)

    record, step, view, weak, got = first_sale(min)
    *_, strong, would = first_sale(max)
    moment = Moment(0, step, view, weak, strong, "mistake", 0.1, Reason(""))
    review = Review((SeatReview(1, 0.1, (moment,), (moment,)),), ())
    then = player_reviews(review, LocalServices().replay(record))[0].moments[0].then
    assert [int(each) for each in re.findall(r"A\$ (\d+)", then)] == [*dict.fromkeys([got, would])]


def test_a_record_that_stops_within_the_round_claims_no_outcome():
    referee = deal("auction", 3, first=0)
    referee.play(Turn(0, Bid(60)))
    assert told(referee).moments[0].then == "The record ends here, before the game does."


@pytest.mark.parametrize("shape", ["muddy_paws", "half_back"])
def test_a_game_from_outside_has_moments_that_can_be_sent_from_a_worker(
    tmp_path, shape, monkeypatch
):
    monkeypatch.setattr("marketday_server.engine.review.MOST_CHARTED", 50)
    monkeypatch.setattr("marketday_server.engine.review.MOST_JUDGED", 160)
    referee = played(deal(named_game(str(game_file(tmp_path, shape))).name, 2), ["random"])
    review = pickle.loads(pickle.dumps(reviewed(referee.record())))
    players = player_reviews(review, LocalServices().replay(referee.record()))
    moments = [(player, moment) for player in players for moment in player.moments]
    assert moments
    for player, moment in moments:
        assert moment.position.scene().viewer == player.seat
        assert " trial games, the better move " in moment.why
        assert f"When the round ended, {player.name}'s score " in moment.then
