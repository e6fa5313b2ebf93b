"""Writing the journal. Changes gather in memory, and one thread commits and syncs them."""

import logging
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from functools import partial
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from weakref import proxy

from filelock import FileLock, Timeout

from marketday_protocol import codec
from marketday_protocol.errors import Code, MarketDayError, Refusal, UnknownTag
from marketday_protocol.record import Turn
from marketday_server.live.journal import database
from marketday_server.live.journal.queries import Changes, Reader, SavedTable
from marketday_server.live.journal.stored import (
    StoredEdition,
    StoredGame,
    StoredPerson,
    StoredTable,
    StoredTournament,
)

IN_MEMORY = Path(":memory:")
"""The path of a journal that has no file, as in a lesson."""
_LOG_PAGES = 1000
"""The commit that makes the log this long also copies it into the main file."""
_SHARED_LOCK_SECONDS = 30
"""The longest wait for a shared journal's lock. SQLite's own locks would let one server commit
while another checkpoints, which can damage the file in versions up to 3.51.2."""
_TAKE_IN_SECONDS = 3
"""The longest wait for another server that is taking in the same old journal."""
_COPY_TABLES = """
BEGIN;
INSERT OR IGNORE INTO packs SELECT * FROM old.packs;
INSERT OR IGNORE INTO tables (number, id, pack, setup, open, record, result, ended, code)
    SELECT number + {offset}, id, pack, setup, 0, record, result, ended, code FROM old.tables;
INSERT INTO moves SELECT number + {offset}, step, turn FROM old.moves
    WHERE number + {offset} IN (SELECT number FROM main.tables);
COMMIT;
"""
log = logging.getLogger(__name__)


class InUse(MarketDayError):
    """Another server has the journal."""


