"""The description of a table, and the board that shows it, for every screen."""

from random import Random
from types import SimpleNamespace

import pytest
from attrs import evolve

from marketday.presenter.beats import Beat, Sentence, narrate
from marketday.presenter.description import description_of
from marketday.presenter.scene import Obstacle
from marketday.presenter.table.board import Board
from marketday_protocol.games import GAMES
from marketday_protocol.games.auction import Bid, Entry, Pick
from marketday_protocol.games.petshop import Buy, Customer, Rearrange, Sell
from marketday_protocol.model import Pass, Undo
from marketday_protocol.record import Turn
from tests.support.boards import beats_of, known, played_until, set_up
from tests.support.own_games import game_file
from tests.support.playing import deal, played_out
from tests.support.positions import HANDS, bidding, selling, serving
from tests.support.raw import eventually


def scene_of(referee, seat=0):
    return Beat(known(referee, seat)).scene()


def choosing(referee, move):
    choice = scene_of(referee).choice
    chosen = description_of(referee.terms.game).option(move, known(referee, 0))
    return evolve(choice, chosen=chosen)


@pytest.fixture(params=["auction", "petshop", "starter", "lowball"])
def moves(request, tmp_path):
    """A game's first moves: the referee after each, its events, and its beats for seat 0."""
    game = request.param
    if game not in GAMES:
        game = GAMES.add_file(game_file(tmp_path, game)).name
    referee, rng = deal(game, 3, **{"challenges": True} if game == "auction" else {}), Random(0)

    def each():
        while not referee.public.result and referee.step < 150:
            seat, told = rng.choice(referee.public.to_move), len([*referee.events()])
            # Random bids would leave nobody any money, so the first few moves are preferred.
            turn = Turn(seat, rng.choice(referee.prompt(seat).moves()[:4]))
            beats = beats_of(referee, turn)
            yield referee, [*referee.events()][told:], beats

    return each()


# Any game


def test_every_legal_move_is_on_offer_and_within_reach_of_the_arrows(moves):
    for referee, _events, beats in moves:
        choice, prompt = beats[-1].scene().choice, referee.prompt(0)
        assert (choice is None) == (prompt is None)
        if choice:
            dial = [choice.dial.move(n) for n in choice.dial.amounts] if choice.dial else []
            offered = {each.move for each in (*choice.buttons, *choice.pieces)} | {*dial}
            count = len(prompt.moves())
            assert offered == {*prompt.moves()} == {*map(choice.stepped, range(-count, count))}
            assert choice.default == choice.chosen.move in offered


def test_keys_are_unique_and_a_piece_that_is_off_says_why(moves):
    for _referee, _events, beats in moves:
        for scene in map(Beat.scene, beats):
            for keys in ([p.key for p in scene.pieces()], [zone.key for zone in scene.zones]):
                assert len(keys) == len({*keys})
            for piece in scene.pieces():
                if scene.choice and piece.move:
                    assert scene.choice.offers(piece) != bool(piece.why_not)


def test_beats_tell_each_event_once_in_order_and_end_on_the_new_view(moves):
    for referee, events, beats in moves:
        view, names = referee.view(0), referee.terms.seats
        told = [sentence.text for beat in beats for sentence in beat.sentences]
        assert told == [text for event in events if (text := narrate(event, view, names))]
        assert [beat.holds for beat in beats] == [True] * (len(beats) - 1) + [False]
        assert beats[-1].table.view == view
        assert not any(beat.scene().choice for beat in beats[:-1])


def test_a_game_is_not_asked_to_name_a_move_that_is_not_legal(tmp_path):
    referee = deal(GAMES.add_file(game_file(tmp_path, "starter")).name, 2, first=0)
    game = evolve(description_of(referee.terms.game), name_move=lambda move, view: 1 / 0)
    option = game.option(type(referee.legal(0)[0])(99), known(referee, 0))
    assert (option.label, option.why_not) == ("Throw", "You cannot make that move now.")


# The dial


