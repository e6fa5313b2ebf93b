"""The users' pictures in the data folder."""

import pytest

from marketday.link import pictures
from marketday_protocol.errors import MarketDayError

ONE, TWO, THREE = (f"{digit * 32}.webp" for digit in "123")


def test_pictures_past_the_limit_are_refused_and_those_that_are_kept_stay(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_BYTES", 10_000)
    pictures.keep({ONE: b"one"})
    with pytest.raises(MarketDayError, match="reached the limit"):
        pictures.keep({TWO: b"two", THREE: b"three"})
    pictures.keep({ONE: b"one", THREE: b"three"})
    assert [*map(pictures.read, (ONE, TWO, THREE))] == [b"one", None, b"three"]


def test_a_name_leads_to_no_other_file():
    pictures.keep({ONE: b"one"})
    (pictures.folder().parent / "server.db").write_bytes(b"secret")
    assert (pictures.read("../server.db"), pictures.has("../server.db")) == (None, False)
