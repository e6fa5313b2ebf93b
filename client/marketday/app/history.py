"""The games finished on this machine: those that its clients saved, and its server's."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from heapq import merge
from itertools import groupby
from pathlib import Path

from attrs import frozen

from marketday.app.records import read_record_file
from marketday.link.storage.files import lan_journal
from marketday.link.storage.records import record_path, records_folder, write_record
from marketday.presenter.services import PastGame
from marketday_protocol.errors import MarketDayError
from marketday_protocol.record import Record
from marketday_protocol.result import Result, result_of
from marketday_protocol.text import clean
from marketday_server.engine.referee.verify import recorded_result
from marketday_server.live.journal.damage import unusable
from marketday_server.live.journal.database import open_to_read
from marketday_server.live.journal.reader import Reader

_STARTED = slice(len("2000-01-31-235959"))
"""The part of a record's name that says when its game began, to the second."""
log = logging.getLogger("marketday.history")


@frozen
class _Entry:
    """A game that has been found, and not yet read."""

    name: str
    """Its record's file name."""
    ended: int
    """Nanoseconds since 1970."""
    read: Callable[[], PastGame]


def past_games() -> Iterator[PastGame]:
    """Each game once, the newest first. A damaged one is left out, with a warning.

    Of those that began in the same second, the last to end comes first.
    """
    with ExitStack() as stack:
        entries = merge(_in_journal(stack), _in_files(), key=lambda entry: entry.name, reverse=True)
        for _, same_second in groupby(entries, lambda entry: entry.name[_STARTED]):
            games = [list(copies) for _, copies in groupby(same_second, lambda entry: entry.name)]
            for copies in sorted(games, key=lambda copies: copies[0].ended, reverse=True):
                if game := next(filter(None, map(_read, copies)), None):
                    yield game


def _read(entry: _Entry) -> PastGame | None:
    try:
        return entry.read()
    except (MarketDayError, OSError, ValueError, sqlite3.Error) as error:
        log.warning("%s cannot be read: %s", clean(entry.name), clean(str(error)))
        return None


def _in_journal(stack: ExitStack) -> Iterator[_Entry]:
    """The journal stays open until `stack` closes."""
    try:
        if db := open_to_read(lan_journal()):
            stack.callback(db.close)
            journal = Reader(db)
            for name, table_id, ended in journal.finished():
                yield _Entry(name, ended, partial(_from_journal, journal, name, table_id))
    except (OSError, sqlite3.Error) as error:
        log.warning("%s", unusable(lan_journal(), error))
    except MarketDayError as error:
        log.warning("%s", error)


def _in_files() -> Iterator[_Entry]:
    for day in _newest_first(records_folder()):
        for path in _newest_first(day):
            if path.suffix == ".jsonl":
                yield _Entry(path.name, _modified(path), partial(_from_file, path))


def _modified(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


def _newest_first(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir(), key=lambda path: path.name, reverse=True)
    return []


def _from_journal(journal: Reader, name: str, table_id: str) -> PastGame:
    referee, path = journal.finished_game(table_id), record_path(name)
    record, result = referee.record(), result_of(referee.public)
    # The server writes no record itself: most of a tournament's are never asked for.
    # A file of format 2 is written again if it leaves out a forfeit that the journal knows of.
    if not path.exists() or (result.forfeited and read_record_file(path) != record):
        write_record(path, record.to_bytes())
    return _past_game(record, result, path)


def _from_file(path: Path) -> PastGame:
    record = read_record_file(path)
    return _past_game(record, recorded_result(record), path)


def _past_game(record: Record, result: Result, path: Path) -> PastGame:
    terms, end = record.terms, record.result
    assert end is not None
    datetime.fromisoformat(terms.started).astimezone()  # So that whoever shows it can trust it.
    shares = tuple(map(record.bot_share, range(len(terms.seats))))
    return PastGame(
        terms.game, terms.table, terms.started, record.names, result, end.totals, path, shares
    )
