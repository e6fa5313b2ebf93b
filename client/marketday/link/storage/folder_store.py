"""A player's store on disk. A disk that refuses a write never keeps anyone from playing."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from marketday.link.storage import preferences, tickets
from marketday.link.storage.files import home, read_json, write_json
from marketday.link.storage.locks import remove_with_lock, take_lock
from marketday.link.storage.preferences import Preferences
from marketday.link.storage.records import keep_record
from marketday.link.storage.store import Store
from marketday.link.storage.tickets import Ticket
from marketday.link.storage.tokens import FileToken
from marketday_protocol.codec import as_dict, from_plain
from marketday_protocol.errors import Malformed
from marketday_protocol.record import Record
from marketday_protocol.text import clean
from marketday_protocol.translation import _

T = TypeVar("T")


class FolderStore(Store):
    """A held ticket's file is locked, so that two clients on one laptop keep their own seats."""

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
            write_json(path, preferences.FORMAT, as_dict(self.preferences))

    def tickets(self) -> list[Ticket]:
        paths: list[Path] = []
        with suppress(OSError):
            paths = sorted((self._folder / "seats").glob("*.json"))
        return [ticket for path in paths if (ticket := self._read(path, tickets.FORMAT, Ticket))]

    def hold(self, ticket: Ticket) -> bool:
        path = self._path(ticket)
        if path in self._locks or (lock := take_lock(path)) is None:
            return False
        self._locks[path] = lock
        return True

    def release(self, ticket: Ticket) -> None:
        if lock := self._locks.pop(self._path(ticket), None):
            lock.release()

    def save(self, ticket: Ticket) -> None:
        with suppress(OSError):
            write_json(self._path(ticket), tickets.FORMAT, as_dict(ticket))

    def forget(self, ticket: Ticket) -> None:
        path = self._path(ticket)
        remove_with_lock(path, self._locks.pop(path, None))

    def token_for(self, purpose: str) -> FileToken:
        return FileToken(self._folder / "tournaments", purpose)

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
        return self._read(self._preferences_file, preferences.FORMAT, Preferences)

    def _read(self, path: Path, version: int, kind: Callable[..., T]) -> T | None:
        self._damaged.discard(path)
        try:
            return from_plain(read_json(path, version), kind, named=True)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, Malformed):
            self._damaged.add(path)
        return None
