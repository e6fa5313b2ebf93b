"""The queue of notices to send. They leave only after the journal has synced their cause."""

import asyncio
import logging
from collections.abc import Collection, Iterable, Mapping
from functools import partial

from marketday_protocol.codec import Frame, WireFormat
from marketday_protocol.errors import Refusal
from marketday_protocol.model import Prompt
from marketday_protocol.notices import Notice, Refused, Stalled
from marketday_server.live.journal.journal import CommitFailed, Journal
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.timers import Timers

Prompts = Mapping[Client, Prompt]
_Entry = tuple[Collection[Client], Notice | Frame, Prompts | None]
_RETRY = 0.5
_GATHER = 0.002
"""A busy server waits this many seconds between commits, so that more moves share each."""
_PATIENCE = 2.0
"""A commit that takes more seconds stalls play, or clocks would run on unseen prompts."""
log = logging.getLogger(__name__)


class Outbox:
    """A notice waits for every change that was made before it, at whichever table.

    One commit is under way at a time, and all that happens meanwhile shares the next.
    """

    def __init__(self, journal: Journal, timers: Timers) -> None:
        self.stalled: str | None = None
        """The reason why the journal takes nothing just now. Callers must then change nothing."""
        self.connected: set[Client] = set()
        """Every connected client. Those at a table are told of a stall."""
        self._journal = journal
        self._timers = timers
        self._commit: object | None = None
        """An object that stands for the commit that is under way."""
        self._syncing: list[_Entry] = []
        """The notices that wait for the commit that is under way, or that failed last."""
        self._queue: list[_Entry] = []
        """The notices that wait for the next commit."""
        self._due: asyncio.Handle | None = None
        self._progress = asyncio.Event()
        self._watch_disk(None)

    def send(
        self, clients: Collection[Client], notice: Notice | Frame, prompts: Prompts | None = None
    ) -> None:
        """Queue a notice, or a frame in the clients' format. Change no argument afterwards.

        Each of the `prompts` goes into its client's copy of an update.
        """
        self._queue.append((clients, notice, prompts))
        if self._due is None:
            self.flush_soon()

    def refuse(self, client: Client, refusal: Refusal, prompt: int | None = None) -> None:
        self.send((client,), Refused(refusal.code, refusal.text, prompt))

    def send_without_sync(self, clients: Collection[Client], notice: Notice) -> None:
        """Send what tells of nothing stored, such as chat. It follows a client's other notices."""
        waiting = self._waiting_clients()
        _deliver([client for client in clients if client not in waiting], notice)
        if behind := waiting.intersection(clients):
            self.send(behind, notice)

    def flush_soon(self) -> None:
        """Commit the journal's changes, and then send the notices, without waiting for either."""
        if self._due is None and self._commit is None:
            self._due = self._timers.loop.call_soon(self._start_commit)

    def flush(self) -> None:
        """Commit and send everything now. This blocks the event loop, so it is for stopping."""
        self._finish_commit()
        self._start_commit()
        self._finish_commit()

    async def wait_until_writable(self) -> None:
        while self.stalled:
            await self._progress.wait()

    async def wait_until_sent(self, client: Client) -> None:
        """Wait until the client has been sent its notices, or play stalls."""
        while not self.stalled and client in self._waiting_clients():
            await self._progress.wait()

    def close(self) -> None:
        self.flush()
        self._cancel_due()
        self._watchdog.cancel()

    def _waiting_clients(self) -> set[Client]:
        return set().union(*(clients for clients, _, _ in self._syncing + self._queue))

    def _start_commit(self) -> None:
        self._cancel_due()
        self._syncing += self._queue
        self._queue = []
        report = partial(self._timers.loop.call_soon_threadsafe, self._on_commit_ended)
        if self._journal.start_commit(report):
            self._commit = object()
        else:
            self._release()

    def _on_commit_ended(self) -> None:
        if self._journal.commit_has_ended:  # If not, `flush` has dealt with it.
            self._finish_commit()

    def _finish_commit(self) -> None:
        if self._commit is None:
            return
        self._commit = None
        try:
            self._journal.finish_commit()
        except CommitFailed as error:
            self._stall(str(error), error.advice)
            self._due = self._timers.loop.call_later(_RETRY, self._start_commit)
            return
        self._stall(None)
        self._release()
        if self._journal.changed:
            self._due = self._timers.loop.call_later(_GATHER, self._start_commit)
        elif self._queue:
            self._start_commit()

    def _release(self) -> None:
        synced, self._syncing = self._syncing, []
        for clients, notice, prompts in synced:
            _deliver(clients, notice, prompts)
        self._wake_waiters()

    def _watch_disk(self, seen: object | None) -> None:
        """Stall play if the commit that was `seen` at the last look is still being written."""
        if seen and seen is self._commit and not (self._journal.commit_has_ended or self.stalled):
            self._stall("The host's disk does not answer.", "Play waits until it does.")
        self._watchdog = self._timers.loop.call_later(_PATIENCE, self._watch_disk, self._commit)

    def _stall(self, reason: str | None, advice: str = "") -> None:
        if reason == self.stalled:
            return
        self.stalled = reason
        self._timers.held = reason is not None
        if reason:
            log.warning("%s %s", reason, advice)
        else:
            log.warning("The disk takes moves again, and play goes on.")
        _deliver([client for client in self.connected if client.table_id], Stalled(reason))
        self._wake_waiters()

    def _wake_waiters(self) -> None:
        self._progress.set()
        self._progress.clear()

    def _cancel_due(self) -> None:
        if self._due:
            self._due.cancel()
            self._due = None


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
