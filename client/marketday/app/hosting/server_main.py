"""The server process that a client starts, with `python -m` and this module.

Its arguments are `lan` or the journal that a solo ticket names, and the port to try first.
It prints one line of JSON, and stops at a line of input. If its input ends instead, the client has
gone: a solo server stops, and a LAN server runs on until its tables are empty.
"""

import asyncio
import json
import logging
import os
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from marketday.app.hosting import serving
from marketday.link.files import old_solo_journals, server_log, solo_journal
from marketday_protocol.errors import MarketDayError
from marketday_server.live.journal.journal import InUse, take_in
from marketday_server.live.network.server import Server, Settings

_LOG_BYTES = 256 * 2**10
log = logging.getLogger("marketday.server")


def main(journal: str, port: int) -> None:
    if journal == "lan":
        settings = serving.lan_settings()
    else:
        settings = Settings(solo_journal(), "127.0.0.1", (port, 0), shared=True)

    async def work(server: Server) -> None:
        print(json.dumps({"urls": server.urls, "port": server.port}), flush=True)
        if not await _told_to_stop() and journal == "lan":
            while server.in_use:  # noqa: ASYNC110 - a look each second is the simplest way
                await asyncio.sleep(1)

    try:
        if journal != "lan":
            _take_in_old_journals(journal)
        serving.run(settings, work, web=journal == "lan")
    except MarketDayError as error:
        log.error("%s", error)
        print(json.dumps({"error": str(error), "in_use": isinstance(error, InUse)}))


def _take_in_old_journals(needed: str) -> None:
    """Move old solo journals into the shared one. Only a fault in the `needed` one is raised."""
    for old in old_solo_journals():
        try:
            take_in(old, solo_journal())
        except MarketDayError as error:
            if old.stem == needed:
                raise
            log.warning("%s", error)


def _told_to_stop() -> asyncio.Future[bool]:
    loop = asyncio.get_running_loop()
    told: asyncio.Future[bool] = loop.create_future()

    # On Windows, a child that shares a pipe which is being read hangs as it starts.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        loop.call_soon_threadsafe(told.set_result, bool(os.read(pipe, 1)))

    # A daemon's thread, since a signal must be able to end the process while it waits.
    threading.Thread(target=listen, daemon=True).start()
    return told


def _log_to_file() -> None:
    """Send warnings and a crash to a bounded file, since nobody sees this process's output."""
    with suppress(OSError):
        path = server_log()
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, "a", _LOG_BYTES, 1, encoding="utf-8", delay=True)
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    sys.excepthook = lambda *crash: log.critical("The server crashed.", exc_info=crash)


if __name__ == "__main__":
    _log_to_file()
    main(sys.argv[1], int(sys.argv[2]))
