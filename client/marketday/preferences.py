"""What the clients remember about their player."""

import getpass
from contextlib import suppress

from attrs import frozen

from marketday.home import home, read_json, write_json
from marketday_protocol.codec import as_dict, from_plain
from marketday_protocol.errors import Malformed
from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import tidy

FORMAT = 1
_FILE = "preferences.json"


@frozen
class Preferences:
    name: str | None = None
    language: str | None = None
    """None follows the system."""
    bell: bool = True
    motion: bool = True
    light: bool | None = None
    """Whether the terminal has a light background; None leaves it to a guess."""

    @staticmethod
    def load() -> "Preferences":
        try:
            return from_plain(read_json(home() / _FILE, FORMAT), Preferences, named=True)
        except (OSError, ValueError, Malformed):
            return Preferences()

    def save(self) -> None:
        with suppress(OSError):  # A full disk is no reason to keep anyone from playing.
            write_json(home() / _FILE, FORMAT, as_dict(self))


def login_name() -> str:
    """A name to offer a player who has not chosen one."""
    try:
        return tidy(getpass.getuser()).title()[:NAME_LENGTH] or "Player"
    except (OSError, KeyError, ImportError):
        return "Player"
