"""Safari's engine plays a game of each kind."""

import pytest
import pytest_asyncio

from marketday_protocol.games import GAMES
from tests.support.browser import IN_BROWSER, PRIMARY, with_pages
from tests.support.own_games import game_file
from tests.support.tournaments import short_pack
from tests.support.webkit import webkit

pytestmark = IN_BROWSER
SHARE_OF_SCREEN = "document.querySelector('dialog').offsetHeight / innerHeight"
TOO_WIDE = "[...document.querySelectorAll('html, main')].some(e => e.scrollWidth > e.clientWidth)"


@pytest_asyncio.fixture(loop_scope="session")
async def server(tmp_path):
    async with with_pages(tmp_path / "served", packs={"auction": short_pack()}) as server:
        yield server


@pytest.mark.timeout(300)
async def test_each_kind_of_game_is_played_to_its_end(server, tmp_path):
    own = GAMES.add_file(game_file(tmp_path)).name
    async with webkit(tmp_path) as page:
        await page.command("/url", url=f"http://127.0.0.1:{server.port}/")
        await page.type("[name=name]", "Anna")
        await page.click("[data-do=preferences]")
        await page.find("dialog[open] select")
        assert 0.1 < await page.evaluate(SHARE_OF_SCREEN) < 0.8
        await page.click(f"dialog {PRIMARY}")
        for game, board in (("auction", "auction"), ("petshop", "petshop"), (own, "generic")):
            await page.click(f"[data-do='game {game}']")
            await page.click("[data-key=open]")
            await page.click("[name=pace] [value='0']")
            await page.find("[name=pace] [value='0'][selected]")
            await page.click(PRIMARY)
            await page.find(f".board.{board}")
            assert not await page.evaluate(TOO_WIDE)
            await page.play_to_the_end()
            await page.find(".podium li")
            await page.click("[data-do$=' leave']")
