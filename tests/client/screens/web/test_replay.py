from itertools import islice

from marketday.screens.web import replay as page
from marketday_server.engine.verify import replay
from tests.support.playing import deal, played_out


def test_a_replay_file_is_written_before_the_rest_of_the_game_is_read(monkeypatch):
    monkeypatch.setattr(page, "BATCH", 5)
    record = played_out(deal("auction", 4)).record()
    steps = replay(record)
    _opening, batch = islice(page.replay_page(record, steps), 2)
    assert "data-frames" in batch
    assert len(list(steps)) >= len(list(record.turns())) - 5
