"""Changes to the journal that are not on the disk yet, and the statements that store them."""

import hashlib
import sqlite3
import time
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from attrs import Factory, define

from marketday_protocol import codec
from marketday_protocol.model import Pack
from marketday_protocol.record import file_name
from marketday_server.live.journal.stored import StoredGame, StoredTable, StoredTournament

_SAVE_TABLE = """
INSERT INTO tables (number, id, pack, setup, open, record, ended) VALUES (?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (number) DO UPDATE SET pack = excluded.pack, setup = excluded.setup,
    open = excluded.open, record = excluded.record, ended = coalesce(ended, excluded.ended)
"""
_MOVES_AT_ONCE = 64
"""Each statement makes the writer wait for the interpreter's lock, so moves share one."""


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

    def __bool__(self) -> bool:
        return bool(self.moves or self.tables or self.tournaments or self.tournament_games)

    def followed_by(self, later: "Changes") -> "Changes":
        return Changes(
            self.tables | later.tables,
            self.moves + later.moves,
            self.tournaments | later.tournaments,
            self.tournament_games | later.tournament_games,
        )

    def write(self, db: sqlite3.Connection) -> None:
        """Store all of the changes or none. Raises sqlite3.Error."""
        with db:
            only_moves = not (self.tables or self.tournaments or self.tournament_games)
            if not only_moves or len(self.moves) > _MOVES_AT_ONCE:
                db.execute("BEGIN")  # A single statement is a transaction by itself, and quicker.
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


def _write_table(db: sqlite3.Connection, table: StoredTable, is_open: bool, finished: bool) -> None:
    setup, (digest, pack) = table.setup, _packed(table.pack)
    record = ended = None
    if finished and setup.deal:
        record = file_name(setup.deal.started, table.pack.tag.name, setup.code, setup.id)
        ended = time.time_ns()
    db.execute("INSERT OR IGNORE INTO packs VALUES (?, ?)", (digest, pack))
    row = (table.number, setup.id, digest, codec.pack(setup), is_open, record, ended)
    db.execute(_SAVE_TABLE, row)


@lru_cache(maxsize=16)
def _packed(pack: Pack) -> tuple[bytes, bytes]:
    data = codec.pack(pack)
    return hashlib.sha256(data).digest(), data
