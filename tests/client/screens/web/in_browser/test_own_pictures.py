"""A user's own picture, from the file field to the phone, the TV and a saved replay."""

import shutil
from io import BytesIO
from random import Random

from PIL import Image
from playwright.async_api import expect

from marketday.app.packs import load_pack
from tests.support.browser import IN_BROWSER, TV, move, with_pages
from tests.support.command import marketday
from tests.support.pictures import UNICORN, image_file, zip_file
from tests.support.playing import deal, played_out

pytestmark = IN_BROWSER
MAGENTA = (255, 0, 255)


async def shows_the_picture(page):
    await page.wait_for_selector("symbol[data-own]", state="attached")
    for _try in range(20):  # The browser decodes it in its own time.
        drawn = Image.open(BytesIO(await page.locator("main .own:visible").first.screenshot()))
        if drawn.convert("RGB").getpixel((drawn.width // 2, drawn.height // 2)) == MAGENTA:
            return True
    return False


async def test_a_picture_in_a_zip_shows_on_the_phone_and_on_the_tv(room, tmp_path):
    files = {"zoo.toml": UNICORN, "fluffy.png": image_file(MAGENTA)}
    zipped = zip_file(files | {"several parts.bin": Random(0).randbytes(600_000)})
    async with with_pages(tmp_path / "served") as server:
        phone, _code = await room.host(server.port, "Anna", "petshop", 2)
        file = {"name": "zoo.zip", "mimeType": "application/zip", "buffer": zipped}
        await phone.click("[data-do=edition]")
        await phone.set_input_files("[data-file=pack]", file)
        tv = await room.device(server.port, "/tv", TV)
        await expect(tv.locator("h1")).to_contain_text("Mia's Zoo")
        await move(phone)
        assert await shows_the_picture(phone)
        assert await shows_the_picture(tv)


async def test_a_saved_replay_has_the_pictures_that_this_computer_has(room, tmp_path, home):
    (tmp_path / "zoo.toml").write_text(UNICORN, "utf-8")
    (tmp_path / "fluffy.png").write_bytes(image_file(MAGENTA))
    pack = load_pack(tmp_path / "zoo.toml")
    record, saved = tmp_path / "game.jsonl", tmp_path / "game.html"
    record.write_bytes(played_out(deal("petshop", 2, pack=pack)).record().to_bytes())
    assert marketday("replay", record, "--html", saved).returncode == 0
    assert await shows_the_picture(await room.tab(await room.browser.new_context(), saved.as_uri()))

    shutil.rmtree(home / "pictures")
    assert marketday("verify", record).returncode == 0
    assert marketday("replay", record, "--html", saved).returncode == 0
    assert ".webp" not in saved.read_text("utf-8")
