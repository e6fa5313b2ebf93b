"""Opening a journal's file, without ever harming one that is damaged, newer or someone else's."""

import os
import sqlite3
from contextlib import ExitStack, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from marketday_protocol.errors import MarketDayError
from marketday_server.live.journal.damage import check_wal, size_of, wal_of
from marketday_server.live.journal.migrations import APPLICATION_ID, VERSION, migrate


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
