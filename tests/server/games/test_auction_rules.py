import pytest
from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games.auction import (
    Bid,
    BidMade,
    Challenge,
    ChallengeDrawn,
    ChequesLaid,
    Entry,
    Passed,
    Pick,
    Picked,
    ProductBought,
    ProductsLaid,
    Revealed,
    Sale,
    SatOut,
)
from marketday_protocol.model import GameOver, Pass
from marketday_server.engine.packs import default_pack
from tests.support.playing import Position, deal, played_out


def auction(seats=2, **terms):
    return Position("auction", seats, **terms)


def bidding(*money, **terms):
    """A first round for the products 30, 20, 10..., as many as there are seats."""
    products = tuple(range(10 * len(money), 0, -10))
    return auction(len(money), **terms).showing(money=money, products=products)


def selling(face_up, *hands, pile=(), money=None, **terms):
    sheet = tuple(tuple(Entry(product, 1) for product in hand) for hand in hands)
    return (
        auction(len(hands), **terms)
        .showing(stage="selling", products=(), cheques=face_up, sheet=sheet)
        .showing(to_move=tuple(seat for seat, hand in enumerate(hands) if hand))
        .showing(money=money or (0,) * len(hands))
        .hiding(products=(), cheques=pile)
    )


def bids(*amounts):
    return [Bid(amount) for amount in amounts]


def of_kind(kind, events):
    return [event for event in events if isinstance(event, kind)]


