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
    received = 0
    process = psutil.Process(server.pid)

    async def count(page: ClientConnection) -> None:
        nonlocal received
        async for frame in page:
            received += len(str(frame).encode())

    async def until_quiet() -> None:
        before = None
        while before != (before := (received, round(sum(process.cpu_times()[:2]), 1))):  # noqa: ASYNC110
            await asyncio.sleep(1.2)

    opening = {"type": "organise", "token": "t" * 16, "game": "auction", "seats": 4, "games": 2}
    async with asyncio.TaskGroup() as readers, AsyncExitStack() as links:
        organiser, code = await script(server, opening)
        entry = {"type": "enter", "tournament": code, "player": {"name": "A", "token": "a" * 16}}
        first, version = (await script(server, entry))[0], await page_version(server)
        await links.enter_async_context(organiser)
        names = [f"Pupil {number}" for number in range(1, entrants)]
        for at in range(0, len(names), 20):
            batch = (phone(server, version, code, name) for name in names[at : at + 20])
            for page in await asyncio.gather(*batch):
                readers.create_task(count(await links.enter_async_context(page)))
        await until_quiet()
        received, began = 0, sum(process.cpu_times()[:2])
        for _ in range(CHANGES // 2):
            await first.close()
            await until_quiet()
            first, _code = await script(server, entry)
            await until_quiet()
        cost = (sum(process.cpu_times()[:2]) - began) / CHANGES, received / CHANGES
        await first.close()
    return cost


def main(command: str = "marketday", *sizes: str) -> None:
    for entrants in map(int, sizes or (28, 50, 100, 200)):
        with tempfile.TemporaryDirectory() as home:
            os.environ |= {"MARKETDAY_HOME": home, "MARKETDAY_DISCOVERY": "off"}
            with serving(command=[command]) as server:
                seconds, size = asyncio.run(measure(server, entrants))
        print(f"{entrants} entrants: {1000 * seconds:.0f} ms and {size / 1e6:.2f} MB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
