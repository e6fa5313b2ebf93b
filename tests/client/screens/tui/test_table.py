import asyncio
import re
from unittest.mock import Mock

import pytest
from attrs import evolve

from marketday.link.store import FolderStore
from marketday.presenter.beats import Beat, Sentence
from marketday.screens.tui.table import TableScreen
from marketday_protocol.games.auction import Bid, BidMade
from marketday_protocol.model import Propose
from marketday_protocol.requests import Auto, Chat, Open
from tests.support.relay import Relay
from tests.support.screens import at_table, friend, laptop, person, solo, with_soren
from tests.support.sessions import my_turn
from tests.support.tournaments import short_pack


async def bid(me, amount):
    await me.type(str(amount))
    await me.press("enter")


async def test_the_board_has_all_but_four_rows_and_shares_any_more_room(server):
    async with with_soren(server) as (me, soren):
        assert me.screen.board.size == (80, 20)
        assert me.lines[22].startswith(" ▶ Your turn")
        soren.send(Chat("good luck"))
        await me.until(lambda: "Søren: good luck" in me.lines[21])
        for size in [(120, 40), (160, 30), (20, 6), (120, 45)]:
            await me.pilot.resize_terminal(*size)
        await me.until(lambda: me.text.count("Søren: good luck") == 2)
        await me.pilot.resize_terminal(120, 40)
        await me.until(lambda: me.screen.board.size == (120, 36))
        await me.press("m")
        await me.pilot.resize_terminal(80, 24)
        await me.press("escape")
        await me.until(lambda: me.screen.board.size == (80, 20))


@pytest.mark.parametrize(("bell", "rings"), [(True, 1), (False, 0)])
async def test_the_bell_marks_ones_turn(server, bell, rings):
    FolderStore().remember(bell=bell)
    async with with_soren(server) as (me, soren):
        me.app.bell = Mock()
        await bid(me, 3)
        await me.sees("Søren's turn")
        soren.play(Bid(4), (await my_turn(soren)).prompt.id)
        await me.sees("Your turn")
        assert me.app.bell.call_count == rings


async def test_a_hint_is_told_and_enter_plays_it(server):
    async with with_soren(server) as (me, soren):
        await me.click("h hint")
        await me.sees("Hint: Bid")
        amount = int(re.search(r"Hint: Bid A\$ (\d+)", me.text)[1])
        await me.press("enter")
        assert (await my_turn(soren)).events == (BidMade(0, amount),)


async def test_an_open_vote_shows_without_taking_the_keys(server):
    async with with_soren(server) as (me, soren):
        soren.play(Propose("raise_over", "highest"))
        await me.until(lambda: "Vote on “Raise over: the highest bid” 1–0" in me.lines[0])
        await bid(me, 3)
        await my_turn(soren)
        await me.press("v")
        await me.choose("Change it")
        await me.sees("The vote is carried")
        await me.press("v")
        await me.choose("Propose “Cheques laid")
        await me.until(lambda: len(soren.game.view.motions) == 2)
        await me.sees("v vote")
        await me.press("v")
        await me.choose("Withdraw my request")
        await me.sees('The vote on "Cheques laid" is withdrawn.')


async def test_the_clock_counts_down_and_a_pause_holds_it_and_the_board(server):
    async with with_soren(server, clock=600) as (me, soren):
        await me.until(lambda: re.search(r"5\d\d s left", me.lines[0]))
        await me.press("p")
        await me.sees("Ana has paused the game. Play on: press p.")
        held = me.app.presenter.state.clock.left()
        await bid(me, 3)
        assert me.app.presenter.state.clock.left() == held
        await me.press("p")
        await me.sees("Your turn")
        await bid(me, 5)
        assert (await my_turn(soren)).events == (BidMade(0, 5),)


async def test_an_absent_players_seat_is_handed_to_a_bot(server):
    async with with_soren(server) as (me, soren):
        await soren.close()
        await bid(me, 1)
        await me.sees("Søren is away. Let a bot play for Søren: press m.")
        await me.press("m")
        await me.choose("Let a bot play for Søren")
        await me.sees("Your turn")


async def test_forced_moves_are_made_for_a_player_who_asks(server):
    async with solo(server, "petshop") as me:
        await at_table(me)
        await me.press("f")
        await me.sees("auto: forced moves")
        await me.press("enter")
        await me.choose("Finish buying")
        await me.until(lambda: me.screen.board.view.round == 2 and me.screen.offered)


async def test_on_auto_the_key_bar_offers_only_the_way_back(server):
    async with with_soren(server) as (me, _):
        await me.auto()
        await me.sees("A bot plays for you. Play for myself: press a.")
        assert me.lines[-1].startswith(" a play yourself  c chat  p pause")


async def test_the_keys_that_the_menu_shows_work_in_the_menu(server):
    async with with_soren(server) as (me, _):
        await me.press("m", "m")
        await me.reaches(TableScreen)
        await me.press("m", "p")
        await me.sees("p resume")
        await me.press("m", "q")
        await me.sees("Go, and keep my seat")


