"""What the board does with keys and clicks, in any game."""

import pytest
from attrs import evolve
from textual.events import Click, MouseUp

from marketday.screens.tui.widgets.theme import LIGHT
from marketday_protocol.games.auction import Bid, Pick
from marketday_protocol.games.petshop import Buy, Done, Rearrange, Sell
from marketday_protocol.model import Pass
from tests.support.boards import bench, place_of, set_up, shows
from tests.support.odd_packs import ODD_PACKS
from tests.support.playing import deal
from tests.support.positions import bidding, selling, serving

MY_SHOP = 14
"""The row at which the viewer's shop begins."""
GAMES = ("petshop", "auction")


async def hold_enter(table, delay):
    """The repeats of a key that is still down."""
    await table.press("enter", after=delay)
    await table.press(*["enter"] * 40, after=0.09)


@pytest.mark.parametrize("delay", [0.05, 0.25, 0.66])
async def test_a_doubled_or_held_enter_buys_one_tile(delay):
    async with bench(deal("petshop")) as table:
        await table.press("down", "down", "down", "enter")
        table.play_chosen()
        await hold_enter(table, delay)
        assert table.moves == [Buy("hay")]
        await table.press("enter")
        assert table.moves == [Buy("hay")] * 2


async def test_an_enter_held_since_a_pass_makes_no_opening_bid():
    async with bench(set_up(deal("auction", first=1), bids=(1, 2), to_move=(0,))) as table:
        await table.press("enter")
        table.play_chosen()
        assert shows("► Bid A$ 1", table.lines)
        await hold_enter(table, 0.5)
        assert table.moves == [Pass()]


async def test_an_enter_pressed_as_the_prompt_appears_makes_no_bid():
    async with bench(deal("auction", first=1)) as table:
        await table.press("4", "enter")
        table.now += 60
        table.play(1, Bid(9))
        await table.press("enter", after=0.1)
        assert table.moves == []


async def test_a_player_who_moves_the_highlight_is_never_held_back():
    async with bench(deal("petshop")) as table:
        for _ in range(3):
            await table.press("down", "enter", after=0.01)
            table.play_chosen()
        assert table.moves == [Buy("fish_food"), Buy("bird_food"), Buy("hay")]


async def test_a_highlight_left_on_a_tile_buys_nothing_in_the_next_round():
    referee = deal("petshop")
    async with bench(referee) as table:
        await table.press("down")
        while referee.public.round == 1:
            seat = referee.public.to_move[0]
            table.play(seat, referee.prompt(seat).legal[-1])
        await table.press("enter")
        assert table.moves == [Done()]


@pytest.mark.parametrize("game", GAMES)
async def test_the_screen_keeps_its_keys_and_a_replay_its_arrows(game):
    own, arrows = (
        ["question_mark", *"hcvafpmlq", "escape"],
        ["left", "right", "up", "down", "space"],
    )
    for seat, keys in ((0, own), (None, own + arrows)):
        async with bench(deal(game, first=0), seat) as table:
            await table.press(*keys)
            assert table.unused == keys


@pytest.mark.parametrize(
    ("keys", "move"),
    [
        ((), Pass()),
        (("up", "up"), Bid(10)),
        (("pageup",), Bid(12)),
        (("1", "1"), Bid(11)),
        (("8", "3", "backspace"), Bid(8)),
        (("8", "backspace"), Pass()),
        (("9", "right"), Bid(10)),
        (("right", "x"), Pass()),
    ],
)
async def test_an_amount_is_typed_or_stepped_to(keys, move):
    async with bench(bidding()) as table:
        await table.press(*keys, "enter")
        assert table.moves == [move]


async def test_an_amount_that_is_not_legal_is_explained_and_not_sent():
    async with bench(bidding()) as table:
        await table.press(*"9" * 30, "enter")
        assert (table.board.status, table.moves) == ("You have only A$ 12.", [])


async def test_a_list_says_why_a_piece_is_not_on_offer():
    async with bench(deal("petshop")) as table:
        await table.press("up", "enter")
        assert (table.board.status, table.moves) == ("You need 450 kr more for it.", [])


async def test_the_arrows_reach_every_tile_of_the_largest_pack():
    referee = deal("petshop", 4, pack=ODD_PACKS["big shop"])
    async with bench(referee) as table:
        for tile in referee.public.pack.tiles:
            await table.press("down")
            assert shows(f"► {tile.id} ", table.lines)


async def test_left_and_right_cross_the_columns_of_a_list():
    async with bench(deal("petshop")) as table:
        await table.press("down", "down", "right", "enter")
        assert table.moves == [Buy("hamster")]


