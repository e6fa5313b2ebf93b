"""A finished game, in a replay file and in its review."""

from playwright.async_api import expect

from marketday.screens.web import replay as replay_file
from marketday_server.engine.verify import replay
from tests.client.screens.web.in_browser.test_access import FAULTS
from tests.support.browser import AXE, IN_BROWSER, missing, move, play_to_the_end, press
from tests.support.playing import deal, played_out
from tests.support.tournaments import short_pack

pytestmark = IN_BROWSER


async def test_a_replay_file_steps_from_batch_to_batch(room, tmp_path, monkeypatch):
    monkeypatch.setattr(replay_file, "BATCH", 2)
    record = played_out(deal("auction", 2, pack=short_pack(), first=0)).record()
    out = tmp_path / "replay.html"
    out.write_text("".join(replay_file.replay_page(record, replay(record))), "utf-8")
    page = await room.tab(await room.browser.new_context(), out.as_uri())
    for name in "Ana", "Søren":
        await press(page, "Step forward")
        await expect(page.locator(".story")).to_contain_text(f"{name} bids")
    await page.keyboard.press("End")
    await expect(page.locator(".podium li")).to_have_count(2)


async def test_a_reviews_chart_leads_to_each_position_on_the_board(server, room):
    if not AXE.exists():
        missing("no axe-core: run `npm ci --prefix .ci`")
    options = {"script": AXE.read_text("utf-8"), "color_scheme": "dark"}
    phone, _code = await room.host(server.port, "Anna", "auction", 4, **options)
    await move(phone)
    await play_to_the_end(phone)
    await press(phone, "Review")
    await phone.click(".whose button >> nth=1")
    await expect(phone.locator("dialog h3")).to_contain_text("Steady")
    for pin in reversed(await phone.locator(".pins button").all()):
        await pin.click()
        round = (await pin.get_attribute("aria-label")).partition(", ")[2]
        await expect(phone.locator("dialog h3")).to_contain_text(f"{round}: Steady")
        await expect(phone.locator(".position .auction .mine h2")).to_contain_text("Steady")
    assert await phone.evaluate(FAULTS) == []
