"""What only a browser can tell about the boards: what a finger reaches, and what fits."""

import pytest
from playwright.async_api import expect

from tests.support.browser import IN_BROWSER, PHONE, TV, move, press

pytestmark = IN_BROWSER
CUT_NAMES = """() => [...document.querySelectorAll("main .name > span")]
  .filter(name => name.scrollWidth > name.clientWidth + 1).map(name => name.textContent)"""


async def test_a_shop_is_arranged_by_touch_and_the_tv_shows_it_so(server, room):
    phone, code = await room.host(server.port, "Anna", "petshop", 4, has_touch=True)
    tv = await room.device(server.port, f"/tv/{code}", TV)
    await move(phone)
    await press(phone, "Arrange my shop")
    await phone.get_by_role("button", name="fish food").tap()
    await expect(phone.locator(".fields [aria-pressed=true]")).to_have_count(1)
    field = phone.locator(".fields button").nth(7)
    box = await field.bounding_box()
    assert min(box["width"], box["height"]) >= 44
    await field.tap()
    shop = tv.locator("[data-key='shop 0'] li")
    await expect(shop.nth(7).get_by_role("img", name="fish food")).to_be_visible()
    await expect(shop.first).to_be_empty()
    await press(phone, "Price list")
    await expect(phone.locator(".prices .place")).to_have_count(16)


@pytest.mark.parametrize("size", [PHONE, TV], ids=["phone", "tv"])
async def test_six_seats_fit_with_their_pawns_and_whole_names(server, room, size):
    phone, code = await room.host(server.port, "Annabella", "auction", 6)
    await move(phone)
    page = phone if size == PHONE else await room.device(server.port, f"/tv/{code}", TV)
    await expect(page.locator(".player > h2 .pawn")).to_have_count(6)
    assert await page.evaluate(CUT_NAMES) == []
    assert await page.locator("main").evaluate("main => main.scrollHeight <= main.clientHeight")


async def test_a_message_on_the_tv_covers_nothing(server, room):
    phone, code = await room.host(server.port, "Anna", "petshop", 2)
    tv = await room.device(server.port, f"/tv/{code}", TV)
    await move(phone)
    board = await tv.locator(".petshop").bounding_box()
    await press(phone, "Chat")
    await phone.get_by_role("textbox").fill("Who has the cockatoo? " * 8)
    await phone.keyboard.press("Enter")
    toast = await tv.locator(".toast.chat").bounding_box()
    status = await tv.locator(".status").bounding_box()
    assert await tv.locator(".petshop").bounding_box() == board
    assert toast["y"] >= board["y"] + board["height"]
    assert toast["x"] + toast["width"] <= status["x"]