class CommitFailed(sqlite3.Error):
    """A commit stored nothing. The error's text is for the players, and `advice` for the host."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(reason)
        self.advice = advice


class Journal:
    """A server's journal. Its reader, `read`, sees every change, committed or not."""

    def __init__(
        self, path: Path, *, durable: bool = True, shared: bool = False, patience: float = 0
    ) -> None:
        """Open the journal, waiting `patience` seconds for its lock. Raises MarketDayError.

        Several servers may use a `shared` journal, each for other tables. So no table is restored
        at start-up, and the servers hold the file's lock only to open it and to commit.
        """
        self.path = path
        self.check = database.IntegrityCheck()
        self._shared = shared
        self._commit_lock: AbstractContextManager[object] = nullcontext()
        self._changes = Changes()
        self._committing = Changes()
        """The changes of the commit that is under way, or that failed last."""
        self._checkpoints = False
        # These two queues cost a move far less than an executor and its futures.
        self._commits: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[Exception | None] = SimpleQueue()
        with ExitStack() as stack:
            try:
                if path == IN_MEMORY:
                    self._db = reader = stack.enter_context(closing(database.open_in_memory()))
                else:
                    reader = self._open_file(stack, patience, durable=durable)
                self.read = Reader(reader, partial(Journal._uncommitted, proxy(self)))
                self.server_id = self.read.server_id()
                (last,) = self._db.execute("SELECT max(number) FROM tables").fetchone()
            except Timeout:
                raise InUse(
                    f"A server is already running on {path}: "
                    "join it, stop it, or set MARKETDAY_HOME to another folder."
                ) from None
            except (OSError, sqlite3.Error) as error:
                raise database.unusable(path, error) from None
            self.numbers = count(secrets.randbits(62) if shared else (last or 0) + 1)
            writer = Thread(target=self._run_commits, name="journal", daemon=True)
            writer.start()
            stack.callback(writer.join)
            stack.callback(self._commits.put, None)
            self.close = stack.pop_all().close

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """Lend the reader, and raise Refusal for whatever cannot be read or replayed."""
        try:
            yield self.read
        except (MarketDayError, LookupError, TypeError, sqlite3.Error) as error:
            code = Code.UNKNOWN_GAME if isinstance(error, UnknownTag) else Code.DAMAGED
            raise Refusal(code, f"The server cannot read that game: {error}") from None

    # Changes

    @property
    def changed(self) -> bool:
        """Return whether anything has changed since the last commit began."""
        return bool(self._changes)

    def save(self, table: StoredTable, *, finished: bool = False, shelved: bool = False) -> None:
        """Store a table. A finished or shelved one is not restored until a player asks for it."""
        is_open = not (shelved or finished or self._shared)
        self._changes.tables[table.setup.id] = SavedTable(table, is_open, finished)

    def delete(self, table: StoredTable) -> None:
        """Forget a table whose game never began."""
        self._changes.tables[table.setup.id] = None

    def append(self, number: int, step: int, turn: Turn) -> None:
        self._changes.moves.append((number, step, codec.pack(turn)))

    def save_tournament(self, tournament: StoredTournament, *, shelved: bool = False) -> None:
        """Store a tournament. A finished or shelved one is not restored until someone asks."""
        is_open = not shelved and tournament.phase != "over"
        self._changes.tournaments[tournament.code] = (tournament, is_open)

    def save_tournament_game(self, code: str, game: StoredGame) -> None:
        self._changes.tournament_games[code, game.number] = game

    def save_person(self, person: StoredPerson) -> None:
        self._changes.people[person.id] = person

    def delete_person(self, person: StoredPerson) -> None:
        self._changes.people[person.id] = None

    def save_host(self, key: str) -> None:
        self._changes.hosts.append(key)

    def save_edition(self, edition: StoredEdition) -> None:
        self._changes.editions[edition.id] = edition

    def delete_edition(self, edition: StoredEdition) -> None:
        self._changes.editions[edition.id] = None

    def _uncommitted(self) -> Changes:
        return self._committing.followed_by(self._changes) if self._committing else self._changes

    # Commits

    def start_commit(self, on_end: Callable[[], object]) -> bool:
        """Hand all changes to the writer's thread, and return False if there are none.

        That thread calls `on_end`. Call `finish_commit` before starting another.
        """
        if not (changes := self._uncommitted()):
            return False
        self._committing, self._changes = changes, Changes()
        self._commits.put(on_end)
        return True

    @property
    def commit_has_ended(self) -> bool:
        return not self._outcomes.empty()

    def finish_commit(self) -> None:
        """Wait for the commit. If it raises CommitFailed, the next commit has its changes too."""
        if error := self._outcomes.get():
            raise error

    def commit(self) -> None:
        """Store all changes, and wait for the disk. Raises CommitFailed."""
        if self.start_commit(lambda: None):
            self.finish_commit()

    def _run_commits(self) -> None:
        while on_end := self._commits.get():
            try:
                self._write()
                self._outcomes.put(None)
            except Exception as error:
                self._outcomes.put(error)
            on_end()

    def _write(self) -> None:
        checked = not self.check.running  # Read first, as a check that has ended has its verdict.
        if not self.check.damage:
            try:
                if checked and not self._checkpoints:
                    self._db.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
                    self._checkpoints = True
                with self._commit_lock:
                    self._committing.write(self._db)
                self._committing = Changes()
                return
            except (OSError, sqlite3.Error) as error:
                if not database.is_damage(error):
                    raise CommitFailed(
                        f"The host's disk does not take moves ({error}).",
                        f"Play waits until {self.path} can be written.",
                    ) from None
                self.check.damage = error
        raise CommitFailed(
            f"The host's journal, {self.path.name}, is damaged. The host must stop the server, "
            "and restore a copy or move the journal away.",
            str(database.unusable(self.path, self.check.damage)),
        )

    # The file

    def _open_file(self, stack: ExitStack, patience: float, *, durable: bool) -> sqlite3.Connection:
        """Check the file before opening it to write, and return a connection that reads it."""
        path, seconds = self.path, _SHARED_LOCK_SECONDS if self._shared else patience
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = stack.enter_context(FileLock(path.with_suffix(".lock"), seconds, thread_local=False))
        if (checker := database.open_to_read(path)) is None:
            if path.exists():
                log.warning("%s is empty, so the server starts with no games.", path)
            database.open_to_write(path, durable=durable).close()
            checker = database.open_to_read(path)
            assert checker is not None
        stack.callback(checker.close)
        self.check.start(checker, path)
        stack.callback(self.check.stop)
        self._db = database.open_to_write(path, durable=durable)
        stack.callback(self._close_writer, checker)
        reader = database.open_to_read(path)
        assert reader is not None
        if self._shared:
            lock.release()
            self._commit_lock = lock
        return stack.enter_context(closing(reader))

    def _close_writer(self, checker: sqlite3.Connection) -> None:
        """Close the writer last, which makes it checkpoint, unless the file is damaged."""
        self.check.stop()
        if not self.check.damage:
            checker.close()
        self._db.close()


def take_in(old: Path, shared: Path) -> None:
    """Move every table into a shared journal, and delete the old one. Raises MarketDayError.

    The old journal stays if anything fails, and taking it in again adds no table twice.
    """
    try:
        with (
            closing(Journal(old, patience=_TAKE_IN_SECONDS)),  # This locks, checks and migrates it.
            closing(Journal(shared, shared=True)) as journal,
            journal._commit_lock,
        ):
            journal._db.execute("ATTACH ? AS old", (str(old),))
            journal._db.executescript(_COPY_TABLES.format(offset=next(journal.numbers)))
        for path in sorted(old.parent.glob(f"{old.stem}.*"), reverse=True):
            path.unlink(missing_ok=True)  # The log goes first, as one left alone means damage.
    except (OSError, sqlite3.Error) as error:
        raise database.unusable(old, error) from None
