"""A journal's file: its format, and opening it without harm if it is damaged, newer or foreign."""

import hashlib
import logging
import os
import sqlite3
import struct
import threading
from contextlib import ExitStack, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from marketday_protocol.errors import MarketDayError
from marketday_server.live.journal.add_people import add_people

APPLICATION_ID = int.from_bytes(b"MDAY")

_TO_1 = f"""
CREATE TABLE server (id TEXT NOT NULL);
INSERT INTO server VALUES (lower(hex(randomblob(8))));
CREATE TABLE packs (digest BLOB PRIMARY KEY, pack BLOB NOT NULL);
CREATE TABLE tables (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    pack BLOB NOT NULL,             -- its digest
    setup BLOB NOT NULL,
    open INTEGER NOT NULL,          -- whether it is restored when the server starts
    record TEXT,                    -- once finished: its record's file name, which sorts by time
    result BLOB
);
CREATE INDEX open_tables ON tables (number) WHERE open;
CREATE INDEX finished_tables ON tables (record) WHERE record IS NOT NULL;
CREATE TABLE moves (
    number INTEGER NOT NULL,
    step INTEGER NOT NULL,
    turn BLOB NOT NULL,
    PRIMARY KEY (number, step)
) WITHOUT ROWID;
PRAGMA application_id = {APPLICATION_ID};
"""

_DELETE_OLD_PACK = """
DELETE FROM packs WHERE digest = old.pack
    AND NOT EXISTS (SELECT 1 FROM tables WHERE pack = old.pack)
"""

_TO_2 = f"""
ALTER TABLE tables ADD COLUMN ended INTEGER;  -- once finished: nanoseconds since 1970
CREATE INDEX tables_by_pack ON tables (pack);
DELETE FROM packs WHERE NOT EXISTS (SELECT 1 FROM tables WHERE tables.pack = digest);
CREATE TRIGGER table_deleted AFTER DELETE ON tables BEGIN {_DELETE_OLD_PACK}; END;
CREATE TRIGGER pack_changed AFTER UPDATE OF pack ON tables WHEN new.pack != old.pack
    BEGIN {_DELETE_OLD_PACK}; END;
CREATE TABLE tournaments (
    code TEXT PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,       -- the hash of the organiser's token
    open INTEGER NOT NULL,          -- whether it is restored when the server starts
    tournament BLOB NOT NULL
);
CREATE INDEX open_tournaments ON tournaments (code) WHERE open;
CREATE TABLE tournament_games (
    code TEXT NOT NULL,
    number INTEGER NOT NULL,
    game BLOB NOT NULL,
    PRIMARY KEY (code, number)
) WITHOUT ROWID;
"""

_TO_3 = """
-- The tables stay as they are, but may hold forfeits and games from outside.
"""

_TO_4 = """
CREATE TABLE people (id TEXT PRIMARY KEY, person BLOB NOT NULL);
CREATE TABLE hosts (key TEXT PRIMARY KEY);      -- the hashes of the host's devices' tokens
CREATE TABLE editions (id TEXT PRIMARY KEY, edition BLOB NOT NULL);
ALTER TABLE tables ADD COLUMN code TEXT;
ALTER TABLE tables ADD COLUMN people TEXT;      -- in a table's latest game: its people's ids
ALTER TABLE tables ADD COLUMN visited INTEGER;
CREATE INDEX tables_by_code ON tables (code);
CREATE INDEX tables_with_people ON tables (visited) WHERE people IS NOT NULL;
"""

_STEPS = (_TO_1, _TO_2, _TO_3, _TO_4)
"""These lead from an empty file to today's format. A released step never changes: add another."""
VERSION = len(_STEPS)
CHECKED_AT_ONCE = 2**21
"""A journal of more bytes is checked in the background, so that start-up does not grow."""
_WAL_HEADER = struct.Struct(">I20x2I")
_WAL_BYTE_ORDERS = {0x377F0682: "<", 0x377F0683: ">"}
log = logging.getLogger(__name__)


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Bring a journal from `version`, 0 if empty, to today's, in one transaction."""
    if steps := "".join(_STEPS[version:]):
        with db:
            db.executescript(f"BEGIN; {steps} PRAGMA user_version = {VERSION};")
            if version < 4:
                add_people(db)


def open_to_read(path: Path) -> sqlite3.Connection | None:
    """Open the journal, if there is one yet. Raises MarketDayError, OSError or sqlite3.Error."""
    check_wal(path)
    if not size_of(path):
        return None
    db = sqlite3.connect(read_only_uri(path.absolute()), uri=True, check_same_thread=False)
    with ExitStack() as stack:
        stack.callback(db.close)
        if not _version(db, path):
            return None
        stack.pop_all()
    return db


def open_to_write(path: Path, *, durable: bool) -> sqlite3.Connection:
    """Create or migrate the journal as needed. Raises MarketDayError, OSError or sqlite3.Error."""
    # It holds the seeds of running games, so it is for its owner's eyes only. Closing any
    # descriptor of a file drops the process's locks on it, so an existing one is not opened.
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    elif not os.access(path, os.W_OK):
        raise PermissionError("it is read-only")
    db = sqlite3.connect(path, timeout=2, isolation_level=None, check_same_thread=False)
    with ExitStack() as stack:
        stack.callback(db.close)
        version = _version(db, path)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        # Without these two, a sync on macOS stops at the drive's cache.
        db.execute(f"PRAGMA fullfsync = {durable}")
        db.execute("PRAGMA checkpoint_fullfsync = ON")
        db.execute("PRAGMA wal_autocheckpoint = 0")  # Until the main file has been checked.
        migrate(db, version)
        if size_of(wal_of(path)):
            # A server that was killed may not have synced its last commit. Any write syncs it.
            with suppress(sqlite3.OperationalError):
                db.execute(f"PRAGMA user_version = {VERSION}")
        stack.pop_all()
    return db


def open_in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    migrate(db, 0)
    return db


def read_only_uri(path: PurePath) -> str:
    """Return the file's URI. `as_uri` would give a Windows share a host, which SQLite refuses."""
    start = "file://" if path.as_posix().startswith("/") else "file:///"
    return f"{start}{quote(os.fsencode(path.as_posix()), safe='/:')}?mode=ro"


def _version(db: sqlite3.Connection, path: Path) -> int:
    """Return the journal's format, or 0 for a file that is still empty."""
    (application,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise MarketDayError(
            f"{path} is in format {version}, from a newer Market Day: upgrade to open it."
        )
    if application == APPLICATION_ID and version > 0:
        return int(version)
    if db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise sqlite3.DatabaseError("it is not a Market Day journal")
    return 0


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
        """The damage found in the file since it was opened, which stops all writing."""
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
