"""Opening a journal's file, without ever harming one that is damaged, newer or someone else's."""

import os
import sqlite3
from pathlib import Path

from marketday_protocol.errors import MarketDayError

VERSION = 1
_APPLICATION = int.from_bytes(b"MDAY")
_SCHEMA = f"""
BEGIN;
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
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


def open_to_write(path: Path, *, durable: bool) -> sqlite3.Connection:
    """Raises MarketDayError, OSError or sqlite3.Error."""
    # It holds the seeds of running games, so it is for its owner's eyes only.
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    db = sqlite3.connect(path, timeout=2)
    try:
        ready = _is_ready(db, path)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        db.execute(f"PRAGMA fullfsync = {durable}")  # Only then does macOS reach the disk.
        db.execute("PRAGMA wal_autocheckpoint = 8000")  # Seldom: the flusher does most of it.
        if not ready:
            db.executescript(_SCHEMA)
        db.execute("PRAGMA busy_timeout = 0")  # From here on, waiting would hold up every table.
    except BaseException:
        db.close()
        raise
    return db


def open_to_read(path: Path) -> sqlite3.Connection | None:
    """None if there is no journal yet. Raises MarketDayError, OSError or sqlite3.Error."""
    if not path.exists():
        return None
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, check_same_thread=False)
    try:
        if _is_ready(db, path):
            return db
    except BaseException:
        db.close()
        raise
    db.close()
    return None


def unusable(path: Path, error: Exception) -> MarketDayError:
    if isinstance(error, OSError | sqlite3.OperationalError):
        cause = getattr(error, "strerror", None) or error
        return MarketDayError(f"Cannot use {path} ({cause}): mend that, or set MARKETDAY_HOME.")
    return MarketDayError(
        f"{path} is damaged ({error}) and has been left as it is: "
        "restore a copy, or move it away to start afresh."
    )


def _is_ready(db: sqlite3.Connection, path: Path) -> bool:
    """False for a file that is still empty."""
    (application,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise MarketDayError(
            f"{path} is in format {version}, from a newer Market Day: upgrade to open it."
        )
    if (application, version) == (_APPLICATION, VERSION):
        return True
    if db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise sqlite3.DatabaseError("it is not a Market Day journal")
    return False
