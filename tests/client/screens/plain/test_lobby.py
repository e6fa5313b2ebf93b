import os

import pytest

from marketday.link.store import FolderStore
from marketday_protocol.errors import MarketDayError
from tests.support.packs import edited
from tests.support.pictures import keep_edition
from tests.support.server import running


@pytest.fixture
async def lobby(person):
    ana = person("Ana", game="auction", seats=4, new=True)
    bo = person("Bo", table=await ana.code())
    await ana.hear("Bo sits down")
    return ana, bo


async def test_the_host_sets_up_the_table_and_the_guest_hears_each_change(lobby):
    ana, bo = lobby
    for line, news in {
        "game Pet Shop": "Game: The Pet Shop",
        "seats 3": "Seats: 3",
        "set may decline yes": "May decline: yes",
        "SET cockatoos=one": "Cockatoos: only one",
        "set clock 90": "Clock: 90 s",
        "first me": "First player: Ana",
        "first anyone": "First player: drawn by lot",
        "first bo": "First player: Bo",
        "add random": "Silly sits down",
        "remove silly": "Silly leaves",
        "start": "Round 1 begins, and Bo will draw",
    }.items():
        await ana.ask(line, news)
        await bo.hear(news)


async def test_a_wrong_setting_is_answered_with_the_right_ones(lobby):
    ana, bo = lobby
    await ana.ask("seats 9", '"5" or "6"')
    await ana.ask("game chess", '"The Pet Shop" or "The Auction"')
    await ana.ask("set colour blue", '"Raise over", "Cheques laid"')
    await ana.ask("set cheques lots", '"one per player" or "one per seller"')
    await ana.ask("set pace 99", "from 0 to 10")
    await ana.ask("add wizard", "Silly, .*Expert")
    await ana.ask("remove Cleo", "Ana or Bo")
    await ana.ask("strat", 'Did you mean "start"')
    await bo.ask("start", "Only the host")


async def test_chat_is_told_as_it_was_typed(lobby):
    ana, bo = lobby
    bo.type("say [/b] {name} 100% ¡hola!")
    await ana.hear(r"^Bo says: \[/b\] \{name\} 100% ¡hola!$")


async def test_a_removed_player_is_told_why(lobby):
    ana, bo = lobby
    ana.type("remove Bo")
    with pytest.raises(MarketDayError, match="removed you"):
        await bo.task


async def test_quitting_a_lobby_frees_the_seat_and_passes_on_the_hosting(lobby):
    ana, bo = lobby
    ana.type("quit")
    assert "You have left the table." in await ana.transcript()
    await bo.hear("Bo is now the host")


async def test_the_host_loads_a_pack_and_the_guest_plays_with_it(lobby, tmp_path):
    ana, bo = lobby
    path = tmp_path / "our box.toml"
    path.write_text(edited("petshop", {"start_money = 50": "start_money = 1200", '"kr"': '"€"'}))
    await ana.ask(f"pack {tmp_path / 'absent.toml'}", "absent.toml")
    await ana.ask(
        "pack " + str(path).replace(" ", "\\ " if os.sep == "/" else " "), "Game: The Pet Shop"
    )
    ana.type("start")
    await bo.hear("You have €1,200")


async def test_editions_are_listed_and_chosen_by_title_or_number(lobby, server):
    ana, bo = lobby
    await keep_edition(server)
    await ana.ask("edition", r"1\. Mia's Zoo\. By Mia")
    for line, title in {"edition mia's zoo": "Mia's Zoo", "edition 3": "The Easy Pet Shop"}.items():
        ana.type(line)
        await bo.hear(title)


async def test_with_no_table_named_the_only_one_is_joined(lobby, person):
    cleo = person(None)
    await cleo.hear("What is your name")
    await cleo.ask("Cleo", r"Cleo \(you\)")
    assert FolderStore().preferences.name == "Cleo"


async def test_several_tables_are_listed(lobby, person):
    await person("Dan", game="petshop", new=True).code()
    cleo = person("Cleo")
    await cleo.hear(r"^2\. Join The Auction at table \w+ \(Ana and Bo\)\.$")
    await cleo.ask("17", "not on the list")
    await cleo.ask("", "^1. Join The Pet Shop")
    await cleo.ask("2", r"Bo and Cleo \(you\)")


@pytest.mark.usefixtures("quick_guesses")
async def test_a_person_is_asked_for_the_password_and_a_script_is_not(person, tmp_path):
    async with running(tmp_path / "locked", password="open sesame") as locked:
        with pytest.raises(MarketDayError, match="password"):
            await person("Bo", ["auto"], locked.url, game="auction").task
        ana = person("Ana", url=locked.url, game="auction")
        await ana.hear("has a password")
        await ana.ask("open sesame", r"Ana \(you")
        await ana.ask("quit", "You have left")
