"""A finished game, in a replay file and in its review."""

from playwright.async_api import expect

from marketday.screens.web import replay as replay_file
from marketday_server.engine.verify import replay
from tests.support.browser import IN_BROWSER, press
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
