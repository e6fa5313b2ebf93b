from math import atan2, pi, tau
from random import Random

import pytest
from textual.events import Click, MouseUp

from marketday_protocol.games.petshop import Buy, Customer, Done, Rearrange, Sell
from marketday_protocol.model import Pass
from tests.support.boards import bench, place_of, set_up, shows
from tests.support.odd_packs import ODD_PACKS
from tests.support.playing import NAMES, deal, steady_turn

MY_SHOP = 14
"""The row at which the viewer's shop begins."""


def buying(seats=2, **fields):
    return set_up(deal("petshop", seats, first=0), **fields)


def serving(wants, pays=55, seats=2, shop=("hay", "mouse"), **options):
    return set_up(
        deal("petshop", seats, first=0, **options),
        stage="customers",
        customer=Customer(wants, pays),
        drawer=0,
        drawn=1,
        to_move=(0,),
        shops=(shop, *[()] * (seats - 1)),
    )


def side_of(x, y):
    return ("top" if y < 8 else "bottom", "left" if x < 30 else "right")


async def test_arrows_and_enter_play_a_whole_game():
    referee, rng = deal("petshop", 2, pack=ODD_PACKS["tiny shop"]), Random(0)
    async with bench(referee) as table:
        while not referee.public.result:
            turn = steady_turn(referee, rng)
            if turn.seat == 0:
                downs = (
                    1 + referee.public.pack.places[turn.move.tile]
                    if isinstance(turn.move, Buy)
                    else 0
                )
                await table.press(*["down"] * downs, "enter")
                assert table.chosen[-1] == (turn.move, referee.prompt(0).id)
            await table.play(turn.seat, turn.move)
        assert shows("wins!", table.lines)


async def test_the_shops_stand_clockwise_from_the_viewer():
    async with bench(buying(4), seat=2) as table:
        sides = [side_of(*place_of(NAMES[seat % 4], table.lines)) for seat in range(2, 6)]
    assert sides == [("bottom", "left"), ("top", "left"), ("top", "right"), ("bottom", "right")]


async def test_the_price_list_says_why_a_tile_cannot_be_bought():
    referee = buying(shops=(("hay", "hay"), ()), stock=(0, *[8] * 15))
    async with bench(referee) as table:
        for words in (" 5 (sold out)", " 5 (have 2)", " 70 (too dear)"):
            assert shows(words, table.lines)
        await table.press("up", "enter")
        assert table.board.instruction == "Cockatoo, 500 kr. You need 450 kr more for it."
        assert table.moves == []


async def test_the_price_list_shows_every_customer_who_wants_a_tile():
    async with bench(buying()) as table:
        await table.press("down")
        assert shows("15 · 20 · 35 + bird food · 35 for two · 55 + goldfish", table.lines)


async def test_the_arrows_reach_every_tile_of_the_largest_pack():
    referee = deal("petshop", 4, pack=ODD_PACKS["big shop"])
    async with bench(referee) as table:
        for tile in referee.public.pack.tiles:
            await table.press("down")
            assert shows(f"► {tile.id} ", table.lines)


async def test_the_price_list_can_be_called_up_while_customers_come():
    async with bench(serving(("hay",))) as table:
        await table.press("b")
        assert shows("Price list", table.lines)
        await table.press("enter")
        assert shows("Customer", table.lines)
        assert table.moves == []


async def test_a_spectator_can_call_up_the_price_list_too():
    async with bench(serving(("hay",)), seat=None) as table:
        await table.press("b")
        assert shows("cockatoo  500 → 1M", table.lines)


@pytest.mark.parametrize(("height", "shades"), [(20, 2), (31, 1), (36, 1)])
async def test_tiles_of_a_kind_differ_in_shade_only_where_they_touch(height, shades):
    referee = serving(("parrot",), seats=4)
    async with bench(set_up(referee, shops=(("hay", "hay"),) * 4), size=(120, height)) as table:
        segments = [segment for y in range(height) for segment in table.board.render_line(y)]
    assert len({each.style.bgcolor for each in segments if each.text.strip() == "hay"}) == shades


async def test_the_bar_fills_toward_the_cockatoo():
    async with bench(
        buying(4, money=(250, 0, 0, 9000), shops=((), (), ("cockatoo",), ()))
    ) as table:
        assert table.lines[-1].count("■■■■■□□□□□ cockatoo 500") == 1
        assert table.lines[-1].count("■■■■■■■■■■ cockatoo 500") == 1
        assert "■■■■■■■■■■ ✓ cockatoo" in table.lines[5]


@pytest.mark.parametrize(("wants", "move"), [(("hay",), Sell()), (("hay", "hay"), Pass())])
async def test_one_key_sells_or_passes(wants, move):
    async with bench(serving(wants)) as table:
        await table.press("right", "enter")
        assert table.moves == [move]


