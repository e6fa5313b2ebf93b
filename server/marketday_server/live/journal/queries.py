"""The statements that store changes in a journal, and the queries that read it beside a server."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from attrs import Factory, define, evolve

from marketday_protocol import codec
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.model import OWN_PICTURE, ForfeitSeat, HandOver, Pack
from marketday_protocol.record import Turn, file_name
from marketday_server.engine.referee import Referee
from marketday_server.live.journal.stored import (
    StoredEdition,
    StoredGame,
    StoredPerson,
    StoredTable,
    StoredTournament,
    TableSetup,
)

_SAVE_TABLE = """
INSERT INTO tables (number, id, pack, setup, open, record, ended, code, people, visited)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (number) DO UPDATE SET pack = excluded.pack, setup = excluded.setup,
    open = excluded.open, record = excluded.record, ended = coalesce(ended, excluded.ended),
    people = excluded.people, visited = excluded.visited
"""
_SAVE_EDITION = """
INSERT INTO editions VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET edition = excluded.edition
"""
_MOVES_AT_ONCE = 64
"""Each statement makes the writer wait for the interpreter's lock, so moves share one."""
_BATCH = 100


class SavedTable(NamedTuple):
    table: StoredTable
    is_open: bool
    finished: bool


@define
class Changes:
    tables: dict[str, SavedTable | None] = Factory(dict)
    """The changed tables, by id. None deletes the table."""
    moves: list[tuple[int, int, bytes]] = Factory(list)
    """Each move is its table's number, its step and the packed turn."""
    tournaments: dict[str, tuple[StoredTournament, bool]] = Factory(dict)
    """The changed tournaments, by code, each with whether it is open."""
    tournament_games: dict[tuple[str, int], StoredGame] = Factory(dict)
    people: dict[str, StoredPerson | None] = Factory(dict)
    hosts: list[str] = Factory(list)
    editions: dict[str, StoredEdition | None] = Factory(dict)

    def __bool__(self) -> bool:
        return bool(self.moves) or self._has_more_than_moves

    @property
    def _has_more_than_moves(self) -> bool:
        tournaments = self.tournaments or self.tournament_games
        return bool(self.tables or tournaments or self.people or self.hosts or self.editions)

    def followed_by(self, later: "Changes") -> "Changes":
        return Changes(
            self.tables | later.tables,
            self.moves + later.moves,
            self.tournaments | later.tournaments,
            self.tournament_games | later.tournament_games,
            self.people | later.people,
            self.hosts + later.hosts,
            self.editions | later.editions,
        )

    def write(self, db: sqlite3.Connection) -> None:
        """Store all of the changes or none. Raises sqlite3.Error."""
        with db:
            if self._has_more_than_moves or len(self.moves) > _MOVES_AT_ONCE:
                db.execute("BEGIN")  # A single statement is a transaction by itself, and quicker.
            self.execute(db)

    def execute(self, db: sqlite3.Connection) -> None:
        """Run the statements, in the caller's transaction."""
        for table_id, saved in self.tables.items():
            if saved is None:
                db.execute("DELETE FROM tables WHERE id = ?", (table_id,))
            else:
                _write_table(db, *saved)
        for start in range(0, len(self.moves), _MOVES_AT_ONCE):
            moves = self.moves[start : start + _MOVES_AT_ONCE]
            rows = ", ".join(["(?, ?, ?)"] * len(moves))
            # A commit that reported failure may have reached the disk all the same.
            db.execute(f"INSERT OR REPLACE INTO moves VALUES {rows}", [*chain(*moves)])
        for code, (tournament, is_open) in self.tournaments.items():
            row = (code, tournament.key, is_open, codec.pack(tournament))
            db.execute("INSERT OR REPLACE INTO tournaments VALUES (?, ?, ?, ?)", row)
        for (code, number), game in self.tournament_games.items():
            values = (code, number, codec.pack(game))
            db.execute("INSERT OR REPLACE INTO tournament_games VALUES (?, ?, ?)", values)
        for person_id, person in self.people.items():
            db.execute("DELETE FROM people WHERE id = ?", (person_id,))
            if person:
                db.execute("INSERT INTO people VALUES (?, ?)", (person_id, codec.pack(person)))
        for key in self.hosts:
            db.execute("INSERT OR IGNORE INTO hosts VALUES (?)", (key,))
        for edition_id, edition in self.editions.items():
            if edition:
                db.execute(_SAVE_EDITION, (edition_id, codec.pack(edition)))
            else:
                db.execute("DELETE FROM editions WHERE id = ?", (edition_id,))