@pytest.mark.parametrize(
    ("start", "steps", "end"),
    [
        (Pass(), 1, Bid(8)),
        (Pass(), -1, Pass()),
        (Pass(), 10, Bid(12)),
        (Bid(8), 1, Bid(10)),
        (Bid(8), -1, Pass()),
        (Bid(9), 1, Bid(10)),
        (Bid(9), -1, Bid(8)),
        (Bid(99), -1, Bid(12)),
    ],
)
def test_the_dial_steps_through_the_legal_amounts_with_passing_below_them(start, steps, end):
    assert choosing(bidding(), start).stepped(steps) == end


@pytest.mark.parametrize(
    ("amount", "reason"),
    [(9, "A$ 9 has already been bid."), (0, "Bid at least A$ 8."), (99, "You have only A$ 12.")],
)
def test_an_amount_that_is_not_legal_is_explained(amount, reason):
    assert choosing(bidding(), Bid(amount)).chosen.why_not == reason


@pytest.mark.parametrize(("amount", "products"), [(8, [15]), (9, []), (11, [24])])
def test_a_bid_highlights_the_product_that_it_would_take(amount, products):
    choice = choosing(bidding(), Bid(amount))
    assert [
        p.number for p in scene_of(bidding()).zone("products") if choice.highlights(p)
    ] == products


# Our two games


def test_a_pick_has_a_face_only_for_its_owner():
    referee = selling()
    referee.play(Turn(1, Pick(24)))
    picks = [scene_of(referee, seat).zone("picks").pieces[1] for seat in (0, 1, None)]
    assert [(pick.face_down, pick.number) for pick in picks] == [
        (True, None),
        (True, 24),
        (True, None),
    ]
    assert 24 in [piece.number for piece in scene_of(referee).zone("player 1")]


def test_a_reveal_is_held_and_gives_nothing_away_before_it_is_shown():
    referee = selling()
    for seat in range(5):
        referee.play(Turn(seat, Pick(max(HANDS[seat]))))
    face_down = {piece.key for piece in scene_of(referee).zone("picks")}
    held, after = beats_of(referee, Turn(5, Pick(17)))
    picks = held.scene().zone("picks")
    assert face_down < {piece.key for piece in picks}
    assert [piece.number for piece in picks] == [24, 22, 20, 17, 15, 6]
    assert [piece.owner for piece in held.scene().zone("cheques")] == [1, 4, 2, 5, 0, 3]
    assert held.scene().zone("player 0").note == ""
    assert after.scene().zone("player 0").note == "got A$ 40"
    assert all("Cheques" not in sentence.text for sentence in held.sentences)


def test_a_sold_tile_takes_its_key_to_the_card_and_the_rest_keep_theirs():
    referee = serving(("hay",), shop=("hay", "hay"))
    sold, kept = scene_of(referee).zone("shop 0")
    held, after = map(Beat.scene, beats_of(referee, Turn(0, Sell())))
    assert [piece.key for piece in held.zone("wants")] == [sold.key]
    assert [piece.key for piece in after.zone("shop 0")] == [kept.key]


def test_a_new_tile_comes_from_the_price_list_and_a_moved_one_from_its_field():
    referee = set_up(deal("petshop"), shops=((), ()))
    [bought] = beats_of(referee, Turn(0, Buy("hay")))[-1].scene().zone("shop 0")
    [moved] = beats_of(referee, Turn(0, Rearrange(0, 3)))[-1].scene().zone("shop 0")
    assert bought.comes_from in [piece.key for piece in scene_of(referee).zone("prices")]
    assert moved.comes_from == bought.key


@pytest.mark.parametrize(
    ("position", "obstacle"),
    [
        ({}, None),
        ({"money": (2, 50)}, Obstacle("money", 3)),
        (
            {"money": (2, 50), "shops": (("hay", None, "hay"), ())},
            Obstacle("copies", 2, ("tile 0 0 hay", "tile 0 2 hay")),
        ),
        ({"money": (2, 50), "stock": (0,) * 16}, Obstacle("stock")),
        ({"money": (2, 50), "bought": (4, 0)}, Obstacle("limit")),
        ({"money": (2, 50), "to_move": (1,)}, Obstacle("closed")),
        ({"to_move": (1,)}, Obstacle("closed")),
    ],
)
def test_a_tile_shows_missing_money_only_if_nothing_else_is_in_the_way(position, obstacle):
    prices = scene_of(set_up(deal("petshop"), **position)).zone("prices")
    assert next(piece for piece in prices if piece.move == Buy("hay")).obstacle == obstacle


