import pytest
from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games.petshop import (
    Buy,
    BuyingDone,
    CardPassed,
    Customer,
    CustomerDrawn,
    CustomerLeft,
    Done,
    Rearrange,
    Rearranged,
    RoundStarted,
    Sell,
    Sold,
    TileBought,
)
from marketday_protocol.model import GameOver, Pass
from marketday_server.engine.packs import default_pack
from tests.support.playing import Position, deal

PACK = default_pack("petshop")
HAY = Customer(("hay",), 20)
MOUSE_AND_HAY = Customer(("mouse", "hay"), 55)
COCKATOO = Customer(("cockatoo",), 1_000_000)


def shop(seats=2, **terms):
    return Position("petshop", seats, **terms)


def customers(deck, *shops, **terms):
    """Buying is over, and the starter holds the top card."""
    game = shop(len(shops), **terms).showing(shops=shops).hiding(deck=tuple(deck))
    game.in_turn(*[Done()] * len(shops))
    return game


def stock(game, tile):
    return game.view.stock[PACK.places[tile]]


def cards_drawn(game, count):
    """The first cards of a game in which nobody buys."""
    while game.view.drawn < count:
        game.in_turn(game.legal(game.view.to_move[0])[-1])
    events = game.referee.events()
    return [Customer(e.wants, e.pays) for e in events if isinstance(e, CustomerDrawn)]


class TestSetUp:
    @pytest.mark.parametrize("seats", [1, 5])
    def test_two_to_four_play(self, seats):
        with pytest.raises(Refusal, match="2 to 4 seats"):
            shop(seats)

    def test_each_has_50_kr_a_fish_food_and_a_bird_food(self):
        view = shop().view
        assert view.money == (50, 50)
        assert view.shops == (("fish_food", "bird_food"),) * 2

    def test_the_other_tiles_are_the_common_stock(self):
        game = shop(3)
        assert (stock(game, "fish_food"), stock(game, "hay")) == (5, 8)

    def test_the_deck_is_shuffled(self):
        one, other = (shop(secret=secret).hidden.deck for secret in "ab")
        assert one != other
        assert sorted(one, key=repr) == sorted(PACK.customers, key=repr)

    def test_the_price_list_is_open_to_all(self):
        assert shop().referee.view(None).pack.tile("cockatoo").price == 500

    def test_ruling_the_host_names_who_starts(self):
        assert list(shop(3, first=2).referee.events()) == [RoundStarted(1, starter=2)]

    def test_ruling_otherwise_the_starter_is_drawn(self):
        assert {deal("petshop", 3, str(n)).public.starter for n in range(20)} == {0, 1, 2}