async def test_a_lost_link_is_told_and_a_move_made_meanwhile_counts(server):
    options = {
        "game": "auction",
        "seats": 2,
        "bots": ("steady",),
        "options": {"pace": 0, "first": 0},
    }
    async with Relay(server.port) as relay, laptop(relay, join=True, **options) as me:
        table = await at_table(me)
        relay.down = True
        relay.cut()
        await me.sees("is lost. Reconnecting")
        await bid(me, 9)
        relay.down = False
        await me.sees("● connected")
        await me.until(lambda: BidMade(0, 9) in table.board.beat.table.events)
        assert [line.text for line in table.presenter.log].count("Ana bids A$ 9.") == 1


async def test_a_stalled_host_is_told_of_until_its_disk_is_mended(server):
    database = server.lobby.resources.journal._db
    async with with_soren(server) as (me, _):
        database.execute("PRAGMA query_only = ON")
        await bid(me, 3)
        await me.sees("The host's disk cannot save moves.")
        assert "readonly" in me.text
        database.execute("PRAGMA query_only = OFF")
        await me.sees("Søren's turn")


async def test_a_seat_that_is_given_up_goes_to_a_bot(server):
    async with with_soren(server) as (me, soren):
        await me.press("q")
        await me.choose("Stay")
        await me.reaches(TableScreen)
        await me.press("q")
        await me.choose("give my seat to a bot")
        await me.until(lambda: soren.table.seats[0].stand_in)
        await me.until(lambda: [ticket.name for ticket in me.app.store.tickets()] == ["Søren"])


async def test_news_that_comes_while_the_table_is_being_cleared_away_does_no_harm(server):
    async with with_soren(server) as (me, _):
        table = me.screen
        me.app.pop_screen()
        while table.parent:
            me.receive(table.state.table)
            table.presenter.board.add([Beat(table.state.known, seconds=1)])
            await asyncio.sleep(0)
        assert me.app.return_code is None


async def test_typing_outside_the_chat_never_lets_a_bot_spend_ones_money(server):
    async with with_soren(server) as (me, soren):
        await me.press(*"asia", "y", "enter")
        await bid(me, 2)
        assert (await my_turn(soren)).events == (BidMade(0, 2),)
        assert soren.table.seats[0].auto == "off"


async def test_capitals_press_the_letter_keys_but_stay_capitals_in_the_chat(server):
    async with with_soren(server) as (me, _):
        await me.press("P")
        await me.sees("Ana has paused the game")
        await me.press("C")
        await me.type("HI")
        await me.press("enter")
        await me.sees("Ana: HI")


async def test_the_same_command_takes_the_same_seat_again(server):
    async with with_soren(server) as (me, soren):
        await me.press("ctrl+c")
        await me.until(lambda: me.app.return_code == 0)
    async with laptop(server, join=True, table=soren.table.table) as me:
        assert (await at_table(me)).board.view.seat == 0


async def test_a_spectator_sees_the_game_and_its_end_but_no_rematch(server):
    opening = Open(person("Søren"), "auction", 2, {"pace": 0}, ("steady",), short_pack())
    async with (
        friend(server, opening) as soren,
        laptop(server, join=True, watch=True, table=soren.table.table) as me,
    ):
        await me.reaches(TableScreen)
        soren.send(Auto())
        await me.sees("had no part in the")
        assert "Rematch" not in me.text
        await me.press("escape", "l")
        await me.sees("The game is over")


@pytest.mark.parametrize(("motion", "animations"), [(False, "full"), (True, "none")])
async def test_with_reduced_motion_nothing_is_acted_out(server, motion, animations):
    FolderStore().remember(motion=motion)
    async with with_soren(server, pace=0.7) as (me, _):
        me.app.animation_level = animations
        await bid(me, 3)
        await me.sees("Søren's turn")
        me.app.presenter.board.add([Beat(me.screen.state.known, seconds=60)])
        assert me.app.presenter.board.progress < me.screen.board.progress == 1


async def test_the_log_line_keeps_in_step_with_the_board(server):
    async with with_soren(server, pace=0.7) as (me, _):
        me.app.animation_level = "full"
        table, board = me.screen.state.known, me.app.presenter.board
        reveal = Sentence("Turned over.", None), Sentence("Paid out.", None)
        held = Beat(evolve(table, happening=table.events), reveal, seconds=600)
        board.add([held, Beat(table, (Sentence("New cheques.", None),))])
        await me.sees("Turned over.")
        assert "Paid out." not in me.text
        board.hurry()
        await me.sees("New cheques.")


async def test_the_key_bar_offers_forced_moves_before_arranging(server):
    async with solo(server, "petshop", size=(140, 24)) as me:
        await at_table(me)
        assert me.lines[-1].index("f forced moves") < me.lines[-1].index("r arrange")
        await me.pilot.resize_terminal(80, 24)
        await me.until(lambda: "f forced moves" in me.lines[-1] and len(me.lines[-1]) == 80)
