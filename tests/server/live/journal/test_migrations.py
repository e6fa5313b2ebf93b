"""Released journals, with their unfinished games, in today's format."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from marketday.app.history import past_games
from marketday_protocol import codec
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_server.live.journal.database import VERSION, migrate
from marketday_server.live.journal.journal import Journal
from marketday_server.live.journal.stored import TableSetup
from tests.support.journals import RELEASED_JOURNAL, query
from tests.support.raw import person
from tests.support.room import House

LOBBY_JOURNAL = RELEASED_JOURNAL.parents[2] / "v2" / "rematch-lobby.db"
"""Anna beat Bo and "Anna 2" at FIRST, and only "Anna 2" has come to the REMATCH, as "Anna". At
PICKS, Maria's 9 lies face down and María is to move. Each token is a word and its seat."""
FIRST, REMATCH, PICKS = "WCQF", "LZFH", "RWQS"
FIRST_ID, PICKS_ID = "41f6859d5c005261", "392f2b4af50c8a80"


def token(text):
    return text.ljust(16, ".")


@pytest.fixture
def path(home):
    home.mkdir()
    return shutil.copyfile(RELEASED_JOURNAL, home / "server.db")


@pytest.fixture
def house(path):
    shutil.copyfile(LOBBY_JOURNAL, path)
    with House(path.parent) as house:
        yield house


def comes(house, name, *tokens):
    """Someone comes on a device that holds only tickets."""
    tab = house.connect(f"the device of {tokens}")
    assert tab.introduce(name, earlier=tuple(map(token, tokens))) is None
    return tab


def rows(path):
    """All that a migration must leave as it is."""
    columns = {
        "server": "*",
        "packs": "*",
        "moves": "*",
        "tables": "number, id, pack, open, record, result",
    }
    setups = [codec.unpack(row, TableSetup) for (row,) in query(path, "SELECT setup FROM tables")]
    seats = {
        (setup.id, at): (setup.deal, setup.options, seat.kind, seat.key, seat.earlier_wins)
        for setup in setups
        for at, seat in enumerate(setup.seats)
        if seat and seat.ready
    }
    return [
        seats,
        *(query(path, f"SELECT {names} FROM {table}") for table, names in columns.items()),
    ]


@pytest.mark.parametrize(("released", "people"), [(RELEASED_JOURNAL, 6), (LOBBY_JOURNAL, 5)])
def test_a_kill_at_any_step_of_the_migration_loses_nothing(path, tmp_path, released, people):
    before, killed = rows(shutil.copyfile(released, path)), []
    [(version,)] = query(path, "PRAGMA user_version")

    def keep_what_a_kill_would_leave(_statement):
        ignored = shutil.ignore_patterns("*-shm")
        killed.append(shutil.copytree(path.parent, tmp_path / str(len(killed)), ignore=ignored))

    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA cache_size = 1")  # So the unfinished transaction goes to the disk.
        db.set_trace_callback(keep_what_a_kill_would_leave)
        migrate(db, version)
    assert len(killed) > 20
    for left in (path, *(folder / path.name for folder in killed)):
        Journal(left, durable=False).close()
        assert query(left, "PRAGMA user_version") == [(VERSION,)]
        assert (rows(left), query(left, "SELECT count(*) FROM people")) == (before, [(people,)])


@pytest.mark.parametrize("damage", ["setup = x'c1'", "setup = 7", "pack = x'00'"])
@pytest.mark.parametrize("number", [1, 2])
def test_a_damaged_table_is_left_alone_and_the_others_come_through(path, damage, number):
    shutil.copyfile(LOBBY_JOURNAL, path)
    query(path, f"UPDATE tables SET {damage} WHERE number = {number}")
    damaged = f"SELECT {damage.split()[0]} FROM tables WHERE number = {number}"
    before, moves = query(path, damaged), query(path, "SELECT * FROM moves")
    with House(path.parent) as house:
        maria = comes(house, "Maria", "picks 0")
        assert (maria.join(PICKS), maria.view.pick) == (None, 9)
    assert (query(path, damaged), query(path, "SELECT * FROM moves")) == (before, moves)


def test_a_rematch_that_only_one_had_come_to_has_everyones_seat_and_wins(house):
    second, anna = comes(house, "Anna", "rematch 2"), comes(house, "Anna", "first 0")
    bo = house.come("Bo", "a new phone", "same")
    assert (second.name, anna.name) == ("Anna 2", "Anna")
    assert (second.join(REMATCH), bo.ask(bo.gathering())) == (None, None)
    assert anna.ask(r.Resume(FIRST_ID, token("first 0"))) is None
    assert (anna.table.phase, second.wins, second.table.host) == ("over", {"Anna": 1}, 0)
    assert (anna.rematch(), bo.rematch()) == (None, None)
    assert (second.table.phase, second.names) == ("playing", ["Anna", "Bo", "Anna 2"])
    assert [(tab.code, tab.seat) for tab in (anna, bo, second)] == [
        (REMATCH, at) for at in range(3)
    ]


def test_the_link_of_the_game_before_leads_to_the_rematch(house):
    bo = comes(house, "Bo", "first 1")
    assert (bo.join(FIRST), bo.rematch(), bo.code, bo.seat) == (None, None, REMATCH, 1)


def test_scripts_come_to_the_rematch_by_their_tokens_alone(house):
    tabs = [house.connect(), house.connect()]
    for seat, tab in enumerate(tabs):
        assert tab.ask(r.Resume(FIRST_ID, token(f"first {seat}"))) is None
        assert tab.ask(r.Rematch(person(tab.names[seat]))) is None
    assert (tabs[0].table.phase, tabs[0].wins) == ("playing", {"Anna": 1})


def test_names_that_have_become_alike_stay_two_people(house):
    maria, other = comes(house, "Maria", "picks 0"), comes(house, "María", "picks 1")
    assert (maria.join(PICKS), other.join(PICKS)) == (None, None)
    assert [(tab.seat, tab.view.pick) for tab in (maria, other)] == [(0, 9), (1, None)]


def test_a_ticket_alone_shows_the_pick_and_a_name_alone_does_not(house):
    script = house.connect()
    assert (script.ask(r.Resume(PICKS_ID, token("picks 0"))), script.view.pick) == (None, 9)
    script.close()
    phone = house.come("Maria", "a new phone", "same")
    assert (phone.join(PICKS), phone.seat, phone.view.pick) == (None, 0, None)
    maria = comes(house, "Maria", "picks 0")
    assert (maria.join(PICKS), maria.view.pick, phone.refusals) == (None, 9, [Code.REPLACED])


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
