"""Takes the manual's picture of three phones: `python -m docs.pictures.phones`."""

import asyncio
import base64
import os
import tempfile
from pathlib import Path

from playwright.async_api import expect

from tests.support.browser import PRIMARY, Room, chromium, move, with_pages

PICTURE = Path(__file__).with_suffix(".png")
FRAME = "border: 10px solid #222; border-radius: 28px; margin: 6px"


async def main(folder):
    async with with_pages(folder) as server, chromium() as browser, Room(browser) as room:
        shots = []

        async def shoot(page):
            await page.evaluate("document.activeElement.blur()")
            shots.append(base64.b64encode(await page.screenshot()).decode())

        shop, _code = await room.host(server.port, "Anna", "petshop", 4, {"first": 1})
        await move(shop)
        for tile in ("fish food", "rabbit", "hamster"):
            await shop.locator(".prices").get_by_role("button", name=tile).press("Enter")
            await expect(shop.locator(PRIMARY)).to_contain_text(tile)
            if tile != "hamster":
                await move(shop)
        await shoot(shop)
        while not await shop.query_selector(".customer"):
            await move(shop)
            await shop.wait_for_selector(PRIMARY)
        await shoot(shop)
        auction, _code = await room.host(server.port, "Bo", "auction", 4, {"first": 1})
        await move(auction)
        await auction.locator(".lots button").first.press("Enter")
        await expect(auction.locator(".lots button").first).to_have_attribute(
            "aria-pressed", "true"
        )
        await shoot(auction)
        sheet = await browser.new_page(viewport={"width": 1176, "height": 672})
        images = "".join(f'<img style="{FRAME}" src="data:image/png;base64,{s}">' for s in shots)
        await sheet.set_content(f'<body style="margin: 0; display: flex">{images}')
        await sheet.screenshot(path=PICTURE, omit_background=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(MARKETDAY_HOME=home, MARKETDAY_DISCOVERY="off")
        asyncio.run(main(Path(home)))
