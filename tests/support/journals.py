"""Journals on disk, written without a server."""

import sqlite3
from contextlib import closing
from pathlib import Path

from attrs import evolve

from marketday_server.live.journal.queries import Reader

RELEASED_JOURNAL = Path(__file__).parents[1] / "released" / "v1" / "home" / "server.db"


def released_game():
    """A finished table from the released journal, with its moves."""
    with closing(sqlite3.connect(f"{RELEASED_JOURNAL.as_uri()}?immutable=1", uri=True)) as db:
        reader = Reader(db)
        tables = [reader.table(game.id) for game in reader.finished()]
        table = next(table for table in tables if table.pack.tag.name == "auction")
        return table, list(reader.turns(table))


def copy_of(table, journal, **setup):
    """The same table under the journal's next number, and a new id."""
    number = next(journal.numbers)
    return evolve(table, number=number, setup=evolve(table.setup, id=f"{number:016x}", **setup))


def add_finished(journal, tables, turns):
    for table in tables:
        journal.save(table, finished=True)
        for step, turn in enumerate(turns, 1):
            journal.append(table.number, step, turn)
        journal.commit()


def query(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()
