import signal
import subprocess
import sys
from pathlib import Path

import pytest

from marketday_protocol.errors import MarketDayError
from marketday_server.arena.cluster import make_bundle, play_on_cluster
from marketday_server.arena.match import scheduled_games
from marketday_server.arena.play import play_locally
from tests.support.arena import is_running, plan, wait_for, write_bot, write_program
from tests.support.command import COMMAND

NEEDY = """
import helper
from pathlib import Path
if view.round == 1 and view.seat == 0:
    helper.fail()
return legal[helper.PLACE * int(Path(__file__).with_name("place.txt").read_text())]
"""


@pytest.fixture
def bot(tmp_path):
    folder = tmp_path / "bots"
    (folder / "lore").mkdir(parents=True)
    (folder / "helper.py").write_text("from lore.deep import PLACE\ndef fail(): 1 / 0")
    (folder / "lore" / "deep.py").write_text("PLACE = 0")
    (folder / "place.txt").write_text("1")
    (folder / "diary.txt").write_text("Dear diary")
    (folder / "unrelated.py").touch()
    return write_bot(folder / "mine.py", NEEDY)


def outcomes(reports):
    return {game.result.number: (game.result, game.forfeits) for game in reports}


def test_a_bot_is_sent_with_the_files_that_it_names_and_no_others(bot):
    names = {name.partition("/")[2] for name in make_bundle(plan(bot, "random")).files}
    assert names == {"mine.py", "helper.py", "lore/deep.py", "place.txt"}


@pytest.fixture(scope="module")
def address():
    from distributed import LocalCluster  # Slow to import, so only by the worker that needs it.

    local = "127.0.0.1:0"
    with LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=local,
        scheduler_kwargs={"dashboard": False, "dashboard_address": local},
    ) as cluster:
        yield cluster.scheduler_address


def on_cluster(match, address):
    return play_on_cluster(match, scheduled_games(match), address)


def test_a_cluster_plays_the_same_match_as_this_machine(bot, address, monkeypatch):
    monkeypatch.chdir(bot.parent)
    match = plan(f"{bot}:Mine", write_program(Path("program.py")), games=8)
    here = outcomes(play_locally(match, scheduled_games(match), 1))
    assert outcomes(on_cluster(match, address)) == here
    tracebacks = [forfeit.traceback for *_, forfeits in here.values() for forfeit in forfeits]
    assert len(tracebacks) == 4
    assert str(bot.with_name("helper.py")) in tracebacks[0]


@pytest.mark.parametrize(
    ("address", "message"),
    [("nonsense://127.0.0.1:1", "No Dask scheduler answers"), ("nonsense://", "tcp://HOST:PORT")],
)
def test_an_address_that_is_not_a_schedulers_is_refused(address, message):
    with pytest.raises(MarketDayError, match=message):
        next(on_cluster(plan("random", "random"), address))


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MarketDayError, match=r'pip install "\.\[cluster\]"'):
        next(on_cluster(plan("random", "random"), "tcp://127.0.0.1:1"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_the_batch_that_a_dask_worker_is_playing(tmp_path, address):
    pid = tmp_path / "pid"
    bot = write_bot(
        tmp_path / "b.py", f"open({str(pid)!r}, 'w').write(str(os.getpid())); time.sleep(999)"
    )
    flags = ["--games=4", "--time-limit=0", "--scheduler", address]
    with subprocess.Popen([*COMMAND, "arena", "auction", bot, "random", *flags]) as arena:
        wait_for(lambda: pid.exists() and pid.read_text())
        arena.send_signal(signal.SIGINT)
    assert arena.returncode == 130
    wait_for(lambda: not is_running(int(pid.read_text())))


def test_a_worker_on_another_python_is_named_with_both_versions(address, monkeypatch):
    versions = {"workers": {"tcp://old": {"host": {"python": "3.9.2.final.0"}}}}
    monkeypatch.setattr("distributed.Client.get_versions", lambda self: versions)
    with pytest.raises(MarketDayError, match=rf"Python 3\.9, .* Python 3\.{sys.version_info[1]}"):
        next(on_cluster(plan("random", "random"), address))
