"""Copy the finished games in MARKETDAY_HOME's journal until it has N, and print how many it has."""

import secrets
import sqlite3
import sys
from contextlib import closing
from datetime import datetime, timedelta
from itertools import cycle

from attrs import evolve

from marketday.link.files import lan_journal
from marketday_server.live.journal.journal import Journal


def copy_of(table, number):
    """The same game under a new id, a minute earlier for each number."""
    setup = table.setup
    started = datetime.fromisoformat(setup.deal.started) - timedelta(minutes=number)
    deal = evolve(setup.deal, started=f"{started:%Y-%m-%dT%H:%M:%SZ}")
    new_id = secrets.token_hex(len(setup.id) // 2)
    return evolve(table, number=number, setup=evolve(setup, id=new_id, deal=deal))


def copy_tables(journal, wanted):
    """Return each copy's number with its original's."""
    tables = [journal.read.table(game.id) for game in journal.read.finished()]
    games = cycle(tables)
    copies = []
    for _ in range(wanted - len(tables)):
        table, number = next(games), next(journal.numbers)
        journal.save(copy_of(table, number), finished=True)
        copies.append((number, table.number))
    journal.commit()
    return copies


with closing(Journal(lan_journal())) as journal:
    copies = copy_tables(journal, int(sys.argv[1]))
with closing(sqlite3.connect(lan_journal())) as db, db:
    db.executemany("INSERT INTO moves SELECT ?, step, turn FROM moves WHERE number = ?", copies)
    print(*db.execute("SELECT count(*) FROM tables WHERE record IS NOT NULL").fetchone())
