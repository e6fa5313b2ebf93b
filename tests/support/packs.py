"""The default packs, edited as a user might and read from a real file."""

import pytest

from marketday_protocol.errors import MarketDayError
from marketday_server.engine.packs import default_text, load_pack


def edited(game, changes):
    text = default_text(game)
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


def load(folder, text, encoding="utf-8"):
    path = folder / "pack.toml"
    path.write_bytes(text.encode(encoding))
    return load_pack(path)


def mistakes(folder, text):
    """The lines that list a pack's mistakes."""
    with pytest.raises(MarketDayError) as error:
        load(folder, text)
    heading, *lines = str(error.value).split("\n  ")
    return lines or [heading]
