"""Starting this machine's servers, each in a process of its own."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any, Self

from marketday.language import _
from marketday.link.address import Address
from marketday.link.files import read_server_file, server_log
from marketday_protocol.errors import MarketDayError

_STOP_SECONDS = 5


class HostedServer:
    """A server's process: a `presenter.services.Hosted`. With `solo` None, it serves the LAN."""

    def __init__(self, solo: str | None) -> None:
        self.solo = solo
        self.address = Address("")
        self.urls: tuple[str, ...] = ()
        self._port = 0
        self._process: subprocess.Popen[bytes] | None = None
        self._watchdog: asyncio.Task[None] | None = None

    @property
    def ours(self) -> bool:
        return self._process is not None

    async def start(self) -> Self:
        """Start the server, or find the LAN server that is running. Raises MarketDayError."""
        await self._launch()
        if self._process:
            self._watchdog = asyncio.create_task(self._restart_if_killed())
        return self

    async def stop(self) -> None:
        if process := self._detach():
            try:
                await asyncio.to_thread(process.communicate, b"\n", _STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()  # Every move that anyone heard of is in the journal.
                await asyncio.to_thread(process.communicate)

    async def let_run(self) -> None:
        if process := self._detach():
            for pipe in filter(None, (process.stdin, process.stdout)):
                pipe.close()

    async def _launch(self) -> None:
        self._process = process = _spawn(self.solo or "lan", self._port)
        assert process.stdout is not None
        line = await asyncio.to_thread(process.stdout.readline)
        report: dict[str, Any] = (
            json.loads(line) if line else {"error": _("The server could not start.")}
        )
        if "error" in report:
            self._process = None
            await asyncio.to_thread(process.communicate)
            running = read_server_file() if report.get("in_use") and not self.solo else {}
            if "urls" not in running:
                more = _("Its log is {path}").format(path=server_log())
                raise MarketDayError(f"{report['error']} {more}")
            report = running
        self._port = report["port"]
        self.urls = () if self.solo else tuple(report["urls"])
        self.address = Address(report["urls"][-1], os.environ.get("MARKETDAY_PASSWORD", ""))

    async def _restart_if_killed(self) -> None:
        """Start the server again if it is killed. Its clients come back by themselves."""
        while process := self._process:
            await asyncio.sleep(1)
            if process.poll() == 0:
                return
            if process.returncode:
                process.communicate()
                with suppress(MarketDayError):
                    await self._launch()

    def _detach(self) -> "subprocess.Popen[bytes] | None":
        if self._watchdog:
            self._watchdog.cancel()
        process, self._process = self._process, None
        return process


def _spawn(journal: str, port: int) -> "subprocess.Popen[bytes]":
    # Apart from our terminal, so that neither Ctrl-C nor a closed window ends the others' games.
    apart = 0
    if sys.platform == "win32":
        apart = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        # -P keeps a player's own random.py, in the current folder, from being imported.
        [sys.executable, "-P", "-m", "marketday.app.hosting.server_main", journal, str(port)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=apart,
    )
