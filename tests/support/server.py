"""Real servers on loopback: in the test's own event loop, or as the command."""

import asyncio
import subprocess
import time
from contextlib import asynccontextmanager, contextmanager
from types import SimpleNamespace

from marketday.link.address import Address
from marketday_server.live.network.server import Settings, serve
from tests.support.command import COMMAND


@asynccontextmanager
async def running(folder, **settings):
    settings.setdefault("durable", False)
    async with serve(Settings(folder / "server.db", **settings)) as server:
        url = server.urls[-1]
        yield SimpleNamespace(
            url=url,
            address=Address(url),
            id=server.id,
            port=server.port,
            lobby=server.lobby,
            tournaments=server.tournaments,
            connect=server.connect,
        )


class ServerClock:
    """Moves the clock that a server's timers read."""

    def __init__(self, server):
        self.timers = server.lobby.resources.timers
        self._skipped = 0
        self.timers._clock = lambda: time.monotonic() + self._skipped

    async def stay_awake(self, seconds):
        for _ in range(seconds * 2):
            self._skipped += 0.5
            self.timers.now()
        await self._ring()

    async def sleep(self, seconds):
        self._skipped += seconds
        await self._ring()

    async def _ring(self):
        for timer, handle in list(self.timers.pending.items()):
            timer._wait(0, handle._callback)
            handle.cancel()
        await asyncio.sleep(0)


def spawn_server(*arguments, port=0, command=COMMAND, **popen):
    """Start `marketday serve`, and return the process once it has its `url` and `port`."""
    process = subprocess.Popen(
        [*command, "serve", "--host", "127.0.0.1", "--port", str(port), *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        **popen,
    )
    line = next((line for line in process.stdout if "://" in line), None)
    assert line, process.communicate()[1]
    process.url = line.split()[-1].strip('"')
    process.port = int(process.url.rpartition(":")[2])
    return process


def kill(process):
    process.kill()
    return process.communicate()


@contextmanager
def serving(*arguments, **options):
    process = spawn_server(*arguments, **options)
    try:
        yield process
    finally:
        if process.returncode is None:
            kill(process)
