"""The store of one player's tickets, records and preferences, in memory or on disk.

A disk that refuses a write never keeps anyone from playing.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve, field, frozen
from filelock import FileLock, Timeout

from marketday.link.files import home, keep_record, read_json, retry_while_in_use, write_json
from marketday_protocol.codec import as_dict, from_plain
from marketday_protocol.deal import commit, random_value
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.record import Record
from marketday_protocol.text import clean, name_key
from marketday_protocol.translation import _

T = TypeVar("T")
_PREFERENCES_FORMAT = _TICKET_FORMAT = _TOKEN_FORMAT = 1
_MOST_EARLIER = 100


@frozen
class Preferences:
    name: str | None = None
    language: str | None = None
    """A language of None follows the system."""
    bell: bool = True
    motion: bool = True
    light: bool | None = None
    """The terminal has a light background. None leaves that to a guess."""
    careful: bool = True
    """The client asks before a move that is very likely a slip."""
    address: str | None = None
    """The player last joined a server by this address."""
    offered_lesson: bool = False


@frozen
class Ticket:
    server: str
    """The seat is on the server with this id."""
    url: str
    solo: str | None
    """A game against bots is kept in the journal of this name."""
    id: str
    table: str
    game: str
    seats: int
    name: str
    person: bool
    taken: str
    """The seat was taken at this time, in UTC, as 2026-12-24T19:30:00Z."""
    token: str = field(repr=False)
    value: str = field(repr=False)
    """The seat adds this random value to the deal."""
    terms: str | None = None
    """The value was revealed under the terms with this digest."""


class Token:
    """The secret of a device, or of a place in a tournament. This kind is kept only in memory."""

    def __init__(self, value: str | None = None) -> None:
        self.value = value or random_value()
        self.is_new = value is None

    def release(self) -> None:
        """Leave it for a later process."""

    def forget(self) -> None:
        """Delete the token, which no later process needs."""


class Store:
    """A player's tickets and preferences, in memory. `FolderStore` keeps them on disk."""

    def __init__(self, preferences: Preferences | None = None) -> None:
        self.preferences = preferences or Preferences()
        self._tickets: dict[str, Ticket] = {}
        self._held: set[str] = set()
        self._secret = random_value()

    def remember(self, **preferences: Any) -> None:
        self.preferences = evolve(self.preferences, **preferences)

    def tickets(self) -> list[Ticket]:
        return list(self._tickets.values())

    def free_tickets(self, *, person: bool = True) -> list[Ticket]:
        """Return the tickets of people, or else of bots, that are not held, the newest first."""
        free = []
        for ticket in self.tickets():
            if ticket.person == person and self.hold(ticket):
                self.release(ticket)
                free.append(ticket)
        return sorted(free, key=lambda ticket: ticket.taken, reverse=True)

    def hold(self, ticket: Ticket) -> bool:
        """Reserve a ticket for one session. False if another session has it."""
        free = ticket.token not in self._held
        self._held.add(ticket.token)
        return free

    def release(self, ticket: Ticket) -> None:
        self._held.discard(ticket.token)

    def save(self, ticket: Ticket) -> None:
        self._tickets[ticket.token] = ticket

    def forget(self, ticket: Ticket) -> None:
        """Never offer this seat again."""
        self._tickets.pop(ticket.token, None)
        self.release(ticket)

    def token_for(self, purpose: str) -> Token:
        """Return a token, which a lasting store gives again later. Raises MarketDayError."""
        return Token()

    def device(self, server: str, name: str) -> Token:
        """Return the token by which a server knows this device. Raises MarketDayError."""
        return Token(commit(self._secret + server))

    def earlier_tokens(self, server: str, name: str) -> tuple[str, ...]:
        """Return the tokens that may be all that a server knows of this device, until it hears."""
        own = (each for each in self.tickets() if (each.server, each.name) == (server, name))
        return tuple(ticket.token for ticket in own if ticket.person)[-_MOST_EARLIER:]

    def keep_record(self, record: Record) -> Path | None:
        """Add a game to the player's history, and return its file, if any. Raises OSError."""
        return None

    def damaged_files(self) -> list[str]:
        """Return a sentence for each file that cannot be read."""
        return []


