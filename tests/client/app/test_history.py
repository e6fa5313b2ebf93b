import shutil

import pytest

from marketday.app import history
from marketday.app.history import past_games
from marketday.link.files import keep_record
from tests.support.journals import RELEASED_JOURNAL
from tests.support.playing import deal, played_out


@pytest.fixture
def path():
    return keep_record(played_out(deal("auction", 2)).record())


def test_a_game_is_replayed_only_when_it_is_first_listed(path, home, monkeypatch):
    shutil.copyfile(RELEASED_JOURNAL, home / "server.db")
    first = list(past_games())
    monkeypatch.delattr(history, "_past_game")
    assert list(past_games()) == first
    assert path in [game.record for game in first] != [path]


def test_a_record_that_has_changed_is_read_again(path, caplog):
    assert len(list(past_games())) == 1
    path.write_text("junk")
    assert list(past_games()) == []
    assert "cannot be read" in caplog.text


def test_a_record_that_was_deleted_is_written_again_from_the_journal(home):
    home.mkdir()
    shutil.copyfile(RELEASED_JOURNAL, home / "server.db")
    next(past_games()).record.unlink()
    assert next(past_games()).record.exists()


@pytest.mark.parametrize("spoil", [lambda file: file.write_text("junk" * 99), lambda f: f.mkdir()])
def test_a_cache_that_cannot_be_used_loses_no_game(path, home, spoil, caplog):
    spoil(home / "history.cache")
    assert [game.record for game in past_games()] == [path]
    assert not caplog.records
