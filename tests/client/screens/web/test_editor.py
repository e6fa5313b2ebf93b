"""The editor and the lists of editions, on a page with no browser."""

import base64
import os
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from attrs import evolve

from marketday.app import editing, packs
from marketday.link import files, pictures
from marketday_protocol.editions import Draft
from marketday_protocol.games import OWN_GAMES
from marketday_server.engine.packs import drafts
from tests.support.browser import with_pages
from tests.support.page_socket import PageSocket, host
from tests.support.pictures import UNICORN_ZIP, image_file, keep_edition
from tests.support.playing import deal, played_out


@pytest.fixture
async def server(home):
    async with with_pages(home) as server:
        yield server


async def editor_of_a_file(server, name="Mia"):
    page = await PageSocket.open(server, "/editions")
    await page.until("Start from a file")
    await page.send_part("pack", "zoo.zip", UNICORN_ZIP)
    await page.until("Who are you?")
    await page.do("answer", answer=name)
    await page.until("Play it")
    return page


async def photograph(page, tile, colour):
    before = set(re.findall(r"art-(\w+\.webp)", page.html))
    await page.send_part(f"photo tiles/{tile}/picture", "a.png", image_file(colour))
    await page.until(lambda page: set(re.findall(r"art-(\w+\.webp)", page.html)) - before)
    return (set(re.findall(r"art-(\w+\.webp)", page.html)) - before).pop()


@pytest.mark.parametrize("game", [game.name for game in OWN_GAMES])
def test_the_draft_of_each_of_our_editions_reads_as_that_edition(game):
    for pack in editing.our_packs(game).values():
        assert editing.read(Draft("", "", game, drafts.to_draft(pack), (), 0)) == pack


async def test_a_lobby_chooses_an_edition_whose_file_opens_anywhere(server):
    maker, lobby = await editor_of_a_file(server), await host(server)
    await lobby.do("edition")
    await lobby.until("By Mia")
    await lobby.answer(maker.shown["path"].split("/")[2])
    await lobby.until(lambda page: page.shown["title"] == "Mia's Zoo")
    await maker.do("download")
    await maker.until(lambda page: "download" in page.shown)
    file = maker.shown["download"]
    pack = packs.read_pack(base64.b64decode(file["data"]), file["name"])
    assert pack == packs.read_pack(UNICORN_ZIP, "zoo.zip") == packs.load_pack(Path("mia's zoo"))


async def test_a_tile_that_never_pays_is_marked_and_a_reload_opens_the_same_one(server):
    page = await editor_of_a_file(server)
    await page.do("open tiles/carrot")
    await page.do("type 1", **{f"{page.shown['path'].split('/')[2]}/tiles/carrot/price": "9"})
    await page.until(lambda page: "/carrot" in page.shown["path"] and 'saved="1"' in page.html)
    again = await PageSocket.open(server, page.shown["path"], saved=page.shown["saved"])
    await again.until(lambda page: "than they cost: carrot" in page.shown.get("dialog", ""))


async def test_the_green_button_offers_new_customers_only_if_that_is_the_cure(server):
    page = await editor_of_a_file(server)
    pays = f"{page.shown['path'].split('/')[2]}/customers/n1/pays"
    await page.do("type 1", **{pays: "ten"})
    await page.until(lambda page: "Show me" in page.shown["footer"])
    await page.do("type 2", **{pays: "10"})
    await page.until("Play it")
    await page.do("remove tiles/unicorn")
    await page.answer("yes")
    await page.until("The tile that wins: It is missing.")
    assert "Show me" in page.shown["footer"]


async def test_an_editions_title_serves_for_its_rules_and_its_check(server, marketday):
    await keep_edition(server)
    assert marketday("rules", "--pack", "mia's zoo").stdout.startswith("Mia's Zoo")
    assert "is sound" in marketday("pack", "check", "mia's zoo", "--games", 1).stdout


async def test_deleting_an_edition_frees_the_pictures_that_nothing_else_shows(server):
    page = await editor_of_a_file(server)
    zoo = packs.read_pack(UNICORN_ZIP, "zoo.zip")
    files.keep_record(played_out(deal("petshop", 2, pack=zoo)).record())
    replaced, _own = [await photograph(page, "carrot", colour) for colour in ("blue", "green")]
    elsewhere = await photograph(await editor_of_a_file(server, "Bo"), "rex", "black")
    for path in pictures.folder().iterdir():
        os.utime(path, (0, 0))
    await photograph(page, "rex", "white")
    on_its_way = packs.keep_picture(image_file("grey"), "grey.png")
    assert pictures.has(replaced)
    await page.do("delete")
    await page.answer("yes")
    await page.until("Made here")
    kept = {path.name for path in pictures.folder().iterdir()}
    assert kept == {zoo.tile("mcfluffy").picture, elsewhere, on_its_way}


async def test_a_tournament_takes_an_edition_behind_a_password(home):
    async with with_pages(home, password="sesame", accept_invitation=bool) as server:
        await keep_edition(SimpleNamespace(address=evolve(server.address, password="sesame")))
        page = await PageSocket.open(server, "/host/invitation")
        await page.until("has a password")
        await page.do("answer", answer="sesame")
        await page.until("New tournament")
        await page.do("tournament")
        await page.until("Open the tournament")
        await page.do("edition")
        await page.until("By Mia")
        await page.do(re.search(r'"(answer \w+)"', page.shown["dialog"])[1])
        await page.until(lambda page: "Zoo" in page.shown["main"])
        await page.do("open")
        await page.in_phase("waiting")
        [tournament] = server.tournaments.loaded.values()
        assert tournament.stored.pack.title == {"en": "Mia's Zoo"}


async def test_a_stranger_or_a_bad_photo_is_told_why_and_an_empty_tile_is_dropped(server):
    page = await editor_of_a_file(server)
    stranger = await PageSocket.open(server, page.shown["path"].rpartition("/")[0])
    await stranger.until("Who are you?")
    await stranger.do("answer", answer="Cy")
    await stranger.until("Only its makers can change")
    await page.send_part("photo tiles/rex/picture", "a.heic", b"\0\0\0\x18ftypheic")
    await page.until("is a HEIC photo")
    await page.do("add tiles")
    await page.until("Take a photo")
    await page.do("close")
    await page.until(lambda page: "tiles/tile_" not in page.html)