def _write_table(db: sqlite3.Connection, table: StoredTable, is_open: bool, finished: bool) -> None:
    setup, (digest, pack) = table.setup, _packed(table.pack)
    record = ended = None
    if finished and setup.deal:
        record = file_name(setup.deal.started, table.pack.tag.name, setup.code, setup.id)
        ended = time.time_ns()
    db.execute("INSERT OR IGNORE INTO packs VALUES (?, ?)", (digest, pack))
    row = (table.number, setup.id, digest, codec.pack(setup), is_open, record, ended)
    db.execute(_SAVE_TABLE, (*row, *search_columns(setup)))


def search_columns(setup: TableSetup) -> tuple[str, str | None, int]:
    """Return the code, the people and the time by which a table is found."""
    people = [seat.person for seat in (*setup.seats, *setup.former) if seat and seat.person]
    is_latest = not (setup.next_id or setup.closed)
    return setup.code, " ".join(people * is_latest) or None, setup.visited


@lru_cache(maxsize=16)
def _packed(pack: Pack) -> tuple[bytes, bytes]:
    data = codec.pack(pack)
    return hashlib.sha256(data).digest(), data


class FinishedGame(NamedTuple):
    record: str
    """The file name of the game's record."""
    id: str
    ended: int
    """The time at which the game ended, in nanoseconds since 1970."""


