import os
import socket
import subprocess
import sys

import pytest

from marketday.link.files import write_json
from marketday.link.store import FolderStore, Preferences
from marketday.presenter.joining.invitation import join_command
from marketday.screens.tui.home import HomeScreen
from marketday.screens.tui.lobby import LobbyScreen
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import BidMade
from marketday_protocol.requests import Open
from tests.support.command import COMMAND
from tests.support.screens import Lent, at_table, friend, laptop, person, solo
from tests.support.server import running

SOREN_OPENS = Open(person("Søren"), "auction", 3)


@pytest.fixture
def findable(server, home, monkeypatch):
    """Discovery lists this machine's own server even when it is off."""
    monkeypatch.setattr("marketday.link.discovery._REFRESH", 0.05)
    write_json(home / "server.json", 1, {"id": server.id, "url": server.url})
    return server


async def test_tables_come_and_go_and_a_guest_needs_only_enter(findable):
    async with laptop(findable) as me:
        await me.sees("no table yet")
        async with friend(findable, SOREN_OPENS) as soren:
            await me.sees(f"{soren.table.table}  The Auction")
            await me.press("enter")
            await me.sees("Waiting for Søren to start the game.")
            await me.press("escape")
            await me.reaches(HomeScreen)
            await me.until(lambda: soren.table.seats[1] is None)
            await me.sees("●○○ join")
            await me.press("w")
            await me.sees("1 watching")


async def test_where_nothing_is_found_the_hosts_line_can_be_typed(server):
    async with friend(server, SOREN_OPENS) as soren, laptop(server, join=True, address=None) as me:
        await me.sees("No table yet.")
        await me.click("Join by address")
        await me.type("my laptop")
        await me.press("enter")
        await me.sees("is not an address.")
        await me.press("ctrl+u")
        await me.type(join_command(server.url, soren.table.table.lower()))
        await me.press("enter")
        await me.sees("Waiting for Søren to start the game.")


@pytest.mark.usefixtures("quick_guesses")
async def test_a_password_is_asked_for_until_it_is_right_and_is_never_shown(tmp_path):
    async with running(tmp_path, password="sesame") as server:
        async with laptop(server, join=True, game="auction") as me:
            await me.sees("This server has a password.")
            await me.type("barley")
            assert "barley" not in me.text
            await me.press("enter")
            await me.sees("That is not the password.")
            await me.type("sesame")
            await me.press("enter")
            await me.reaches(LobbyScreen)
        async with laptop(server, join=True, game="auction", password="barley") as me:
            await me.until(lambda: me.app.return_value)
        assert me.app.return_value.code == Code.WRONG_PASSWORD


async def test_a_wish_that_cannot_be_granted_ends_the_app_with_the_reason(server):
    async with laptop(server, join=True, table="NOPE") as me:
        await me.until(lambda: me.app.return_value)
    assert me.app.return_value.code == Code.UNKNOWN_TABLE


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_real_terminal_a_wrong_address_ends_in_one_sentence():
    ours, theirs = os.openpty()
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        command = [*COMMAND, "join", f"127.0.0.1:{silent.getsockname()[1]}"]
        ended = subprocess.run(
            command,
            stdin=theirs,
            stdout=theirs,
            stderr=subprocess.PIPE,
            env=os.environ | {"TERM": "xterm-256color"},
            timeout=60,
            check=False,
        )
    os.close(ours)
    os.close(theirs)
    drawn, _, said = ended.stderr.decode().rpartition("No server answers at")
    assert "\x1b[?1049l" in drawn, "the full screen was left first"
    assert (ended.returncode, said.count("\n")) == (1, 1)


async def test_an_address_with_no_table_offers_to_open_one(server):
    async with laptop(server, join=True, seats=6) as me:
        await me.choose("Open a table for The Auction")
        await me.reaches(LobbyScreen)
        assert (me.app.presenter.state.table.game, len(me.app.presenter.state.table.seats)) == (
            "auction",
            6,
        )


async def test_the_settings_are_remembered(server, monkeypatch):
    async with laptop(server, name=None) as me:
        await me.choose("Settings")
        await me.choose("Your name")
        await me.type(" María ")
        await me.press("enter", "down", "down", "enter", "down", "left", "down", "enter")
        await me.press("down", "right")
        await me.click("◂ English")
        await me.sees("Ajustes")
        await me.press("escape")
        await me.sees("Jugar contra bots")
        assert not me.app.current_theme.dark
    assert FolderStore().preferences == Preferences(
        "María", "es", bell=False, motion=False, light=True, careful=False, offered_lesson=True
    )


async def test_an_unfinished_solo_game_is_offered_again_and_can_be_forgotten(server):
    async with solo(server) as me:
        await at_table(me)
        await me.type("7")
        await me.press("enter")
        await me.until(lambda: BidMade(0, 7) in me.screen.board.beat.table.events)
    services = Lent(server)
    async with laptop(server, services=services) as me:
        await me.sees("The Auction against bots")
        await me.press("enter")
        assert BidMade(0, 7) in (await at_table(me)).board.beat.table.events
        await me.press("m")
        await me.choose("Leave the table")
        await me.choose("Go, and finish the game later")
        await me.sees("Unfinished games")
        assert services.fate == "stopped"
        await me.press("x")
        await me.choose("Forget this game")
        await me.until(lambda: "Unfinished games" not in me.text)
    assert FolderStore().free_tickets() == []


async def test_the_rules_can_be_read_to_their_end(server):
    async with laptop(server) as me:
        await me.choose("Rules")
        await me.choose("The Auction")
        await me.press("end")
        await me.sees("Challenge cards:")
