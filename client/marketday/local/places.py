"""Where this machine's servers keep their journals, and the note that says where one listens."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from marketday.home import home, read_json, write_json
from marketday_protocol.errors import MarketDayError

_NOTE_FORMAT = 1


def lan_journal() -> Path:
    return home() / "server.db"


def solo_journal(name: str) -> Path:
    return home() / "solo" / f"{re.sub('[^0-9a-f]', '', name)}.db"


def read_note() -> dict[str, Any]:
    """What the LAN server last said of itself. It may have crashed since."""
    with suppress(OSError, ValueError, MarketDayError):
        return read_json(home() / "server.json", _NOTE_FORMAT)
    return {}


def write_note(**fields: Any) -> None:
    with suppress(OSError):
        write_json(home() / "server.json", _NOTE_FORMAT, fields)


def last_port() -> tuple[int, ...]:
    """The port at which players of unfinished games will look for the LAN server, if any."""
    port = read_note().get("port")
    return (port,) if type(port) is int and 0 < port < 2**16 else ()
