"""Every screen fits, can be tapped, and passes axe-core, in each language and colour scheme."""

import pytest

from marketday_protocol.games import GAMES
from tests.support.browser import AXE, IN_BROWSER, PHONE, PRIMARY, SIDEWAYS, TV, missing, move
from tests.support.own_games import game_file

pytestmark = IN_BROWSER
FAULTS = """async () => {
  // The sprite's symbols are never shown, and are most of the page's elements.
  const options = {resultTypes: ["violations"], preload: false};
  const {violations} = await axe.run({exclude: "symbol"}, options);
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
    [
        ("petshop", 4, PHONE, "dark", "es-ES"),
        ("auction", 6, SIDEWAYS, "light", "da-DK"),
        ("", 5, PHONE, "dark", "en-GB"),
    ],
)
async def test_no_screen_has_a_serious_fault(
    server, room, tmp_path, game, seats, size, scheme, locale
):
    if not AXE.exists():
        missing("no axe-core: run `npm ci --prefix .ci`")
    skinless = not game
    game = game or GAMES.add_file(game_file(tmp_path)).name
    options = {"script": AXE.read_text("utf-8"), "color_scheme": scheme, "locale": locale}

    async def check(page, shown):
        await page.wait_for_selector(shown)
        assert await page.evaluate(FAULTS) == [], shown

    async def check_common(page, shown):
        """What all games share is checked with our own two, in the longer languages."""
        await (page.wait_for_selector(shown) if skinless else check(page, shown))

    async def do(intent):
        await phone.locator(f"[data-do$=' {intent}']").last.click()

    if skinless:
        await check(await room.device(server.port, size=size, **options), ".games")
    phone, _code = await room.host(server.port, "Anna", game, seats, size=size, **options)
    tv = await room.device(server.port, "/tv", TV, **options)
    assert await phone.get_attribute("html", "lang") == locale[:2]
    await check_common(phone, ".invite")
    await check_common(tv, ".seats")
    await move(phone)
    await check(phone, ".generic" if skinless else f".{game}")
    await check(tv, ".generic" if skinless else f".{game}")
    await move(phone)
    await check(phone, PRIMARY)
    await phone.keyboard.press("Escape")  # The move may have been questioned.
    await do("menu")
    await check_common(phone, "dialog .pairs button")
    await do("sheet 0")
    await check(phone, ".sheet")
    await phone.keyboard.press("Escape")
    for intent in ("menu", "changes", "abandon"):
        await do(intent)
    await check_common(phone, "[data-do='answer yes']")
    await do("yes")
    await check(phone, ".podium")
    await check(tv, ".podium")