class TestBuying:
    def test_buying_opens_every_round_the_first_included(self):
        assert shop().view.stage == "buying"
        game = customers([HAY], (), ())
        game.in_turn(*[Pass()] * 4)
        assert (game.view.round, game.view.stage) == (2, "buying")

    def test_a_tile_comes_from_the_stock_at_the_listed_price(self):
        game = shop()
        assert game.play(0, Buy("rabbit")) == [TileBought(0, "rabbit", 30)]
        assert (game.view.money, stock(game, "rabbit")) == ((20, 50), 7)

    def test_players_buy_only_with_money_they_have(self):
        game = shop().showing(money=(30, 29))
        assert Buy("rabbit") in game.legal(0)
        assert game.refusal(1, Buy("rabbit")) == Code.ILLEGAL_MOVE

    def test_at_most_4_tiles_a_round(self):
        game = shop().hiding(deck=(COCKATOO,))
        game.in_turn(Buy("hay"), Buy("hay"), Buy("mouse"), Buy("mouse"))
        assert game.refusal(0, Buy("goldfish")) == Code.ILLEGAL_MOVE
        game.in_turn(Done(), Done(), *[Pass()] * 4)
        assert Buy("goldfish") in game.legal(0)

    def test_never_more_than_2_of_a_kind(self):
        game = shop()
        game.play(0, Buy("fish_food"))
        assert game.refusal(0, Buy("fish_food")) == Code.ILLEGAL_MOVE

    def test_the_cockatoo_counts_toward_both_limits(self):
        game = shop().showing(money=(5000, 0))
        game.in_turn(Buy("cockatoo"), Buy("cockatoo"))
        assert Buy("cockatoo") not in game.legal(0)
        game.in_turn(Buy("hay"), Buy("hay"))
        assert game.legal(0) == [Done()]

    def test_tiles_go_in_any_field_and_the_arrangement_changes_nothing(self):
        game = customers([MOUSE_AND_HAY], ("hay", "mouse"), ())
        assert game.play(0, Rearrange(0, 4)) == [Rearranged(0, 0, 4)]
        assert game.view.shops[0] == (None, "mouse", None, None, "hay")
        assert game.play(0, Sell())[0] == Sold(0, ("mouse", "hay"), 55)

    def test_the_customers_come_when_everyone_has_finished(self):
        game = shop().hiding(deck=(HAY,))
        assert game.play(1, Done()) == [BuyingDone(1)]
        assert game.play(0, Done()) == [BuyingDone(0), CustomerDrawn(0, ("hay",), 20)]

    def test_ruling_all_buy_at_the_same_time_in_full_view(self):
        game = shop(3)
        game.play(2, Buy("hay"))
        assert game.view.to_move == (0, 1, 2)
        assert "hay" in game.referee.view(0).tiles(2)

    def test_ruling_each_says_done_even_after_a_fourth_tile(self):
        game = shop().showing(bought=(3, 0))
        game.play(1, Done())
        game.play(0, Buy("hay"))
        assert (game.view.stage, game.legal(0)) == ("buying", [Done()])

    def test_ruling_a_purchase_is_final_and_so_is_done(self):
        game = shop()
        game.play(0, Buy("hay"))
        assert game.refusal(0, Sell()) == Code.ILLEGAL_MOVE
        game.play(0, Done())
        assert game.refusal(0, Buy("hay")) == Code.NOT_YOUR_TURN

    def test_ruling_the_board_always_has_room(self):
        all_but_one = tuple(tile.id for tile in PACK.tiles * 2)[1:]
        game = shop().showing(shops=(all_but_one, ()))
        game.play(0, Buy("fish_food"))
        assert len(game.view.tiles(0)) == PACK.fields

    def test_ruling_a_new_tile_takes_the_first_free_field(self):
        game = shop().showing(shops=(("hay", None, None, "hay"), ()))
        game.play(0, Buy("mouse"))
        assert game.view.shops[0] == ("hay", "mouse", None, "hay")

    def test_ruling_an_owner_may_rearrange_at_any_time_with_no_prompt(self):
        game = customers([HAY], (), ("hay", "mouse"))
        game.play(1, Rearrange(0, 1))
        assert (game.view.shops[1], game.view.to_move) == (("mouse", "hay"), (0,))

    def test_ruling_rearranging_is_never_among_the_legal_moves(self):
        assert {type(move) for move in shop().legal(0)} == {Buy, Done}

    @pytest.mark.parametrize(("field", "to"), [(2, 0), (-1, 0), (0, 0), (0, -1), (0, 32), (32, 0)])
    def test_rearranging_needs_a_tile_and_another_field(self, field, to):
        assert shop().refusal(0, Rearrange(field, to)) == Code.ILLEGAL_MOVE

    def test_ruling_with_one_cockatoo_players_buy_in_turn_from_the_starter(self):
        game = shop(3, first=1, cockatoos="one").showing(money=(500, 500, 500))
        assert game.refusal(2, Buy("cockatoo")) == Code.NOT_YOUR_TURN
        game.play(1, Buy("cockatoo"))
        game.play(1, Done())
        assert game.refusal(2, Buy("cockatoo")) == Code.ILLEGAL_MOVE
        game.play(2, Done())
        game.play(0, Done())
        assert game.view.drawer == 1

    @pytest.mark.parametrize(("seats", "buyers"), [(2, (0, 1)), (3, (0,))])
    def test_ruling_players_buy_in_turn_if_a_small_stock_could_run_short(self, seats, buyers):
        pack = evolve(PACK, tiles=(*PACK.tiles[:-1], evolve(PACK.tiles[-1], stock=4)))
        assert shop(seats, pack=pack).view.to_move == buyers


