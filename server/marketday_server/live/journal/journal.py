"""Writing the journal. Changes gather in memory, and one thread commits and syncs them."""

import logging
import secrets
import sqlite3
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from marketday_protocol import codec
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import GameOver
from marketday_protocol.record import Turn
from marketday_server.live.journal.changes import Changes, SavedTable
from marketday_server.live.journal.damage import IntegrityCheck, is_damage, unusable
from marketday_server.live.journal.database import open_to_read, open_to_write
from marketday_server.live.journal.reader import Reader
from marketday_server.live.journal.stored import StoredGame, StoredTable, StoredTournament

_LOG_PAGES = 1000
"""The commit that makes the log this long also copies it into the main file."""
_TURN = 30
"""Seconds to wait for a shared journal's lock. SQLite's own locks would let one server commit
while another checkpoints, which can damage the file in versions up to 3.51.2."""
log = logging.getLogger(__name__)


class InUse(MarketDayError):
    """Another server has the journal."""


class CommitFailed(sqlite3.Error):
    """`str(error)` is a sentence for the players, and `advice` one for the server's owner."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(reason)
        self.advice = advice


class Journal:
    """A server's journal. `read` sees every change, committed or not."""

    def __init__(
        self, path: Path, *, durable: bool = True, shared: bool = False, patience: float = 0
    ) -> None:
        """Wait `patience` seconds for another server to let go. Raises MarketDayError.

        Several servers may use a `shared` journal, each for other tables. So none is restored at
        start-up, and the servers hold the file's lock only to open it and to commit.
        """
        self.path = path
        self._shared = shared
        self._lock = FileLock(
            path.with_suffix(".lock"), timeout=_TURN if shared else patience, thread_local=False
        )
        self._changes = Changes()
        self._committing = Changes()
        """The changes of the commit that is under way, or that failed last."""
        self._commit_damage: Exception | None = None
        self._checkpoints = False
        with ExitStack() as stack:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(self._lock)
                self._open(stack, durable=durable)
                self.server_id = self.read.server_id()
                (last,) = self._db.execute("SELECT max(number) FROM tables").fetchone()
            except Timeout:
                raise InUse(
                    f"A server is already running on {path}: "
                    "join it, stop it, or set MARKETDAY_HOME to another folder."
                ) from None
            except (OSError, sqlite3.Error) as error:
                raise unusable(path, error) from None
            self._writer = stack.enter_context(ThreadPoolExecutor(1, "journal"))
            self.numbers = count(secrets.randbits(62) if shared else (last or 0) + 1)
            if shared:
                self._lock.release()
            self.close = stack.pop_all().close

    @property
    def damage(self) -> Exception | None:
        """What has been found wrong with the file since it was opened. Then nothing is written."""
        return self._commit_damage or self._check.damage

    @property
    def changed(self) -> bool:
        """Whether anything has changed since the last commit began."""
        return bool(self._changes)

    def save(
        self, table: StoredTable, result: GameOver | None = None, *, shelved: bool = False
    ) -> None:
        """A finished or shelved table is not restored at start-up, but when a player asks."""
        is_open = not (shelved or result or self._shared)
        self._changes.tables[table.setup.id] = SavedTable(table, is_open, result)

    def delete(self, table: StoredTable) -> None:
        """Forget a table whose game never began."""
        self._changes.tables[table.setup.id] = None

    def append(self, number: int, step: int, turn: Turn) -> None:
        self._changes.moves.append((number, step, codec.pack(turn)))

    def save_tournament(self, tournament: StoredTournament, *, shelved: bool = False) -> None:
        """A finished or shelved one is not restored at start-up, but when someone asks."""
        is_open = not shelved and tournament.phase != "over"
        self._changes.tournaments[tournament.code] = (tournament, is_open)

    def save_tournament_game(self, code: str, game: StoredGame) -> None:
        self._changes.tournament_games[code, game.number] = game

    def start_commit(self) -> Future[None] | None:
        """Hand all changes to the writer, or return None if there are none. One at a time.

        The future fails with CommitFailed, and then the next commit has these changes too.
        """
        changes = self._uncommitted()
        if not changes:
            return None
        self._committing, self._changes = changes, Changes()
        return self._writer.submit(self._write)

    def commit(self) -> None:
        """Store all changes, and wait for the disk. Raises CommitFailed."""
        if commit := self.start_commit():
            commit.result()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Lend the connection that writes, while no other server writes. Raises OSError."""
        with self._lock if self._shared else nullcontext():
            yield self._db

    def _uncommitted(self) -> Changes:
        return self._committing.followed_by(self._changes) if self._committing else self._changes

    def _write(self) -> None:
        """Store the changes that are being committed. This runs in the writer's thread."""
        try:
            checked = not self._check.running  # First, as a check that has ended has its verdict.
            if not self.damage:
                if checked and not self._checkpoints:
                    self._db.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
                    self._checkpoints = True
                with self.writing() as db:
                    self._committing.write(db)
                self._committing = Changes()
                return
        except (OSError, sqlite3.Error) as error:
            if not is_damage(error):
                raise CommitFailed(
                    f"The host's disk does not take moves ({error}).",
                    f"Play waits until {self.path} can be written.",
                ) from None
            self._commit_damage = error
        assert self.damage is not None
        raise CommitFailed(
            f"The host's journal, {self.path.name}, is damaged. The host must stop the server, "
            "and restore a copy or move the journal away.",
            str(unusable(self.path, self.damage)),
        )

    def _open(self, stack: ExitStack, *, durable: bool) -> None:
        """Check the file through a connection that cannot write, and only then open it to write."""
        if (checker := open_to_read(self.path)) is None:
            if self.path.exists():
                log.warning("%s is empty, so the server starts with no games.", self.path)
            open_to_write(self.path, durable=durable).close()
            checker = open_to_read(self.path)
            assert checker is not None
        self._checker = stack.enter_context(closing(checker))
        self._check = IntegrityCheck(checker, self.path)
        stack.callback(self._check.stop)
        self._db = open_to_write(self.path, durable=durable)
        stack.callback(self._close_writer)
        reader = open_to_read(self.path)
        assert reader is not None
        self.read = Reader(stack.enter_context(closing(reader)), self._uncommitted)

    def _close_writer(self) -> None:
        """The last connection to close copies the log into the main file, unless it only reads."""
        self._check.stop()
        if not self.damage:
            self._checker.close()
        self._db.close()