class Reader:
    """Reads a journal. It raises sqlite3.Error for a damaged file, and Malformed for a table."""

    def __init__(
        self, db: sqlite3.Connection, uncommitted: Callable[[], Changes] = Changes
    ) -> None:
        """Read tables and tournaments with the `uncommitted` changes laid over the file.

        They are fetched before the file is read, so that a commit in between loses none.
        """
        self._db = db
        self._uncommitted = uncommitted

    def server_id(self) -> str:
        row = self._db.execute("SELECT id FROM server").fetchone()
        if row is None:
            raise sqlite3.DatabaseError("the server's id is missing")
        return str(row[0])

    def open_tables(self) -> list[str]:
        """Return the ids of the tables to restore, the oldest first."""
        rows = self._db.execute("SELECT id FROM tables WHERE open ORDER BY number")
        return [table_id for (table_id,) in rows]

    def table(self, table_id: str) -> StoredTable | None:
        if table_id in (tables := self._uncommitted().tables):
            saved = tables[table_id]
            return saved.table if saved else None
        row = self._db.execute(
            "SELECT number, setup, packs.pack FROM tables"
            " LEFT JOIN packs ON digest = tables.pack WHERE id = ?",
            (table_id,),
        ).fetchone()
        return row and StoredTable(row[0], codec.unpack(row[1], TableSetup), _pack(row[2]))

    def game_at(self, code: str) -> str | None:
        """Return the id of a game at the table with this code. `next_id` leads to its latest."""
        changed = self._uncommitted().tables
        for table_id, saved in reversed(changed.items()):
            if saved and saved.table.setup.code == code:
                return table_id
        # The code of a table without people can be given again once it has left memory.
        order = "people IS NULL, record IS NOT NULL, number DESC"
        query = f"SELECT id FROM tables WHERE code = ? ORDER BY {order} LIMIT 1"
        row = self._db.execute(query, (code,)).fetchone()
        return row[0] if row and row[0] not in changed else None

    def codes_with_people(self) -> set[str]:
        """Return the codes of the tables that people have, as they were committed."""
        rows = self._db.execute("SELECT code FROM tables WHERE people IS NOT NULL")
        return {code for (code,) in rows}

    def tables_with_people(self, person: str = "") -> Iterator[SavedTable]:
        """Yield the latest game of each table at which this person, or any, has a seat or had."""
        changed = self._uncommitted().tables
        for saved in filter(None, changed.values()):
            if (people := search_columns(saved.table.setup)[1]) and person in people:
                yield saved
        query = (
            "SELECT id, open, record FROM tables WHERE people IS NOT NULL AND instr(people, ?)"
            f" ORDER BY visited DESC LIMIT {_BATCH}"
        )
        for table_id, is_open, record in self._db.execute(query, (person,)).fetchall():
            with suppress(MarketDayError):  # A damaged table is reported when it is asked for.
                if table_id not in changed and (table := self.table(table_id)):
                    yield SavedTable(table, is_open, finished=record is not None)

    def people(self) -> list[StoredPerson]:
        """Return the people as they were committed. A server reads them once."""
        people = []
        for (person,) in self._db.execute("SELECT person FROM people ORDER BY rowid").fetchall():
            with suppress(MarketDayError, TypeError):  # One damaged row must not keep all out.
                people.append(codec.unpack(person, StoredPerson))
        return people

    def hosts(self) -> set[str]:
        return {key for (key,) in self._db.execute("SELECT key FROM hosts")}

    def editions(self) -> list[StoredEdition]:
        """Return the editions as they were committed, the oldest first."""
        editions = []
        for data in self._column("editions", "edition"):
            with suppress(MarketDayError, TypeError):  # One damaged row must not hide the rest.
                editions.append(codec.unpack(data, StoredEdition))
        return editions

    def pictures(self) -> set[str]:
        """Return the names of the users' pictures that any stored pack or draft holds."""
        columns = (("packs", "pack"), ("tournaments", "tournament"), ("editions", "edition"))
        rows = chain.from_iterable(self._column(*each) for each in columns)
        return {name for data in rows for name in OWN_PICTURE.findall(data.decode("latin-1"))}

    def _column(self, table: str, column: str) -> list[bytes]:
        """Return a column's values. A journal that has not been migrated may lack its table."""
        if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
            return []
        return [
            data for (data,) in self._db.execute(f"SELECT {column} FROM {table} ORDER BY rowid")
        ]

    def turns(self, table: StoredTable) -> Iterator[Turn]:
        moves = self._uncommitted().moves
        newest = {step: turn for number, step, turn in moves if number == table.number}
        query = "SELECT step, turn FROM moves WHERE number = ? ORDER BY step"
        turns = dict(self._db.execute(query, (table.number,))) | newest
        for due, (step, data) in enumerate(turns.items(), 1):
            if step != due:
                raise Malformed(f"move {due} is missing")
            turn = codec.unpack(data, Turn, table.pack.tag.name)
            # Journals from before `ForfeitSeat` hold a tournament's forfeits as `HandOver`.
            forfeit = table.setup.tournament and isinstance(turn.move, HandOver)
            yield Turn(turn.seat, ForfeitSeat()) if forfeit else turn

    def finished(self) -> Iterator[FinishedGame]:
        """Yield the finished games, the last name first. No transaction stays open meanwhile."""
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        # Format 1 has no time of ending, and the order of opening stands in for it.
        ended = "coalesce(ended, number)" if version > 1 else "number"
        query = f"SELECT record, id, {ended} FROM tables WHERE record < ? ORDER BY record DESC"
        before = "~"
        while rows := self._db.execute(f"{query} LIMIT {_BATCH}", (before,)).fetchall():
            yield from map(FinishedGame._make, rows)
            before = rows[-1][0]

    def finished_game(self, table_id: str) -> Referee:
        """Play a finished table's moves again. Raises MarketDayError."""
        table = self.table(table_id)
        referee = table and table.replay(self.turns(table))
        if not (referee and referee.public.result):
            raise Malformed("its game has no end")
        return referee

    def open_tournaments(self) -> list[str]:
        """Return the codes of the tournaments to restore."""
        return [code for (code,) in self._db.execute("SELECT code FROM tournaments WHERE open")]

    def latest_tournaments(self, most: int) -> list[str]:
        """Return the codes of the tournaments that were stored last, the newest first."""
        query = "SELECT code FROM tournaments ORDER BY rowid DESC LIMIT ?"
        return [code for (code,) in self._db.execute(query, (most,))]

    def tournament_code(self, key: str) -> str | None:
        """Return the code of the tournament whose organiser's token has this hash."""
        for tournament, _ in self._uncommitted().tournaments.values():
            if tournament.key == key:
                return tournament.code
        row = self._db.execute("SELECT code FROM tournaments WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else None

    def tournament(self, code: str) -> StoredTournament | None:
        if saved := self._uncommitted().tournaments.get(code):
            return saved[0]
        query = "SELECT tournament FROM tournaments WHERE code = ?"
        row = self._db.execute(query, (code,)).fetchone()
        return row and codec.unpack(row[0], StoredTournament)

    def tournament_games(self, code: str) -> list[StoredGame]:
        """Return a tournament's games, in the order of its schedule."""
        changed = self._uncommitted().tournament_games
        query = "SELECT number, game FROM tournament_games WHERE code = ? ORDER BY number"
        rows = self._db.execute(query, (code,)).fetchall()
        stored = {number: codec.unpack(game, StoredGame) for number, game in rows}
        newest = {number: game for (of, number), game in changed.items() if of == code}
        games = list((stored | newest).values())
        if any(game.number != due for due, game in enumerate(games)):
            raise Malformed("a game of the schedule is missing")
        return [*map(self._with_places, games)]

    def _with_places(self, game: StoredGame) -> StoredGame:
        """Rank a game that was stored without places, by playing its moves again."""
        played = game.result
        if played is None or played.places or game.table_id is None:
            return game
        try:
            return game.with_result(self.finished_game(game.table_id))
        except MarketDayError:
            # A damaged table must not cost the tournament its result.
            seats = range(len(played.names))
            places = tuple(1 if seat in played.winners else len(seats) for seat in seats)
            return evolve(game, result=evolve(played, places=places, scores=played.totals))


@lru_cache(maxsize=16)
def _pack(data: Any) -> Pack:
    """Decode a pack once, so that a thousand restored tables share it."""
    return codec.unpack(data, Pack)
