"""The data folder: where each file lies in it, and how the small ones are written."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from marketday_protocol.codec import parse_json
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.text import decode_file

T = TypeVar("T")
_MOST_BYTES = 2**20
_TRIES, _PAUSE = 10, 0.01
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


def write_file(path: Path, data: bytes, *, private: bool = False) -> None:
    """Write all of `data` or none of it. Raises OSError."""
    path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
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


def last_port() -> tuple[int, ...]:
    """Return the port, if any, at which players of unfinished games will look for the server."""
    port = read_server_file().get("port")
    return (port,) if type(port) is int and 0 < port < 2**16 else ()