class TestSetUp:
    @pytest.mark.parametrize("seats", [1, 7])
    def test_two_to_six_play(self, seats):
        with pytest.raises(Refusal, match="2 to 6 seats"):
            auction(seats)

    @pytest.mark.parametrize("seats", [2, 3, 4, 6])
    def test_24_products_worth_1_to_24_and_24_cheques_from_5_to_120(self, seats):
        game = auction(seats)
        assert sorted(game.view.products + game.hidden.products) == list(range(1, 25))
        assert sorted(game.hidden.cheques) == list(range(5, 121, 5))

    def test_the_two_piles_are_shuffled_apart(self):
        one, other = (auction(secret=secret).hidden for secret in "ab")
        assert one.products != other.products
        assert one.cheques != other.cheques
        assert one.products != tuple(cheque // 5 for cheque in one.cheques[2:])

    def test_each_player_has_60(self):
        assert auction(3).view.money == (60, 60, 60)

    def test_with_five_players_4_products_and_4_cheques_are_taken_out(self):
        game = auction(5)
        assert len(game.view.products + game.hidden.products) == len(game.hidden.cheques) == 20

    def test_ruling_the_cards_taken_out_are_random_and_unseen(self):
        one, other = (auction(5, secret=secret) for secret in "ab")
        assert set(one.hidden.cheques) != set(other.hidden.cheques)
        assert evolve(one.view, products=()) == evolve(other.view, products=())

    def test_ruling_the_banker_makes_change(self):
        game = bidding(60, 60)
        game.in_turn(Bid(59), Bid(13), Pass())
        assert game.view.money == (1, 47)

    def test_ruling_the_first_player_is_drawn_unless_the_host_names_one(self):
        assert {deal("auction", 3, str(n)).public.to_move for n in range(20)} == {(0,), (1,), (2,)}
        assert {deal("auction", 3, str(n), first=2).public.to_move for n in range(5)} == {(2,)}


class TestBuying:
    def test_each_round_uses_as_many_products_as_there_are_players(self):
        game = bidding(60, 60).hiding(products=(3, 9, 1, 2))
        assert game.in_turn(*bids(2, 1), Pass())[-1] == ProductsLaid((9, 3), opener=1)

    def test_a_product_leaves_the_game_for_each_player_with_no_money(self):
        game = bidding(3, 60, 60).hiding(products=(4, 5, 6, 7, 8, 9))
        assert game.in_turn(*bids(3, 2, 1), Pass(), Pass())[-1].products == (5, 4)
        assert game.hidden.products == (7, 8, 9)

    def test_a_player_with_no_money_does_not_bid(self):
        game = bidding(3, 60, 60)
        game.in_turn(*bids(3, 2, 1), Pass(), Pass())
        assert [e.seat for e in of_kind(ProductBought, game.in_turn(*bids(2, 1), Pass()))] == [1, 2]

    def test_clockwise_everyone_with_money_must_make_an_opening_bid(self):
        game = bidding(60, 60, 60, first=1)
        for seat in (1, 2, 0):
            assert game.refusal(seat, Pass()) == Code.ILLEGAL_MOVE
            assert game.play(seat, Bid(5 + seat)) == [BidMade(seat, 5 + seat)]

    def test_an_opening_bid_may_be_higher_or_lower_but_not_equal(self):
        game = bidding(5, 5)
        game.play(0, Bid(3))
        assert game.legal(1) == bids(1, 2, 4, 5)

    def test_no_bid_may_equal_a_passed_players(self):
        game = bidding(9, 9, 9, 9)
        game.in_turn(*bids(5, 1, 2, 9), Pass())
        assert game.legal(1) == [*bids(3, 4, 6, 7, 8), Pass()]

    def test_who_passes_is_out_of_this_rounds_bidding(self):
        game = bidding(60, 60, 60)
        assert game.in_turn(*bids(1, 2, 3), Pass()) == [Passed(0)]
        game.in_turn(*bids(4, 5))
        assert game.view.to_move == (1,)
        game.in_turn(Pass(), *bids(1, 2))
        assert (game.view.round, game.view.to_move) == (2, (0,))

    def test_the_highest_bid_takes_the_best_product_and_so_on(self):
        events = bidding(60, 60, 60).in_turn(*bids(4, 9, 2), Pass(), Pass())
        assert of_kind(ProductBought, events) == [
            ProductBought(1, 30, 9),
            ProductBought(0, 20, 4),
            ProductBought(2, 10, 2),
        ]

    def test_each_product_and_its_price_go_on_the_score_sheet(self):
        game = bidding(60, 60)
        game.in_turn(*bids(7, 2), Pass())
        assert game.view.sheet == ((Entry(20, 7),), (Entry(10, 2),))

    def test_the_stage_ends_when_the_products_are_gone(self):
        game = bidding(60, 60).hiding(products=())
        game.in_turn(*bids(2, 1), Pass())
        assert game.view.stage == "selling"

    def test_the_stage_ends_when_nobody_has_money(self):
        game = bidding(2, 1)
        game.in_turn(*bids(2, 1), Pass())
        assert game.view.stage == "selling"

    @pytest.mark.parametrize("amount", [0, -1, 4, 2.0, 2.5, True, "2"])
    def test_ruling_a_bid_is_a_whole_number_from_1_to_the_bidders_money(self, amount):
        game = bidding(3, 3)
        assert game.legal(0) == bids(1, 2, 3)
        assert game.refusal(0, Bid(amount)) == Code.ILLEGAL_MOVE

    def test_ruling_everyone_pays_their_own_last_bid_in_full_passed_or_not(self):
        game = bidding(60, 60)
        game.in_turn(*bids(1, 2, 10, 15), Pass())
        assert game.view.money == (50, 45)

    def test_ruling_to_cover_is_to_move_above_any_bid_that_is_above_yours(self):
        game = bidding(8, 8, 8)
        game.in_turn(*bids(1, 3, 6))
        assert game.legal(0) == [*bids(4, 5, 7, 8), Pass()]

    def test_house_rule_raise_over_highest(self):
        game = bidding(8, 8, 8, raise_over="highest")
        game.in_turn(*bids(1, 3, 6))
        assert game.legal(0) == [*bids(7, 8), Pass()]

    def test_ruling_the_leader_is_skipped_and_may_answer_when_overtaken(self):
        game = bidding(60, 60, 60)
        game.in_turn(*bids(9, 1, 2))
        assert game.view.to_move == (1,)
        game.in_turn(Bid(10), Pass())
        assert game.view.to_move == (0,)

    def test_ruling_the_round_ends_only_when_all_but_the_leader_have_passed(self):
        game = bidding(60, 60, 60)
        game.in_turn(*bids(9, 2, 1), Pass(), Bid(3))
        assert (game.view.round, game.view.to_move) == (1, (2,))
        game.in_turn(Pass())
        assert game.view.round == 2

    def test_ruling_a_player_who_cannot_afford_to_cover_still_says_pass(self):
        game = bidding(60, 5)
        game.in_turn(*bids(5, 1))
        assert game.legal(1) == [Pass()]

    def test_ruling_a_player_whose_every_amount_is_bid_sits_out_and_pays_nothing(self):
        game = bidding(60, 60, 2)
        assert game.in_turn(*bids(2, 1)) == [BidMade(1, 1), SatOut(2)]
        game.in_turn(Pass())
        assert game.view.money == (58, 59, 2)

    def test_ruling_the_lowest_product_left_over_leaves_the_game(self):
        game = bidding(60, 1)
        assert of_kind(ProductBought, game.play(0, Bid(1))) == [ProductBought(0, 20, 1)]
        assert game.view.sheet[1] == ()

    def test_ruling_the_opener_moves_one_seat_left_each_round(self):
        game = bidding(60, 60, 60, first=1)
        for _ in range(3):
            game.in_turn(*bids(3, 2, 1), Pass(), Pass())
        assert [e.opener for e in of_kind(ProductsLaid, game.referee.events())] == [1, 2, 0, 1]

    def test_ruling_an_opener_with_no_money_gives_way_to_the_next(self):
        game = bidding(60, 2, 60)
        assert game.in_turn(*bids(3, 2, 1), Pass(), Pass())[-1].opener == 2
        assert game.in_turn(*bids(2, 1), Pass())[-1].opener == 2


class TestSelling:
    def test_as_many_cheques_as_players_lie_face_up(self):
        game = selling((10, 5), (1, 2), (3, 4), pile=(15, 40, 20))
        assert game.in_turn(Pick(1), Pick(3))[-1] == ChequesLaid((40, 15))

    @pytest.mark.parametrize("product", [3, 9, 1.0, True])
    def test_each_puts_one_of_their_own_products_face_down(self, product):
        game = selling((10, 5), (1, 2), (3, 4))
        assert (game.legal(0), game.legal(1)) == ([Pick(1), Pick(2)], [Pick(3), Pick(4)])
        assert game.refusal(0, Pick(product)) == Code.ILLEGAL_MOVE

    def test_all_are_turned_over_at_once_and_the_best_takes_the_best_cheque(self):
        game = selling((50, 20, 5), (4,), (9,), (2,))
        assert game.play(2, Pick(2)) + game.play(0, Pick(4)) == [Picked(2), Picked(0)]
        assert game.play(1, Pick(9))[:2] == [
            Picked(1),
            Revealed((Sale(1, 9, 50), Sale(0, 4, 20), Sale(2, 2, 5))),
        ]

    def test_each_cheque_is_written_under_its_product(self):
        game = selling((10, 5), (1, 7), (3,), pile=(15, 20))
        game.in_turn(Pick(7), Pick(3))
        assert game.view.sheet == ((Entry(1, 1), Entry(7, 1, 10)), (Entry(3, 1, 5),))

    def test_the_stage_ends_when_everyone_has_sold_everything(self):
        game = selling((10, 5), (1, 7), (3,), pile=(15, 20))
        game.in_turn(Pick(7), Pick(3))
        assert game.view.stage == "selling"
        game.in_turn(Pick(1))
        assert game.view.stage == "over"

    def test_ruling_a_pick_is_final(self):
        game = selling((10, 5), (1, 2), (3, 4))
        game.play(0, Pick(1))
        assert game.refusal(0, Pick(2)) == Code.NOT_YOUR_TURN

    def test_ruling_a_pick_is_needed_even_for_a_last_product(self):
        game = selling((10, 5), (1, 2), (3, 4), pile=(15, 20))
        game.in_turn(Pick(1), Pick(3))
        assert (game.legal(0), game.legal(1)) == ([Pick(2)], [Pick(4)])

    def test_ruling_others_see_that_a_seat_has_picked_never_what(self):
        one, other = (selling((10, 5), (1, 2), (3, 4)) for _ in range(2))
        assert one.play(0, Pick(1)) == other.play(0, Pick(2))
        for seat in (1, None):
            assert one.referee.view(seat) == other.referee.view(seat)
        assert (one.view.to_move, one.referee.view(0).pick) == ((1,), 1)

    def test_ruling_players_with_nothing_left_sit_out_and_sellers_take_the_best_cheques(self):
        game = selling((10, 5), (1, 7, 8), (3,), pile=(15, 40, 20, 25))
        game.in_turn(Pick(7), Pick(3))
        assert game.view.to_move == (0,)
        assert game.in_turn(Pick(1))[1:] == [Revealed((Sale(0, 1, 40),)), ChequesLaid((25, 20))]

    def test_house_rule_cheques_per_seller(self):
        game = selling((10, 5), (1, 7, 8), (3,), pile=(15, 40, 20), cheques="per_seller")
        assert game.in_turn(Pick(7), Pick(3))[-1] == ChequesLaid((15,))
        assert game.in_turn(Pick(1))[-1] == ChequesLaid((40,))


class TestTheEnd:
    def test_the_richest_in_cheques_and_money_wins(self):
        game = selling((10, 5), (9,), (3,), money=(1, 7))
        assert game.in_turn(Pick(9), Pick(3))[-1] == GameOver((1,), (11, 12))

    def test_ruling_equal_totals_share_the_win(self):
        game = selling((10, 5), (9,), (3,), money=(0, 5))
        assert game.in_turn(Pick(9), Pick(3))[-1] == GameOver((0, 1), (10, 10))

    def test_challenges_are_left_out_unless_asked_for(self):
        assert not of_kind(ChallengeDrawn, played_out(deal("auction", 6)).events())

    def test_house_rule_challenges_each_draws_one_of_23_cards(self):
        drawn = of_kind(ChallengeDrawn, played_out(deal("auction", 6, challenges=True)).events())
        cards = {card.id for card in default_pack("auction").challenges}
        assert [event.seat for event in drawn] == list(range(6))
        assert (len(cards), len(cards & {event.card for event in drawn})) == (23, 6)

    @pytest.mark.parametrize(
        ("card", "amount"),
        [
            ({"amount": 30}, 30),
            ({"amount": -99}, -99),
            ({"percent": 10}, 5),
            ({"percent": -10}, -5),
        ],
    )
    def test_a_challenge_is_an_amount_or_a_share_of_cheques_rounded_toward_zero(self, card, amount):
        cards = (Challenge("mine", {}, **card), Challenge("blank", {}))
        game = selling((55, 5), (9,), (3,), money=(20, 0)).hiding(challenges=cards)
        *_, mine, _, result = game.in_turn(Pick(9), Pick(3))
        assert (mine, result.totals) == (ChallengeDrawn(0, "mine", amount), (75 + amount, 5))

    def test_ruling_the_score_sheet_is_public_so_money_and_hands_are_too(self):
        seen = selling((10, 5), (2, 1), (3,), money=(4, 6)).referee.view(None)
        assert (seen.hand(0), seen.money) == ((1, 2), (4, 6))
