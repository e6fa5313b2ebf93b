"""All the tables that are in memory: opening, finding, restoring and unloading them."""

import asyncio
import logging
import os
import random
from collections.abc import Iterator, Mapping
from heapq import nsmallest
from itertools import count
from typing import Any

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Pack
from marketday_protocol.notices import Stopping, TableInfo
from marketday_protocol.text import quoted
from marketday_protocol.tournaments import normal_code
from marketday_server.engine.referee import Referee
from marketday_server.live.journal.journal import Journal
from marketday_server.live.journal.stored import StoredTable, TableSetup
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import AddressQuota, Limits, past_limit
from marketday_server.live.tables.resources import Resources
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
        """The tables in memory, by id."""
        self.by_key: dict[str, Table] = {}
        """The unfinished tables, by the hash of each token that has a seat there."""
        self.quick_matches: dict[Table, None] = {}
        """The quick matches that are waiting, the oldest first."""
        self.slow_work = asyncio.Lock()
        """The one slow request that is being prepared holds this lock."""
        self._by_code: dict[str, Table] = {}
        self._keys: dict[Table, list[str]] = {}
        self._per_address = AddressQuota("tables", limits.tables_per_address)

    def restore(self) -> None:
        """Bring back every open table that can be read. Raises sqlite3.Error."""
        for table_id in self.resources.journal.read.open_tables():
            try:
                with self.resources.journal.reading() as read:
                    if stored := read.table(table_id):
                        self._activate(stored, stored.replay(read.turns(stored)))
            except Refusal as refusal:
                log.warning("Game %s was left alone. %s", quoted(table_id), refusal)

    def open(self, pack: Pack, address: str = "", **setup: Any) -> Table:
        """Open a table, given fields of TableSetup. The caller must seat someone or start it.

        `address` is the IP address whose limit it counts toward. Raises Refusal.
        """
        if len(self.tables) >= (limit := self.resources.limits.tables):
            raise past_limit(limit, "tables on this server")
        code = next(code for code in random_codes() if code not in self._by_code)
        new = TableSetup(id=os.urandom(8).hex(), code=code, **setup)
        if address:
            self._per_address.take(new.id, address)
        return self._add(StoredTable(next(self.resources.journal.numbers), new, pack), None)

    def add_unlisted(self, table: Table) -> None:
        """Take in a table that no code or list leads to. The caller must unload it."""
        self.tables[table.setup.id] = table
        self._index(table, _keys(table.setup))

    def by_code(self, code: str) -> Table:
        """Return the table with this code, however it was typed. Raises Refusal."""
        if table := self._by_code.get(normal_code(code)):
            return table
        text = f"There is no table {quoted(code)}: ask its host for the code."
        raise Refusal(Code.UNKNOWN_TABLE, text)

    def by_id(self, table_id: str, key: str | None = None) -> Table | None:
        """Return a table from memory or the journal, unless `key` has no seat. Raises Refusal."""
        for _ in self.load(table_id, key):
            pass
        table = self.tables.get(table_id)
        return table if table and key in (None, *_keys(table.setup)) else None

    def load(self, table_id: str, key: str | None) -> Iterator[None]:
        """Do the slow part of `by_id`, yielding after each slice of the game's moves."""
        if table_id in self.tables:
            return
        with self.resources.journal.reading() as read:
            stored = read.table(table_id)
            if stored is None or key not in (None, *_keys(stored.setup)):
                return
            if referee := stored.replay(()):
                for turn in read.turns(stored):
                    referee.play(turn)
                    if referee.step % _SLICE == 0:
                        yield
        if table_id not in self.tables:
            if referee is None or referee.public.result is None:
                self.resources.journal.save(stored)
            self._activate(stored, referee)

    def table_of(self, client: Client) -> Table | None:
        return self.tables[client.table_id] if client.table_id else None

    def rematch_of(self, table: Table) -> Table | None:
        return self.tables.get(table.setup.next_id or "")

    def listing(self) -> tuple[TableInfo, ...]:
        """Return the newest tables, those that wait for players first."""
        shown = (table for table in self._by_code.values() if table.phase != "over")
        first = nsmallest(_MOST_LISTED, shown, lambda t: (t.phase != "waiting", -t.stored.number))
        return tuple([table.info() for table in first])

    def detach(self, client: Client) -> None:
        """Take a client from its table, if it is at one. Its seat stays its own."""
        if table := self.table_of(client):
            table.detach(client)

    def unload(self, table: Table) -> None:
        """Take a table out of memory. A game that has begun stays in the journal."""
        table.close()
        self._index(table, [])
        self.quick_matches.pop(table, None)
        self._per_address.release(table.setup.id)
        del self.tables[table.setup.id]
        if self._by_code.get(table.setup.code) is table:
            del self._by_code[table.setup.code]
        if table.phase == "waiting":
            self.resources.journal.delete(table.stored)
        elif table.phase != "over":
            table.store(shelved=True)
        self.resources.outbox.flush_soon()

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

    def _add(self, stored: StoredTable, referee: Referee | None) -> Table:
        table = self.tables[stored.setup.id] = Table(self.resources, stored, referee)
        self._by_code.setdefault(stored.setup.code, table)
        table.listeners.append(self._on_change)
        return table

    def _activate(self, stored: StoredTable, referee: Referee | None) -> None:
        table = self._add(stored, referee)
        if table.phase == "over":
            self._unload_later(table)
        else:
            table.activate()

    def _on_change(self, table: Table) -> None:
        """Keep the indexes current, and unload a table that nobody needs."""
        phase, keys = table.phase, _keys(table.setup)
        self._index(table, [] if phase == "over" else keys)
        if phase == "waiting" and table.setup.quick:
            self.quick_matches[table] = None
        else:
            self.quick_matches.pop(table, None)
        if (rematch := self.rematch_of(table)) and rematch.phase == "waiting":
            rematch.await_host(table.host is not None and table.host == table.setup.opener)
        if table.setup.tournament and phase != "over":
            return
        if not keys or (phase == "over" and not table.clients):
            self.unload(table)
        elif table.clients:
            table.unload_timer.cancel()
        else:
            self._unload_later(table)

    def _unload_later(self, table: Table) -> None:
        table.unload_timer.start(self.resources.limits.abandoned, lambda: self.unload(table))

    def _index(self, table: Table, keys: list[str]) -> None:
        for key in self._keys.pop(table, ()):
            self.by_key.pop(key, None)
        if keys:
            self._keys[table] = keys
            self.by_key.update(dict.fromkeys(keys, table))


def random_codes() -> Iterator[str]:
    """Yield codes to try until one is free. They grow longer, so that one is."""
    return ("".join(random.choices(_LETTERS, k=_CODE_LENGTH + n // 8)) for n in count())


def _keys(setup: TableSetup) -> list[str]:
    return [seat.key for seat in setup.seats if seat and seat.key]
