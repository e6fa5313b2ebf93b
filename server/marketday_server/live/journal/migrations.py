"""The journal's tables, as the steps that lead from an empty file to today's format.

A released step never changes: add another.
"""

import sqlite3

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

_STEPS = (_TO_1, _TO_2)
VERSION = len(_STEPS)


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Bring a journal from `version`, 0 if empty, to today's, in one transaction."""
    if steps := "".join(_STEPS[version:]):
        db.executescript(f"BEGIN; {steps} PRAGMA user_version = {VERSION}; COMMIT;")
