import asyncio
from contextlib import asynccontextmanager

import pytest

from marketday.link.events import Dismissed
from marketday.link.store import FolderStore
from marketday.screens.tui.home import HomeScreen
from marketday.screens.tui.lobby import LobbyScreen
from marketday.screens.tui.table import TableScreen
from marketday_protocol.errors import Code
from marketday_protocol.notices import Said
from marketday_protocol.requests import Join, Open, Remove, Start
from marketday_server.engine.packs import default_text
from tests.support.pictures import keep_edition
from tests.support.plain import Person
from tests.support.screens import Lent, friend, laptop, person
from tests.support.sessions import until


@asynccontextmanager
async def hosting(server, services=None):
    async with laptop(server, services=services) as me:
        await me.choose("Host a table")
        await me.reaches(LobbyScreen)
        async with friend(
            server, Join(person("Søren"), me.app.presenter.state.table.table)
        ) as soren:
            await me.sees("● Søren")
            yield me, soren


async def test_the_host_sets_the_table_and_starts(server):
    async with hosting(server) as (me, soren):
        assert f"marketday join 192.168.1.20 --table {soren.table.table}" in me.text
        assert "Other addresses: 10.0.0.7  " in me.text
        assert "127.0.0.1" not in me.text
        await me.choose("Game")
        await me.press("down", "left")
        await me.choose("Challenge cards")
        assert "At the end, everyone draws a gain or a cost." in me.text
        await me.press("down", "right", "right", "down", "left", "down", "right")
        await me.until(lambda: soren.table.options["clock"])
        wanted = {"challenges": True, "first": 1, "pace": 0.3, "clock": 15}
        assert soren.table.options.items() >= wanted.items()
        await me.click("free seat")
        await me.choose("Silly")
        await me.sees("◆ Silly")
        await me.click("Start the game")
        await me.reaches(TableScreen)
        assert me.screen.state.names == ("Ana", "Søren", "Silly")
        assert soren.table.game == "auction"


async def test_the_host_removes_a_person_only_after_a_question(server):
    async with hosting(server) as (me, soren):
        await me.click("● Søren")
        await me.choose("Remove Søren")
        assert (await until(soren, Dismissed)).error.code == Code.REMOVED


async def test_a_refused_change_is_explained_and_undone(server):
    async with (
        hosting(server) as (me, soren),
        friend(server, Join(person("Bo"), soren.table.table)),
    ):
        await me.point_at("Seats")
        await me.press("right")
        await me.until(lambda: me.screen.query("Toast"))
        await me.sees("◂ 4 ▸")


async def test_a_guest_changes_nothing_and_is_told_when_removed(server):
    async with (
        friend(server, Open(person("Søren"), "petshop", 2)) as soren,
        laptop(server, join=True) as me,
    ):
        await me.sees("Waiting for Søren")
        assert "◂" not in me.text
        assert "Start the game" not in me.text
        soren.send(Remove(1))
        await me.sees("The host has removed you from the table.")


async def test_a_half_typed_message_follows_to_the_table_and_makes_no_move(server):
    async with (
        friend(server, Open(person("Søren"), "auction", 2, {"first": 1})) as soren,
        laptop(server, join=True) as me,
    ):
        await me.reaches(LobbyScreen)
        await me.press("c")
        await me.type("I have ")
        soren.send(Start())
        await me.reaches(TableScreen)
        await me.type("a 60 plan")
        await me.press("enter")
        assert (await until(soren, Said)).text == "I have a 60 plan"
        assert (soren.game.view.bids, soren.table.seats[1].auto) == ((0, 0), "off")
        assert me.app.focused is me.screen.board


async def test_a_pack_file_is_chosen_and_a_faulty_one_is_explained(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "box").mkdir()
    (tmp_path / "box/ours.toml").write_text(default_text("auction"), "utf-8")
    (tmp_path / "torn.toml").write_text('game = "auction"\nstart_mony = 5')
    async with hosting(server) as (me, soren):
        await me.click("Edition")
        await me.choose("torn.toml")
        await me.sees("│   line 2, start_mony")
        await me.press("enter")
        await me.choose("box/")
        await me.choose("ours.toml")
        await me.until(lambda: soren.table.game == "auction")


async def test_an_edition_that_the_server_keeps_is_chosen_by_its_title(server):
    await keep_edition(server)
    async with hosting(server) as (me, soren):
        await me.click("Edition")
        await me.sees("By Mia")
        await me.choose("Mia's Zoo")
        await me.until(lambda: soren.table.pack == {"en": "Mia's Zoo"})


@pytest.mark.parametrize(
    ("answer", "fate"), [("Close for the night", "stopped"), ("Leave the server", "left running")]
)
async def test_a_host_who_quits_while_others_play_decides_about_the_server(server, answer, fate):
    services = Lent(server)
    async with hosting(server, services) as (me, _):
        await me.press("enter")
        await me.reaches(TableScreen)
        await me.press("ctrl+q")
        await me.choose("keep my seat")
        await me.choose(answer)
        await me.until(lambda: me.app.return_code == 0)
    assert services.fate == fate
    assert {ticket.name for ticket in FolderStore().free_tickets()} == {"Ana", "Søren"}


async def test_a_host_who_has_left_the_table_still_closes_it_for_the_night(server):
    async with hosting(server) as (me, soren):
        await me.press("enter")
        await me.reaches(TableScreen)
        await me.press("q")
        await me.choose("keep my seat")
        await me.reaches(HomeScreen)
        await me.press("q")
        await me.choose("Close for the night")
        await me.until(lambda: me.app.return_code == 0 and soren.table.adjourned)


async def test_a_host_alone_quits_without_questions(server):
    services = Lent(server)
    async with laptop(server, services=services) as me:
        await me.choose("Host a table")
        await me.reaches(LobbyScreen)
        await me.press("q")
        await me.reaches(HomeScreen)
        await me.press("q")
        await me.until(lambda: me.app.return_code == 0)
    assert (services.fate, FolderStore().free_tickets()) == ("stopped", [])


async def test_the_lobby_asks_whether_a_new_device_is_a_players_and_lets_it_in(server):
    async with laptop(server, options={"pace": 0}) as me:
        await me.choose("Host a table")
        await me.reaches(LobbyScreen)
        code = me.app.presenter.state.table.table
        lost = Person.joining(server.url, "Bo", table=code)
        await me.sees("● Bo")
        new = Person.joining(server.url, "Bo", table=code)
        await new.hear("Is that you")
        new.type("1")
        await me.sees("Bo is back on another device")
        await me.choose("Yes, that is Bo")
        await new.hear(r"Bo \(you\)")
        new.task.cancel()
        await asyncio.gather(lost.task, new.task, return_exceptions=True)


async def test_a_watcher_in_the_lobby_sits_down(server):
    async with (
        friend(server, Open(person("Søren"), "auction", 3)) as soren,
        laptop(server, join=True, watch=True, table=soren.table.table) as me,
    ):
        await me.choose("Sit down")
        await me.sees("● Ana")
