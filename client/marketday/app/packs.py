"""Opens packs for play, and keeps their pictures where the page finds them."""

from pathlib import Path

from marketday.link import pictures
from marketday_protocol.model import Pack
from marketday_server.engine.packs import Edition, load_edition, read_edition


def load_pack(path: Path) -> Pack:
    """Read a TOML file or a zip. Raises MarketDayError."""
    return _kept(load_edition(path))


def read_pack(data: bytes, name: str) -> Pack:
    """Read the contents of a TOML file or a zip with this name. Raises MarketDayError."""
    return _kept(read_edition(data, name))


def _kept(edition: Edition) -> Pack:
    pictures.keep({picture.name: picture.data for picture in edition.pictures})
    return edition.pack
