"""An edition on the page: its file, its words, and its pictures."""

import re

from marketday.app.packs import read_pack
from marketday.link import pictures
from marketday.presenter.scene import Piece
from marketday.screens.web import assets
from marketday_server.engine.packs import default_text, our_pictures
from tests.support.browser import with_pages
from tests.support.page_socket import PageSocket, alone_with_a_bot, host
from tests.support.pictures import UNICORN_ZIP


async def test_the_host_brings_a_pack_and_hears_of_its_mistakes(server):
    page = await host(server)
    await page.send_part("pack", "ours.toml", b"game = 3\n")
    await page.until("ours.toml has")
    await page.send_part("pack", "ours.toml", default_text("petshop").encode("utf-16"))
    await page.until(lambda page: page.shown["title"] == "The Pet Shop")


async def test_a_zip_comes_in_parts_and_the_lobby_speaks_of_its_edition(server):
    page, size = await host(server), len(UNICORN_ZIP)
    for at in (0, 100, 100):  # A part that is sent twice counts once.
        await page.send_part("pack", "zoo.zip", UNICORN_ZIP[at : at + 100], at, size)
    await page.until(lambda page: page.shown.get("upload") == 200)
    await page.send_part("pack", "zoo.zip", UNICORN_ZIP[200:], 200, size)
    await page.until(lambda page: page.shown["title"] == "Mia's Zoo")
    await page.act("rules")
    await page.until("buy Unicorn")
    await (await PageSocket.open(server)).until("Mia's Zoo")
    assert "Stock of Unicorn" in page.html
    assert not re.search("cockatoo", re.sub("<[^>]*>", "", page.html), re.IGNORECASE)


async def test_a_file_that_is_too_large_is_refused_at_its_first_part(server):
    page = await host(server)
    await page.send_part("pack", "film.zip", b"PK", size=2**30)
    await page.until("over the limit of 64 MiB")
    assert page.shown["upload"] is None


async def test_a_page_without_the_password_cannot_leave_a_picture(tmp_path):
    async with with_pages(tmp_path / "served", password="sesame") as server:
        page = await PageSocket.open(server)
        await page.until(lambda page: page.shown.get("dialog"))
        await page.send_part("pack", "zoo.zip", UNICORN_ZIP)
        await page.do("answer", answer="sesame")
        await page.until('data-do="next"')
    assert "upload" not in page.shown
    assert not pictures.folder().exists()


async def test_a_page_is_sent_a_picture_once_even_if_it_comes_back(server):
    pack = read_pack(UNICORN_ZIP, "zoo.zip")
    name = pack.tile("mcfluffy").picture
    page = await alone_with_a_bot(server, "petshop", pack)
    await page.press()
    assert sum(f"art-{name}\\" in each and "data:image/webp" in each for each in page.frames) == 1
    again = await PageSocket.open(server, saved=page.shown["saved"], pictures=name)
    await again.until(name)
    assert "picture" not in again.shown


def test_tiles_with_no_picture_or_the_same_one_differ_in_letters_and_colour():
    labels = ("carrot", "capybara", "cart", "C", "puppy", "big puppy", "lost")
    lost = f"{'0' * 32}.webp"
    drawn = [
        assets.picture_of(Piece("", name, picture=lost * (name == "lost"), among=labels))
        for name in labels
    ]
    assert "#art-puppy" in drawn.pop(4)
    assert [each.striptags() for each in drawn] == ["Cr", "Cp", "Ct", "C", "BP", "Lo"]
    assert len({re.search(r"hsl\(\d+", each)[0] for each in drawn}) == len(drawn)


def test_each_picture_that_a_pack_may_name_is_drawn():
    assert [name for name in our_pictures() if "<use" not in assets.picture(name)] == []
