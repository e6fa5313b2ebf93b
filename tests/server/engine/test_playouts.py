from random import Random

import pytest
from attrs import evolve

from marketday import Simulation, language
from marketday.petshop import Buy
from marketday.presenter.description import description_of
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.analysis import Reason
from marketday_protocol.bot import ask_new_bot
from marketday_protocol.games import named_game
from marketday_protocol.model import Undo
from marketday_protocol.record import Turn, read_record
from marketday_server.engine import playouts
from marketday_server.engine.house_bots import advise, analyst_of, house_bot
from marketday_server.live.tables.resources import HouseBots
from tests.support.analysis import played, reviewed, winners
from tests.support.own_games import game_file
from tests.support.playing import Position, deal
from tests.support.raw import seated


@pytest.fixture(autouse=True)
def _small_budgets(monkeypatch):
    monkeypatch.setattr(playouts, "STEADY_MOVES", 600)
    monkeypatch.setattr(playouts, "EXPERT_MOVES", 3000)
    monkeypatch.setattr(playouts, "REVIEW_MOVES", 1000)


@pytest.fixture
def load(tmp_path):
    return lambda shape="starter": named_game(game_file(tmp_path, shape)).name


def advice(referee, seat=None, seed=0):
    seat = referee.public.to_move[0] if seat is None else seat
    return advise([*referee.events()], referee.view(seat), referee.legal(seat), Random(seed))


def test_steady_beats_random_at_the_starter_game(load):
    """So few games can only catch a collapse. The manual has the rates."""
    game = load()
    deals = [deal(game, 2, f"deal {number}") for number in range(30)]
    assert sum(winners(each, ["steady", "random"]) == (0,) for each in deals) >= 20


def test_advice_depends_on_the_seed_and_not_on_what_the_seat_cannot_see(load):
    referee = deal(load())
    before, hidden = advice(referee), referee.state.hidden
    referee.state = evolve(referee.state, hidden=evolve(hidden, targets=hidden.targets[::-1]))
    assert advice(referee) == before != advice(referee, seed=1)


@pytest.mark.parametrize("seat", [0, 2])
def test_among_hundreds_of_moves_made_at_once_it_aims_for_the_lowest_score(load, seat):
    referee = deal(load("darts"), 3)
    found = advice(referee, seat)
    assert abs(found.move.at - referee.view(seat).spot) <= 3
    assert found.reason.code == "playouts_won"
    assert 0.9 < found.reason.numbers["won"] / found.reason.numbers["tried"] <= 1


def test_a_shared_win_is_split(load):
    referee = deal(load("marathon"))
    referee.state = evolve(referee.state, public=evolve(referee.public, run=(42_194, 42_196)))
    # The next stride ends the game: one of the three loses, one draws level and one wins.
    assert analyst_of(referee.terms.game).chances([], referee.public) == pytest.approx(
        (0.5, 0.5), abs=0.1
    )


def test_a_game_too_long_to_play_out_is_judged_by_who_is_ahead(load):
    found = advice(deal(load("marathon")))
    assert (found.move.metres, found.reason.code) == (3, "playouts_led")


@pytest.mark.parametrize("level", ["gentle", "steady", "expert"])
def test_a_variants_bots_keep_its_rule_and_the_base_games_sense(load, level):
    def move(position):
        referee = position.referee
        bot = house_bot(level, referee.rules)
        return ask_new_bot(bot, Random(0), referee.events(), referee.view(0), referee.legal(0))

    game = load("frugal_shop")
    assert move(Position(game, 2).showing(money=(5000, 0))) == Buy("cockatoo")
    bare = Position(game, 2).showing(money=(15, 0), shops=((), ()))
    assert move(bare) in bare.legal(0)


def test_the_review_finds_a_blunder_and_nothing_in_a_best_move(load):
    referee = deal(load("darts"))
    best, worst = (
        choose(referee.legal(seat), key=lambda move: abs(move.at - referee.view(seat).spot))
        for seat, choose in enumerate((min, max))
    )
    referee.play(Turn(0, best))
    referee.play(Turn(1, worst))
    review = reviewed(referee.record())
    assert review.seats[0].mistakes == ()
    assert [(each.played, each.margin > 0.7) for each in review.seats[1].mistakes] == [
        (worst, True)
    ]
    assert review.chances[-1] == (1, 0)


def test_the_chart_of_a_review_has_chances_for_every_move(load):
    referee = played(deal(load(), 3), ["random"])
    chances = reviewed(referee.record()).chances
    assert [sum(row) for row in chances] == pytest.approx([1] * (referee.step + 1), abs=0.001)
    assert len(set(chances)) > referee.step / 2


@pytest.mark.parametrize("code", ["playouts_won", "playouts_led"])
def test_the_reason_has_words_in_each_language(load, code):
    view, sentences = deal(load("frugal_shop")).view(0), set()
    for name in ("en", "da", "es"):
        language.use(name)
        reason = Reason(code, {"won": 17, "tried": 40})
        sentences.add(description_of(view.tag.name).explain(reason, view))
    assert len(sentences) == 3
    assert all("17" in sentence and "40" in sentence for sentence in sentences)


def test_a_simulations_hints_know_the_cards_that_it_has_played(load, monkeypatch):
    game, known = Simulation.new(load(), 2, seed=1), []
    events, real = list(game.earlier_events), playouts.Playouts
    monkeypatch.setattr(playouts, "Playouts", lambda *given: known.append(given[0]) or real(*given))
    for _ in range(3):
        move = game.hint(game.to_move[0])
        assert known[-1] == events
        events += game.play(game.to_move[0], move)


async def test_a_live_table_thinks_in_a_worker_for_hints_auto_and_the_clock(
    load, server, monkeypatch
):
    quick_move = HouseBots.move

    def only_if_forced(self, referee, seat, *bot):
        assert len(referee.legal(seat)) == 1, "A worker was to choose this move."
        return quick_move(self, referee, seat, *bot)

    monkeypatch.setattr(HouseBots, "move", only_if_forced)
    game = load()
    anna, _ = await seated(server, game, 2)
    assert await anna.ask(r.Hint()) is None
    assert anna.notices[-1].reason.code == "playouts_won"
    anna, _ = await seated(server, game, 2, start=False, clock=0.01)
    assert await anna.ask(r.Auto("all")) is None
    await anna.send(r.Start())
    await anna.until(n.Ended)
    assert await anna.ask(r.GetRecord()) is None
    record = read_record("\n".join(anna.notices[-1].lines).encode())
    turns = {(turn.seat, turn.by, turn.timed_out) for turn in record.turns()}
    assert turns == {(0, "auto", False), (1, None, True)}


def test_a_card_that_was_taken_back_is_still_in_the_guessed_deck(load):
    referee = deal(load(), 5, people=(0,), first=0)
    referee.play(Turn(0, referee.legal(0)[0]))
    referee.play(Turn(0, Undo()))
    guess = referee.rules.guess(referee.public, [*referee.events()], Random(0)).hidden
    assert [*map(len, guess.hands), len(guess.targets)] == [5, 5, 5, 5, 5, 4]
