"""Whole games in a real browser."""

import asyncio
import re
from subprocess import DEVNULL, PIPE

import pytest
import pytest_asyncio
from playwright.async_api import expect

from marketday_protocol.games import GAMES
from marketday_protocol.record import read_record
from tests.support.browser import (
    IN_BROWSER,
    PHONE,
    PRIMARY,
    SIDEWAYS,
    TV,
    move,
    play_to_the_end,
    press,
    with_pages,
)
from tests.support.command import COMMAND, marketday
from tests.support.own_games import game_file
from tests.support.tournaments import short_pack

pytestmark = IN_BROWSER


@pytest_asyncio.fixture(loop_scope="session")
async def server(tmp_path):
    async with with_pages(tmp_path / "served", packs={"auction": short_pack()}) as server:
        yield server


async def start(*arguments):
    return await asyncio.create_subprocess_exec(*COMMAND, *arguments, stdin=PIPE, stdout=DEVNULL)


@pytest.mark.timeout(300)
async def test_a_phone_a_terminal_and_a_bot_play_to_the_end_under_the_tv(server, room, tmp_path):
    phone, code = await room.host(server.port, "Anna", "auction", 3)
    assert not await phone.evaluate("isSecureContext")
    tv = await room.device(server.port, "/tv", TV)
    terminal = await start("join", server.url, "--table", code, "--plain", "--name", "Bo")
    bot = await start("bot", "steady", server.url, "--table", code)
    await expect(tv.locator(".seats li:not(.free)")).to_have_count(3)
    await move(phone)
    await asyncio.gather(play_to_the_end(phone), terminal.communicate(b"auto\n"), bot.wait())
    assert (terminal.returncode, bot.returncode) == (0, 0)

    await expect(phone.locator(".chart polyline").first).to_be_attached()
    await expect(tv.locator(".podium li")).to_have_count(3)
    assert "checked" not in await phone.inner_text("body")
    async with phone.expect_download() as download:
        await press(phone, "Save the record")
    record = await (await download.value).path()
    assert "Anna" in read_record(record.read_bytes()).names

    out = tmp_path / "replay.html"
    await asyncio.to_thread(marketday, "replay", record, "--html", out)
    replay = await room.tab(phone.context, out.as_uri())
    await press(replay, "Step forward")
    await replay.keyboard.press("End")
    await expect(replay.locator(".podium li")).to_have_count(3)


async def test_a_bid_is_chosen_without_a_keyboard(server, room):
    phone, _code = await room.host(server.port, "Anna", "auction", 2, {"first": 0})
    await move(phone)
    await press(phone, "More")
    await expect(phone.locator(PRIMARY)).to_have_text("Bid A$ 2")
    await phone.get_by_role("slider").fill("9")
    await expect(phone.locator(PRIMARY)).to_have_text("Bid A$ 10")
    await press(phone, "Get a hint")
    await expect(phone.locator("footer .hint")).to_contain_text(re.compile(r"Hint: .+\. \w.+\."))


async def test_a_game_from_outside_is_played_to_its_end(server, room, tmp_path):
    game = GAMES.add_file(game_file(tmp_path)).name
    phone, _code = await room.host(server.port, "Anna", game, 3)
    await move(phone)
    card = phone.locator(".mine button").last
    await card.click()
    await expect(phone.locator(PRIMARY)).to_have_text(f"Throw {(await card.inner_text()).strip()}")
    await play_to_the_end(phone)
    await expect(phone.locator(".podium li")).to_have_count(3)
    await expect(phone.locator(".chart figcaption")).to_have_text("Points, round by round")


async def say(page, words):
    await press(page, "Chat")
    await page.get_by_role("textbox").fill(words)
    await page.keyboard.press("Enter")


async def test_names_and_chat_stay_text(server, room):
    name, words = "<b>{{7*7}}</b>", '"><img src=x onerror=alert(1)>'
    host, code = await room.host(server.port, "Anna", "auction", 2)
    await say(await room.guest(server.port, code, name), words)
    await expect(host.locator("#toast")).to_have_text(f"{name} {words}")
    assert await host.locator("img, .name b").count() == 0


@pytest.mark.parametrize("size", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
async def test_a_toast_covers_nothing(server, room, size):
    host, code = await room.host(server.port, "Anna", "auction", 2, size=size)
    await say(await room.guest(server.port, code, "Bo"), "Hello")
    toast = await host.locator("#toast .toast").bounding_box()
    for part in ("header", "main", "footer"):
        box = await host.locator(part).bounding_box()
        assert any(
            box[at] + box[extent] <= toast[at] + 1 or toast[at] + toast[extent] <= box[at] + 1
            for at, extent in (("x", "width"), ("y", "height"))
        ), part
