"""Saving the records of finished games."""

from pathlib import Path

from marketday.home import home, write_file
from marketday_protocol.record import Record, file_name


def records_folder() -> Path:
    return home() / "records"


def record_name(record: Record) -> str:
    terms = record.terms
    return file_name(terms.started, terms.game, terms.table, terms.id)


def record_path(name: str) -> Path:
    # A folder a day, so that the newest are found without listing all.
    return records_folder() / name[:10] / name


def keep_record(record: Record) -> Path:
    """Add a game to this machine's history. Raises OSError."""
    path = record_path(record_name(record))
    if not path.exists():
        write_file(path, record.to_bytes())
    return path
