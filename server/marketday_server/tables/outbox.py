"""The queue of notices to send. They leave only after the journal has committed their cause."""

import asyncio
import logging
from collections.abc import Iterable, Mapping

from marketday_protocol.model import Prompt
from marketday_protocol.notices import Notice, Stalled
from marketday_protocol.wire_formats import Frame, WireFormat
from marketday_server.store.journal import CommitFailed, Journal
from marketday_server.tables.client import Client
from marketday_server.tables.timers import Timers

Prompts = Mapping[Client, Prompt]
_RETRY = 0.5
log = logging.getLogger(__name__)


class Outbox:
    """Commits once a turn of the event loop, however many moves that turn brought."""

    def __init__(self, journal: Journal, timers: Timers) -> None:
        self.stalled: str | None = None
        """Why the journal takes nothing just now. Callers must then change nothing."""
        self.connected: set[Client] = set()
        """Every client. Those at a table are told of a stall."""
        self._writable = asyncio.Event()
        self._journal = journal
        self._timers = timers
        self._queue: list[tuple[Iterable[Client], Notice | Frame, Prompts | None]] = []
        self._due: asyncio.Handle | None = None

    def send(
        self, clients: Iterable[Client], notice: Notice, prompts: Prompts | None = None
    ) -> None:
        """`prompts` go into some clients' copies of an update. Change no argument afterwards."""
        self._queue.append((clients, notice, prompts))
        if self._due is None:
            self.flush_soon()

    def send_frame(self, client: Client, frame: Frame) -> None:
        """Send a notice that is already encoded in the client's format."""
        self._queue.append(((client,), frame, None))
        self.flush_soon()

    def flush_soon(self) -> None:
        if self._due is None:
            self._due = self._timers.loop.call_soon(self.flush)

    def flush(self) -> None:
        if self._due:
            self._due.cancel()
            self._due = None
        try:
            self._journal.commit()
        except CommitFailed as error:
            self._stall(str(error), error.advice)
            self._due = self._timers.loop.call_later(_RETRY, self.flush)
            return
        if self.stalled:
            self._stall(None)
        queued, self._queue = self._queue, []
        for clients, notice, prompts in queued:
            _deliver(clients, notice, prompts)

    async def wait_until_writable(self) -> None:
        while self.stalled:
            await self._writable.wait()

    def close(self) -> None:
        self.flush()
        if self._due:
            self._due.cancel()

    def _stall(self, reason: str | None, advice: str = "") -> None:
        if reason == self.stalled:
            return
        self.stalled = reason
        self._timers.held = reason is not None
        if reason:
            self._writable.clear()
            log.warning("%s %s", reason, advice)
        else:
            self._writable.set()
            log.warning("The disk takes moves again, and play goes on.")
        _deliver([client for client in self.connected if client.table_id], Stalled(reason))


def _deliver(
    clients: Iterable[Client], notice: Notice | Frame, prompts: Prompts | None = None
) -> None:
    if not isinstance(notice, Notice):
        for client in clients:
            client.write(notice)
        return
    frames: dict[WireFormat, Frame] = {}
    wire = None
    for client in clients:
        if client.wire is not wire:
            wire = client.wire
            frame = frames.get(wire) or frames.setdefault(wire, wire.encode(notice))
        client.write(
            wire.add_prompt(frame, prompts[client]) if prompts and client in prompts else frame
        )
