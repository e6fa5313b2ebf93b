"""server.json, in which this machine's LAN server says where it listens."""

from contextlib import suppress
from typing import Any

from marketday.link.storage.files import home, read_json, write_json
from marketday_protocol.errors import MarketDayError

FORMAT = 1
_FILE = "server.json"


def read_server_file() -> dict[str, Any]:
    """What the server last wrote. It may have crashed since."""
    with suppress(OSError, MarketDayError):
        return read_json(home() / _FILE, FORMAT)
    return {}


def write_server_file(**fields: Any) -> None:
    with suppress(OSError):
        write_json(home() / _FILE, FORMAT, fields)


def last_port() -> tuple[int, ...]:
    """The port at which players of unfinished games will look for the server, if any."""
    port = read_server_file().get("port")
    return (port,) if type(port) is int and 0 < port < 2**16 else ()
