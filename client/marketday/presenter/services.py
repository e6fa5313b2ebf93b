"""The services that screens need from the server's side. `marketday.app.services` provides them."""

from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from attrs import frozen

from marketday.link.address import Address
from marketday.presenter.description import Lesson
from marketday.presenter.editor import Editing
from marketday.presenter.names import shown_names
from marketday_protocol.analysis import Progress, Review
from marketday_protocol.model import Event, Pack, View
from marketday_protocol.record import Record
from marketday_protocol.result import Result

Step = tuple[tuple[Event, ...], View]
"""The events of the deal or of one move, and a spectator's view after them."""
Sheets = Mapping[str, Sequence[Mapping[str, str | float | None]]]
"""A workbook's sheets by their titles. Each row has its cells by their headings."""


@frozen
class PastGame:
    game: str
    table: str
    started: str
    """The time in UTC, as 2026-12-24T19:30:00Z."""
    seats: tuple[str, ...]
    result: Result
    totals: tuple[int, ...]
    """The totals in the record's `game_over`."""
    record: Path
    bot_shares: tuple[float, ...]
    """The share of each seat's moves that a bot made."""
    bots: tuple[int, ...]
    """The seats that no person ever held."""

    @property
    def shown_names(self) -> tuple[str, ...]:
        return shown_names(self.seats, self.bots)


@frozen
class Replay:
    record: Record
    steps: list[Step]
    """The deal, and then each move."""


class Hosted(Protocol):
    """A server on this machine, in a process of its own."""

    @property
    def address(self) -> Address:
        """The server's address from this computer."""

    @property
    def urls(self) -> tuple[str, ...]:
        """The addresses for friends, the likeliest first. A solo game has none."""

    @property
    def solo(self) -> str | None:
        """The name of a solo game's journal, to pass to `Session.open`."""

    @property
    def ours(self) -> bool:
        """Return whether this client started the server, and so can stop it."""

    async def stop(self) -> None:
        """End it now. Unfinished games stay in its journal. One that we only found is let be."""

    async def let_run(self) -> None:
        """Leave it to end by itself once its games have, as it does if this process dies."""


class Services(Protocol):
    """The server's side, as the screens use it. Every method raises MarketDayError."""

    async def host(self) -> Hosted:
        """Start this machine's LAN server, or find the one that is running."""

    async def solo(self, journal: str | None = None) -> Hosted:
        """Start a private server, for a new game or for the ticket whose `solo` is given."""

    def hosts(self, server: str) -> bool:
        """Return whether this is the id of the server that `host` gives."""

    def urls_of(self, server: str) -> tuple[str, ...]:
        """Return the addresses for friends, if this is the id of this machine's server."""

    def history(self) -> Iterator[PastGame]:
        """Return the games finished here, the newest first. Each is read as it is taken."""

    def replay(self, record: Path | Record) -> Replay: ...

    @property
    def editing(self) -> Editing: ...

    pack_bytes: int
    """The size of the largest file that may hold a pack."""

    def load_pack(self, path: Path) -> Pack:
        """Read a pack from a TOML file or a zip, and keep its pictures in the data folder."""

    def read_pack(self, data: bytes, name: str) -> Pack:
        """Do the same with the contents of a file with this name."""

    def review(self, record: Record) -> AsyncGenerator[Progress | Review, None]:
        """Review a game, and yield the progress and at last the Review."""

    def workbook(self, sheets: Sheets) -> bytes:
        """Return an .xlsx file."""

    def lesson(self, lesson: Lesson, name: str, done: int) -> Address:
        """Return the address at which a session takes this lesson, after `done` steps."""

    def default_pack(self, game: str) -> Pack: ...
