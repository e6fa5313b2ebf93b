"""Slips, the table's questions, lessons, reviews and tournaments, by their keys."""

from marketday.link.events import Step
from marketday.screens.tui.home import HomeScreen
from marketday.screens.tui.results import ResultsScreen
from marketday.screens.tui.table import TableScreen
from marketday_protocol.analysis import Reason
from marketday_protocol.games.auction import Bid
from marketday_protocol.model import Abandon
from marketday_protocol.notices import Suggestion
from marketday_protocol.requests import AskSeat, Watch
from marketday_protocol.tournaments import ControlTournament
from tests.support.screens import at_table, friend, laptop, person, with_soren
from tests.support.sessions import until
from tests.support.tournaments import Event, hurry, short_pack


async def test_a_slip_is_asked_about_once_and_a_move_can_be_taken_back(server):
    async with with_soren(server, "petshop") as (me, _):
        await me.press("d")
        await me.sees("have bought nothing")
        await me.press("escape", "d")
        await me.sees("Ana has finished buying")
        await me.sees("u undo")
        await me.press("u")
        await me.sees("Ana takes back a move")


async def test_a_long_hint_is_shown_whole_and_covers_nothing(server):
    async with with_soren(server) as (me, _):
        reason = Reason("small_gap", {"gain": 3}, ())
        me.receive(Suggestion(me.screen.offered.id, Bid(2), reason))
        await me.sees("spend little.")
        assert me.lines[-4].startswith(" Hint: Bid A$ 2. The best product")
        assert "Your bid" in me.text
        await me.press("enter")
        await me.until(lambda: me.screen.query_one("#latest").size.height == 1)


async def test_a_poll_stays_in_view_during_ones_own_turn(server):
    async with with_soren(server) as (me, soren):
        await until(soren, Step)
        soren.play(Abandon())
        await me.sees("Søren asks to abandon the game. 1 for, 0 against.")
        assert "v answers" in me.lines[-3]
        assert "Your turn" in me.lines[-2]
        await me.press("v")
        await me.choose("Agree")
        await me.sees("Nobody wins.")


async def test_a_request_for_a_seat_stays_in_view_during_the_hosts_turn(server):
    async with with_soren(server) as (me, soren):
        code = soren.table.table
        await soren.close()
        await me.sees("away")
        async with friend(server, Watch("Di", code)) as di:
            di.move_on(AskSeat(person("Di"), code, 1))
            await me.sees("Di asks for Søren's seat.")
            await me.press("v")
            await me.choose("Let Di have it")
            await me.until(lambda: di.seat == 1 and "asks for" not in me.text)


async def test_the_hosts_whole_menu_fits_and_closing_for_the_night_lets_them_leave(server):
    async with with_soren(server, "petshop") as (me, _):
        await me.press("m")
        assert all(row in me.text for row in ("Back to the game", "Nudge Søren", "Leave the"))
        await me.choose("Change or end the game")
        await me.choose("Close for the night")
        await me.sees("Ana has closed for the night. Play on: press p.")
        await me.press("q")
        await me.reaches(HomeScreen)


async def test_enter_alone_follows_a_lesson_to_its_end(server, quick_lessons):
    async with laptop(server, learn=True, game="petshop") as me:
        me.app.prefer(motion=False)
        await me.reaches(TableScreen)
        for number in range(1, len(me.screen.state.lesson.steps) + 1):
            await me.until(lambda n=number: me.screen.offered and me.screen.offered.id == n)
            await me.sees(me.screen.state.tip[:60])
            assert "a auto" not in me.lines[-1]
            await me.until(lambda: me.screen.state.hinted)
            await me.press("h", "enter")
        await me.sees("That is the whole game")
        await me.press("enter")
        await me.reaches(HomeScreen)


async def test_a_review_has_a_chart_that_leads_to_a_position_on_the_board(server):
    short = {"game": "auction", "seats": 2, "pack": short_pack(), "options": {"pace": 0}}
    async with laptop(server, solo=True, bots=("steady",), **short) as me:
        await at_table(me)
        await me.auto()
        await me.reaches(ResultsScreen)
        await me.click("Review")
        await me.sees("Chance to win")
        await me.pilot.pause()
        assert " B1 B2 B3 S1 S2 S3 " in " ".join(me.text.split())
        await me.press("right")  # The bot's own moves are judged, and `auto` made all of mine.
        await me.sees("Steady chose")
        await me.pilot.click("SeatChart")
        await me.sees("←→ moment")
        assert me.screen.query_one("Board").view.seat == 1
        assert "Steady chose" in me.text
        await me.press("escape", "escape")
        await me.reaches(ResultsScreen)


async def test_an_entrant_sees_the_standings_and_then_a_table(server, monkeypatch):
    hurry(monkeypatch, grace=60)
    async with Event(server.address) as event:
        await event.open(games=1)
        event.playing(await event.enter("Robo"))
        async with laptop(server, join=True, enter=True, table=event.code) as me:
            await me.sees("2 have entered")
            event.organiser.send(ControlTournament("start"))
            await at_table(me)
            assert "hint" not in me.lines[-1]
            assert "chat" not in me.lines[-1]
            await me.press("q")
            await me.sees("Leave only this game")
            await me.press("down", "enter")
            await me.sees("Robo wins the tournament")
            assert "1 forfeit (left a game)" in me.text
