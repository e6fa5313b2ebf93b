"""The data folder: where each file lies in it, and how small files and records are written."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from marketday_protocol.codec import parse_json
from marketday_protocol.deal import commit, random_value
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.record import Record, file_name
from marketday_protocol.text import clean, decode_file

T = TypeVar("T")
_MOST_BYTES = 2**20
_TRIES, _PAUSE = 10, 0.01
_INVITATION_SECONDS = 3600
_SERVER_FORMAT = 1
_SERVER_FILE = "server.json"


def home() -> Path:
    if chosen := os.environ.get("MARKETDAY_HOME"):
        # Path.expanduser would raise for a "~name" that is nobody.
        return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111
    from platformdirs import user_data_path

    return user_data_path("marketday", appauthor=False)


def retry_while_in_use(use: Callable[[], T]) -> T:
    """Call `use`, and on Windows try again while another process has its file open.

    Clients and virus scanners keep these files open only for a moment. Raises OSError.
    """
    for _try in range(_TRIES - 1 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return use()
        time.sleep(_PAUSE)
    return use()


def write_file(path: Path, data: bytes | Iterator[bytes], *, private: bool = False) -> None:
    """Write all of `data` or none of it. Raises OSError."""
    path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            if private:  # A saved game is of no use if a power cut takes its ticket.
                file.flush()
                os.fsync(file.fileno())
        retry_while_in_use(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, version: int, fields: dict[str, Any]) -> None:
    """Store `fields` for the owner's eyes only. Raises OSError."""
    write_file(path, json.dumps({"format": version, **fields}, indent=2).encode(), private=True)


def read_json(
    path: Path, version: int, decode: Callable[[bytes], str] = decode_file
) -> dict[str, Any]:
    """Return what `write_json` stored. Raises OSError or Malformed."""
    with retry_while_in_use(lambda: path.open("rb")) as file:
        fields = parse_json(decode(file.read(_MOST_BYTES)))
    if not isinstance(fields, dict) or fields.pop("format", None) != version:
        raise Malformed(f"it is not in format {version}")
    return fields


def lan_journal() -> Path:
    return home() / "server.db"


def solo_journal() -> Path:
    return home() / "solo.db"


def old_solo_journals() -> list[Path]:
    """Return the journals of one solo game each, which earlier releases wrote."""
    return sorted(home().glob("solo/*.db"))


def server_log() -> Path:
    return home() / "server.log"


def read_server_file() -> dict[str, Any]:
    """Return where this machine's LAN server last said it listens. It may have crashed since."""
    with suppress(OSError, MarketDayError, UnicodeDecodeError):
        # Nobody edits this file, and loading the detection of encodings would delay `serve`.
        return read_json(home() / _SERVER_FILE, _SERVER_FORMAT, bytes.decode)
    return {}


def write_server_file(**fields: Any) -> None:
    with suppress(OSError):
        write_json(home() / _SERVER_FILE, _SERVER_FORMAT, fields)


def new_invitation() -> str:
    """Return the secret for one link to the host's page. Only this folder's owner can make one."""
    secret = random_value()
    try:
        write_file(_invitation_file(secret), b"", private=True)
    except OSError as error:
        raise MarketDayError(f"Cannot write in {clean(str(home()))}: {error.strerror}.") from None
    return secret


def accept_invitation(secret: str) -> bool:
    """Use up the secret of a link to the host's page, and return whether it was good."""
    path = _invitation_file(secret)
    try:
        age = time.time() - path.stat().st_mtime
        path.unlink()
    except OSError:
        return False
    return age < _INVITATION_SECONDS


def _invitation_file(secret: str) -> Path:
    return home() / "invitations" / commit(secret)


def last_port() -> tuple[int, ...]:
    """Return the port, if any, at which players of unfinished games will look for the server."""
    port = read_server_file().get("port")
    return (port,) if type(port) is int and 0 < port < 2**16 else ()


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
