"""The released journal, with its unfinished games, in today's format."""

import shutil
import subprocess
import sys
from itertools import count

import pytest

from marketday.app.history import past_games
from marketday_server.live.journal.database import VERSION
from marketday_server.live.journal.journal import Journal
from tests.support.journals import RELEASED_JOURNAL, query

# The cache of one page makes SQLite write the unfinished transaction to the disk.
DIE_AT_STATEMENT = """
import itertools, os, sqlite3, sys
from marketday_server.live.journal.database import migrate
db, statements = sqlite3.connect(sys.argv[1]), itertools.count()
db.execute("PRAGMA cache_size = 1")
db.set_trace_callback(lambda _: next(statements) == int(sys.argv[2]) and os._exit(9))
migrate(db, 1)
"""


@pytest.fixture
def path(home):
    home.mkdir()
    return shutil.copyfile(RELEASED_JOURNAL, home / "server.db")


def rows(path):
    columns = {
        "server": "*",
        "packs": "*",
        "moves": "*",
        "tables": "number, id, pack, setup, open, record, result",
    }
    return [query(path, f"SELECT {names} FROM {table}") for table, names in columns.items()]


def test_a_kill_at_any_step_of_the_migration_loses_nothing(path):
    before = rows(path)
    for statement in count():
        shutil.copyfile(RELEASED_JOURNAL, path)
        command = [sys.executable, "-c", DIE_AT_STATEMENT, path, str(statement)]
        status = subprocess.run(command, check=False).returncode
        Journal(path).close()
        assert query(path, "PRAGMA user_version") == [(VERSION,)]
        assert rows(path) == before
        if status != 9:
            break
    assert (status, statement > 5) == (0, True)


def test_the_migration_removes_packs_that_no_table_uses(path):
    before = rows(path)
    digest = "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d"
    query(path, f"INSERT INTO packs VALUES (x'{digest}', x'00')")
    assert rows(path) != before
    Journal(path).close()
    assert rows(path) == before


def test_history_reads_a_journal_that_has_not_been_migrated(path):
    assert len(list(past_games())) == 2
    assert query(path, "PRAGMA user_version") == [(1,)]
