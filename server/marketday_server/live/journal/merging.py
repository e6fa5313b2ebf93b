"""Taking the games of one journal into another."""

import sqlite3
from contextlib import closing
from pathlib import Path

from marketday_server.live.journal.damage import unusable
from marketday_server.live.journal.journal import Journal

_PATIENCE = 3
"""Seconds to wait for another server that is taking in the same journal."""
_COPY = """
BEGIN;
INSERT OR IGNORE INTO packs SELECT * FROM old.packs;
INSERT OR IGNORE INTO tables
    SELECT number + {offset}, id, pack, setup, 0, record, result, ended FROM old.tables;
INSERT INTO moves SELECT number + {offset}, step, turn FROM old.moves
    WHERE number + {offset} IN (SELECT number FROM main.tables);
COMMIT;
"""


def take_in(old: Path, shared: Path) -> None:
    """Move every table into a shared journal, and delete the old one. Raises MarketDayError.

    The old journal stays if anything fails, and taking it in again adds no table twice.
    """
    try:
        with (
            closing(Journal(old, patience=_PATIENCE)),  # This locks, checks and migrates it.
            closing(Journal(shared, shared=True)) as journal,
            journal.writing() as db,
        ):
            db.execute("ATTACH ? AS old", (str(old),))
            db.executescript(_COPY.format(offset=next(journal.numbers)))
        for path in sorted(old.parent.glob(f"{old.stem}.*"), reverse=True):
            path.unlink(missing_ok=True)  # The log goes first, as one left alone means damage.
    except (OSError, sqlite3.Error) as error:
        raise unusable(old, error) from None
