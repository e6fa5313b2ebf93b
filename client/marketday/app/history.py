"""The games finished on this machine: those that its clients saved, and its server's."""

import json
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from functools import partial
from heapq import merge
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from attrs import asdict

from marketday.app.records import read_record_file
from marketday.link.files import home, lan_journal, record_path, records_folder, write_record
from marketday.presenter.names import bot_seats
from marketday.presenter.services import PastGame
from marketday.presenter.table.result import bot_shares, scores_line
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import OWN_GAMES
from marketday_protocol.record import Record
from marketday_protocol.result import Result, result_of
from marketday_protocol.text import clean, listed
from marketday_server.engine.verify import recorded_result
from marketday_server.live.journal.database import open_to_read, unusable
from marketday_server.live.journal.queries import Reader

_STARTED = slice(len("2000-01-31-235959"))
"""This part of a record's name says when its game began, to the second."""
log = logging.getLogger("marketday.history")


class _Entry(NamedTuple):
    """A game that has been found, and not yet read."""

    path: Path
    """This file holds the game's record, or will once the game is read from the journal."""
    ended: int
    """The game ended this many nanoseconds after the start of 1970."""
    read: Callable[[Path], tuple[Record, Result]]


def past_games() -> Iterator[PastGame]:
    """Yield each game once, the newest first. A damaged one is left out, with a warning.

    Of those that began in the same second, the last to end comes first.
    """
    name = attrgetter("path.name")
    with ExitStack() as stack:
        cache = stack.enter_context(closing(_Cache()))
        entries = merge(_in_journal(stack), _in_files(), key=name, reverse=True)
        for _, same_second in groupby(entries, lambda entry: name(entry)[_STARTED]):
            games = [list(copies) for _, copies in groupby(same_second, name)]
            for copies in sorted(games, key=lambda copies: copies[0].ended, reverse=True):
                if game := next(filter(None, map(partial(_read, cache), copies)), None):
                    yield game


def game_as_dict(game: PastGame) -> dict[str, Any]:
    """Return the fields of a game's line in `history --json`."""
    fields = {key: getattr(game, key) for key in ("game", "table", "started", "seats", "totals")}
    return fields | asdict(game.result) | {"record": str(game.record)}


def game_in_words(game: PastGame) -> str:
    """Return a game's lines in `history`."""
    when = datetime.fromisoformat(game.started).astimezone()
    winners = listed([game.seats[seat] for seat in game.result.winners] or ["Nobody"], "and")
    scores = scores_line(game.game, game.seats, game.result)
    lines = (
        f"{when:%Y-%m-%d %H:%M}  {game.game} at {game.table}: {winners} won. {scores}",
        bot_shares(game.seats, game.bot_shares),
        str(game.record),
    )
    return "\n  ".join(filter(None, lines))


class _Cache:
    """The games that were listed before, kept in SQLite because a result takes a replay to find.

    If the file cannot be used, as in a folder that is read-only, every game is read afresh.
    """

    def __init__(self) -> None:
        try:
            self._db = sqlite3.connect(home() / "history.cache", timeout=0, isolation_level=None)
        except sqlite3.Error:
            self._db = sqlite3.connect(":memory:")
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA synchronous = OFF")
            self._db.execute("CREATE TABLE IF NOT EXISTS games_1 (name PRIMARY KEY, stamp, game)")

    def get(self, entry: _Entry) -> PastGame | None:
        with suppress(sqlite3.Error, OSError):
            query = "SELECT game FROM games_1 WHERE name = ? AND stamp = ?"
            for (stored,) in self._db.execute(query, self._key(entry)).fetchall():
                fields = json.loads(stored, object_hook=self._with_tuples)
                return PastGame(
                    **fields | {"result": Result(**fields["result"]), "record": entry.path}
                )
        return None

    def put(self, entry: _Entry, game: PastGame) -> None:
        # A game from a file may be edited, or be unknown to the next command.
        if any(spec.name == game.game for spec in OWN_GAMES):
            with suppress(sqlite3.Error, OSError):
                row = (*self._key(entry), json.dumps(asdict(game), default=str))
                self._db.execute("REPLACE INTO games_1 VALUES (?, ?, ?)", row)

    def close(self) -> None:
        self._db.close()

    @staticmethod
    def _key(entry: _Entry) -> tuple[bytes, str]:
        """Return the game's name, and a stamp that changes when its record does. Raises OSError."""
        status = entry.path.stat()
        return os.fsencode(entry.path.name), f"{entry.ended} {status.st_mtime_ns} {status.st_size}"

    @staticmethod
    def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
        return {key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()}


def _read(cache: _Cache, entry: _Entry) -> PastGame | None:
    if game := cache.get(entry):
        return game
    try:
        game = _past_game(*entry.read(entry.path), entry.path)
    except (MarketDayError, OSError, ValueError, sqlite3.Error) as error:
        log.warning("%s cannot be read: %s", clean(entry.path.name), clean(str(error)))
        return None
    cache.put(entry, game)
    return game


def _in_journal(stack: ExitStack) -> Iterator[_Entry]:
    """Yield the server's games. Its journal stays open until `stack` closes."""
    try:
        if db := open_to_read(lan_journal()):
            stack.callback(db.close)
            journal = Reader(db)
            for name, table_id, ended in journal.finished():
                yield _Entry(record_path(name), ended, partial(_from_journal, journal, table_id))
    except (OSError, sqlite3.Error) as error:
        log.warning("%s", unusable(lan_journal(), error))
    except MarketDayError as error:
        log.warning("%s", error)


def _in_files() -> Iterator[_Entry]:
    for day in _newest_first(records_folder()):
        for path in _newest_first(day):
            if path.suffix == ".jsonl":
                yield _Entry(path, _modified(path), _from_file)


def _modified(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


def _newest_first(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir(), key=lambda path: path.name, reverse=True)
    return []


def _from_journal(journal: Reader, table_id: str, path: Path) -> tuple[Record, Result]:
    referee = journal.finished_game(table_id)
    record, result = referee.record(), result_of(referee.public)
    # The server writes no record itself: most of a tournament's are never asked for.
    if not path.exists():
        write_record(path, record.to_bytes())
    return record, result


def _from_file(path: Path) -> tuple[Record, Result]:
    record = read_record_file(path)
    return record, recorded_result(record)


def _past_game(record: Record, result: Result, path: Path) -> PastGame:
    terms, end = record.terms, record.result
    assert end is not None
    datetime.fromisoformat(terms.started).astimezone()  # So that whoever shows it can trust it.
    shares = tuple(map(record.bot_share, range(len(terms.seats))))
    return PastGame(
        terms.game,
        terms.table,
        terms.started,
        record.names,
        result,
        end.totals,
        path,
        shares,
        bot_seats(record),
    )
