"""A tap does what its owner saw and meant, however slow the link."""

import pytest
from playwright.async_api import expect

from tests.support.browser import IN_BROWSER, PRIMARY, move
from tests.support.monkey import at_a_table, wander

pytestmark = IN_BROWSER


def tile(name):
    return f"main [data-do*='\"{name}\"']"


async def through_menus(page, *ends):
    for end in ends:
        await page.locator(f"[data-do$=' {end}']").last.press("Enter")


async def test_a_choice_shows_at_once_and_the_last_one_is_played(server, room):
    async with at_a_table(room, server, "petshop") as thumb:
        page = thumb.page
        await thumb.tap(tile("hay"))
        await expect(page.locator("[data-key=back]")).to_be_visible()
        mouse, confirm = await thumb.aim(tile("mouse")), await thumb.aim(PRIMARY)
        thumb.freeze()
        await page.touchscreen.tap(*mouse)
        await expect(page.locator("main [aria-pressed=true]")).to_contain_text("mouse")
        await expect(page.locator(PRIMARY)).to_contain_text("mouse")
        await page.touchscreen.tap(*confirm)
        thumb.thaw()
        await expect(page.locator(".mine h2 .coins")).to_have_text("40")


async def test_the_slider_stays_where_it_is_put_when_old_answers_come(server, room):
    async with at_a_table(room, server, "auction") as thumb:
        page, slider = thumb.page, thumb.page.get_by_role("slider")
        thumb.freeze()
        await slider.fill("18")
        await page.clock.run_for(100)
        await slider.fill("13")  # With the clock stopped, this place is not sent yet.
        thumb.thaw()
        await expect(slider).to_have_attribute("value", "18")
        await expect(slider).to_have_value("13")
        thumb.freeze()
        more = await thumb.aim("[data-step='1']")
        for _ in range(2):
            await page.touchscreen.tap(*more)
        await expect(page.locator(PRIMARY)).to_have_text("Bid A$ 16")
        await thumb.tap(PRIMARY)
        thumb.thaw()
        await page.locator("[data-do$=' chat']").press("Enter")
        await expect(page.locator(".log")).to_contain_text("A$ 16")


async def test_a_button_waits_while_it_is_new_and_until_its_last_tap_is_answered(server, room):
    async with at_a_table(room, server, "auction") as thumb:
        page = thumb.page
        button = await thumb.aim(PRIMARY)
        await through_menus(page, "menu")
        await expect(page.locator(f"dialog {PRIMARY}")).to_be_disabled()
        await thumb.sent()
        await page.touchscreen.tap(*button)
        assert await thumb.sent() == []
        thumb.freeze()
        await thumb.tap(PRIMARY)
        await thumb.tap(PRIMARY)
        assert await thumb.sent() == ["close"]


async def test_a_double_tap_buys_once_takes_back_once_and_votes_once(server, room):
    async with at_a_table(room, server, "petshop", sharing=("Bo", "Cy", "Di")) as thumb:

        async def does_one_thing(control, gap, delay):
            thumb.delay(delay)
            first, second = await thumb.tap_twice(await thumb.aim(control), gap)
            assert (len(first), second) == (1, [])

        await thumb.tap(tile("hay"))
        await does_one_thing(PRIMARY, 455, 0)
        await does_one_thing("header [data-do$=' undo']", 150, 0.2)
        await through_menus(thumb.page, "menu", "changes", "abandon", "yes")
        await does_one_thing("[data-do*=vote_yes]", 600, 0.05)
        await expect(thumb.page.locator(".question")).to_contain_text("2 for")


@pytest.mark.timeout(300)
async def test_no_second_tap_of_a_monkey_does_harm(server, room):
    async with at_a_table(room, server, "auction", sharing=("Bo",)) as thumb:
        assert len(await wander(thumb, taps=20, seed=1)) >= 8


async def test_a_vote_moves_no_tile(server, room):
    host, code = await room.host(server.port, "Anna", "petshop", 2)
    guest = await room.guest(server.port, code, "Bo")
    await expect(host.locator(".seats .free")).to_have_count(0)
    await move(host)
    await expect(guest.locator(tile("kitten"))).to_be_visible()
    before = await guest.locator(tile("kitten")).bounding_box()
    await through_menus(host, "menu", "changes", "abandon", "yes")
    await expect(guest.locator(".question")).to_be_visible()
    assert await guest.locator(tile("kitten")).bounding_box() == pytest.approx(before, abs=1)


async def test_back_closes_a_dialog_and_then_leaves(server, room):
    page = await room.device(server.port)
    for close in (page.go_back, lambda: page.keyboard.press("Escape")):
        await page.press("[data-do=rules]", "Enter")
        await expect(page.get_by_role("dialog")).to_be_visible()
        await close()
        await expect(page.get_by_role("dialog")).to_be_hidden()
        await expect(page.locator("[data-do=rules]")).to_be_focused()
    await page.evaluate("history.back()")
    await page.wait_for_url("about:blank")
