"""What a client remembers about its player."""

import getpass

from attrs import frozen

from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import tidy

FORMAT = 1


@frozen
class Preferences:
    name: str | None = None
    language: str | None = None
    """None follows the system."""
    bell: bool = True
    motion: bool = True
    light: bool | None = None
    """Whether the terminal has a light background; None leaves it to a guess."""
    careful: bool = True
    """Ask before a move that is very likely a slip."""
    address: str | None = None
    """The server that was last joined by its address."""
    offered_lesson: bool = False


def login_name() -> str:
    """A name to offer a player who has not chosen one."""
    try:
        return tidy(getpass.getuser()).title()[:NAME_LENGTH] or "Player"
    except (OSError, KeyError, ImportError):
        return "Player"
