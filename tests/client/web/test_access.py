"""Every screen fits, can be tapped, and passes axe-core, in each language and colour scheme."""

import pytest
from playwright.async_api import expect

from tests.support.browser import AXE, PHONE, PRIMARY, SIDEWAYS, TV, missing, move, phase, press

FAULTS = """async () => {
  const {violations} = await axe.run();
  const found = violations.filter(v => ["serious", "critical"].includes(v.impact));
  const faults = found.map(v => `${v.id}: ${v.nodes[0].html} ${v.nodes[0].failureSummary}`);
  for (const button of document.querySelectorAll("button, select, input")) {
    const {width, height, bottom} = button.getBoundingClientRect();
    if (Math.min(width, height) < 43.9) faults.push(`small: ${button.outerHTML}`);
    if (button.matches("[data-primary]") && bottom > innerHeight) faults.push("primary off screen");
  }
  const main = document.querySelector("main");
  if (main.scrollWidth > main.clientWidth) faults.push("too wide");
  return faults;
}"""


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    ("game", "seats", "size", "scheme", "locale"),
    [("petshop", 4, PHONE, "dark", "es-ES"), ("auction", 6, SIDEWAYS, "light", "da-DK")],
)
async def test_no_screen_has_a_serious_fault(server, room, game, seats, size, scheme, locale):
    if not AXE.exists():
        missing("no axe-core: run `npm ci --prefix .ci`")
    options = {"script": AXE.read_text("utf-8"), "color_scheme": scheme, "locale": locale}

    async def check(page, shown):
        await page.wait_for_selector(shown)
        assert await page.evaluate(FAULTS) == [], shown

    async def do(intent):
        await phone.locator(f"[data-do='{intent}']").last.click()

    await check(await room.device(server.port, size=size, **options), ".games")
    phone, _code = await room.host(server.port, "Anna", game, seats, size=size, **options)
    tv = await room.device(server.port, "/tv", TV, **options)
    assert await phone.get_attribute("html", "lang") == locale[:2]
    await check(phone, ".invite")
    await check(tv, ".seats")
    await move(phone)
    await check(phone, f".{game}")
    await check(tv, f".{game}")
    await move(phone)
    await check(phone, PRIMARY)
    for intent, shown in [
        ("sheet 0", ".sheet"),
        ("rules", "dialog h3"),
        ("act abandon", ".danger"),
    ]:
        await phone.keyboard.press("Escape")
        await do("dialog table_menu")
        await do(intent)
        await check(phone, shown)
    await do("confirm abandon")
    await check(phone, ".podium")
    await check(tv, ".podium")


async def test_the_language_is_switched_in_a_game_and_kept(server, room):
    phone, _code = await room.host(server.port, "Anna", "petshop", 2)
    await move(phone)
    await phase(phone, "playing")
    for name in ("Menu", "Language and sound", "Dansk"):
        await press(phone, name)
    await expect(phone.locator("h1")).to_have_text("Runde 1")
    await phone.reload()
    await expect(phone.locator("h1")).to_have_text("Runde 1")
