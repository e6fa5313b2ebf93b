"""Where this machine's servers keep their journals, and their log."""

from pathlib import Path

from marketday.link.storage.files import home


def lan_journal() -> Path:
    return home() / "server.db"


def solo_journal() -> Path:
    return home() / "solo.db"


def old_solo_journals() -> list[Path]:
    """Return the journals of one solo game each, which earlier releases wrote."""
    return sorted(home().glob("solo/*.db"))


def server_log() -> Path:
    return home() / "server.log"
