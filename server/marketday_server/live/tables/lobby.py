"""All the tables that are in memory: opening, finding, restoring and unloading them."""

import asyncio
import logging
import os
import random
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from heapq import nsmallest
from itertools import count
from typing import Any

from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.model import Pack
from marketday_protocol.notices import Stopping, TableInfo
from marketday_protocol.text import quoted
from marketday_protocol.tournaments import normal_code
from marketday_server.engine.referee import Referee
from marketday_server.live.journal.damage import unusable
from marketday_server.live.journal.journal import Journal
from marketday_server.live.journal.stored import StoredTable, TableSetup
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.house_bots import HouseBots
from marketday_server.live.tables.limits import AddressQuota, Limits, past_limit
from marketday_server.live.tables.outbox import Outbox
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.table import Table
from marketday_server.live.tables.timers import Timer, Timers
from marketday_server.live.tables.updates import SLICE

# No vowels, so no words; and no two that sound alike across a room.
_LETTERS = "CFHJKLMQRSWXZ"
_CODE_LENGTH = 4
_MOST_LISTED = 100
log = logging.getLogger(__name__)


class Lobby:
    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self.tables: dict[str, Table] = {}
        """By id."""
        self.listeners: list[Callable[[Table], None]] = []
        """Called after each change to any table, and before a finished one is unloaded."""
        self.slow_work = asyncio.Lock()
        """Held by the one slow request that is being prepared."""
        self._by_code: dict[str, Table] = {}
        self._by_key: dict[str, Table] = {}
        self._keys: dict[Table, list[str]] = {}
        self._quick: dict[Table, None] = {}
        """The quick matches that are waiting, the oldest first."""
        self._per_address = AddressQuota("tables", resources.limits.tables_per_address)
        self._opened_from: dict[Table, str] = {}
        self._unload_timers: dict[Table, Timer] = {}

    def restore(self) -> None:
        """Bring back every open table that can be. Raises sqlite3.Error."""
        for table_id in self.resources.journal.read.open_tables():
            try:
                if stored := self.resources.journal.read.table(table_id):
                    self._activate(stored, stored.replay(self.resources.journal.read.turns(stored)))
            except (MarketDayError, LookupError, TypeError, sqlite3.Error) as error:
                log.warning("Game %s is damaged and was left alone: %s", quoted(table_id), error)

    def open(self, pack: Pack, address: str = "", **setup: Any) -> Table:
        """A new table, from fields of TableSetup. The caller must seat someone or start it.

        `address` is the IP address whose limit it counts toward. Raises Refusal.
        """
        limits = self.resources.limits
        if len(self.tables) >= limits.tables:
            raise past_limit(limits.tables, "tables on this server")
        if address:
            self._per_address.take(address)
        new = TableSetup(id=os.urandom(8).hex(), code=self._free_code(), **setup)
        stored = StoredTable(next(self.resources.journal.numbers), new, pack)
        table = self._add(Table(self.resources, stored))
        if address:
            self._opened_from[table] = address
        return table

    def add_unlisted(self, table: Table) -> None:
        """Take in a table that no code or list leads to. The caller must unload it."""
        self.tables[table.setup.id] = table
        self._index(table, _keys(table.setup))

    def by_code(self, code: str) -> Table:
        """Raises Refusal."""
        if table := self._by_code.get(normal_code(code)):
            return table
        raise Refusal(
            Code.UNKNOWN_TABLE, f"There is no table {quoted(code)}: ask its host for the code."
        )

    def table_of(self, client: Client) -> Table | None:
        return self.tables[client.table_id] if client.table_id else None

    def by_key(self, key: str) -> Table | None:
        """The unfinished table at which the token with this hash has a seat."""
        return self._by_key.get(key)

    def by_ticket(self, table_id: str, key: str) -> Table:
        """The table with this id, wherever it is, if `key` has a seat there. Raises Refusal."""
        for _ in self.load(table_id, key):
            pass
        table = self.tables.get(table_id)
        if table and key in _keys(table.setup):
            return table
        raise Refusal(Code.BAD_TOKEN, "That seat is not yours, or its table is gone.")

    def by_id(self, table_id: str) -> Table | None:
        """The table with this id, wherever it is. Raises Refusal."""
        for _ in self.load(table_id, None):
            pass
        return self.tables.get(table_id)

    def load(self, table_id: str, key: str | None) -> Iterator[None]:
        """Bring a table back from the journal, unless `key` has no seat there. Raises Refusal.

        It yields after each slice of the game's moves.
        """
        journal = self.resources.journal
        if table_id in self.tables:
            return
        try:
            stored = journal.read.table(table_id)
            if stored is None or key not in (None, *_keys(stored.setup)):
                return
            if referee := stored.replay(()):
                for turn in journal.read.turns(stored):
                    referee.play(turn)
                    if referee.step % (SLICE // 2) == 0:
                        yield
        except (MarketDayError, LookupError, TypeError, sqlite3.Error) as error:
            raise Refusal(Code.DAMAGED, f"The server cannot read that game: {error}") from None
        if table_id not in self.tables:
            if referee is None or referee.public.result is None:
                journal.save(stored)
            self._activate(stored, referee)

    def rematch_of(self, table: Table) -> Table | None:
        return self.tables.get(table.setup.next_id or "")

    def quick_matches(self) -> Iterator[Table]:
        return iter(self._quick)

    def listing(self) -> tuple[TableInfo, ...]:
        """The newest tables, those that wait for players first."""
        shown = (table for table in self._by_code.values() if table.phase != "over")
        first = nsmallest(_MOST_LISTED, shown, lambda t: (t.phase != "waiting", -t.stored.number))
        return tuple([table.info() for table in first])

    def unload(self, table: Table) -> None:
        """Take a table out of memory. A game that has begun stays in the journal."""
        table.close()
        self._cancel_unload(table)
        self._index(table, [])
        self._quick.pop(table, None)
        if address := self._opened_from.pop(table, None):
            self._per_address.release(address)
        del self.tables[table.setup.id]
        if self._by_code.get(table.setup.code) is table:
            del self._by_code[table.setup.code]
        if table.phase == "waiting":
            self.resources.journal.delete(table.stored)
        elif table.phase != "over":
            table.resources.journal.save(table.stored, shelved=True)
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

    def _activate(self, stored: StoredTable, referee: Referee | None) -> None:
        table = self._add(Table(self.resources, stored, referee))
        if table.phase == "over":
            self._unload_later(table)
        else:
            table.activate()

    def _add(self, table: Table) -> Table:
        self.tables[table.setup.id] = table
        self._by_code.setdefault(table.setup.code, table)
        table.listeners.append(self._on_change)
        return table

    def _free_code(self) -> str:
        return next(code for code in random_codes() if code not in self._by_code)

    def _on_change(self, table: Table) -> None:
        """Keep the indexes current, and unload a table that nobody needs."""
        phase, keys = table.phase, _keys(table.setup)
        self._index(table, [] if phase == "over" else keys)
        if phase == "waiting" and table.setup.quick:
            self._quick[table] = None
        else:
            self._quick.pop(table, None)
        if (rematch := self.rematch_of(table)) and rematch.phase == "waiting":
            rematch.await_host(table.host is not None and table.host == table.setup.opener)
        for listener in self.listeners:
            listener(table)
        if self.tables.get(table.setup.id) is not table:
            return  # A listener has had it unloaded.
        if table.setup.tournament and phase != "over":
            return
        if not keys or (phase == "over" and not table.clients):
            self.unload(table)
        elif table.clients:
            self._cancel_unload(table)
        else:
            self._unload_later(table)

    def _unload_later(self, table: Table) -> None:
        if table not in self._unload_timers:
            timers, seconds = self.resources.timers, self.resources.limits.abandoned
            self._unload_timers[table] = timers.after(seconds, lambda: self.unload(table))

    def _index(self, table: Table, keys: list[str]) -> None:
        for key in self._keys.pop(table, ()):
            self._by_key.pop(key, None)
        if keys:
            self._keys[table] = keys
            self._by_key.update(dict.fromkeys(keys, table))

    def _cancel_unload(self, table: Table) -> None:
        if timer := self._unload_timers.pop(table, None):
            timer.cancel()


@contextmanager
def empty_lobby(journal: Journal, limits: Limits, packs: Mapping[str, Pack]) -> Iterator[Lobby]:
    """Yield a lobby with no tables, and close it afterwards."""
    with ExitStack() as stack:
        timers, bots = Timers(), HouseBots()
        outbox = Outbox(journal, timers)
        lobby = Lobby(Resources(journal, outbox, timers, bots, limits, packs))
        for part in (outbox, bots, timers, lobby):
            stack.callback(part.close)
        yield lobby


@contextmanager
def open_lobby(journal: Journal, limits: Limits, packs: Mapping[str, Pack]) -> Iterator[Lobby]:
    """Yield a lobby with the journal's unfinished tables restored. Raises MarketDayError."""
    with empty_lobby(journal, limits, packs) as lobby:
        try:
            lobby.restore()
        except sqlite3.Error as error:
            raise unusable(journal.path, error) from None
        yield lobby


def random_codes() -> Iterator[str]:
    """Codes to try until one is free. They grow longer, so that one is."""
    return ("".join(random.choices(_LETTERS, k=_CODE_LENGTH + n // 8)) for n in count())


def _keys(setup: TableSetup) -> list[str]:
    return [seat.key for seat in setup.seats if seat and seat.key]
