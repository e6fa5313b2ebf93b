"""Tickets: the saved secrets with which a relaunched client gets its seat back.

A client holds its ticket's lock for as long as it runs, so two on one laptop keep their own seats.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from attrs import field, frozen
from filelock import FileLock, Timeout

from marketday.home import home, read_json, write_json
from marketday_protocol.codec import as_dict, from_plain
from marketday_protocol.errors import Malformed

FORMAT = 1
_held: dict[Path, FileLock] = {}


@frozen
class Ticket:
    server: str
    """The server's id."""
    url: str
    solo: str | None
    """For a game against bots, the name of its journal."""
    id: str
    table: str
    game: str
    seats: int
    name: str
    person: bool
    taken: str
    """When the seat was taken: in UTC, as 2026-12-24T19:30:00Z."""
    token: str = field(repr=False)
    value: str = field(repr=False)
    """What this seat adds to the deal."""
    terms: str | None = None
    """The digest of the terms under which the value was revealed."""

    @property
    def _path(self) -> Path:
        return _folder() / f"{hashlib.sha256(self.token.encode()).hexdigest()[:16]}.json"

    def hold(self) -> bool:
        """Claim the ticket for this client. False if another one has it."""
        if self._path in _held:
            return False
        lock = FileLock(self._path.with_suffix(".lock"), mode=0o600, thread_local=False)
        try:
            _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            return False
        except OSError:
            pass  # A disk that takes no lock is no reason to keep anyone from playing.
        _held[self._path] = lock
        return True

    def release(self) -> None:
        if lock := _held.pop(self._path, None):
            lock.release()

    def save(self) -> None:
        with suppress(OSError):
            write_json(self._path, FORMAT, as_dict(self))

    def forget(self) -> None:
        """Never offer this seat again."""
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
        self.release()
        with suppress(OSError):
            self._path.with_suffix(".lock").unlink(missing_ok=True)


def free_tickets(*, person: bool = True) -> list[Ticket]:
    """The seats of people, or else of bots, that no running client is in. The newest is first."""
    free = []
    for ticket in _read(_files() - _held.keys()):
        if ticket.person == person and ticket.hold():
            ticket.release()
            free.append(ticket)
    return sorted(free, key=lambda ticket: ticket.taken, reverse=True)


def solo_journals() -> set[str | None]:
    """The journals that some ticket still leads to."""
    return {ticket.solo for ticket in _read(_files())}


def _files() -> set[Path]:
    with suppress(OSError):
        return set(_folder().glob("*.json"))
    return set()


def _read(paths: Iterable[Path]) -> Iterator[Ticket]:
    for path in paths:
        with suppress(OSError, ValueError, Malformed):
            yield from_plain(read_json(path, FORMAT), Ticket, named=True)


def _folder() -> Path:
    return home() / "seats"