async def test_a_shop_that_may_decline_chooses_with_the_arrows():
    async with bench(serving(("hay",), may_decline=True)) as table:
        assert shows("► Sell", table.lines)
        await table.press("right", "enter")
        assert table.moves == [Pass()]


async def test_a_hint_moves_the_highlight():
    async with bench(buying()) as table:
        table.board.suggest(Buy("rabbit"))
        await table.press("enter", after=0)
        assert table.moves == [Buy("rabbit")]


async def test_one_click_chooses_a_tile_and_the_next_buys_it():
    async with bench(buying()) as table:
        await table.click("budgie")
        assert table.moves == []
        await table.click("budgie", after=0.1)
        await table.play_chosen()
        await table.click("budgie", after=0.1)
        await table.click("Done")
        assert table.moves == [Buy("budgie"), Done()]


async def test_keys_arrange_the_shop():
    async with bench(buying()) as table:
        x, y = place_of("fish food", table.lines[MY_SHOP:])
        await table.press("r", "enter", "right", "down", "enter", "r")
        assert table.chosen == [(Rearrange(0, 5), None)]
        await table.play_chosen()
        new_x, new_y = place_of("fish food", table.lines[MY_SHOP:])
        assert (new_x > x, new_y) == (True, y + 1)


async def test_clicks_and_drags_arrange_the_shop():
    async with bench(buying()) as table:
        await table.click("fish food", top=MY_SHOP)
        await table.click("bird food", top=MY_SHOP)
        x, y = place_of("bird food", table.lines[MY_SHOP:])
        await table.pilot.mouse_down(offset=(x, y + MY_SHOP))
        # The pilot's click would press the button again.
        await table.pilot._post_mouse_events([MouseUp, Click], offset=(x, y + MY_SHOP + 2))
        assert table.moves == [Rearrange(0, 1), Rearrange(1, 3)]


@pytest.mark.parametrize("seats", [2, 3, 4])
async def test_the_card_travels_round_the_table_clockwise(seats):
    async with bench(serving(("parrot",), seats=seats)) as table:
        path = [place_of(" Customer ", table.lines)]
        for seat in range(seats - 1):
            frames = await table.play(seat, Pass(), seconds=1)
            leg = [place_of(" Customer ", frame) for frame in frames]
            assert leg[0] != path[-1], "it sets off in the first frame"
            assert len(set(leg)) > 3
            assert leg[-1] == place_of(" Customer ", table.lines)
            path += leg
        leaving = await table.play(seats - 1, Pass(), seconds=1)
    # Rows count downward, so a growing angle about the middle of the felt is clockwise.
    angles = [(atan2(y - 7.5, x - 34) - pi / 2) % tau for x, y in path]
    assert angles == sorted(angles)
    assert side_of(*path[-1]) == ("bottom" if seats == 4 else "top", "right")
    assert place_of("NO SALE", leaving[0])[1] == path[-1][1]


async def test_a_sale_moves_the_tile_to_the_card_and_then_coins_to_the_shop():
    async with bench(serving(("mouse",), pays=35)) as table:
        frames = [frame for frame in await table.play(0, Sell(), seconds=9) if shows("SOLD", frame)]
    lowest_mouse = [max(y for y, line in enumerate(f) if "mouse" in line) for f in frames[:10]]
    assert lowest_mouse == sorted(lowest_mouse, reverse=True)
    assert lowest_mouse[0] > MY_SHOP > lowest_mouse[-1]
    coins = ["".join(frame).count("●") for frame in frames]
    assert coins[0] == coins[-1] < max(coins)
    assert "50 kr" in frames[0][MY_SHOP]
    assert "85 kr" in frames[-1][MY_SHOP]


@pytest.mark.parametrize(("seats", "words"), [(2, "Søren wins!"), (3, "Søren and María share")])
async def test_a_forfeited_seats_cockatoo_is_not_celebrated(seats, words):
    card = Customer(("cockatoo",), 10**6)
    shops = (("cockatoo",), *[()] * (seats - 1))
    position = {"stage": "customers", "customer": card, "drawer": 0, "to_move": (0,)}
    referee = set_up(deal("petshop", seats), shops=shops, forfeited=(0,), **position)
    async with bench(referee, seat=1) as table:
        await table.play(0, Sell(), 1)
        assert all(shows(each, table.lines) for each in (words, "Money and tiles", "50 kr"))
        assert not shows("Sold:", table.lines)


@pytest.mark.parametrize("seconds", [0, 1])
async def test_the_cockatoo_is_celebrated_with_or_without_motion(seconds):
    async with bench(serving(("cockatoo",), pays=10**6, shop=("cockatoo",))) as table:
        frames = await table.play(0, Sell(), seconds)
        assert len({tuple(frame) for frame in frames}) >= 20 * seconds
        for words in ("Ana wins!", "Sold: the cockatoo", "1,000,000 kr"):
            assert shows(words, table.lines)
