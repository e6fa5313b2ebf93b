"""The part of the migration to format 4 that SQL cannot do: it finds the people in the seats.

People of one name become one person, whose devices are the tokens of their seats and entries.
A rematch becomes the next game of the table before it.
"""

import os
import sqlite3
from contextlib import suppress
from datetime import datetime
from time import time
from typing import TypeVar

from attrs import evolve

from marketday_protocol import codec
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import name_key
from marketday_server.live.journal.queries import Changes, Reader, search_columns
from marketday_server.live.journal.stored import (
    StoredDevice,
    StoredEntrant,
    StoredPerson,
    StoredSeat,
    TableSetup,
)

Holder = TypeVar("Holder", StoredSeat, StoredEntrant)


def add_people(db: sqlite3.Connection) -> None:
    """Migrate within the open transaction. A row that cannot be read is left as it is."""
    people: dict[str, StoredPerson] = {}

    def with_person(holder: Holder) -> Holder:
        if holder.kind != "person" or not holder.key:
            return holder
        new = StoredPerson(os.urandom(8).hex(), holder.name)
        known: StoredPerson = people.get(name_key(holder.name), new)
        device = StoredDevice(holder.key, known.id, "trusted", holder.name)
        people[name_key(holder.name)] = evolve(known, devices=(*known.devices, device))
        return evolve(holder, person=known.id, circle=known.id)

    setups: dict[str, TableSetup] = {}
    for table_id, data in db.execute("SELECT id, setup FROM tables ORDER BY number"):
        with suppress(MarketDayError, TypeError):
            setups[table_id] = codec.unpack(data, TableSetup)
    for table_id in setups:
        setup = setups[table_id]
        if not setup.tournament:
            seats = tuple(seat and with_person(seat) for seat in setup.seats)
            setup = evolve(setup, seats=seats, visited=_started(setup))
            alone = [seat.kind for seat in setup.players] == ["person"] and setup.deal is not None
            setup = evolve(setup, against_bots=alone)
        if rematch := setups.get(setup.next_id or ""):
            setups[rematch.id] = _as_next_game(rematch, setup, Reader(db))
        elif setup.next_id:  # Nobody came to the rematch, so it was deleted.
            setup = evolve(setup, next_id=None, next_code=None)
        query = "UPDATE tables SET setup = ?, code = ?, people = ?, visited = ? WHERE id = ?"
        db.execute(query, (codec.pack(setup), *search_columns(setup), table_id))
    changes = Changes()
    for code, is_open in db.execute("SELECT code, open FROM tournaments").fetchall():
        with suppress(MarketDayError, TypeError):
            if (stored := Reader(db).tournament(code)) and stored.phase != "over":
                entrants = tuple(map(with_person, stored.entrants))
                changes.tournaments[code] = evolve(stored, entrants=entrants), is_open
    changes.people = {person.id: person for person in people.values()}
    changes.execute(db)


def _started(setup: TableSetup) -> int:
    with suppress(ValueError):
        return int(datetime.fromisoformat(setup.deal.started if setup.deal else "").timestamp())
    return int(time())


def _as_next_game(rematch: TableSetup, last: TableSetup, read: Reader) -> TableSetup:
    """Link a rematch to the game before, and keep the wins of those who have not come to it."""
    with suppress(MarketDayError, LookupError, TypeError):
        result = read.finished_game(last.id).public.result
        came = {seat.came_from for seat in rematch.players}
        former = tuple(
            evolve(seat, earlier_wins=last.wins(at, result))
            for at, seat in enumerate(last.seats)
            if seat and seat.kind != "house" and at not in came
        )
        return evolve(rematch, last_id=last.id, former=former)
    return rematch
