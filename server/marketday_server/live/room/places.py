"""The tables and tournaments as places to go to, whether or not they are in memory."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import chain
from time import time

from attrs import evolve, frozen

from marketday_protocol.errors import Refusal
from marketday_protocol.room import Place
from marketday_protocol.tournaments import is_tournament_code
from marketday_server.live.journal.stored import StoredTable, StoredTournament
from marketday_server.live.tables.table import Table
from marketday_server.live.tournaments.directory import Directory
from marketday_server.live.tournaments.tournament import Tournament

_AN_EVENING = 12 * 3600
"""The seconds for which a table stays on the lists between games, with nobody at it."""
_A_MONTH = 30 * 24 * 3600
"""The seconds for which an unfinished game stays on the lists of those who are not in it."""


@frozen
class Entry:
    """A place, with what the server needs to know to send someone there."""

    place: Place
    people: frozenset[str]
    """The ids of the people who have a seat or an entry."""
    present: frozenset[str] = frozenset()
    """Those of them who are connected there."""
    is_on: bool = False
    """True if someone is there: a player at a table, or whoever runs a tournament."""
    on_offer: bool = False
    """True if it is listed for those who have no place there."""
    is_tournament: bool = False

    @property
    def is_recent(self) -> bool:
        age = time() - self.place.visited
        return self.is_on or age < (_A_MONTH if self.place.playing else _AN_EVENING)


class Places:
    def __init__(self, directory: Directory) -> None:
        self._directory, self._lobby = directory, directory.lobby
        self._made: dict[Table, Entry] = {}
        """The entries of tables in memory, each until its table changes."""
        self._shelved: dict[str, Entry] | None = None
        """The tables with people that are not in memory, by code. They are read when needed."""

    def note_change(self, table: Table) -> None:
        self._made.pop(table, None)
        if table.id not in self._lobby.tables and self._shelved is not None:
            self._shelved.pop(table.setup.code, None)
            if table.setup.people and not table.setup.closed:
                self._shelved[table.setup.code] = _stored(table.stored)

    def all(self) -> list[Entry]:
        """Return the tournaments, the tables that are listed, and the tables that people have."""
        if self._shelved is None:
            self._shelved = self._read_shelved("")
        tables = chain(self._lobby.listed(), *self._lobby.by_person.values())
        earlier = map(_earlier_tournament, self._directory.earlier())
        return [*self._entries(dict.fromkeys(tables), self._shelved), *earlier]

    def of(self, person: str) -> list[Entry]:
        """Return all of a person's places, however old."""
        found = self._entries(self._lobby.by_person.get(person, ()), self._read_shelved(person))
        return [entry for entry in found if person in entry.people]

    def at(self, code: str) -> list[Entry]:
        """Return the place with this code, if there is one."""
        with suppress(Refusal):
            if is_tournament_code(code):
                return [_tournament(self._directory.by_code(code))]
            if table := self._lobby.in_memory(code):
                return [_table(table)]
            with self._lobby.resources.journal.reading() as read:
                stored = read.table(self._lobby.id_at(code))
            return [_stored(stored)] if stored and not stored.setup.closed else []
        return []

    def _entries(self, tables: Iterable[Table], shelved: dict[str, Entry]) -> list[Entry]:
        running = (each for each in self._directory.loaded.values() if each.stored.phase != "over")
        return [
            *map(_tournament, running),
            *(self._entry(table) for table in tables if not table.setup.tournament),
            *(entry for code, entry in shelved.items() if not self._lobby.in_memory(code)),
        ]

    def _entry(self, table: Table) -> Entry:
        return self._made.get(table) or self._made.setdefault(table, _table(table))

    def _read_shelved(self, person: str) -> dict[str, Entry]:
        with self._lobby.resources.journal.reading() as read:
            saved = list(read.tables_with_people(person))
        return {each.table.setup.code: _stored(each.table, each.finished) for each in saved[::-1]}


def is_kept(entry: Entry) -> bool:
    """Return whether a place is still worth coming back to. An unfinished game always is."""
    return entry.place.playing or entry.is_recent or entry.is_tournament


def destination(
    entries: Iterable[Entry], people: Collection[str], *, needs_seat: bool = False
) -> Entry | None:
    """Return the place where the others are, or else the latest of these people's own."""

    def rank(entry: Entry) -> int | None:
        place, is_own = entry.place, not entry.people.isdisjoint(people)
        if entry.is_tournament:
            can_enter = entry.is_on and (is_own or place.has_room) and not needs_seat
            return 1 if can_enter else None
        if is_own and entry.present.difference(people):
            return 0
        if not is_own and entry.on_offer and entry.present:
            return 2 if place.has_room else None if needs_seat else 3
        if is_own and entry.is_recent and not place.against_bots:
            return 4
        if entry.on_offer and place.has_room and entry.is_recent:
            return 5  # Bots wait there, or people whose phones are locked.
        return 6 if is_own and entry.is_recent and place.playing and not needs_seat else None

    ranked = [(found, entry) for entry in entries if (found := rank(entry)) is not None]
    order = sorted(ranked, key=lambda each: (each[0], -each[1].place.here, -each[1].place.visited))
    return order[0][1] if order else None


def featured(entries: Iterable[Entry]) -> Entry | None:
    """Return the place for a TV: a tournament that is on, or else the fullest table."""
    live = [entry for entry in entries if entry.is_on and not entry.place.against_bots]
    return max(live, key=lambda e: (e.is_tournament, len(e.present), e.place.here), default=None)


def _stored(table: StoredTable, finished: bool = False) -> Entry:
    setup = table.setup
    place = Place(
        setup.code,
        table.pack.tag.name,
        playing=setup.deal is not None and not finished,
        names=tuple(seat.name for seat in setup.players),
        here=0,
        has_room=False,
        against_bots=setup.is_solo,
        visited=setup.visited,
        pack=table.pack.title,
    )
    return Entry(place, frozenset(setup.people))


def _table(table: Table) -> Entry:
    stored = _stored(table.stored)
    seats = list(map(table.occupant, table.seated))
    asking = tuple(client.name for client in table.askers.values())
    return Entry(
        evolve(stored.place, here=len(seats), has_room=table.has_room, asking=asking),
        stored.people,
        frozenset(seat.owner for seat in seats if seat.kind == "person"),
        is_on=bool(seats),
        on_offer=not stored.place.against_bots,
    )


def _earlier_tournament(stored: StoredTournament) -> Entry:
    """Return a tournament as a place that only the host is shown."""
    place = Place(
        stored.code,
        stored.pack.tag.name,
        playing=stored.phase != "waiting",
        names=(),
        here=0,
        has_room=False,
        against_bots=False,
        visited=0,
        over=stored.phase == "over",
        pack=stored.pack.title,
    )
    return Entry(place, frozenset(), is_tournament=True)


def _tournament(tournament: Tournament) -> Entry:
    entrants = [each for each in tournament.stored.entrants if not each.removed]
    place = _earlier_tournament(tournament.stored).place
    place = evolve(place, here=tournament.connected, has_room=tournament.has_room)
    people = frozenset(each.person for each in entrants if each.person)
    is_on = tournament.is_on
    return Entry(place, people, is_on=is_on, on_offer=is_on, is_tournament=True)
