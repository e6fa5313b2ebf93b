from contextlib import closing
from pathlib import Path

import pytest

from marketday_server.arena.runners.runner import open_runner
from marketday_server.arena.runners.submissions import one_bot
from tests.support.playing import deal


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text, encoding="utf-8"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding)

    return write


@pytest.fixture
def ask():
    """Asks a bot for a game's first move."""

    def ask(bot, time_limit=60):
        referee = deal("auction", first=0)
        with closing(open_runner(one_bot(str(bot)), time_limit)) as runner:
            runner.load()
            runner.new_game("auction", "seed")
            return runner.decide(list(referee.events()), referee.view(0), referee.prompt(0))

    return ask
