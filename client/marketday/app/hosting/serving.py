"""Running a server as a process's whole job."""

import asyncio
import gc
import signal
from collections.abc import Callable, Coroutine
from contextlib import suppress

from attrs import evolve

from marketday.app.web import WebMount
from marketday.link.storage.files import lan_journal, write_server_file
from marketday_server.live.network.awake import keep_awake
from marketday_server.live.network.server import Server, Settings, serve

Work = Callable[[Server], Coroutine[None, None, None]]


def run(settings: Settings, work: Work, *, web: bool) -> None:
    """Serve until `work` returns or a signal comes. Raises MarketDayError."""
    with suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=_fastest_loop) as runner:
        runner.run(_serve(settings, work, WebMount() if web else None))


def _fastest_loop() -> asyncio.AbstractEventLoop:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()


async def _serve(settings: Settings, work: Work, web: WebMount | None) -> None:
    async with serve(evolve(settings, pages=web.pages if web else None)) as server:
        if web:
            web.urls = server.urls
        is_lan = settings.journal == lan_journal()
        if is_lan:
            write_server_file(id=server.id, url=server.urls[-1], urls=server.urls, port=server.port)
        gc.freeze()  # What is loaded by now stays, so no collection need pause play to look at it.
        working = asyncio.create_task(work(server))
        # A solo game's player is at this keyboard, and may let the computer sleep.
        awake = asyncio.create_task(keep_awake(lambda: is_lan and server.has_people))
        for stop in (signal.SIGINT, signal.SIGTERM):
            # Windows has no such handlers, and there Ctrl-C cancels this task.
            with suppress(NotImplementedError):
                asyncio.get_running_loop().add_signal_handler(stop, working.cancel)
        try:
            await asyncio.wait([working])
        finally:
            awake.cancel()
            if is_lan:
                write_server_file(id=server.id, port=server.port if server.in_use else None)
        if not working.cancelled():
            working.result()
