import gc
import os
import signal
import sys
from contextlib import chdir, closing, contextmanager
from subprocess import CompletedProcess

import pytest
import pytest_asyncio
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from marketday import language
from marketday.app.cli import main
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAME_FILES, GAMES
from marketday_server.arena.play import MatchRunners
from tests.support.server import running

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Or it parses each loaded module for constants to try, and its examples change with the imports.
providers.is_local_module_file = lambda path: False
# A shell's background job ignores Ctrl-C, and so would the processes to which tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Without cached bytecode, each of the hundreds of processes that tests start compiles our source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(50_000)  # At the usual 700, collecting is a seventh of a screen's test.


def pytest_collection_finish():
    gc.freeze()  # The modules and tests that are loaded by now stay to the end.


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test, and every process that it starts, keeps to its own folder and to loopback."""
    monkeypatch.setenv("MARKETDAY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MARKETDAY_DISCOVERY", "off")
    monkeypatch.setenv("MARKETDAY_HOST", "127.0.0.1")
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")  # Leaves this computer's power settings alone.
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.delenv("MARKETDAY_PASSWORD", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def _own_games_only(monkeypatch):
    """A game file that a test loads is forgotten after it."""
    monkeypatch.setattr(GAMES, "_specs", dict(GAMES._specs))
    monkeypatch.setenv(GAME_FILES, "")


@pytest.fixture(autouse=True)
def _english():
    """A test that changes the language leaves the next one in English."""
    language.use("en")


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    """A lost link or a failed write is tried again without the usual wait."""
    monkeypatch.setattr("marketday.link.discovery._GAP", 0.1)
    monkeypatch.setattr("marketday_server.live.tables.outbox._RETRY", 0.05)


@pytest.fixture
def quick_lessons(monkeypatch):
    monkeypatch.setattr("marketday.app.hosting.in_process.PACE", 0)
    monkeypatch.setattr("marketday.app.hosting.in_process.DEFAULT_PACE", 0)


@pytest.fixture
def quick_guesses(monkeypatch):
    """The server does not keep a guest waiting after a wrong password."""
    monkeypatch.setattr("marketday_server.live.network.handler._SECONDS_A_GUESS", 0.01)


@pytest.fixture
def marketday(monkeypatch, capfd, tmp_path):
    """Run a command in this process, in the test's folder, and return what a process would."""
    monkeypatch.setattr("gc.set_threshold", lambda count: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["marketday", *map(str, arguments)])
        with chdir(tmp_path), pytest.raises(SystemExit) as stop:
            main()
        (out, err), status = capfd.readouterr(), stop.value.code
        if isinstance(status, str):
            status, err = 1, f"{err}{status}\n"
        return CompletedProcess(arguments, status or 0, out, err)

    return run


@pytest.fixture
def no_workers(monkeypatch):
    """Referee the arena's games in this process. A user's bot still has a process of its own."""

    @contextmanager
    def here(match, stopped):
        def play(batch):
            if stopped():
                raise MarketDayError("The worker was stopped.")
            return [runners.play(game) for game in batch]

        with closing(MatchRunners(match)) as runners:
            runners.load()
            yield play

    monkeypatch.setattr("marketday_server.arena.play.match_worker", here)


@pytest.fixture
async def server(tmp_path):
    async with running(tmp_path / "served") as server:
        yield server


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    from tests.support.browser import chromium

    async with chromium() as browser:
        yield browser
