"""The editor, on phones."""

import pytest
from playwright.async_api import expect

from marketday.app.packs import read_pack
from tests.client.screens.web.in_browser.test_access import FAULTS
from tests.support.browser import AXE, IN_BROWSER, PRIMARY, TV, missing, phase, with_pages
from tests.support.pictures import image_file

pytestmark = IN_BROWSER
ANIMALS = {"Rex": ("brown", "40"), "Fluffy": ("pink", "20"), "Unicorn": ("purple", "400")}


class Thumb:
    """Counts the taps on a phone."""

    def __init__(self, page):
        self.page, self.taps = page, 0

    def _within(self, in_dialog):
        return self.page.locator("dialog" if in_dialog else "body")

    async def tap(self, name, in_dialog=False):
        self.taps += 1
        await self._within(in_dialog).get_by_role("button", name=name).first.click()

    async def type(self, label, text):
        self.taps += 1
        await self.page.get_by_label(label, exact=True).last.click()
        await self.page.keyboard.type(text)

    async def photograph(self, colour):
        self.taps += 3  # The phone's own shutter and its "OK" count too.
        photo = {
            "name": "a.jpg",
            "mimeType": "image/jpeg",
            "buffer": image_file(colour, kind="JPEG"),
        }
        await self.page.get_by_label("Take a photo").set_input_files(photo)
        await self.page.wait_for_selector("dialog .paper .own")


async def start(room, port, name="Mia"):
    thumb = Thumb(await room.device(port))
    await thumb.type("Your name", name)
    await thumb.tap("Make your own edition")
    await thumb.tap("Make a new edition")
    await expect(thumb.page.get_by_label("Title")).to_have_value(f"The Pet Shop, by {name}")
    return thumb


@pytest.mark.timeout(300)
async def test_three_photos_and_a_new_winning_tile_reach_the_tv_in_under_40_taps(room, server):
    thumb, tv = await start(room, server.port), await room.device(server.port, "/tv", TV)
    await thumb.type("Title", "Mia's Zoo")
    for name, (colour, price) in ANIMALS.items():
        await thumb.tap("Add a tile")
        await thumb.photograph(colour)
        await thumb.type("Name", name)
        await thumb.type("Price", price)
        if name == "Unicorn":
            await thumb.tap("The tile that wins", in_dialog=True)
        await thumb.tap("Done")
    await expect(thumb.page.locator("footer")).to_contain_text("no customer wants Unicorn")
    await thumb.page.click(PRIMARY)
    thumb.taps += 1
    await thumb.tap("Suggest customers", in_dialog=True)
    # The bots' workers have a low priority, so on a busy computer they wait for all else.
    await expect(thumb.page.locator("footer")).to_contain_text("It takes about", timeout=200_000)
    await thumb.tap("Play it")
    await phase(thumb.page, "waiting")
    await thumb.page.click(PRIMARY)
    await phase(tv, "playing")
    assert thumb.taps + 1 < 40
    await expect(tv.locator("h1")).to_contain_text("Mia's Zoo")
    await expect(tv.locator("symbol[data-own]")).to_have_count(3)


async def test_two_type_into_one_tile_at_once_and_the_file_has_both(room, server):
    mia = await start(room, server.port)
    bo = Thumb(await room.device(server.port, mia.page.url.partition(str(server.port))[2]))
    await bo.type("Your name", "Bo")
    await bo.tap("Go on")
    for thumb in (mia, bo):
        await thumb.page.click("[data-key='tiles/puppy']")
    await mia.type("Name", "Rex")
    await bo.type("Price", "1,5")
    await expect(mia.page.locator("dialog .half").first).to_contain_text("has decimals")
    await mia.page.keyboard.type(" II")
    await bo.page.keyboard.press("Backspace")
    await bo.page.keyboard.press("Backspace")
    await expect(bo.page.get_by_label("Name", exact=True)).to_have_value("Rex II")
    await bo.tap("Done")
    async with bo.page.expect_download() as download:
        await bo.tap("Download")
    puppy = read_pack((await (await download.value).path()).read_bytes(), "zip").tile("puppy")
    assert (puppy.name, puppy.price) == ({"en": "Rex II"}, 1)


async def test_what_is_typed_while_the_server_is_down_is_stored_when_it_is_back(room, tmp_path):
    async with with_pages(tmp_path) as server:
        mia = await start(room, server.port)
        await mia.type("Money to start with", "77")
        await expect(mia.page.locator("[data-type$=start_money]")).to_have_attribute("value", "77")
    await expect(mia.page.locator("#offline")).to_be_visible()
    await mia.type("Title", "In the dark")
    async with with_pages(tmp_path, ports=(server.port,)):
        await mia.page.reload()
        await expect(mia.page.locator("h1")).to_have_text("In the dark")
        await expect(mia.page.get_by_label("Money to start with")).to_have_value("77")


@pytest.mark.timeout(300)
async def test_the_editor_has_no_serious_fault_of_access(room, server):
    if not AXE.exists():
        missing("no axe-core: run `npm ci --prefix .ci`")
    options = {"script": AXE.read_text("utf-8"), "color_scheme": "dark", "locale": "es-ES"}
    page = await room.device(server.port, **options)
    await page.fill("[name=name]", "Mia")
    for intent, shown in {
        "editions": ".offer",
        "start petshop-easy": ".editor",
        "add tiles": ".portrait",
        "gallery": ".gallery",
    }.items():
        await page.locator(f"[data-do='{intent}']").click()
        await page.wait_for_selector(shown)
        assert await page.evaluate(FAULTS) == [], shown
