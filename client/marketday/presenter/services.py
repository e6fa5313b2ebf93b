"""What the screens need from the server's side. `marketday.app.services` provides it."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Protocol

from attrs import frozen

from marketday.link.address import Address
from marketday.presenter.lesson import Lesson
from marketday_protocol.analysis import Progress, Review
from marketday_protocol.model import Event, Pack, View
from marketday_protocol.record import Record
from marketday_protocol.result import Result


@frozen
class PastGame:
    game: str
    table: str
    started: str
    """In UTC, as 2026-12-24T19:30:00Z."""
    seats: tuple[str, ...]
    result: Result
    totals: tuple[int, ...]
    """As in the record's `game_over`."""
    record: Path
    bot_shares: tuple[float, ...]
    """By seat. See `Record.bot_share`."""


@frozen
class Replay:
    record: Record
    steps: list[tuple[tuple[Event, ...], View]]
    """The deal and then each move: its events, and a spectator's view after it."""


class Hosted(Protocol):
    """A server on this machine, in a process of its own."""

    @property
    def address(self) -> Address:
        """How to reach it from here."""

    @property
    def urls(self) -> tuple[str, ...]:
        """How friends reach it, the likeliest first. Empty for a solo game."""

    @property
    def solo(self) -> str | None:
        """The name of a solo game's journal, to pass to `Session.open`."""

    @property
    def ours(self) -> bool:
        """Whether we started it, and so can stop it."""

    async def stop(self) -> None:
        """End it now. Unfinished games stay in its journal. One that we only found is let be."""

    async def let_run(self) -> None:
        """Leave it to end by itself once its games have, as it does if this process dies."""


class Services(Protocol):
    """Every method raises MarketDayError."""

    async def host(self) -> Hosted:
        """Start this machine's LAN server, or find the one that is running."""

    async def solo(self, journal: str | None = None) -> Hosted:
        """Start a private server, for a new game or for the ticket whose `solo` is given."""

    def hosts(self, server: str) -> bool:
        """Whether this is the id of the server that `host` gives."""

    def urls_of(self, server: str) -> tuple[str, ...]:
        """How friends reach the server with this id. Empty unless it is this machine's."""

    def history(self) -> Iterator[PastGame]:
        """The games finished here, the newest first. Take only as many as are shown."""

    def replay(self, record: Path | Record) -> Replay: ...

    def load_pack(self, path: Path) -> Pack: ...

    def read_pack(self, data: bytes, name: str) -> Pack:
        """From the contents of a file with this name."""

    def review(self, record: Record) -> AsyncIterator[Progress | Review]:
        """The last item is the Review."""

    def lesson(self, lesson: Lesson, name: str, done: int) -> Address:
        """Where a session takes this lesson, after the steps that are `done`."""

    def default_pack(self, game: str) -> Pack: ...
