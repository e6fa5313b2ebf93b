"""Finding damage to a journal before anything is written over it."""

import hashlib
import logging
import sqlite3
import struct
import threading
from pathlib import Path

from marketday_protocol.errors import MarketDayError

CHECKED_AT_ONCE = 2**21
"""A journal of more bytes is checked in the background, so that start-up does not grow."""
_WAL_HEADER = struct.Struct(">I20x2I")
_WAL_BYTE_ORDERS = {0x377F0682: "<", 0x377F0683: ">"}
log = logging.getLogger(__name__)


def wal_of(path: Path) -> Path:
    """Return the write-ahead log, which holds the newest commits until a checkpoint."""
    return path.with_name(f"{path.name}-wal")


def size_of(path: Path) -> int:
    """Return a file's size, or 0 if it is missing. Raises OSError."""
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def is_damage(error: Exception) -> bool:
    """Return whether the file's content is at fault, and not the disk, a lock or a permission."""
    passing = isinstance(error, sqlite3.OperationalError)
    return isinstance(error, sqlite3.DatabaseError) and not passing


def unusable(path: Path, error: Exception) -> MarketDayError:
    """Return the error for the owner of a journal that raised OSError or sqlite3.Error."""
    if is_damage(error):
        # SQLite's own words for it sound like a fault of the disk.
        fault = str(error).replace("database disk image", "a page")
        return MarketDayError(
            f"{path} is damaged ({fault}) and has been left as it is. With the server stopped, "
            f"restore a copy, or move every {path.name}* file away to start afresh."
        )
    cause = getattr(error, "strerror", None) or error
    return MarketDayError(f"Cannot use {path} ({cause}): mend that, or set MARKETDAY_HOME.")


def check_wal(path: Path) -> None:
    """Refuse a log that SQLite would discard in silence. Raises sqlite3.Error or OSError."""
    wal = wal_of(path)
    try:
        with wal.open("rb") as file:
            start = file.read(_WAL_HEADER.size + 1)
    except FileNotFoundError:
        return
    if len(start) <= _WAL_HEADER.size:
        return
    if not size_of(path):
        raise sqlite3.DatabaseError(f"it is empty or missing, but {wal.name} holds moves")
    if not _is_wal_header(start):
        raise sqlite3.DatabaseError(f"the header of {wal.name} is ruined")


def _is_wal_header(data: bytes) -> bool:
    """Check the checksum of https://www.sqlite.org/fileformat2.html#checksum_algorithm."""
    magic, *checksum = _WAL_HEADER.unpack_from(data)
    if magic not in _WAL_BYTE_ORDERS:
        return False
    first = second = 0
    for one, other in struct.iter_unpack(f"{_WAL_BYTE_ORDERS[magic]}2I", data[:24]):
        first = (first + one + second) % 2**32
        second = (second + other + first) % 2**32
    return checksum == [first, second]


class IntegrityCheck:
    """Reads every page of a journal once: a small one at once, and a large one in a thread."""

    def __init__(self) -> None:
        self.damage: Exception | None = None
        """What has been found wrong with the file since it was opened. Then nothing is written."""
        self._stopped = False
        self._thread: threading.Thread | None = None

    def start(self, db: sqlite3.Connection, path: Path) -> None:
        """Check through `db`, a read-only connection for this alone. Raises sqlite3.Error."""
        self._db = db
        if size_of(path) <= CHECKED_AT_ONCE:
            self._check()
        else:
            self._thread = threading.Thread(target=self._run, args=(path,), daemon=True)
            self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def stop(self) -> None:
        self._stopped = True
        while self._thread and self.running:  # An interrupt between two statements is lost.
            self._db.interrupt()
            self._thread.join(0.01)

    def _run(self, path: Path) -> None:
        try:
            self._check()
        except sqlite3.Error as error:
            if is_damage(error) and not self._stopped:  # An interrupt can pass for a fault.
                self.damage = error
                log.error("%s", unusable(path, error))

    def _check(self) -> None:
        [(verdict,)] = self._db.execute("PRAGMA quick_check(1)").fetchall()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])
        # A pack fills pages of its own, whose content SQLite cannot check.
        for digest, pack in self._db.execute("SELECT digest, CAST(pack AS BLOB) FROM packs"):
            if hashlib.sha256(pack).digest() != digest:
                raise sqlite3.DatabaseError("a pack does not match its checksum")
