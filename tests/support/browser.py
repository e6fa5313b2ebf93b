"""Real browsers at a real server, on an origin that is not a secure context."""

import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from marketday.app.hosting.serving import WebMount
from tests.support.server import running

NAME = "table.local"
PHONE, SIDEWAYS, TV = (360, 640), (640, 360), (1280, 720)
PRIMARY = "[data-primary]"
AXE = Path(__file__).parents[2] / ".ci" / "node_modules" / "axe-core" / "axe.min.js"
IN_BROWSER = pytest.mark.asyncio(loop_scope="session")
"""A test that uses the worker's one browser must run in the event loop that started it."""
_UNWANTED = ",".join(
    (
        # Each window would start more processes, for a toolbar that nobody sees.
        "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIReloadButton",
        "WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup",
        # Playwright turns these off too, but our list replaces its own.
        "AimEnabled,DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades",
        "LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding",
    )
)
expect.set_options(timeout=20_000)


def missing(reason):
    """Skip, except in CI, where nothing may be left out."""
    (pytest.fail if os.environ.get("MARKETDAY_ALL_TESTS") else pytest.skip)(reason)


@asynccontextmanager
async def with_pages(folder, **settings):
    """A server in the test's own event loop, which serves the page."""
    mount = WebMount()
    async with running(folder, pages=mount.pages, **settings) as server:
        mount.urls = [server.url]
        yield server


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        known = (
            "chromium",
            "chromium-browser",
            "google-chrome",
            playwright.chromium.executable_path,
        )
        path = next(filter(None, map(shutil.which, known)), None)
        if path is None:
            missing("no browser: install Chromium, or run `playwright install chromium`")
        rules = f"--host-resolver-rules=MAP {NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = [rules, "--no-proxy-server", "--disable-gpu", f"--disable-features={_UNWANTED}"]
        browser = await playwright.chromium.launch(executable_path=path, args=flags)
        yield browser
        await browser.close()


class Room:
    """Each device has storage of its own. A script's error or a broken policy fails the test."""

    def __init__(self, browser):
        self.browser = browser
        self.errors = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_error):
        for context in self.browser.contexts:
            await context.close()
        assert self.errors == []

    async def device(self, port, path="/", size=PHONE, script="", scheme="http", **options):
        viewport = {"width": size[0], "height": size[1]}
        options = {"locale": "en-GB", "reduced_motion": "reduce"} | options
        context = await self.browser.new_context(viewport=viewport, **options)
        context.set_default_timeout(20_000)
        await context.add_init_script(script)
        return await self.tab(context, f"{scheme}://{NAME}:{port}{path}")

    async def tab(self, context, url):
        page = await context.new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note)
        await page.goto(url)
        return page

    async def guest(self, port, code, name, **options):
        page = await self.device(port, f"/t/{code}", **options)
        await page.fill("[name=name]", name)
        await page.click(PRIMARY)
        await phase(page, "waiting", "playing")
        return page

    async def host(self, port, name, game, seats, settings=(), **options):
        """Returns the page and the code of its table, which plays with no pauses."""
        page = await self.device(port, **options)
        await page.fill("[name=name]", name)
        await page.click(f"[data-do='game {game}']")
        await page.click("[data-key=open]")
        for key, value in ({"seats": seats, "pace": 0} | dict(settings)).items():
            await page.select_option(f"select[name={key}]", str(value).lower())
            await page.wait_for_selector(
                f"[name={key}] [value='{str(value).lower()}'][selected]", state="attached"
            )
        return page, page.url.rpartition("/")[2]

    def _note(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


async def phase(page, *phases):
    await page.wait_for_selector(",".join(f"body[data-phase={each}]" for each in phases))


async def press(page, name):
    await page.get_by_role("button", name=name).last.click()


async def move(page):
    """Press the main button with the keyboard, and wait for the page to take that in."""
    intent = await page.get_attribute(PRIMARY, "data-do")
    await page.press(PRIMARY, "Enter")
    await page.wait_for_function(
        "intent => document.querySelector('[data-primary]')?.dataset.do !== intent", arg=intent
    )


async def play_to_the_end(page):
    """Press only the main button, of which there must never be two."""
    while True:
        await page.wait_for_selector(f"body[data-phase=over], {PRIMARY}")
        if await page.get_attribute("body", "data-phase") == "over":
            return
        await move(page)
