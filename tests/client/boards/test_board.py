"""What both boards promise the screen and the player."""

import asyncio
from unittest.mock import patch

import pytest

from marketday.screens.tui.widgets.theme import LIGHT
from marketday_protocol.games.auction import Bid
from marketday_protocol.games.petshop import Buy, Done
from marketday_protocol.model import Pass
from marketday_protocol.notices import Occupant
from marketday_protocol.record import Turn
from tests.support.boards import bench, set_up, shows
from tests.support.playing import deal

GAMES = ("petshop", "auction")


async def hold_enter(table, delay):
    """The repeats of a key that is still down."""
    await table.press("enter", after=delay)
    await table.press(*["enter"] * 40, after=0.09)


@pytest.mark.parametrize("delay", [0.05, 0.25, 0.66])
async def test_a_doubled_or_held_enter_buys_one_tile(delay):
    async with bench(deal("petshop")) as table:
        await table.press("down", "down", "down", "enter")
        await table.play_chosen()
        await hold_enter(table, delay)
        assert table.moves == [Buy("hay")]
        await table.press("enter")
        assert table.moves == [Buy("hay")] * 2


async def test_an_enter_held_since_a_pass_makes_no_opening_bid():
    async with bench(set_up(deal("auction", first=1), bids=(1, 2), to_move=(0,))) as table:
        await table.press("enter")
        await table.play_chosen()
        assert shows("► Bid A$ 1", table.lines)
        await hold_enter(table, 0.5)
        assert table.moves == [Pass()]


async def test_an_enter_pressed_as_the_prompt_appears_makes_no_bid():
    async with bench(deal("auction", first=1)) as table:
        await table.press("4", "enter")
        table.now += 60
        await table.play(1, Bid(9))
        await table.press("enter", after=0.1)
        assert table.moves == []


async def test_a_player_who_moves_the_highlight_is_never_held_back():
    async with bench(deal("petshop")) as table:
        for _ in range(3):
            await table.press("down", "enter", after=0.01)
            await table.play_chosen()
        assert table.moves == [Buy("fish_food"), Buy("bird_food"), Buy("hay")]


async def test_a_highlight_left_on_a_tile_buys_nothing_in_the_next_round():
    referee = deal("petshop")
    async with bench(referee) as table:
        await table.press("down")
        while referee.public.round == 1:
            seat = referee.public.to_move[0]
            await table.play(seat, referee.prompt(seat).legal[-1])
        await table.press("enter")
        assert table.moves == [Done()]


async def test_a_prompt_is_answered_once_unless_the_move_is_refused():
    async with bench(deal("auction", first=0)) as table:
        await table.press("enter")
        table.offer()
        await table.press("enter")
        assert table.chosen == [(Bid(1), 1)]
        table.board.reopen()
        await table.press("enter")
        assert table.chosen == [(Bid(1), 1)] * 2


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


@pytest.mark.parametrize(("game", "key"), [("petshop", "r"), ("auction", "s")])
async def test_escape_closes_what_the_board_has_open_before_it_opens_the_menu(game, key):
    async with bench(deal(game, first=0)) as table:
        before = table.lines
        await table.press(key)
        assert table.lines != before
        await table.press("escape", "escape")
        assert (table.lines, table.unused) == (before, ["escape"])


async def test_a_step_keeps_to_its_seconds():
    async with bench(deal("auction", first=0)) as table:
        start = table.now
        assert await table.play(0, Bid(3), seconds=0.1)
        assert table.now - start == pytest.approx(0.1)
        assert await table.play(1, Bid(4), seconds=0) == []


@pytest.mark.parametrize("overtaken", [False, True])
async def test_a_cancelled_step_loses_nothing(overtaken):
    referee, acting = deal("auction", first=0), asyncio.Event()

    async def for_ever(_seconds):
        acting.set()
        await asyncio.Future()

    async with bench(referee) as table:
        step = referee.play(Turn(0, Bid(3)))
        with patch("marketday.screens.tui.boards.board.sleep", for_ever):
            task = asyncio.create_task(table.board.play_step(step, referee.view(0), 1))
            await acting.wait()
        task.cancel()
        if overtaken:
            await table.play(1, Bid(4))
        await asyncio.wait([task])
        assert table.board.view == referee.view(0)
        assert table.board.scene.history == tuple(referee.events())
        assert table.board.scene.act is None


@pytest.mark.parametrize("game", GAMES)
async def test_seats_show_who_is_away_and_the_time_left(game):
    def occupant(kind="person", connected=True, auto="off", stand_in=False):
        return Occupant("", kind, connected, auto, stand_in, left_out=False)

    async with bench(deal(game, 4, first=0), seat=None) as table:
        away = occupant(connected=False)
        stood_in = occupant(connected=False, stand_in=True)
        seats = [occupant(auto="all"), away, occupant("house"), stood_in]
        table.board.show_seats(table.board.scene.names, seats, [64.2, None, None, None])
        for words in ("auto", "away", "bot", "stand-in", "1:05"):
            assert shows(words, table.lines)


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
