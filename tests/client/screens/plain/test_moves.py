from random import Random

import pytest
from attrs import evolve

from marketday import language
from marketday.language.typed import InputError
from marketday.presenter.description import Table, description_of
from marketday.screens.plain.moves import TypedMoves
from marketday.screens.plain.telling import reminders, scene_lines, sheet_lines
from marketday_protocol.games.auction import Bid
from marketday_protocol.games.petshop import Buy, Done
from marketday_protocol.record import Turn
from marketday_server.engine.packs import default_pack
from tests.support.odd_packs import ODD_PACKS
from tests.support.playing import NAMES, deal, steady_turn


def known(referee, seat=0):
    return Table(referee.view(seat), NAMES[: referee.public.seats], prompt=referee.prompt(seat))


def read(referee, text, seat=0):
    table = known(referee, seat)
    move = TypedMoves(table.view.pack, table).read(text)
    if not table.prompt.allows(move):
        raise InputError(description_of(referee.terms.game).refusal(move, table))
    return move


@pytest.fixture
def auction():
    return deal("auction", pack=evolve(default_pack("auction"), start_money=2000), first=0)


@pytest.mark.parametrize(
    "text", ["7", "bid 7", "BID7", "A$ 7", "a$7", "$7", "7 A$", "bid: A$ 7.", "07", "7,00", "７"]
)
def test_a_bid_is_read_however_it_is_written(auction, text):
    assert read(auction, text) == Bid(7)


@pytest.mark.parametrize("text", ["1000", "1.000", "1,000", "1 000", "bid A$ 1.000"])
def test_thousands_are_read_in_any_languages_format(auction, text):
    assert read(auction, text) == Bid(1000)


@pytest.mark.parametrize("text", ["7.5", "-7", ".7", "7 8", "7k", "1e3", "0", "²", "9" * 5000])
def test_what_is_not_plainly_an_amount_is_never_bid(auction, text):
    with pytest.raises(InputError):
        read(auction, text)


@pytest.mark.parametrize(
    ("lang", "text", "move"),
    [
        ("en", "buy Fish Food", Buy("fish_food")),
        ("en", "BUYFISHFOOD", Buy("fish_food")),
        ("en", "fish_food", Buy("fish_food")),
        ("en", "budgie", Buy("budgie")),
        ("en", "buy a rabbit", Buy("rabbit")),
        ("en", "b gui", Buy("guinea_pig")),
        ("en", "D o n e !", Done()),
        ("da", "kob skildpadde", Buy("tortoise")),
        ("da", "KØB hoe", Buy("hay")),
        ("da", "done", Done()),
        ("es", "comprar raton", Buy("mouse")),
        ("es", "buy un hámster", Buy("hamster")),
    ],
)
def test_a_purchase_is_read_in_any_case_spacing_and_accents(lang, text, move):
    language.use(lang)
    assert read(deal("petshop"), text) == move


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("buy cockatoo", "You need 450 kr more"),
        ("buy hamstr", "Did you mean hamster"),
        ("buy", "Follow that with a name"),
        ("rab", "not one of your choices"),
        ("5", "not one of your choices"),
        ("sell", "when everyone has finished buying"),
    ],
)
def test_a_purchase_that_cannot_be_made_is_explained(text, answer):
    with pytest.raises(InputError, match=answer):
        read(deal("petshop"), text)


def test_a_taken_bid_is_explained(auction):
    auction.play(Turn(0, Bid(7)))
    with pytest.raises(InputError, match=r"A\$ 7 has already been bid"):
        read(auction, "7", seat=1)


@pytest.mark.parametrize("lang", language.LANGUAGES)
@pytest.mark.parametrize(
    ("game", "pack", "options"),
    [
        ("auction", None, {"challenges": True}),
        ("petshop", None, {"may_decline": True}),
        ("petshop", ODD_PACKS["tiny shop"], {}),
    ],
)
def test_a_game_can_be_told_and_each_move_typed_as_it_is_spelt(lang, game, pack, options):
    language.use(lang)
    referee, rng = deal(game, 2, pack=pack, **options), Random(0)
    words = description_of(game)
    while referee.public.result is None and (game == "auction" or referee.public.round < 4):
        turn = steady_turn(referee, rng)
        table = known(referee, turn.seat)
        moves, scene = TypedMoves(table.view.pack, table), words.scene(table)
        typed = moves.spell(turn.move)
        assert moves.read(typed) == turn.move
        assert TypedMoves(table.view.pack, None).is_move(typed)
        told = [moves.question(), *reminders(scene), *scene_lines(scene)]
        told += sheet_lines(words.pages[-1].sheets(table), "")
        assert all(line and "{" not in line for line in told), told
        referee.play(turn)


@pytest.mark.parametrize(("game", "line"), [("petshop", "Fish Food"), ("auction", "guitar")])
def test_a_name_from_the_pack_is_a_move_before_the_deal(game, line):
    moves = TypedMoves(default_pack(game), None)
    assert moves.is_move(line)
    assert not moves.is_move("strat")


def test_a_products_name_never_bids(auction):
    name = auction.public.pack.products[auction.public.products[0] - 1]["en"]
    with pytest.raises(InputError):
        read(auction, name)
