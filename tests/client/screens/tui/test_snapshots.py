"""After a change that was meant, run pytest --snapshot-update here, and look at the pictures."""

from pathlib import Path

import pytest
from pytest_textual_snapshot import SVGImageExtension

from marketday import language
from marketday.screens.tui.lobby import LobbyScreen
from marketday.screens.tui.results import ResultsScreen
from marketday_protocol.requests import Chat, Join
from tests.support.screens import at_table, friend, laptop, person, seeded, solo


@pytest.fixture
def looks_as_before(snapshot, server):
    async def compare(me):
        await me.pilot.pause()
        assert me.app.export_screenshot(simplify=True) == snapshot.use_extension(SVGImageExtension)

    with seeded(server):
        yield compare


async def test_home(server, looks_as_before):
    async with laptop(server) as me:
        await me.sees("No table yet.")
        await looks_as_before(me)


async def test_lobby_in_danish_on_a_light_terminal(server, looks_as_before, monkeypatch):
    language.use("da")
    monkeypatch.setenv("COLORFGBG", "0;15")
    async with laptop(server) as me:
        await me.press("down", "enter")
        await me.reaches(LobbyScreen)
        async with friend(server, Join(person("Søren"), "KOBE")) as soren:
            soren.send(Chat("Hej!"))
            await me.sees("Søren: Hej!")
            await looks_as_before(me)


async def test_pet_shop_with_room_to_spare(server, looks_as_before):
    async with solo(server, "petshop", 4, (120, 40), cockatoos="one", first=1) as me:
        await at_table(me)
        await looks_as_before(me)


async def test_auction_for_six_in_spanish_without_colour(server, looks_as_before, monkeypatch):
    language.use("es")
    monkeypatch.setenv("NO_COLOR", "1")
    async with solo(server, "auction", 6, first=1) as me:
        await at_table(me)
        await looks_as_before(me)


async def test_end(server, looks_as_before, tmp_path, monkeypatch):
    def keep_record(record, folder):
        (path := Path("game.jsonl")).write_bytes(record.to_bytes())
        return path

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("marketday.link.store.keep_record", keep_record)
    async with solo(server, "auction", 4) as me:
        await at_table(me)
        await me.auto()
        await me.reaches(ResultsScreen)
        await me.until(lambda: me.screen.query("SeatChart"))
        await looks_as_before(me)
