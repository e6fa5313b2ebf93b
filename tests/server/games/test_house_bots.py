from itertools import product
from random import Random

import pytest
from attrs import evolve

from marketday_protocol.bot import ask_new_bot, new_bot
from marketday_protocol.games import GAMES
from marketday_protocol.record import Turn
from marketday_server.engine.house_bots import HOUSE_BOTS, house_bot
from marketday_server.engine.packs import check_pack, default_pack
from marketday_server.engine.rules import rules_of
from tests.support.analysis import decisions, winners
from tests.support.odd_packs import ODD_PACKS
from tests.support.playing import Position, deal


def tables():
    for name, game in zip(GAMES, map(rules_of, GAMES), strict=True):
        rules = game.spec.house_rules
        for number, values in enumerate(product(*rules.values())):
            seats = game.spec.seats[number % len(game.spec.seats)]
            yield name, seats, dict(zip(rules, values, strict=True))


@pytest.mark.parametrize(("game", "seats", "options"), list(tables()), ids=str)
def test_house_bots_play_to_a_win_at_every_seat_count_and_house_rule(game, seats, options):
    assert winners(deal(game, seats, **options), HOUSE_BOTS[::-1])


@pytest.mark.parametrize("name", ODD_PACKS)
def test_house_bots_play_to_a_win_with_odd_packs(name):
    pack = ODD_PACKS[name]
    check_pack(rules_of(pack.tag.name), pack)
    assert winners(deal(pack.tag.name, 3, pack=pack), ["expert", "steady", "gentle"])


def test_experts_do_not_bid_each_other_up_for_ever():
    referee = deal("auction", 4, pack=ODD_PACKS["money to burn"])
    winners(referee, ["expert"])
    assert referee.step < 400
    assert min(referee.public.money) > 9000


@pytest.mark.parametrize("money", [1000, 10_000])
def test_a_duel_with_money_to_spare_is_won_by_the_expert_and_ends_between_two(money):
    pack = evolve(default_pack("auction"), start_money=money)
    assert winners(deal("auction", 2, pack=pack), ["expert", "steady"]) == (0,)
    referee = deal("auction", 2, pack=pack)
    winners(referee, ["expert"])
    assert referee.step < 1000


@pytest.mark.parametrize("game", GAMES)
def test_an_expert_that_sat_through_the_game_moves_as_a_new_one_does(game):
    referee, cls = deal(game, 2), house_bot("expert", rules_of(game))
    veterans, events = [new_bot(cls, Random()) for _ in range(2)], list(referee.events())
    while referee.public.result is None:
        for bot, event in product(veterans, events):
            bot.saw(event)
        seat = referee.public.to_move[0]
        view, legal = referee.view(seat), referee.legal(seat)
        veterans[seat].rng = Random(referee.step)
        move = veterans[seat].move(view, legal)
        assert move == ask_new_bot(cls, Random(referee.step), referee.events(), view, legal)
        events = referee.play(Turn(seat, move))


@pytest.mark.parametrize(
    ("game", "bot", "rival", "games", "floor"),
    [
        ("auction", "gentle", "random", 20, 0.7),
        ("auction", "steady", "gentle", 20, 0.7),
        ("auction", "expert", "steady", 12, 0.7),
        ("petshop", "steady", "random", 20, 0.7),
        ("petshop", "steady", "gentle", 20, 0.7),
        ("petshop", "expert", "gentle", 10, 0.7),
    ],
)
def test_each_level_beats_a_lower_one(game, bot, rival, games, floor):
    """So few games can only catch a collapse. The manual's rates come from the league."""
    wins = 0
    for number in range(games):
        seat = number % 2
        names = [rival, bot] if seat else [bot, rival]
        wins += winners(deal(game, 2, f"deal {number}"), names, number) == (seat,)
    assert wins >= floor * games


@pytest.mark.parametrize("seats", [2, 4, 6])
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_steady_beats_its_share_against_one_place_in_the_list_of_legal_moves(seats, place):
    def rival(view, legal):
        return legal[round(place * (len(legal) - 1))] if view.seat else None

    games = [deal("auction", seats, f"deal {number}") for number in range(5)]
    assert sum(winners(game, ["steady"], instead=rival) == (0,) for game in games) >= 4


@pytest.mark.parametrize("bot", ["gentle", "steady", "expert"])
def test_a_table_of_one_level_does_not_spend_its_money_on_one_wide_round(bot):
    position = Position("auction", 5).showing(products=(24, 12, 7, 4, 1))
    view = next(view for _, view, _ in decisions(position.referee, [bot]) if view.round == 2)
    prices = {row[0].product: row[0].price for row in view.sheet}
    assert prices[24] <= 40
    assert prices[4] <= 20
