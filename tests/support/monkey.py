"""A seeded monkey that taps each control of the page twice, through a relay with delay.

The page's clock is stopped, and moved on by hand, so a busy machine changes no gap between taps.
For a long run: python -m tests.support.monkey TAPS [SEED]
"""

import asyncio
import os
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import asynccontextmanager
from itertools import product
from pathlib import Path

from marketday_protocol.games import GAMES
from tests.support.browser import PRIMARY, Room, chromium, move, with_pages
from tests.support.relay import Relay

REVERSIBLE = ("select", "game", "arrange")
"""The verbs of the intents that a second tap may send."""
_WATCH_SOCKET = """
  window.intents = [];
  window.unanswered = "";
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (frame) {
    const message = JSON.parse(frame);
    if (message.do) intents.push(message.do), (unanswered = message.serial);
    this.addEventListener("message", hear);
    this.addEventListener("close", forget);
    send.call(this, frame);
  };
  const forget = () => (unanswered = "");
  const hear = ({data}) => JSON.parse(data).handled === unanswered && forget();
"""
_BUTTONS = "[...(document.querySelector('dialog[open]') || document).querySelectorAll('button')]"
_NAME = "button => button.dataset.do || button.ariaLabel || ''"
_MIDDLE = """button => {
  if (!button) return [0, 0];
  button.scrollIntoView({block: "nearest"});
  const {x, y, width, height} = button.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


class Thumb:
    """One phone behind a relay, whose time passes only when the test says so."""

    def __init__(self, page, relay):
        self.page, self.relay = page, relay

    def delay(self, seconds):
        for link in self.relay.links:
            link.delay = seconds

    def freeze(self):
        for link in self.relay.links:
            link.freeze()

    def thaw(self):
        for link in self.relay.links:
            link.thaw()

    async def sent(self):
        """Return the intents that the page has sent since the last call."""
        return await self.page.evaluate("intents.splice(0)")

    async def answered(self):
        await self.page.clock.run_for(100)  # A slider's place is sent after a moment.
        async with asyncio.timeout(20):
            while await self.page.evaluate("unanswered"):  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def aim(self, selector):
        """Look at a control for a while, and return its middle."""
        await self.page.wait_for_selector(selector)
        await self.page.clock.run_for(800)
        return await self.page.locator(selector).last.evaluate(_MIDDLE)

    async def tap(self, selector):
        await self.page.touchscreen.tap(*await self.aim(selector))

    async def tap_twice(self, place, gap, slip=(0, 0)):
        """Return what each tap has sent. The second is `gap` ms later, and `slip` pixels off."""
        x, y = place
        await self.sent()
        await self.page.touchscreen.tap(x, y)
        first = await self.sent()
        for _half in range(2):
            await asyncio.sleep(gap / 2000)
            await self.page.clock.run_for(gap // 2)
        await self.page.touchscreen.tap(x + slip[0], y + slip[1])
        await self.answered()
        return first, await self.sent()


@asynccontextmanager
async def at_a_table(room, server, game, sharing=()):
    """Yield the thumb of a host who has started a game, perhaps `sharing` with these people."""
    async with Relay(server.port) as relay:
        port = int(relay.url.rpartition(":")[2])
        seats = max(2, 1 + len(sharing))
        options = {"has_touch": True, "script": _WATCH_SOCKET}
        page, _code = await room.host(port, "Anna", game, seats, {"first": 0}, **options)
        for name in sharing:
            await page.press("[data-do=share]", "Enter")
            await page.fill("[name=answer]", name)
            await page.keyboard.press("Enter")
            await page.get_by_text(name, exact=True).first.wait_for()
        await move(page)
        await page.wait_for_selector(".board")
        await page.clock.install(time=0)
        await page.reload()
        await page.clock.pause_at(3600)
        await page.wait_for_selector(f".board, {PRIMARY}")
        yield Thumb(page, relay)


async def wander(thumb, taps, seed):
    """Tap twice on whatever has been tried least. Returns how often each intent was sent."""
    rng, tried, done = random.Random(seed), Counter(), Counter()
    for _ in range(taps):
        await thumb.page.wait_for_selector("button[data-do]", state="attached")
        await thumb.page.clock.run_for(800)
        names = await thumb.page.evaluate(f"{_BUTTONS}.map({_NAME})")
        name = min(names, key=lambda each: tried[_kind(each)] + 2 * rng.random(), default="")
        # Moves are made more often than the rest, so that games get somewhere.
        tried[_kind(name)] += 0.1 if name.startswith("play") else 1
        find = f"name => ({_MIDDLE})({_BUTTONS}.find(each => ({_NAME})(each) === name))"
        place = await thumb.page.evaluate(find, name)
        thumb.delay(rng.choice((0, 0.05, 0.2)))
        gap, slip = rng.randint(100, 600), (rng.randint(-10, 10), rng.randint(-10, 10))
        first, second = await thumb.tap_twice(place, gap, slip)
        assert all(each.startswith(REVERSIBLE) for each in second), (name, gap, first, second)
        done.update(map(_kind, first))
    return done


def _kind(intent):
    return " ".join(re.findall("[A-Za-z_]+", intent)[:3])


async def _main(taps, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"MARKETDAY_HOME": folder, "MARKETDAY_HOST": "127.0.0.1"}
        os.environ["MARKETDAY_DISCOVERY"] = "off"
        done = Counter()
        for number, (game, sharing) in enumerate(product(GAMES, ((), ("Bo",)))):
            async with (
                with_pages(Path(folder, str(number))) as server,
                chromium() as browser,
                Room(browser) as room,
                at_a_table(room, server, game, sharing) as thumb,
            ):
                done += await wander(thumb, taps // (2 * len(GAMES)), seed)
    print(f"{done.total()} first taps did {len(done)} kinds of thing, and no second tap did harm:")
    print(", ".join(f"{kind} {count}" for kind, count in done.most_common()))


if __name__ == "__main__":
    asyncio.run(_main(*map(int, sys.argv[1:])))