def test_the_basket_holds_what_was_bought_this_round_and_not_taken_back():
    referee = deal("petshop", people=(0, 1), forgiving=True)
    played_until(referee, lambda view: view.round == 2)
    set_up(referee, shops=((), ()), money=(50, 50))
    for seat, move in ((0, Buy("hay")), (1, Buy("rabbit")), (0, Buy("mouse")), (0, Undo())):
        referee.play(Turn(seat, move))
    basket = scene_of(referee).zone("basket")
    assert ([piece.label for piece in basket], basket.size) == (["hay"], 4)


@pytest.mark.parametrize("raise_over", ["any", "highest"])
def test_a_product_that_no_bid_can_take_shows_what_is_truly_in_the_way(raise_over):
    def products(bids, money):
        referee = deal("auction", 3, first=0, raise_over=raise_over)
        set_up(referee, products=(24, 15, 6), bids=bids, money=(money, 60, 60))
        return scene_of(referee).zone("products").pieces

    kinds = set()
    for bids in ((0, 0, 0), (0, 1, 0), (0, 4, 5), (0, 3, 9), (2, 4, 5), (2, 4, 9), (4, 2, 9)):
        for rank, product in enumerate(products(bids, 6)):
            held = bids[0] and rank == sum(bid > bids[0] for bid in bids)
            assert bool(product.obstacle) == bool(product.why_not) == (not (product.move or held))
            if obstacle := product.obstacle:
                kinds.add(obstacle.kind)
                enough = 6 + obstacle.number
                assert products(bids, enough - 1)[rank].move is None
                richer = products(bids, enough if obstacle.number else 60)[rank]
                assert bool(richer.move) == (obstacle.kind == "money")
    assert kinds == {"money", "blocked", "surpassed"}


def test_a_forfeited_seats_cockatoo_is_no_prize():
    card, shops = Customer(("cockatoo",), 10**6), (("cockatoo",), ())
    position = {"stage": "customers", "customer": card, "drawer": 0, "to_move": (0,)}
    referee = set_up(deal("petshop"), shops=shops, forfeited=(0,), **position)
    scene = beats_of(referee, Turn(0, Sell()))[-1].scene()
    assert scene.zone("prize") is None
    assert [(seat.won, seat.place) for seat in scene.seats] == [(False, 2), (True, 1)]


def test_the_score_sheet_has_each_products_price_and_cheque():
    referee = set_up(deal("auction", 2), sheet=((Entry(6, 17, 85), Entry(22, 31)), ()))
    ana, _soren = description_of("auction").pages[0].sheets(known(referee))
    assert [(row.heading, *row.cells) for row in ana.rows[:2]] == [
        ("6 (mug)", 17, 85),
        ("22 (car)", 31, None),
    ]


def test_worth_is_kept_through_buying_and_ends_at_the_totals():
    worth, referee = description_of("auction").worth, deal("auction", 3, challenges=True)
    assert worth(played_until(referee, lambda view: view.stage == "selling").public) == (60,) * 3
    assert worth(played_out(referee).public) == referee.public.result.totals


# The board's queue


@pytest.fixture
async def queue():
    """A watched board, whose beats are named by their one sentence and last a long time."""
    table, told = known(deal("auction", first=0)), []
    state = SimpleNamespace(pace=1, decision=table.prompt, halted=False)
    board = Board(state, lambda beat: told.append(beat.sentences[0].text))
    board.watch(lambda _beat: None)

    def beat(name, *, holds=False, seconds=600):
        shown = evolve(table, happening=table.events, prompt=None) if holds else table
        return Beat(shown, (Sentence(name, None),), seconds)

    yield board, beat, told
    board.clear()