class FileToken(Token):
    """A token on disk: the first for a purpose that no running process holds, or else a new one."""

    def __init__(self, folder: Path, purpose: str) -> None:
        """Read or make the token. Raises MarketDayError if its file is damaged."""
        name = hashlib.sha256(purpose.encode()).hexdigest()[:16]
        for number in count():
            self._path = folder / f"{name}-{number}.json"
            if lock := _take_lock(self._path):
                self._lock = lock
                break
        super().__init__(self._read())
        if self.is_new:
            with suppress(OSError):
                write_json(self._path, _TOKEN_FORMAT, {"token": self.value})

    def release(self) -> None:
        self._lock.release()

    def forget(self) -> None:
        _remove_with_lock(self._path, self._lock)

    def _read(self) -> str | None:
        try:
            token = read_json(self._path, _TOKEN_FORMAT).get("token")
        except Malformed:
            token = None
        except OSError:
            return None
        if not isinstance(token, str):
            self.release()
            text = _("{path} is damaged or from a newer Market Day: move it away to start afresh.")
            raise MarketDayError(text.format(path=clean(str(self._path))))
        return token


class FolderStore(Store):
    """A store on disk. A held ticket is locked, so two clients on a laptop keep their seats."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or home()
        self._preferences_file = self._folder / "preferences.json"
        self._locks: dict[Path, FileLock] = {}
        self._damaged: set[Path] = set()
        super().__init__(self._read_preferences())

    @property
    def preferences_damaged(self) -> bool:
        return self._preferences_file in self._damaged

    def remember(self, **changes: Any) -> None:
        # Read again, as another client may have changed them since.
        self.preferences = self._read_preferences() or self.preferences
        super().remember(**changes)
        path = self._preferences_file
        with suppress(OSError):
            if self.preferences_damaged:
                path.replace(path.with_suffix(".damaged"))
            write_json(path, _PREFERENCES_FORMAT, as_dict(self.preferences))

    def tickets(self) -> list[Ticket]:
        paths: list[Path] = []
        with suppress(OSError):
            paths = sorted((self._folder / "seats").glob("*.json"))
        return [ticket for path in paths if (ticket := self._read(path, _TICKET_FORMAT, Ticket))]

    def hold(self, ticket: Ticket) -> bool:
        path = self._path(ticket)
        if path in self._locks or (lock := _take_lock(path)) is None:
            return False
        self._locks[path] = lock
        return True

    def release(self, ticket: Ticket) -> None:
        if lock := self._locks.pop(self._path(ticket), None):
            lock.release()

    def save(self, ticket: Ticket) -> None:
        with suppress(OSError):
            write_json(self._path(ticket), _TICKET_FORMAT, as_dict(ticket))

    def forget(self, ticket: Ticket) -> None:
        path = self._path(ticket)
        _remove_with_lock(path, self._locks.pop(path, None))

    def token_for(self, purpose: str) -> FileToken:
        return FileToken(self._folder / "tournaments", purpose)

    def device(self, server: str, name: str) -> FileToken:
        """Return a token for each name, so that two windows on one laptop are two devices."""
        return FileToken(self._folder / "devices", f"{server} {name_key(name)}")

    def keep_record(self, record: Record) -> Path:
        return keep_record(record, self._folder)

    def damaged_files(self) -> list[str]:
        self.tickets()
        text = _("{path} is damaged or from a newer Market Day, so it is not used.")
        return [text.format(path=clean(str(path))) for path in sorted(self._damaged)]

    def _path(self, ticket: Ticket) -> Path:
        name = hashlib.sha256(ticket.token.encode()).hexdigest()[:16]
        return self._folder / "seats" / f"{name}.json"

    def _read_preferences(self) -> Preferences | None:
        return self._read(self._preferences_file, _PREFERENCES_FORMAT, Preferences)

    def _read(self, path: Path, version: int, kind: Callable[..., T]) -> T | None:
        self._damaged.discard(path)
        try:
            return from_plain(read_json(path, version), kind, named=True)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, Malformed):
            self._damaged.add(path)
        return None


def _take_lock(path: Path) -> FileLock | None:
    """Lock a ticket's or a token's file, or return None if another client holds it."""
    lock = FileLock(path.with_suffix(".lock"), mode=0o600, thread_local=False)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError:
        pass  # Some disks take no locks.
    return lock


def _remove_with_lock(path: Path, lock: FileLock | None) -> None:
    with suppress(OSError):
        retry_while_in_use(path.unlink)
    if lock:
        lock.release()
    with suppress(OSError):
        path.with_suffix(".lock").unlink()