_PATIENCE = 3
"""Seconds to wait for another server that is taking in the same journal."""
_COPY = """
BEGIN;
INSERT OR IGNORE INTO packs SELECT * FROM old.packs;
INSERT OR IGNORE INTO tables
    SELECT number + {offset}, id, pack, setup, 0, record, result, ended FROM old.tables;
INSERT INTO moves SELECT number + {offset}, step, turn FROM old.moves
    WHERE number + {offset} IN (SELECT number FROM main.tables);
COMMIT;
"""


def take_in(old: Path, shared: Path) -> None:
    """Move every table into a shared journal, and delete the old one. Raises MarketDayError.

    The old journal stays if anything fails, and taking it in again adds no table twice.
    """
    try:
        with (
            closing(Journal(old, patience=_PATIENCE)),  # This locks, checks and migrates it.
            closing(Journal(shared, shared=True)) as journal,
            journal.writing() as db,
        ):
            db.execute("ATTACH ? AS old", (str(old),))
            db.executescript(_COPY.format(offset=next(journal.numbers)))
        for path in sorted(old.parent.glob(f"{old.stem}.*"), reverse=True):
            path.unlink(missing_ok=True)  # The log goes first, as one left alone means damage.
    except (OSError, sqlite3.Error) as error:
        raise unusable(old, error) from None