async def test_nothing_is_told_or_offered_until_a_held_beat_is_over(queue):
    board, beat, told = queue
    board.add([beat("reveal", holds=True), beat("cheques")])
    board.add([beat("pick")])
    assert (told, board.prompt, board.settled) == (["reveal"], None, False)
    board.hurry()
    assert (told, board.settled, board.progress) == (["reveal", "cheques", "pick"], True, 1)
    assert board.prompt


async def test_beats_follow_one_another_by_themselves(queue):
    board, beat, told = queue
    board.add([beat("reveal", holds=True, seconds=0.001), beat("cheques", seconds=0.001)])
    await eventually(lambda: board.settled)
    assert told == ["reveal", "cheques"]


async def test_a_beat_that_does_not_hold_is_cut_short_by_the_next_move(queue):
    board, beat, told = queue
    board.add([beat("bid")])
    board.add([beat("raise")])
    assert (told, board.settled) == (["bid", "raise"], False)


async def test_a_board_that_is_far_behind_passes_beats_over_and_still_tells_them(queue):
    board, beat, told = queue
    board.add([beat(str(n), holds=n < 11) for n in range(12)])
    assert told == ["0", "1", "2", "3", "4"]


async def test_a_step_that_is_not_live_is_shown_at_once(queue):
    board, beat, told = queue
    board.add([beat("reveal", holds=True), beat("cheques")])
    board.add([beat("back again")], live=False)
    assert (told[-1], board.settled) == ("back again", True)


# The board at a table


async def test_the_chosen_move_outlasts_others_moves_but_not_its_prompt(room):
    ana, bo = await room.family("petshop")
    board = ana.presenter.board
    board.select(Buy("hay"))
    await bo.play(Buy("hay"))
    await ana.hears("Bo buys")
    assert board.scene.choice.chosen.move == Buy("hay")
    await ana.play(Buy("hay"))
    assert board.scene.choice.chosen.move == board.scene.choice.default != Buy("hay")


async def test_a_lifted_tile_is_put_in_the_next_field_touched_and_others_see_the_gap(room):
    ana, bo = await room.family("petshop")
    board = ana.presenter.board
    assert [board.touch(place) for place in (9, 0, 0, 0, 99)] == [None] * 5
    assert (board.touch(0), board.scene.lifted) == (None, 0)
    ana.presenter.play(board.touch(3))
    await bo.hears("Ana rearranges")
    seen = bo.presenter.board.scene.zone("shop 0").pieces
    assert [piece and piece.label for piece in seen] == [None, "bird food", None, "fish food"]
    assert board.scene.lifted is None


async def test_nothing_is_offered_at_a_paused_table(room):
    ana, _bo = await room.family()
    assert ana.presenter.board.scene.choice
    ana.do("pause")
    await eventually(lambda: ana.presenter.board.scene.choice is None)


async def test_a_shared_device_hides_a_secret_once_its_player_has_decided(room):
    ana, bo = await room.family()
    while ana.state.view.stage == "buying":
        mover = (ana, bo)[ana.state.view.to_move[0]]
        await eventually(lambda mover=mover: mover.state.decision)
        await mover.play(mover.presenter.board.scene.choice.default)
        await eventually(lambda: len(ana.state.events) == len(bo.state.events))
    board = ana.presenter.board
    assert board.scene.choice.secret
    await ana.play(pick := board.scene.choice.default)
    assert board.scene.zone("picks").pieces[0].number == pick.product
    board.shared = True
    assert board.scene.zone("picks").pieces[0].number is None
    assert pick.product in [piece.number for piece in board.scene.zone("player 0")]


def test_a_player_who_sat_the_last_round_out_is_not_shown_an_older_price():
    referee = deal("auction", 4, first=0)
    referee.play(Turn(0, Bid(60)))
    played_until(referee, lambda view: view.cheques)
    notes = [scene_of(referee).zone(f"player {seat}").note for seat in range(4)]
    assert "paid" not in notes[0]
    assert any("paid" in note for note in notes)
