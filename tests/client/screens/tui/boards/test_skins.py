"""How our two games look, and how their pieces move."""

from math import atan2, pi, tau
from random import Random

import pytest

from marketday_protocol.games.auction import Bid, Pick
from marketday_protocol.games.petshop import Customer, Sell
from marketday_protocol.model import Pass
from tests.support.boards import bench, place_of, played_until, set_up, shows
from tests.support.playing import NAMES, deal, steady_turn
from tests.support.positions import HANDS, bidding, selling, serving

FELT, MY_SHOP = 10, 14
"""The rows that the Auction's felt takes, and the row at which the viewer's shop begins."""
COLUMN = 13
PICKED = ("guitar", "house", "piano", "mug", "car", "bicycle")


def column_of(words, lines, width=COLUMN):
    return (place_of(words, lines[1:FELT])[0] + len(words) // 2 - 1) // width


async def test_each_bid_stands_under_the_product_that_it_would_take():
    def under(lines):
        products = {place_of(name, lines)[0]: name for name in ("house", "guitar", "mug")}
        plates = (place_of(name, lines[:FELT])[0] for name in NAMES[:3])
        return [products[min(products, key=lambda x: abs(x - plate))] for plate in plates]

    async with bench(bidding()) as table:
        assert under(table.lines) == ["mug", "guitar", "house"]
        await table.press("8")
        assert shows("would take 15 (guitar)", table.lines)
        table.play(0, Bid(8), frames=20)
        assert under(table.lines) == ["guitar", "mug", "house"]


async def test_picks_land_face_down_and_only_their_owner_is_reminded():
    async with bench(selling()) as table:
        frames = table.play(1, Pick(24), frames=20)
        rows = [place_of("◊", frame)[1] for frame in frames]
        assert rows == sorted(rows, reverse=True)
        assert rows[0] > rows[-1]
        assert column_of("◊", table.lines) == 1
        assert not any(shows("house", frame) for frame in frames)
        table.play(0, Pick(15))
        assert shows("15 guitar", table.lines[:FELT])


async def test_the_picks_turn_over_together_and_then_meet_their_cheques():
    async with bench(selling(), seat=0) as table:
        for seat in range(5):
            table.play(seat, Pick(max(HANDS[seat])))
        frames = table.play(5, Pick(17), frames=20)[:20]
        after = table.lines
    others = PICKED[1:]
    turned = next(n for n, frame in enumerate(frames) if any(shows(name, frame) for name in others))
    assert any(shows("◊", frame) for frame in frames[:turned])
    assert [column_of(name, frames[turned]) for name in PICKED] == list(range(6))
    met = next(frame for frame in frames if shows("▼", frame))
    assert [column_of(name, met) for name in PICKED] == [4, 0, 2, 5, 1, 3]
    assert [column_of(name, met[:4]) for name in NAMES[:6]] == [4, 0, 2, 5, 1, 3]
    assert shows("got A$ 40", after)


async def test_challenges_are_turned_up_one_by_one():
    referee, rng = deal("auction", 2, challenges=True), Random(0)
    played_until(
        referee,
        lambda v: v.stage == "selling" and len(v.hand(0) + v.hand(1)) <= 2 and len(v.to_move) == 1,
    )
    async with bench(referee) as table:
        turn = steady_turn(referee, rng)
        frames = table.play(turn.seat, turn.move, frames=20)
    amounts = [
        f"{'-' if c.amount < 0 else '+'}A$ {abs(c.amount)}" for c in referee.public.challenges
    ]
    seen = [tuple(shows(amount, frame) for amount in amounts) for frame in frames]
    assert list(dict.fromkeys(seen)) == [(False, False), (True, False), (True, True)]


def side_of(x, y):
    return ("top" if y < 8 else "bottom", "left" if x < 30 else "right")


async def test_the_shops_stand_clockwise_from_the_viewer():
    async with bench(deal("petshop", 4), seat=2) as table:
        sides = [side_of(*place_of(NAMES[seat % 4], table.lines)) for seat in range(2, 6)]
    assert sides == [("bottom", "left"), ("top", "left"), ("top", "right"), ("bottom", "right")]


async def test_the_price_list_says_why_a_tile_is_off_and_who_wants_it():
    referee = set_up(deal("petshop"), shops=(("hay", "hay"), ()), stock=(0, *[8] * 15))
    async with bench(referee) as table:
        for words in (" 5 (sold out)", " 5 (have 2)", " 70 (too dear)"):
            assert shows(words, table.lines)
        await table.press("down")
        assert shows("15; 20; 35 with bird food; 35 for two; 55 with goldfish", table.lines)


@pytest.mark.parametrize(("height", "shades"), [(20, 2), (31, 1), (36, 1)])
async def test_tiles_of_a_kind_differ_in_shade_only_where_they_touch(height, shades):
    referee = serving(("parrot",), seats=4)
    async with bench(set_up(referee, shops=(("hay", "hay"),) * 4), size=(120, height)) as table:
        segments = [segment for y in range(height) for segment in table.board.render_line(y)]
    assert len({each.style.bgcolor for each in segments if each.text.strip() == "hay"}) == shades


async def test_the_bar_fills_toward_the_cockatoo():
    async with bench(
        set_up(deal("petshop", 4), money=(250, 0, 0, 9000), shops=((), (), ("cockatoo",), ()))
    ) as table:
        assert table.lines[-1].count("■■■■■□□□□□ cockatoo 500") == 1
        assert table.lines[-1].count("■■■■■■■■■■ cockatoo 500") == 1
        assert "■■■■■■■■■■ ✓ cockatoo" in table.lines[5]


@pytest.mark.parametrize("seats", [2, 3, 4])
async def test_the_card_travels_round_the_table_clockwise(seats):
    async with bench(serving(("parrot",), seats=seats)) as table:
        path = [place_of(" Customer ", table.lines)]
        for seat in range(seats - 1):
            frames = table.play(seat, Pass(), frames=20)
            leg = [place_of(" Customer ", frame) for frame in frames]
            assert leg[0] != path[-1], "it sets off in the first frame"
            assert len(set(leg)) > 3
            assert leg[-1] == place_of(" Customer ", table.lines)
            path += leg
        leaving = table.play(seats - 1, Pass(), frames=20)
    # Rows count downward, so a growing angle about the middle of the felt is clockwise.
    angles = [(atan2(y - 7.5, x - 34) - pi / 2) % tau for x, y in path]
    assert angles == sorted(angles)
    assert side_of(*path[-1]) == ("bottom" if seats == 4 else "top", "right")
    assert place_of("NO SALE", leaving[0])[1] == path[-1][1]


async def test_a_sale_moves_the_tile_to_the_card_and_then_coins_to_the_shop():
    async with bench(serving(("mouse",), pays=35)) as table:
        frames = [frame for frame in table.play(0, Sell(), frames=20) if shows("SOLD", frame)]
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
        table.play(0, Sell(), 1)
        assert all(shows(each, table.lines) for each in (words, "Money and tiles", "50 kr"))
        assert not shows("Sold:", table.lines)


@pytest.mark.parametrize("count", [0, 20])
async def test_the_cockatoo_is_celebrated_with_or_without_motion(count):
    async with bench(serving(("cockatoo",), pays=10**6, shop=("cockatoo",))) as table:
        frames = table.play(0, Sell(), count)
        assert len({tuple(frame) for frame in frames}) >= count
        for words in ("Ana wins!", "Sold: the cockatoo", "1,000,000 kr"):
            assert shows(words, table.lines)
