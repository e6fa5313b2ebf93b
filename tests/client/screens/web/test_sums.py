"""The keypad, and the podium that waits for it."""

import re

from tests.support.browser import with_pages
from tests.support.page_socket import alone_with_a_bot
from tests.support.tournaments import short_pack


async def test_the_main_button_alone_gets_past_the_sums_and_the_sheet_comes_first(tmp_path):
    async with with_pages(tmp_path) as server:
        page = await alone_with_a_bot(server, pack=short_pack(), sums=True)
        while "What is your total?" not in page.html:
            await page.press()
            await page.until(lambda page: page.primary)
        assert page.shown["phase"] == "playing"
        assert not any("The game is over" in frame for frame in page.frames)
        total = sum(map(int, re.findall(r"<b>(?:\+ )?(\d+)</b>", page.shown["main"])))
        for key in ("9", "erase", *str(total), "check"):
            await page.do(f"sum {key}")
        await page.until(f"Right! That makes A$ {total}.")
        await page.play_to_the_end()
        await page.websocket.close()
