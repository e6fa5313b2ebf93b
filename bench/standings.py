"""What a change in the standings costs: `python bench/standings.py [MARKETDAY] [ENTRANTS...]`.

MARKETDAY is the command to measure, which may be another release's. All entrants but one are
phones, each a websocket. The other is first in the list, and goes away and comes back, so every
phone's standings change. The figures are the server's CPU time and the bytes that the phones get.
"""

import asyncio
import json
import os
import re
import sys
import tempfile
from contextlib import AsyncExitStack
from html import unescape
from pathlib import Path
from statistics import mean
from typing import Any

import psutil
from websockets.asyncio.client import ClientConnection, connect

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.server import serving

CHANGES = 10


async def script(server: Any, request: dict[str, Any]) -> tuple[ClientConnection, str]:
    """Send a request as a program would, and return its connection and the tournament's code."""
    protocols: Any = ["marketday.v1.json"]
    link = await connect(server.url, subprotocols=protocols, proxy=None, max_queue=None)
    for message in ({"type": "hello"}, request):
        await link.send(json.dumps(message))
    while (notice := json.loads(await link.recv()))["type"] != "entered":
        assert notice["type"] != "refused", notice
    return link, notice["tournament"]


async def page_version(server: Any) -> str:
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    writer.write(f"GET / HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n\r\n".encode())
    [version, *_] = re.findall(r"/static/(\w+)/", (await reader.read()).decode())
    writer.close()
    return str(version)


async def phone(server: Any, version: str, code: str, name: str) -> ClientConnection:
    details: Any = {"subprotocols": ["marketday.page"], "origin": f"http://127.0.0.1:{server.port}"}
    page = await connect(server.url, proxy=None, max_queue=None, **details)
    await page.send(json.dumps({"version": version, "path": f"/t/{code}"}))
    while not (button := re.search(r'data-primary data-do=\\"([^\\]*)', str(await page.recv()))):
        pass
    await page.send(json.dumps({"do": unescape(button[1]), "fields": {"name": name}}))
    while "standings" not in str(await page.recv()):
        pass
    return page


async def measure(server: Any, entrants: int) -> tuple[float, float]:
    """Return the seconds of CPU and the bytes for one change."""
    process, pages = psutil.Process(server.pid), []

    async def bytes_until(page: ClientConnection, *, away: bool) -> int:
        received = 0
        async with asyncio.timeout(60):
            while True:
                received += len((frame := str(await page.recv())).encode())
                if "standings" in frame and away == ("away" in frame):
                    return received

    opening = {"type": "organise", "token": "t" * 16, "game": "auction", "seats": 4, "games": 2}
    async with AsyncExitStack() as links:
        organiser, code = await script(server, opening)
        await links.enter_async_context(organiser)
        entry = {"type": "enter", "tournament": code, "player": {"name": "A", "token": "a" * 16}}
        first, version = (await script(server, entry))[0], await page_version(server)
        names = [f"Pupil {number}" for number in range(1, entrants)]
        for at in range(0, len(names), 20):
            batch = (phone(server, version, code, name) for name in names[at : at + 20])
            pages += [await links.enter_async_context(it) for it in await asyncio.gather(*batch)]
        costs = []
        for change in range(2 + CHANGES):  # The first two clear what the entries left behind.
            await asyncio.sleep(0.6)  # The standings are sent at most twice a second.
            began, away = sum(process.cpu_times()[:2]), change % 2 == 0
            if away:
                await first.close()
            else:
                first, _code = await script(server, entry)
            received = await asyncio.gather(*(bytes_until(page, away=away) for page in pages))
            costs.append((sum(process.cpu_times()[:2]) - began, sum(received)))
        await first.close()
    return mean(cost[0] for cost in costs[2:]), mean(cost[1] for cost in costs[2:])


def main(command: str = "marketday", *sizes: str) -> None:
    for entrants in map(int, sizes or (28, 50, 100, 200)):
        with tempfile.TemporaryDirectory() as home:
            os.environ |= {"MARKETDAY_HOME": home, "MARKETDAY_DISCOVERY": "off"}
            with serving(command=[command]) as server:
                seconds, size = asyncio.run(measure(server, entrants))
        print(f"{entrants} entrants: {1000 * seconds:.0f} ms and {size / 1e6:.2f} MB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
