from random import Random

import pytest

from marketday import MarketDayError, Simulation
from marketday.auction import Bid, ChequesLaid, ProductsLaid, Revealed
from marketday.petshop import CustomerDrawn
from marketday_protocol.bot import ask_new_bot
from marketday_protocol.games import GAMES
from marketday_protocol.record import Turn
from marketday_server.engine.house_bots import HOUSE_BOTS, Expert, house_bot
from marketday_server.engine.rules import rules_of
from tests.support.playing import deal, steady_turn


def imagined(referee, seat=0, seed=0):
    return Simulation(referee.view(seat), referee.events(), Random(seed))


def finish(game):
    events = []
    while game.to_move:
        events += game.play(game.to_move[0], game.hint(game.to_move[0]))
    return events


def play_until(referee, reached):
    rng = Random(0)
    while not reached(referee.public):
        referee.play(steady_turn(referee, rng))
    return referee


@pytest.mark.parametrize(
    ("game", "seats", "options"),
    [
        ("auction", 5, {"challenges": True}),
        ("auction", 3, {"cheques": "per_seller"}),
        ("petshop", 4, {"reshuffle": True}),
        ("petshop", 2, {"cockatoos": "one"}),
    ],
)
def test_at_every_step_it_shows_what_the_seat_sees_and_can_be_played_out(game, seats, options):
    referee, rng = deal(game, seats, **options), Random(0)
    while referee.public.result is None:
        turn = steady_turn(referee, rng)
        seat = referee.step % seats
        simulation = imagined(referee, seat)
        assert simulation.view(seat) == referee.view(seat)
        assert simulation.legal(seat) == referee.legal(seat)
        if referee.step % 25 == 0:
            assert finish(simulation)[-1] == simulation.result
        referee.play(turn)
    assert imagined(referee).result == referee.public.result


def test_no_product_or_cheque_turns_up_twice():
    referee = play_until(deal("auction", 4), lambda view: view.round == 3)
    events = [*referee.events(), *finish(imagined(referee))]
    products = [p for event in events if isinstance(event, ProductsLaid) for p in event.products]
    cheques = [c for event in events if isinstance(event, ChequesLaid) for c in event.cheques]
    assert len(products) == len(set(products)) > 12
    assert len(cheques) == len(set(cheques)) > 12


def test_a_deck_that_has_been_through_keeps_its_order():
    referee = deal("petshop", 4)
    while referee.public.drawn < 44:
        seat = referee.public.to_move[0]
        referee.play(Turn(seat, referee.legal(seat)[-1]))
    events = [*referee.events(), *finish(imagined(referee))]
    cards = [(event.wants, event.pays) for event in events if isinstance(event, CustomerDrawn)]
    assert len(cards) > 50
    assert cards[41:] == cards[:-41]


def test_a_rivals_pick_is_guessed_and_ones_own_is_kept():
    referee = play_until(deal("auction", 3), lambda view: view.stage == "selling")
    mine = referee.legal(0)[-1]
    referee.play(Turn(0, mine))
    referee.play(Turn(1, referee.legal(1)[0]))
    picks = set()
    for seed in range(10):
        game = imagined(referee, 0, seed)
        [revealed] = [e for e in game.play(2, game.hint(2)) if isinstance(e, Revealed)]
        picks |= {(sale.seat, sale.product) for sale in revealed.sales}
    assert [product for seat, product in picks if seat == 0] == [mine.product]
    assert len([product for seat, product in picks if seat == 1]) > 1


@pytest.mark.parametrize("game", GAMES)
def test_a_copy_goes_its_own_way_and_a_seed_repeats(game):
    referee = deal(game)
    original = imagined(referee)
    events = finish(original.copy())
    assert original.view(0) == referee.view(0)
    assert events == finish(imagined(referee)) != finish(imagined(referee, seed=1))


def test_a_wrong_move_or_seat_is_refused_and_changes_nothing():
    game = imagined(deal("auction", first=0))
    before = game.view(None)
    for seat, move in [(0, Bid(61)), (0, "pass"), (1, Bid(1)), (-1, Bid(1))]:
        with pytest.raises(MarketDayError):
            game.play(seat, move)
    with pytest.raises(MarketDayError, match="no seat 2"):
        game.view(2)
    assert game.view(None) == before


@pytest.mark.parametrize("bot", HOUSE_BOTS)
def test_any_house_bot_gives_a_hint(bot):
    referee = deal("auction", first=0)
    game = Simulation(referee.view(0), referee.events(), rng := Random())
    rng.seed(1)
    cls = house_bot(bot, rules_of("auction"))
    own = ask_new_bot(cls, Random(1), referee.events(), referee.view(0), referee.legal(0))
    assert game.hint(0, bot) == own
    with pytest.raises(MarketDayError, match="no house bot called"):
        game.hint(0, "genius")


def test_the_expert_is_told_the_events_of_its_own_line_of_play(monkeypatch):
    monkeypatch.setattr(
        Expert, "move", lambda self, view, legal: told.extend(self.events) or Bid(3)
    )
    game, told = imagined(deal("auction", first=0)), []
    game.copy().play(0, Bid(1))
    events = game.play(0, Bid(2))
    game.hint(1, "expert")
    assert told == [*game.earlier_events, *events]