@pytest.mark.parametrize(
    ("position", "move"),
    [
        (lambda: serving(("hay",)), Sell()),
        (lambda: serving(("hay", "hay")), Pass()),
        (lambda: serving(("hay",), may_decline=True), Pass()),
    ],
)
async def test_the_arrows_choose_among_the_buttons_that_there_are(position, move):
    async with bench(position()) as table:
        await table.press("right", "enter")
        assert table.moves == [move]


async def test_a_hint_moves_the_highlight():
    async with bench(deal("petshop")) as table:
        table.board.choose(Buy("rabbit"))
        await table.press("enter", after=0)
        assert table.moves == [Buy("rabbit")]


async def test_the_mouse_chooses_an_amount_and_bids_it():
    async with bench(bidding()) as table:
        await table.click("11", top=15)
        await table.click("Bid A$ 11")
        assert table.moves == [Bid(11)]


async def test_one_click_chooses_a_piece_and_the_next_plays_it():
    async with bench(selling()) as table:
        await table.click("guitar")
        assert table.moves == []
        await table.click("guitar")
        assert table.moves == [Pick(15)]


async def test_a_third_click_buys_no_second_tile():
    async with bench(deal("petshop")) as table:
        await table.click("budgie")
        await table.click("budgie", after=0.1)
        table.play_chosen()
        await table.click("budgie", after=0.1)
        await table.click("Done")
        assert table.moves == [Buy("budgie"), Done()]


async def test_keys_arrange_a_zone():
    async with bench(deal("petshop")) as table:
        x, y = place_of("fish food", table.lines[MY_SHOP:])
        await table.press("r", "enter", "right", "down", "enter", "escape", "escape")
        assert (table.moves, table.unused) == ([Rearrange(0, 5)], ["escape"])
        table.play_chosen()
        new_x, new_y = place_of("fish food", table.lines[MY_SHOP:])
        assert (new_x > x, new_y) == (True, y + 1)


async def test_clicks_and_drags_arrange_a_zone():
    async with bench(deal("petshop")) as table:
        await table.click("fish food", top=MY_SHOP)
        await table.click("bird food", top=MY_SHOP)
        x, y = place_of("bird food", table.lines[MY_SHOP:])
        await table.pilot.mouse_down(offset=(x, y + MY_SHOP))
        # The pilot's click would press the button again.
        await table.pilot._post_mouse_events([MouseUp, Click], offset=(x, y + MY_SHOP + 2))
        assert table.moves == [Rearrange(0, 1), Rearrange(1, 3)]


@pytest.mark.parametrize(("seat", "closing"), [(0, "enter"), (None, "b")])
async def test_a_page_of_sheets_opens_on_its_key_and_closes_without_a_move(seat, closing):
    async with bench(serving(("hay",)), seat) as table:
        await table.press("b")
        shown = [strip.text for strip in table.screen._compositor.render_strips()]
        assert any("cockatoo" in line and "500 kr" in line for line in shown)
        await table.press(closing)
        assert (len(table.screen_stack), table.moves) == (1, [])


@pytest.mark.parametrize("game", GAMES)
async def test_seats_show_who_is_away_and_the_time_left(game):
    async with bench(deal(game, 2, first=0), seat=None) as table:
        scene = table.source.scene
        seats = evolve(scene.seats[0], seconds=64.2), evolve(scene.seats[1], note="away")
        table.source.scene = evolve(scene, seats=seats)
        table.board.update()
        assert shows("1:05", table.lines)
        assert shows("away", table.lines)


@pytest.mark.parametrize("game", GAMES)
async def test_a_window_that_is_too_small_says_so_and_takes_no_move(game):
    async with bench(deal(game, first=0)) as table:
        before = table.lines
        await table.pilot.resize_terminal(40, 9)
        await table.press("enter")
        assert shows("Make the window larger.", table.lines)
        assert table.moves == []
        await table.pilot.resize_terminal(80, 20)
        assert table.lines == before


@pytest.mark.parametrize("game", GAMES)
async def test_without_colour_the_highlight_is_reversed_and_marked(game, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with bench(deal(game, first=0)) as table:
        segments = [segment for y in range(20) for segment in table.board.render_line(y)]
    assert any("►" in segment.text and segment.style.reverse for segment in segments)
    assert len({segment.style.bgcolor for segment in segments}) == 1


async def test_the_board_follows_the_theme():
    async with bench(deal("auction")) as table:
        table.theme = LIGHT.name
        felt = next(iter(table.board.render_line(0))).style.bgcolor
        assert felt.triplet.hex == LIGHT.variables["felt"]
