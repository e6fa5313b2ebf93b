"""The part of the migration to format 4 that SQL cannot do: it finds the people in the seats.

People of one name become one person, whose devices are the tokens of their seats and entries.
A rematch becomes the next game of the table before it.
"""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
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

Holder = TypeVar("Holder", StoredSeat | None, StoredEntrant)


def add_people(db: sqlite3.Connection) -> None:
    """Migrate within the open transaction. A row that cannot be read is left as it is."""
    census, read, changes = _Census(), Reader(db), Changes()
    setups: dict[str, TableSetup] = {}
    for table_id, data in db.execute("SELECT id, setup FROM tables ORDER BY number"):
        with suppress(MarketDayError, TypeError):
            setups[table_id] = codec.unpack(data, TableSetup)
    for table_id, setup in setups.items():
        if not setup.tournament:
            alone = [seat.kind for seat in setup.players] == ["person"] and setup.deal is not None
            seats = tuple(census.with_people(setup.seats))
            setup = evolve(setup, seats=seats, visited=_started(setup), against_bots=alone)
        if rematch := setups.get(setup.next_id or ""):
            with suppress(MarketDayError, LookupError, TypeError):
                setups[rematch.id] = _as_next_game(rematch, setup, read)
        else:  # A rematch that nobody came to was deleted.
            setup = evolve(setup, next_id=None, next_code=None)
        query = "UPDATE tables SET setup = ?, code = ?, people = ?, visited = ? WHERE id = ?"
        db.execute(query, (codec.pack(setup), *search_columns(setup), table_id))
    for code, is_open in db.execute("SELECT code, open FROM tournaments").fetchall():
        with suppress(MarketDayError, TypeError):
            if (stored := read.tournament(code)) and stored.phase != "over":
                entrants = tuple(census.with_people(stored.entrants))
                changes.tournaments[code] = evolve(stored, entrants=entrants), is_open
    changes.people = {person.id: person for person in census.people()}
    changes.execute(db)


class _Census:
    """The people who have been found so far."""

    def __init__(self) -> None:
        self._by_name: dict[str, StoredPerson] = {}
        self._devices: dict[str, dict[str, StoredDevice]] = defaultdict(dict)

    def people(self) -> Iterator[StoredPerson]:
        for person in self._by_name.values():
            yield evolve(person, devices=tuple(self._devices[person.id].values()))

    def with_people(self, holders: tuple[Holder, ...]) -> Iterator[Holder]:
        """Give each of one table's or tournament's people a person, and never two the same."""
        taken = {holder.person for holder in holders if holder and holder.person}
        for holder in holders:
            if holder and holder.kind == "person" and holder.key:
                person = holder.person or self._person(holder.name, taken)
                taken.add(person)
                # A ticket has the name that was asked for, without the number of a namesake.
                called = re.sub(r" \d+$", "", holder.name)
                device = StoredDevice(holder.key, holder.key, "trusted", called)
                self._devices[person][holder.key] = device
                holder = evolve(holder, person=person, circle=holder.key)
            yield holder

    def _person(self, name: str, taken: set[str]) -> str:
        """Return the id of a person of this name. Maria and María were two names, and stay two."""
        number, candidate = 1, name
        while True:
            new = StoredPerson(os.urandom(8).hex(), candidate)
            if (found := self._by_name.setdefault(name_key(candidate), new)).id not in taken:
                return found.id
            number += 1
            candidate = f"{name} {number}"


def _started(setup: TableSetup) -> int:
    with suppress(ValueError):
        return int(datetime.fromisoformat(setup.deal.started if setup.deal else "").timestamp())
    return int(time())


def _as_next_game(rematch: TableSetup, last: TableSetup, read: Reader) -> TableSetup:
    """Link a rematch to the game before. Whoever has not come keeps their wins and a free seat."""
    seats, former = list(rematch.seats), list(last.former)
    for at, seat in enumerate(seats):
        if seat and seat.came_from is not None and (was := last.seats[seat.came_from]):
            # Namesakes were numbered anew at each table. A game's terms hold its names.
            seats[at] = evolve(seat, person=was.person, name=(seat if rematch.deal else was).name)
    came = {seat.came_from for seat in seats if seat}
    names = {name_key(seat.name) for seat in seats if seat}
    for at, seat in enumerate(last.seats):
        if seat is None or seat.bot or at in came:
            continue
        waiting = seat.for_next_game(at, last.wins(at, read.finished_game(last.id).public.result))
        is_free = at < len(seats) and seats[at] is None and name_key(seat.name) not in names
        if is_free and not seat.stand_in:
            seats[at] = waiting
            if at == last.opener and rematch.opener is None:
                rematch = evolve(rematch, opener=at)
        else:
            former.append(evolve(waiting, key=None))
    return evolve(rematch, last_id=last.id, seats=tuple(seats), former=tuple(former))
