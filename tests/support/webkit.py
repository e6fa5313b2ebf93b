"""Safari's engine, as Debian builds it, driven through WebDriver on a virtual screen."""

import asyncio
import json
import os
import shutil
import socket
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from subprocess import DEVNULL, PIPE
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.browser import PRIMARY, missing

PATIENCE = 30
_ENTER = "\ue007"


class WebKit:
    def __init__(self, url):
        self._url = url

    async def command(self, path, method="POST", **body):
        data = json.dumps(body).encode() if method == "POST" else None
        request = Request(self._url + path, data, method=method)

        def ask():
            try:
                with build_opener(ProxyHandler({})).open(request, timeout=2 * PATIENCE) as reply:
                    return json.load(reply)["value"]
            except HTTPError as error:
                raise AssertionError(f"{path} {body}: {error.read().decode()}") from None

        return await asyncio.to_thread(ask)

    async def start(self):
        async with asyncio.timeout(PATIENCE):
            while True:
                with suppress(URLError):
                    await self.command("/status", "GET")
                    break
                await asyncio.sleep(0.05)
        wanted = {"alwaysMatch": {"timeouts": {"implicit": PATIENCE * 1000}}}
        session = await self.command("/session", capabilities=wanted)
        self._url += f"/session/{session['sessionId']}"

    async def evaluate(self, expression):
        return await self.command("/execute/sync", script=f"return {expression}", args=[])

    async def find(self, selector):
        """Wait for an element, and return the path of its commands."""
        (id,) = (await self.command("/element", using="css selector", value=selector)).values()
        return f"/element/{id}"

    async def click(self, selector):
        await self.command(f"{await self.find(f'{selector}:not([aria-disabled])')}/click")

    async def type(self, selector, text):
        await self.command(f"{await self.find(selector)}/value", text=text)

    async def play_to_the_end(self):
        """Press only the main button, with the keyboard, which need not wait between presses."""
        over, pressed = "body[data-phase=over]", ""
        while True:
            await self.find(f"{over}, {PRIMARY}:not([data-do='{pressed}'])")
            if await self.evaluate("document.body.dataset.phase") == "over":
                return
            pressed = await self.evaluate(f"document.querySelector('{PRIMARY}').dataset.do")
            await self.type(PRIMARY, _ENTER)


@asynccontextmanager
async def webkit(home):
    """A browser that keeps its files in `home`."""
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        missing("no WebKit: install webkit2gtk-driver and xvfb")
    async with AsyncExitStack() as stack:

        async def run(*command, **options):
            process = await asyncio.create_subprocess_exec(*command, stderr=DEVNULL, **options)
            stack.push_async_callback(process.wait)
            stack.callback(process.terminate)
            return process

        screen = await run("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=PIPE)
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "DISPLAY": f":{int(await screen.stdout.readline())}",
            "NO_AT_BRIDGE": "1",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        await run("WebKitWebDriver", f"--port={port}", env=env, stdout=DEVNULL)
        browser = WebKit(f"http://127.0.0.1:{port}")
        await browser.start()
        stack.push_async_callback(browser.command, "", "DELETE")
        await browser.command("/window/rect", width=400, height=760)
        yield browser
