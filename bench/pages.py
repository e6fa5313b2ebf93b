"""What a move costs the page: `python bench/pages.py [GAME] [MOVES]`.

The server is a real `marketday serve`. First, its CPU time is taken for a move at a table of four
phones, which press their main buttons. Then four seats are played over the wire, while 50 pages
watch, each a websocket. A delay runs from sending a move to the arrival of the HTML that shows it,
so it leaves out the browser's own drawing.
"""

import asyncio
import gc
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import quantiles
from time import perf_counter
from typing import Any

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.page_socket import PageSocket, guest, host
from tests.support.raw import cheaply, seated, settle
from tests.support.server import serving

PAGES = 50


async def cpu_for_a_move(server: Any, game: str, moves: int) -> float:
    phones = [await host(server, game)]
    await phones[0].do("set seats", seats="4")
    code = phones[0].shown["path"].rpartition("/")[2]
    phones += [await guest(server, code, name) for name in ("Bo", "Cy", "Di")]
    await phones[0].press()
    readers = [asyncio.create_task(note_arrivals(phone, [])) for phone in phones]
    await asyncio.sleep(1)
    process, made = psutil.Process(server.pid), 0
    began = sum(process.cpu_times()[:2])
    for _press in range(moves):
        if phones[0].shown["phase"] == "over":
            break
        if mover := next((phone for phone in phones if phone.primary), None):
            made += mover.primary.startswith("play")  # The others answer "Are you sure?".
            await mover.do(mover.primary)
        await asyncio.sleep(0.15)
    seconds = sum(process.cpu_times()[:2]) - began
    for phone, reader in zip(phones, readers, strict=True):
        await phone.websocket.close()
        await reader
    return seconds / made


async def watcher(server: Any, code: str) -> PageSocket:
    saved = {"format": 1, "at": code, "watching": True}
    page: PageSocket = await PageSocket.open(server, f"/t/{code}", saved=saved)
    await page.in_phase("playing")
    return page


async def note_arrivals(page: PageSocket, arrivals: list[float]) -> None:
    async for frame in page.websocket:
        arrivals.append(perf_counter())
        page.shown |= json.loads(frame)


async def one_game(server: Any, game: str, moves: int) -> list[float]:
    players = await seated(server, game, 4)
    pages = [await watcher(server, players[0].code) for _ in range(PAGES)]
    arrivals: list[list[float]] = [[] for _ in pages]
    readers = [
        asyncio.create_task(note_arrivals(*each)) for each in zip(pages, arrivals, strict=True)
    ]
    delays: list[float] = []
    gc.disable()  # A pause of this process is no delay of the server's.
    for _ in range(moves):
        await asyncio.sleep(0.25)
        await settle(*players)
        if not (mover := next((player for player in players if player.prompt), None)):
            break
        seen, sent = [len(times) for times in arrivals], perf_counter()
        await mover.play(cheaply(mover.prompt.moves()))
        async with asyncio.timeout(10):
            while any(len(times) == count for times, count in zip(arrivals, seen, strict=True)):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        delays += [times[count] - sent for times, count in zip(arrivals, seen, strict=True)]
    for page, reader in zip(pages, readers, strict=True):
        await page.websocket.close()
        await reader
    return delays


def main(game: str = "petshop", moves: str = "100") -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"MARKETDAY_HOME": home, "MARKETDAY_DISCOVERY": "off"}
        with serving() as server:
            seconds = asyncio.run(cpu_for_a_move(server, game, int(moves)))
            print(f"{game}: {1000 * seconds:.1f} ms of the server's CPU for a move on four phones")
            delays = asyncio.run(one_game(server, game, int(moves)))
    cuts = [round(1000 * cut, 1) for cut in quantiles(delays, n=100)]
    print(f"{game}: {len(delays) // PAGES} moves, p50 {cuts[49]} ms, p99 {cuts[98]} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
