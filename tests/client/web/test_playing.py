"""Whole games in a real browser."""

import asyncio
import re
from subprocess import DEVNULL, PIPE

import pytest
from playwright.async_api import expect

from marketday_protocol.record import read_record
from marketday_protocol.tournaments import ControlTournament
from tests.support.browser import PRIMARY, TV, move, play_to_the_end, press
from tests.support.command import COMMAND, marketday
from tests.support.tournaments import Event, hurry


async def start(*arguments):
    return await asyncio.create_subprocess_exec(*COMMAND, *arguments, stdin=PIPE, stdout=DEVNULL)


@pytest.mark.timeout(300)
@pytest.mark.parametrize("game", ["petshop", "auction"])
async def test_a_phone_a_terminal_and_a_bot_play_to_the_end_under_the_tv(
    server, room, game, tmp_path
):
    phone, code = await room.host(server.port, "Anna", game, 3)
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


async def test_a_double_tap_buys_once_and_does_not_finish_buying(server, room):
    phone, _code = await room.host(server.port, "Anna", "petshop", 2, has_touch=True)
    await move(phone)
    await phone.get_by_role("button", name="hay").tap()
    await expect(phone.locator(PRIMARY)).to_contain_text("Buy")
    await phone.dblclick(PRIMARY, delay=60)
    await expect(phone.locator(".mine .coins")).to_have_text("45")
    await phone.get_by_role("button", name="mouse").tap()
    await expect(phone.locator(PRIMARY)).to_contain_text("mouse")


async def test_a_bid_is_chosen_without_a_keyboard(server, room):
    phone, _code = await room.host(server.port, "Anna", "auction", 2, {"first": 0})
    await move(phone)
    await press(phone, "More")
    await expect(phone.locator(PRIMARY)).to_have_text("Bid A$ 2")
    await phone.get_by_role("slider").fill("9")
    await expect(phone.locator(PRIMARY)).to_have_text("Bid A$ 10")
    await press(phone, "Get a hint")
    await expect(phone.locator("footer .hint")).to_contain_text(re.compile(r"Hint: .+\. \w.+\."))


async def test_a_shop_is_arranged_by_two_taps(server, room):
    phone, _code = await room.host(server.port, "Anna", "petshop", 2)
    await move(phone)
    await press(phone, "Menu")
    await press(phone, "Arrange my shop")
    await phone.locator(".fields button").first.click()
    await expect(phone.locator("dialog")).to_contain_text("Choose where")
    await phone.locator(".fields button").nth(5).click()
    await expect(phone.locator(".mine .shelf li").first).to_have_text("bird food")


async def test_names_and_chat_stay_text(server, room):
    name, words = "<b>{{7*7}}</b>", '"><img src=x onerror=alert(1)>'
    host, code = await room.host(server.port, "Anna", "auction", 2)
    guest = await room.guest(server.port, code, name)
    await press(guest, "Chat")
    await guest.get_by_role("textbox").fill(words)
    await guest.keyboard.press("Enter")
    await expect(host.locator("footer .toast")).to_have_text(f"{name} {words}")
    assert await host.locator("img, .name b").count() == 0


async def test_two_phones_play_a_tournament_under_the_tv(server, room, monkeypatch):
    hurry(monkeypatch)
    async with Event(server.address) as event:
        await event.open(games=2)
        phones = [await room.guest(server.port, event.code, name) for name in ("Anna", "Bo")]
        tv = await room.device(server.port, f"/tv/{event.code}", TV)
        await expect(tv.locator(".entrants li")).to_have_count(2)
        event.organiser.send(ControlTournament("start"))
        await expect(tv.locator(".tournament .auction")).to_be_visible()
        await phones[0].reload()
        await asyncio.gather(*map(play_to_the_end, phones))
        standings, _games = await event.outcome()
    assert [(row.games, row.forfeits) for row in standings.values()] == [(2, 0), (2, 0)]
    await expect(tv.locator(".hero")).to_contain_text("wins the tournament")
    for page in (phones[0], tv):
        await expect(page.locator("#offline")).to_be_empty()
