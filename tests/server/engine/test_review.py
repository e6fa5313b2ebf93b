import json
from statistics import fmean

import pytest
from attrs import evolve

from marketday_protocol.analysis import Progress
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES, auction, petshop
from marketday_protocol.games.auction import Bid
from marketday_protocol.games.petshop import Buy, Done
from marketday_protocol.model import Pass, Undo
from marketday_protocol.record import Turn
from marketday_server.engine import review as reviews
from marketday_server.engine.house_bots import analyst_of
from marketday_server.engine.verify import replay
from tests.support.analysis import decisions, played, reviewed
from tests.support.playing import deal

REASONS = auction.REASONS | petshop.REASONS


def all_in(secret="seed", by=None, **terms):
    referee = deal("auction", 3, secret, first=0, **terms)
    referee.play(Turn(0, Bid(60), by=by))
    return referee


def test_going_all_in_is_the_costliest_move_and_is_found_on_its_line():
    record = played(all_in(), ["steady"]).record()
    [mistake] = reviewed(record).seats[0].mistakes
    assert json.loads(list(record.lines())[mistake.line - 1])["amount"] == 60
    assert (mistake.step, mistake.view.round, mistake.played) == (1, 1, Bid(60))
    assert mistake.other.amount < 10
    assert mistake.margin == pytest.approx(1 / 3, abs=0.1)
    assert mistake.reason.code == "keep_for_later_rounds"


def test_a_move_is_judged_the_same_whatever_came_after_it():
    unfinished = reviewed(all_in().record())
    finished = reviewed(played(all_in(), ["random"]).record())
    assert finished.seats[0].mistakes == unfinished.seats[0].mistakes
    assert finished.chances[:2] == unfinished.chances


def test_a_purchase_is_judged_the_same_whatever_the_order_of_the_deck():
    def opening(secret):
        referee = deal("petshop", 4, secret, first=0)
        for move in Buy("fish_food"), Buy("bird_food"), Done():
            referee.play(Turn(0, move))
        return reviewed(referee.record())

    assert opening("one deck").seats[0].mistakes
    assert opening("one deck") == opening("another")


def test_a_bidding_war_of_small_raises_is_one_moment():
    def overtake(view, legal):
        raises = (m for m in legal if isinstance(m, Bid) and max(view.bids) < m.amount < 60)
        return next(raises, None) if view.round == 1 and view.seat < 2 else None

    record = played(deal("auction", 3, "w"), ["steady"], instead=overtake).record()
    seat = reviewed(record).seats[0]
    [moment] = [moment for moment in seat.moments if moment.view.round == 1]
    assert (moment.verdict, moment.other) == ("mistake", Pass())


def test_a_move_that_was_taken_back_is_no_mistake():
    referee = all_in(people=(0,))
    referee.play(Turn(0, Undo()))
    review = reviewed(referee.record())
    assert review.seats[0].mistakes == ()
    assert review.chances[2] == review.chances[0] != review.chances[1]


def test_a_stand_ins_move_is_not_the_players_mistake():
    assert reviewed(all_in(by="stand_in").record()).seats[0].loss == 0


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_review_charts_every_move_and_blames_the_random_player(game):
    record = played(deal(game, 2), ["expert", "random"]).record()
    *progress, review = reviews.review(record)
    assert len(review.chances) == len(list(replay(record)))
    assert all(type(report) is Progress for report in progress)
    assert [report.done for report in progress] == sorted({report.done for report in progress})
    assert review.chances[-1] == tuple(seat in record.result.winners for seat in range(2))
    expert, random = review.seats
    assert expert.loss < 0.02 < random.loss
    assert {moment.verdict for moment in expert.moments} == {"good"}
    rounds = [moment.view.round for moment in random.moments]
    assert rounds == sorted(set(rounds))
    losses = [mistake.margin for mistake in random.mistakes]
    assert losses == sorted(losses, reverse=True)
    assert len(losses) <= 3
    for mistake in random.mistakes:
        assert tuple(mistake.reason.numbers) == REASONS[mistake.reason.code]


@pytest.fixture
def _few_samples(monkeypatch):
    """Luck shows as well with a few other cards for each."""
    monkeypatch.setattr(reviews, "MOST_IMAGINED", 300)
    monkeypatch.setattr(reviews, "FEWEST_A_CARD", 2)


@pytest.mark.usefixtures("_few_samples")
def test_between_experts_the_pet_shop_is_decided_by_luck():
    records = [played(deal("petshop", 2, f"deal {n}"), ["expert"]).record() for n in range(2)]
    assert fmean(reviews.luck(each)[each.result.winners[0]] for each in records) > 0.25


@pytest.mark.usefixtures("_few_samples")
@pytest.mark.parametrize("game", GAMES)
def test_a_player_who_never_tries_is_not_told_that_it_was_bad_luck(game):
    def idle(view, legal):
        return None if view.seat else next((m for m in (Done(), Pass()) if m in legal), None)

    games = [played(deal(game, 4, f"deal {n}"), ["steady"], instead=idle) for n in range(2)]
    assert sum(reviews.luck(each.record())[0] for each in games) > -0.2


@pytest.mark.parametrize("game", GAMES)
def test_a_spectator_and_a_player_are_given_the_same_chances(game):
    referee, chances = deal(game, 3), analyst_of(game).chances
    for events, view, _ in decisions(referee, ["steady"]):
        if referee.step % 20 == 0:
            assert chances(events, view) == chances(events, referee.public)


def test_a_long_game_is_sampled_and_still_charted_to_its_end(monkeypatch):
    monkeypatch.setattr(reviews, "MOST_CHARTED", 10)
    monkeypatch.setattr(reviews, "MOST_JUDGED", 10)
    record = played(deal("petshop", 2), ["steady"]).record()
    chances = reviewed(record).chances
    assert len(set(chances)) <= 12 < len(chances) == len(list(replay(record)))
    assert sorted(chances[-1]) == [0, 1]


def test_a_record_that_does_not_replay_is_refused_by_its_line():
    record = all_in().record()
    with pytest.raises(MarketDayError, match="Line 3"):
        reviewed(evolve(record, log=(record.log[0], Turn(0, Bid(61)))))


def test_the_command_prints_the_review_as_json(marketday, tmp_path):
    (tmp_path / "game.jsonl").write_bytes(all_in().record().to_bytes())
    done = marketday("review", tmp_path / "game.jsonl", "--json")
    seat = json.loads(done.stdout)["seats"][0]
    [mistake] = seat["mistakes"]
    assert (seat["name"], seat["loss"]) == ("Ana", mistake["loss"])
    assert (mistake["line"], mistake["played"]) == (3, {"move": "bid", "amount": 60})
    assert mistake["better"]["move"] == "bid"
    assert mistake["reason"]["code"] in REASONS
    assert seat["luck"] == 0
