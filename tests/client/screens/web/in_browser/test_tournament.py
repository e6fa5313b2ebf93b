"""A tournament in real browsers: the host's page, a phone and the TV."""

from openpyxl import load_workbook
from playwright.async_api import expect

from marketday.link.files import accept_invitation, new_invitation
from tests.support.browser import IN_BROWSER, PRIMARY, TV, phase, press, with_pages
from tests.support.tournaments import Event, short_pack

pytestmark = IN_BROWSER


async def test_a_teacher_goes_from_the_form_to_the_marks(room, tmp_path, monkeypatch):
    monkeypatch.setattr("marketday.screens.web.tv.TURN", 0.3)
    settings = {"accept_invitation": accept_invitation, "packs": {"auction": short_pack()}}
    async with with_pages(tmp_path, **settings) as server, Event(server.address) as bots:
        host = await room.device(server.port, f"/host/{new_invitation()}", size=TV)
        await press(host, "New tournament")
        form = {"game": '"auction"', "seats": "2", "length": '"1 games"', "final": "true"}
        for key, value in (form | {"pace": "0", "chat": "true"}).items():
            await host.select_option(f"select[name={key}]", value)
            await host.wait_for_selector(
                f"[name={key}] [value='{value}'][selected]", state="attached"
            )
        await host.press(PRIMARY, "Enter")
        await expect(host.locator("h1")).to_contain_text("1 game each, about")
        bots.code = host.url.rpartition("/")[2]
        anna = await room.guest(server.port, bots.code, "Anna")
        for number in range(13):
            bots.playing(await bots.enter(f"Robot {number}"))
        tv = await room.device(server.port, "/tv", size=TV)
        await expect(host.locator("main")).to_contain_text("14 are here")
        await host.press(PRIMARY, "Enter")
        await phase(anna, "playing")
        await press(anna, "Chat")
        await anna.fill("[name=text]", "<b>hello</b>")
        await anna.press("[name=text]", "Enter")
        await expect(host.locator(".log")).to_have_text("Anna <b>hello</b>")
        await anna.keyboard.press("Escape")
        for name in ("Robot 0", "Robot 12", "Anna"):
            await expect(tv.locator(".standings")).to_contain_text(name)
        await press(anna, "Menu")
        await press(anna, "Leave the table")
        await press(anna, "Leave only this game")
        await expect(anna.locator(".mine")).to_contain_text("1 forfeit (left a game)")
        await expect(anna.locator("main")).to_contain_text("wins the tournament")
        await expect(anna.locator("main")).to_contain_text("place 1 in the final")
        async with host.expect_download() as download:
            await host.press(PRIMARY, "Enter")
        await (await download.value).save_as(tmp_path / "marks.xlsx")
    rows = list(load_workbook(tmp_path / "marks.xlsx")["Standings"].values)
    assert (len(rows), rows[-1][:2]) == (15, (14, "Anna"))
