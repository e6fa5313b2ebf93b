"""Sums in the full-screen client."""

from marketday_protocol.games.auction import Bid
from tests.support.screens import with_soren
from tests.support.sessions import my_turn


async def test_a_sum_can_be_put_aside_and_shows_its_working(server):
    async with with_soren(server, sums=True) as (me, soren):
        await me.press("7", "enter")
        soren.play(Bid(8), (await my_turn(soren)).prompt.id)
        await me.sees("raise your bid")
        await me.press("x")
        await me.sees("60 − 7 = _")
        await me.press("escape")
        await me.sees("= your sum")
        assert "A$ 53" not in me.text
        await me.press("equals_sign", "5", "4", "enter")
        await me.sees("That makes A$ 53: [ 50 ] (2) (1)")
        await me.press("enter")
        await me.sees("Søren's turn")
        assert "A$ 53" in me.text


async def test_a_shop_is_drawn_without_its_money(server):
    async with with_soren(server, "petshop") as (me, _soren):
        me.app.presenter.board.unsolved = 50
        me.screen.redraw()
        await me.until(lambda: me.text.count(" 50 kr ") == 1 and " ? " in me.text)
