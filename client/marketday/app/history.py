"""The games finished on this machine: those that its clients saved, and its server's."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from heapq import merge
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from attrs import asdict

from marketday.app.records import read_record_file
from marketday.link.files import lan_journal, record_path, records_folder, write_record
from marketday.presenter.names import bot_seats
from marketday.presenter.services import PastGame
from marketday.presenter.table.result import bot_shares, scores_line
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.record import Record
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
    read: Callable[[Path], Record]


def past_games() -> Iterator[PastGame]:
    """Yield each game once, the newest first. A damaged one is left out, with a warning.

    Of those that began in the same second, the last to end comes first. The journal's copy of a
    game takes a replay, so it is read only if there is no sound file.
    """
    name = attrgetter("path.name")
    with ExitStack() as stack:
        entries = merge(_in_files(), _in_journal(stack), key=name, reverse=True)
        for _, same_second in groupby(entries, lambda entry: name(entry)[_STARTED]):
            games = [list(copies) for _, copies in groupby(same_second, name)]
            for copies in sorted(games, key=lambda copies: copies[-1].ended, reverse=True):
                if game := next(filter(None, map(_read, copies)), None):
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


def _read(entry: _Entry) -> PastGame | None:
    try:
        return _past_game(entry.read(entry.path), entry.path)
    except (MarketDayError, OSError, ValueError, sqlite3.Error) as error:
        log.warning("%s cannot be read: %s", clean(entry.path.name), clean(str(error)))
        return None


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
                yield _Entry(path, _modified(path), read_record_file)


def _modified(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


def _newest_first(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir(), key=lambda path: path.name, reverse=True)
    return []


def _from_journal(journal: Reader, table_id: str, path: Path) -> Record:
    record = journal.finished_game(table_id).record()
    # The server writes no record itself: most of a tournament's are never asked for.
    if not path.exists():
        write_record(path, record.to_bytes())
    return record


def _past_game(record: Record, path: Path) -> PastGame:
    terms, end, result = record.terms, record.result, recorded_result(record)
    assert end is not None
    # Whoever shows the game can trust its date and its figures.
    datetime.fromisoformat(terms.started).astimezone()
    seats = range(len(terms.seats))
    sizes = {len(figures) for figures in (end.totals, result.places, result.scores)}
    if sizes != {len(seats)} or not {*result.winners, *result.forfeited} <= {*seats}:
        raise Malformed("its result does not fit its seats")
    shares = tuple(map(record.bot_share, seats))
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
