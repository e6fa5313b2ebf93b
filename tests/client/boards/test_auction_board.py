from random import Random

import pytest

from marketday.presenter.description import description_of
from marketday_protocol.games.auction import Bid, Entry, Pick
from marketday_protocol.model import Pass
from tests.support.boards import bench, place_of, played_until, set_up, shows
from tests.support.playing import NAMES, deal, played_out, steady_turn

FELT = 10
"""The rows that the felt takes."""
COLUMN = 13
HANDS = ((3, 15), (24, 1), (20, 2), (6, 4), (22, 5), (17, 7))
PICKED = ("guitar", "house", "piano", "mug", "car", "bicycle")


def bidding(bids=(5, 7, 9), money=12):
    referee = deal("auction", 3, first=0)
    return set_up(referee, products=(24, 15, 6), bids=bids, money=(money, 60, 60))


def selling():
    referee = played_until(deal("auction", 6), lambda view: view.stage == "selling")
    sheet = tuple(tuple(Entry(product, 1) for product in hand) for hand in HANDS)
    return set_up(referee, sheet=sheet, cheques=(120, 100, 80, 60, 40, 20))


def column_of(words, lines, width=COLUMN):
    return (place_of(words, lines[1:FELT])[0] + len(words) // 2 - 1) // width


async def test_arrows_and_enter_play_a_whole_game():
    referee, rng = deal("auction", 6, challenges=True), Random(0)
    async with bench(referee) as table:
        while not referee.public.result:
            turn = steady_turn(referee, rng)
            if turn.seat == 0:
                in_order = sorted(referee.prompt(0).moves(), key=lambda move: move != Pass())
                await table.press(*["right"] * in_order.index(turn.move), "enter")
                assert table.chosen[-1] == (turn.move, referee.prompt(0).id)
            await table.play(turn.seat, turn.move)
        assert shows("Winner", table.lines)


async def test_each_bid_stands_under_the_product_that_it_would_take():
    def under(lines):
        products = {place_of(name, lines)[0]: name for name in ("house", "guitar", "mug")}
        plates = (place_of(name, lines[:FELT])[0] for name in NAMES[:3])
        return [products[min(products, key=lambda x: abs(x - plate))] for plate in plates]

    async with bench(bidding()) as table:
        assert under(table.lines) == ["mug", "guitar", "house"]
        await table.press("8")
        assert shows("would take 15 (guitar)", table.lines)
        await table.play(0, Bid(8), seconds=1)
        assert under(table.lines) == ["guitar", "mug", "house"]


@pytest.mark.parametrize(
    ("keys", "move"),
    [
        ((), Pass()),
        (("right",), Bid(8)),
        (("up", "up"), Bid(10)),
        (("right", "left"), Pass()),
        (("pageup",), Bid(12)),
        (("1", "1"), Bid(11)),
        (("8", "3", "backspace"), Bid(8)),
        (("8", "backspace"), Pass()),
        (("9", "right"), Bid(10)),
    ],
)
async def test_bids_are_typed_or_stepped_through_the_legal_amounts(keys, move):
    async with bench(bidding()) as table:
        await table.press(*keys, "enter")
        assert table.moves == [move]


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("9", "A$ 9 has already been bid."),
        ("0", "Bid at least A$ 8."),
        ("9" * 30, "You have only A$ 12."),
    ],
)
async def test_an_amount_that_is_not_legal_is_explained_and_not_sent(typed, reason):
    async with bench(bidding()) as table:
        await table.press(*typed, "enter")
        assert (table.board.instruction, table.moves) == (reason, [])


async def test_the_mouse_chooses_an_amount_and_bids_it():
    async with bench(bidding()) as table:
        await table.click("11", top=15)
        await table.click("Bid A$ 11")
        assert table.moves == [Bid(11)]


async def test_one_click_chooses_a_product_and_the_next_puts_it_down():
    async with bench(selling()) as table:
        await table.click("guitar")
        assert table.moves == []
        await table.click("guitar")
        assert table.moves == [Pick(15)]


async def test_picks_land_face_down_and_only_their_owner_is_reminded():
    async with bench(selling()) as table:
        frames = await table.play(1, Pick(24), seconds=1)
        rows = [place_of("◊", frame)[1] for frame in frames]
        assert rows == sorted(rows, reverse=True)
        assert rows[0] > rows[-1]
        assert column_of("◊", table.lines) == 1
        assert not any(shows("house", frame) for frame in frames)
        await table.play(0, Pick(15))
        assert shows("15 guitar", table.lines[:FELT])


async def test_the_picks_turn_over_together_and_then_meet_their_cheques():
    async with bench(selling(), seat=0) as table:
        for seat in range(5):
            await table.play(seat, Pick(max(HANDS[seat])))
        frames = await table.play(5, Pick(17), seconds=9)
        after = table.lines
    others = PICKED[1:]
    turned = next(n for n, frame in enumerate(frames) if any(shows(name, frame) for name in others))
    assert any(shows("◊", frame) for frame in frames[:turned])
    assert [column_of(name, frames[turned]) for name in PICKED] == list(range(6))
    met = next(frame for frame in frames if shows("▼", frame))
    assert [column_of(name, met) for name in PICKED] == [4, 0, 2, 5, 1, 3]
    assert [column_of(name, met[:4]) for name in NAMES[:6]] == [4, 0, 2, 5, 1, 3]
    assert shows("15 → A$ 40", after)


async def test_challenges_are_turned_up_one_by_one():
    referee, rng = deal("auction", 2, challenges=True), Random(0)
    played_until(
        referee,
        lambda v: v.stage == "selling" and len(v.hand(0) + v.hand(1)) <= 2 and len(v.to_move) == 1,
    )
    async with bench(referee) as table:
        turn = steady_turn(referee, rng)
        frames = await table.play(turn.seat, turn.move, seconds=2)
    amounts = [
        f"{'-' if c.amount < 0 else '+'}A$ {abs(c.amount)}" for c in referee.public.challenges
    ]
    seen = [tuple(shows(amount, frame) for amount in amounts) for frame in frames]
    assert list(dict.fromkeys(seen)) == [(False, False), (True, False), (True, True)]


async def test_the_score_sheet_has_price_and_cheque_under_each_product():
    referee = set_up(deal("auction", 2), sheet=((Entry(6, 17, 85), Entry(22, 31)), ()))
    async with bench(referee) as table:
        await table.press("s")
        x, y = place_of("6 mug", table.lines)
        assert [line[x : x + 5].strip() for line in table.lines[y + 1 : y + 3]] == ["17", "85"]
        await table.press("s")
        assert not shows("Score sheet", table.lines)


async def test_a_long_score_sheet_scrolls():
    referee = played_out(deal("auction", 6, challenges=True))
    async with bench(referee) as table:
        await table.press("s")
        assert not shows("Dev", table.lines)
        await table.press("pagedown")
        assert shows("Dev", table.lines)


def test_worth_is_kept_through_buying_and_ends_at_the_totals():
    worth, referee = description_of("auction").worth, deal("auction", 3, challenges=True)
    assert worth(played_until(referee, lambda view: view.stage == "selling").public) == (60,) * 3
    assert worth(played_out(referee).public) == referee.public.result.totals
