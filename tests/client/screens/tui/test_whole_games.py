import pytest

from marketday.app.services import LocalServices
from marketday.link.events import Finished
from marketday.screens.tui.home import HomeScreen
from marketday.screens.tui.replay import ReplayApp
from marketday.screens.tui.results import ResultsScreen
from marketday.screens.tui.table import TableScreen
from marketday_protocol.games import auction
from marketday_protocol.model import Event
from marketday_protocol.record import Turn
from marketday_protocol.requests import Auto, StandIn
from tests.support.playing import deal, played_out
from tests.support.screens import at_table, laptop, opened, seeded, solo, with_soren
from tests.support.sessions import play_on, until
from tests.support.tournaments import short_pack


async def play_by_arrows_and_enter(me):
    table = await at_table(me)
    for _ in range(200):
        await me.press("down", "up", "enter")
        await me.until(lambda: table.offered or table.board.view.result)
        if table.board.view.result:
            break
    await me.reaches(ResultsScreen)
    return table


async def test_arrows_and_enter_lead_from_launch_through_a_game_to_a_rematch(server):
    with seeded(server):
        async with laptop(server, name=None, options={"pace": 0}) as me:
            await me.choose("Play against bots")
            await me.press("down", "right", "down", "right", "right")
            await me.choose("Start the game")
            await me.sees("What shall the others call you?")
            await me.press("A", "enter")
            table = await play_by_arrows_and_enter(me)

            [past] = LocalServices().history()
            log = LocalServices().replay(past.record).record.log
            assert (past.game, len(past.seats)) == ("auction", 6)
            assert sum(isinstance(item, Turn) and item.seat == 0 for item in log) >= 8
            assert len(table.presenter.log) == sum(isinstance(item, Event) for item in log)
            assert "it was fair" in me.text
            await me.until(lambda: any("⠀" < sign <= "⣿" for sign in me.text))

            await me.press("enter")
            assert me.screen.has_class("-sheet"), "a late Enter must not start the rematch"
            await me.press("right", "enter")
            await me.until(lambda: isinstance(me.screen, TableScreen) and me.screen is not table)
            assert (await at_table(me)).board.view.round == 1


async def test_friends_hear_of_a_rematch_and_it_starts_when_they_are_back(server):
    async with with_soren(server, pack=short_pack()) as (me, soren):
        await me.auto()
        soren.send(Auto())
        await play_on(soren)
        soren.rematch()
        await me.sees("Søren is ready to play again.")
        await me.click("Rematch")
        table = await at_table(me)
        assert (table.state.names, table.board.view.round) == (("Ana", "Søren"), 1)


async def test_a_player_who_missed_the_end_is_offered_the_seat_and_shown_the_results(server):
    async with with_soren(server, pack=short_pack()) as (me, soren):
        await me.app.presenter.session.close()
        await me.until(lambda: not soren.table.seats[0].connected)
        soren.send(StandIn(0))
        soren.send(Auto())
        await until(soren, Finished)
    async with laptop(server) as me:
        await me.choose(f"The Auction at table {soren.table.table}")
        await me.sees("it was fair")


async def test_a_stacked_deck_is_reported(server, monkeypatch):
    def stacked(seed, pack, seats):
        monkeypatch.setattr(auction, "piles", honest)  # With which the client will check.
        return honest(b"the host's own seed", pack, seats)

    honest = auction.piles
    monkeypatch.setattr(auction, "piles", stacked)
    async with solo(server, pack=short_pack()) as me:
        await at_table(me)
        await me.auto()
        await me.sees("✗ Warning: the deal does not match")


async def test_a_record_that_cannot_be_saved_still_leaves_the_results(server, home):
    home.mkdir()
    (home / "records").write_text("in the way")
    async with solo(server, pack=short_pack()) as me:
        await at_table(me)
        await me.auto()
        await me.sees("The record could not be saved")
        await me.until(lambda: me.screen.query("SeatChart"))
        assert "Standings" in me.text


async def test_a_past_game_is_replayed_from_the_home_screen(server):
    async with solo(server, pack=short_pack()) as me:
        await at_table(me)
        await me.auto()
        await me.click("Leave")
        await me.reaches(HomeScreen)
        assert "Unfinished" not in me.text
        await me.choose("Past games")
        await me.choose("The Auction")
        await me.sees("move 0 of")


@pytest.mark.parametrize("game", ["petshop", "auction"])
async def test_a_replay_goes_forward_and_back(game, tmp_path):
    path = tmp_path / "game.jsonl"
    path.write_bytes(played_out(deal(game, 3)).record().to_bytes())
    replay = LocalServices().replay(path)
    views = [view for _, view in replay.steps]
    async with opened(ReplayApp(replay)) as me:
        await me.sees("move 0 of")
        board = me.screen.board
        await me.press("left", "right", "right", "right", "left")
        assert board.view == views[2]
        await me.press("down", "down", "up")
        assert board.view == next(view for view in views if view.round == 2)
        await me.press("end", "right")
        await me.sees("The game is over")
        await me.pilot.click("Slider", offset=(40, 0))
        await me.until(lambda: abs(me.screen.at - len(views) / 2) < len(views) / 20)
        await me.press("home", "enter")
        await me.until(lambda: me.screen.at >= 1)
        await me.press("q")
        await me.until(lambda: me.app.return_code == 0)