class TestCustomers:
    def test_from_the_starter_clockwise_each_draws_one_card(self):
        game = customers([HAY], (), (), (), first=2)
        game.in_turn(*[Pass()] * 9)
        assert [e.seat for e in game.referee.events() if type(e) is CustomerDrawn] == [2, 0, 1]

    def test_a_sale_returns_the_tiles_to_the_stock_and_pays_the_price(self):
        game = customers([HAY], ("hay", "hay"), ())
        before = stock(game, "hay")
        assert game.play(0, Sell())[0] == Sold(0, ("hay",), 20)
        assert (game.view.tiles(0), game.view.money) == (("hay",), (70, 50))
        assert stock(game, "hay") == before + 1

    def test_a_card_with_two_tiles_needs_both_from_one_shop(self):
        game = customers([MOUSE_AND_HAY], ("mouse",), ("hay",), ("hay", "mouse"))
        for seat in (0, 1):
            assert game.refusal(seat, Sell()) == Code.ILLEGAL_MOVE
            game.play(seat, Pass())
        game.play(2, Sell())
        assert game.view.shops == (("mouse",), ("hay",), ())

    def test_a_card_for_two_of_a_kind_is_not_served_by_one(self):
        assert customers([Customer(("hay", "hay"), 40)], ("hay",), ()).legal(0) == [Pass()]

    def test_a_holder_who_cannot_sell_passes_the_card_to_the_left(self):
        game = customers([HAY], (), (), (), first=2)
        assert game.play(2, Pass()) == [CardPassed(2)]
        assert (game.view.to_move, game.view.customer) == ((0,), HAY)

    def test_whoever_sells_is_paid_whoever_drew(self):
        game = customers([HAY], (), ("hay",))
        game.in_turn(Pass(), Sell())
        assert game.view.money == (50, 70)

    def test_sold_or_not_the_card_goes_to_the_bottom(self):
        game = customers([HAY, COCKATOO, MOUSE_AND_HAY], ("hay",), ())
        assert cards_drawn(game, 5) == [HAY, COCKATOO, MOUSE_AND_HAY, HAY, COCKATOO]

    def test_the_next_to_draw_is_left_of_the_drawer_not_of_the_seller(self):
        game = customers([HAY], (), ("hay",), ())
        assert game.in_turn(Pass(), Sell())[-1] == CustomerDrawn(1, ("hay",), 20)

    def test_when_each_has_drawn_the_next_round_starts_one_seat_to_the_left(self):
        game = customers([HAY], ("hay",), ("hay",), first=1)
        assert game.in_turn(Sell(), Sell())[-1] == RoundStarted(2, starter=0)

    def test_ruling_all_is_public_but_the_order_of_the_undrawn_cards(self):
        one, other = (customers([HAY, card], (), ()) for card in (COCKATOO, MOUSE_AND_HAY))
        assert one.referee.view(1) == evolve(other.referee.view(None), seat=1)
        assert one.view.customer == HAY

    def test_ruling_every_holder_makes_a_move_of_their_own(self):
        game = customers([HAY], (), ("hay",))
        assert game.refusal(1, Sell()) == Code.NOT_YOUR_TURN
        assert game.play(0, Pass()) == [CardPassed(0)]
        assert game.view.money == (50, 50)

    def test_ruling_the_last_holders_pass_sends_the_customer_away(self):
        events = customers([HAY], (), ()).in_turn(Pass(), Pass())
        assert events[:2] == [CardPassed(1), CustomerLeft()]

    def test_a_holder_who_can_sell_must(self):
        assert customers([HAY], ("hay",), ()).legal(0) == [Sell()]

    def test_house_rule_may_decline(self):
        game = customers([HAY], ("hay",), (), may_decline=True)
        assert game.legal(0) == [Sell(), Pass()]
        game.play(0, Pass())
        assert game.legal(1) == [Pass()]

    def test_the_deck_is_never_reshuffled(self):
        cards = cards_drawn(shop(), 82)
        assert cards[:41] == cards[41:]

    def test_house_rule_reshuffle_each_time_the_deck_has_been_through(self):
        cards = cards_drawn(shop(reshuffle=True), 123)
        passes = [cards[:41], cards[41:82], cards[82:]]
        assert passes[0] != passes[1] != passes[2]
        assert all(sorted(each, key=repr) == sorted(PACK.customers, key=repr) for each in passes)


class TestTheEnd:
    def test_buying_the_cockatoo_costs_500_and_does_not_win(self):
        game = shop().showing(money=(500, 0))
        assert game.play(0, Buy("cockatoo")) == [TileBought(0, "cockatoo", 500)]

    def test_the_first_to_sell_the_cockatoo_wins_at_once(self):
        game = customers([COCKATOO], (), ("cockatoo",), ("cockatoo",))
        assert game.in_turn(Pass(), Sell())[-1] == GameOver((1,), (50, 1_000_050, 50))
        assert game.refusal(2, Sell()) == Code.GAME_OVER

    @pytest.mark.parametrize(
        ("number", "last"), [(499, RoundStarted(500, 1)), (500, GameOver((), (50, 50)))]
    )
    def test_ruling_a_game_ends_without_a_winner_after_500_rounds(self, number, last):
        game = customers([HAY], (), ()).showing(round=number)
        assert game.in_turn(*[Pass()] * 4)[-1] == last
