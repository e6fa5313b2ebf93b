"""Saving the records of finished games."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from marketday.link.storage.files import home, write_file
from marketday_protocol.errors import MarketDayError
from marketday_protocol.record import Record, file_name
from marketday_protocol.text import clean


def records_folder(data: Path | None = None) -> Path:
    return (data or home()) / "records"


def record_name(record: Record) -> str:
    terms = record.terms
    return file_name(terms.started, terms.game, terms.table, terms.id)


def record_path(name: str, data: Path | None = None) -> Path:
    # A folder a day, so that the newest are found without listing all.
    return records_folder(data) / name[:10] / name


def keep_record(record: Record, data: Path | None = None) -> Path:
    """Add a game to the history in the `data` folder, by default this machine's. Raises OSError."""
    path = record_path(record_name(record), data)
    if not path.exists():
        write_record(path, record.to_bytes())
    return path


def write_record(path: Path, data: bytes) -> None:
    """Write a record's file. Raises OSError."""
    try:
        write_file(path, data)
    except PermissionError:
        # On Windows: another seat at the table is saving the same record just now.
        if not path.exists():
            raise


def save_record(folder: Path, name: str, data: bytes) -> Path:
    """Save a record in a folder that the user chose, and return its path. Raises MarketDayError."""
    with _saving_in(folder):
        write_record(folder / name, data)
    return folder / name


def make_folder(folder: Path) -> None:
    """Make a folder for records, before any game is played for nothing. Raises MarketDayError."""
    with _saving_in(folder):
        folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _saving_in(folder: Path) -> Iterator[None]:
    """Turn an OSError into advice about a user's folder for records."""
    try:
        yield
    except OSError as error:
        raise MarketDayError(
            f"Cannot save records in {clean(str(folder))} ({error.strerror}): "
            "give --record a folder that you can write to."
        ) from None
