"""All the tables that are in memory: opening, finding, restoring and unloading them."""

import asyncio
import logging
import os
import random
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import cached_property
from heapq import nsmallest
from itertools import count
from typing import Any, cast
from weakref import WeakValueDictionary

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Pack
from marketday_protocol.notices import Stopping
from marketday_protocol.text import quoted
from marketday_protocol.tournaments import normal_code
from marketday_server.engine.referee import Referee
from marketday_server.live.journal.journal import Journal
from marketday_server.live.journal.stored import StoredTable, TableSetup
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import AddressQuota, Limits, past_limit
from marketday_server.live.tables.live_game import LiveGame
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.seating import seat_of
from marketday_server.live.tables.table import Table

# No vowels, so no words; and no two that sound alike across a room.
_LETTERS = "CFHJKLMQRSWXZ"
_CODE_LENGTH = 4
_MOST_LISTED = 100
_SLICE = 50
"""This many moves take a millisecond or two to replay."""
log = logging.getLogger(__name__)


class Lobby:
    def __init__(self, journal: Journal, limits: Limits, packs: Mapping[str, Pack]) -> None:
        self.resources = Resources(journal, limits, packs)
        self.tables: dict[str, Table] = {}
        """The tables in memory, by their `id`."""
        self.by_key: dict[str, Table] = {}
        """The tables by the hash of each token that has a seat in a game still to be played."""
        self.quick_matches: dict[Table, None] = {}
        """The quick matches that are waiting, the oldest first."""
        self.by_person: dict[str, dict[Table, None]] = {}
        """The tables at which each person of the room has a seat."""
        self.listeners: list[Callable[[Table], None]] = []
        """These are called when a table changes, or leaves memory."""
        self.slow_work = asyncio.Lock()
        """The one slow request that is being prepared holds this lock."""
        self.reading_turns: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()
        """A lock for each frame that clients in this process are waiting to read."""
        self._by_code: dict[str, Table] = {}
        self._by_game: dict[str, Table] = {}
        """The tables by the ids of their present game and their last."""
        self._indexed: dict[Table, tuple[TableSetup, list[str], list[str], set[str]]] = {}
        """The setup by which each table was indexed, with its keys, games and people."""
        self._recalled: LiveGame | None = None
        """The game that was last asked for after its table had gone on to later ones."""
        self._per_address = AddressQuota("tables", limits.tables_per_address)

    def restore(self) -> None:
        """Bring back every open table that can be read. Raises sqlite3.Error."""
        for table_id in self.resources.journal.read.open_tables():
            try:
                self.by_id(table_id)
            except Refusal as refusal:
                log.warning("Game %s was left alone. %s", quoted(table_id), refusal)

    def open(self, pack: Pack, address: str = "", **setup: Any) -> Table:
        """Open a table, given fields of TableSetup. The caller must seat someone or start it.

        `address` is the IP address whose limit it counts toward. Raises Refusal.
        """
        if len(self.tables) >= (limit := self.resources.limits.tables):
            raise past_limit(limit, "tables on this server")
        code = next(
            c for c in random_codes() if c not in self._by_code and c not in self._kept_codes
        )
        new = TableSetup(id=os.urandom(8).hex(), code=code, **setup)
        if address:
            self._per_address.take(new.id, address)
        stored = StoredTable(next(self.resources.journal.numbers), new, pack)
        return self._add(Table(self.resources, stored))

    @cached_property
    def _kept_codes(self) -> set[str]:
        """The codes of the stored tables that people have. Those of programs are given again."""
        with self.resources.journal.reading() as read:
            return read.codes_with_people()

    def add_unlisted(self, table: Table) -> None:
        """Take in a table that no code or list leads to. The caller must unload it."""
        self.tables[table.id] = table
        self._index(table)

    # Finding

    def table_of(self, client: Client) -> Table | None:
        return self.tables[client.table_id] if client.table_id else None

    def in_memory(self, code_or_id: str) -> Table | None:
        return self._by_game.get(code_or_id) or self._by_code.get(normal_code(code_or_id))

    def id_at(self, code: str) -> str:
        """Return the id of a game at the table with this code, or "". Raises Refusal."""
        if table := self._by_code.get(normal_code(code)):
            return table.setup.id
        with self.resources.journal.reading() as read:
            return read.game_at(normal_code(code)) or ""

    def by_code(self, code: str) -> Table:
        """Return the table with this code, however it was typed. Raises Refusal."""
        if table := self.by_id(self.id_at(code)):
            return table
        text = f"There is no table {quoted(code)}: ask its host for the code."
        raise Refusal(Code.UNKNOWN_TABLE, text)

    def by_id(
        self, game_id: str, key: str | None = None, person: str | None = None
    ) -> Table | None:
        """Return a game's table, from memory or the journal. Raises Refusal.

        Given a token's hash, nothing is loaded unless that token or the person had a seat.
        """
        loading = self.load(game_id, key, person)
        while True:
            try:
                next(loading)
            except StopIteration as loaded:
                return cast(Table | None, loaded.value)

    def load(
        self, game_id: str, key: str | None = None, person: str | None = None
    ) -> Generator[None, None, Table | None]:
        """Do what `by_id` does, yielding after each slice of a game's moves."""
        if table := self._by_game.get(game_id):
            return table
        with self.resources.journal.reading() as read:
            asked = stored = read.table(game_id)
            if stored is None or (key and seat_of(stored.setup, key, person) is None):
                return None
            while stored.setup.next_id and (later := read.table(stored.setup.next_id)):
                stored = later
            if stored.setup.closed:
                return None
            before = None if stored.setup.deal else read.table(stored.setup.last_id or "")
            if key and asked and asked not in (stored, before) and not self._recalls(game_id):
                self._recalled = yield from self._finished(asked)
            if table := self._by_game.get(stored.setup.id):
                return table
            referee = yield from self._replay(stored)
            last = (yield from self._finished(before)) if before else None
        if table := self._by_game.get(stored.setup.id):  # Another request was quicker.
            return table
        table = self._add(Table(self.resources, stored, referee, last))
        self._index(table)
        if table.phase == "over":
            self._unload_later(table)
        else:
            table.store()
            table.activate()
        return table

    def finished_game(self, table: Table, game_id: str) -> LiveGame | None:
        """Return an earlier game of a table that `by_id` has just found by that game's id."""
        if table.last and table.last.stored.setup.id == game_id:
            return table.last
        return self._recalled if self._recalls(game_id) else None

    def _recalls(self, game_id: str) -> bool:
        return self._recalled is not None and self._recalled.stored.setup.id == game_id

    def _replay(self, stored: StoredTable) -> Generator[None, None, Referee | None]:
        if referee := stored.replay(()):
            for turn in self.resources.journal.read.turns(stored):
                referee.play(turn)
                if referee.step % _SLICE == 0:
                    yield
        return referee

    def _finished(self, stored: StoredTable) -> Generator[None, None, LiveGame | None]:
        referee = yield from self._replay(stored)
        return LiveGame(self.resources, stored, referee, None) if referee else None

    def listed(self) -> list[Table]:
        """Return the newest tables that are on offer to others, those that wait first."""
        tables = self._by_code.values()
        shown = (table for table in tables if table.phase != "over" and table.setup.kind != "solo")
        return nsmallest(_MOST_LISTED, shown, lambda t: (not t.in_lobby, -t.stored.number))

    # Letting go

    def detach(self, client: Client) -> None:
        """Take a client from its table, if it is at one. Its seat stays its own."""
        if table := self.table_of(client):
            table.detach(client)

    def unload(self, table: Table) -> None:
        """Take a table out of memory. The journal keeps it if anything would be lost."""
        table.close()
        del self.tables[table.id]
        self._index(table)
        self._per_address.release(table.id)
        if self._by_code.get(table.setup.code) is table:
            del self._by_code[table.setup.code]
        if table.setup.deal or table.setup.last_id or table.setup.people:
            table.store(shelved=True)
            if table.setup.people or any(seat.person for seat in table.setup.former):
                self._kept_codes.add(table.setup.code)
        else:
            self.resources.journal.delete(table.stored)
        self.resources.outbox.flush_soon()
        for listener in self.listeners:
            listener(table)

    def announce_stop(self) -> None:
        """Tell everyone at an unfinished table that the server is being stopped on purpose."""
        for table in self.tables.values():
            if table.phase != "over":
                table.send(Stopping())
        self.resources.outbox.flush()

    def close(self) -> None:
        for table in self.tables.values():
            table.close()
        self.resources.close()
        self.listeners.clear()

    def _add(self, table: Table) -> Table:
        self.tables[table.id] = table
        self._by_code.setdefault(table.setup.code, table)
        table.listeners.append(self._on_change)
        return table

    def _on_change(self, table: Table) -> None:
        """Keep the indexes current, and unload a table that nobody needs."""
        if table not in self._indexed or self._indexed[table][0] is not table.setup:
            self._index(table)
        for listener in self.listeners:
            listener(table)
        if table.setup.tournament and not table.in_lobby:
            return
        is_empty = not (table.seated or table.last or table.setup.players)
        if is_empty or (not table.clients and table.phase == "over"):
            self.unload(table)
        elif table.clients:
            table.unload_timer.cancel()
        else:
            self._unload_later(table)

    def _unload_later(self, table: Table) -> None:
        table.unload_timer.start(self.resources.limits.abandoned, lambda: self.unload(table))

    def _index(self, table: Table) -> None:
        """Enter a table in the indexes as it is now, or take it out if it has left memory."""
        setup, is_in = table.setup, table.id in self.tables
        _, keys, games, people = self._indexed.pop(table, (None, (), (), ()))
        for index, entries in ((self.by_key, keys), (self._by_game, games)):
            for entry in entries:
                index.pop(entry, None)
        for person in people:
            del self.by_person[person][table]
            if not self.by_person[person]:
                del self.by_person[person]
        if is_in:
            keys = [seat.key for seat in setup.players if seat.key and seat.ready]
            games = [setup.id, *([table.last.stored.setup.id] if table.last else ())]
            people = set(setup.people)
            self._indexed[table] = setup, keys, games, people
            self.by_key.update(dict.fromkeys(keys, table))
            self._by_game.update(dict.fromkeys(games, table))
            for person in people:
                self.by_person.setdefault(person, {})[table] = None
        if is_in and setup.quick and table.in_lobby:
            self.quick_matches[table] = None
        else:
            self.quick_matches.pop(table, None)


def random_codes() -> Iterator[str]:
    """Yield codes to try until one is free. They grow longer, so that one is."""
    return ("".join(random.choices(_LETTERS, k=_CODE_LENGTH + n // 8)) for n in count())
