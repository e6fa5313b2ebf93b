"""A record's file, and the views that a replay steps through."""

from pathlib import Path

from marketday_protocol.model import Event, View
from marketday_protocol.record import MAX_BYTES, Record, read_record
from marketday_server.engine.packs.files import read_file
from marketday_server.engine.referee.verify import replay


def read_record_file(path: Path) -> Record:
    """Raises MarketDayError."""
    return read_record(read_file(path, MAX_BYTES))


def replay_steps(record: Record) -> list[tuple[tuple[Event, ...], View]]:
    """The events and the spectator's view after the deal, and then after each move.

    The record may be unfinished. Raises MarketDayError, naming a line that does not replay.
    """
    return list(replay(record))
