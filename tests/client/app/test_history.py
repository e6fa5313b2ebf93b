import json
import shutil

import pytest

from marketday.app.history import past_games
from marketday.app.records import read_record_file
from marketday.link.files import keep_record
from marketday_protocol.errors import MarketDayError
from marketday_server.engine.referee import Referee
from marketday_server.engine.verify import verify
from tests.support.journals import RELEASED_JOURNAL
from tests.support.playing import deal, played_out


@pytest.fixture
def path():
    return keep_record(played_out(deal("auction", 2)).record())


def change_last_line(path, field, value):
    *lines, last = path.read_text("utf-8").splitlines()
    path.write_text("\n".join([*lines, json.dumps(json.loads(last) | {field: value})]), "utf-8")
    return len(lines) + 1


def test_a_game_whose_record_carries_its_result_is_not_replayed(path, home, monkeypatch):
    shutil.copyfile(RELEASED_JOURNAL, home / "server.db")
    first = list(past_games())
    monkeypatch.delattr(Referee, "play")
    assert list(past_games()) == first
    assert path in [game.record for game in first] != [path]


@pytest.mark.parametrize(
    ("field", "value"),
    [("places", [1]), ("places", "first"), ("scores", None), ("forfeited", [7]), ("winners", [2])],
)
def test_a_record_with_a_damaged_result_is_left_out(path, caplog, field, value):
    change_last_line(path, field, value)
    assert list(past_games()) == []
    assert "cannot be read" in caplog.text


@pytest.mark.parametrize("field", ["places", "scores", "forfeited"])
def test_verify_names_a_result_that_was_changed(path, field):
    line = change_last_line(path, field, [1, 1])
    with pytest.raises(MarketDayError, match=f"Line {line} differs: the rules give the result"):
        verify(read_record_file(path))


def test_the_journal_stands_in_for_a_damaged_record(home):
    home.mkdir()
    shutil.copyfile(RELEASED_JOURNAL, home / "server.db")
    first = list(past_games())
    first[0].record.write_text("junk")
    assert list(past_games()) == first


def test_a_record_that_was_deleted_is_written_again_from_the_journal(home):
    home.mkdir()
    shutil.copyfile(RELEASED_JOURNAL, home / "server.db")
    next(past_games()).record.unlink()
    assert next(past_games()).record.exists()
