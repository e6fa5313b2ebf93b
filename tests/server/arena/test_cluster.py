import sys

import pytest
from distributed import LocalCluster

from marketday_protocol.errors import MarketDayError
from marketday_server.arena.cluster import play_on_cluster
from marketday_server.arena.parcel import wrap
from marketday_server.arena.pool import play_here
from tests.support.arena import plan, write_bot

NEEDY = """
import helper
from pathlib import Path
if view.round == 5 and view.seat == 0:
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
    return {game.number: (game.totals, game.winners, game.forfeits) for game in reports}


def test_a_bot_travels_with_the_neighbours_that_it_names_and_no_others(bot):
    names = {name.partition("/")[2] for name in wrap(plan(bot, "random")).files}
    assert names == {"mine.py", "helper.py", "lore/deep.py", "place.txt"}


def test_a_cluster_plays_the_same_match_as_this_machine(bot):
    match = plan(f"{bot}:Mine", "steady", games=8)
    here = outcomes(play_here(match, 1))
    local = "127.0.0.1:0"
    with LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=local,
        scheduler_kwargs={"dashboard": False, "dashboard_address": local},
    ) as cluster:
        assert outcomes(play_on_cluster(match, cluster.scheduler_address)) == here
    tracebacks = [forfeit.traceback for *_, forfeits in here.values() for forfeit in forfeits]
    assert len(tracebacks) == 4
    assert str(bot.with_name("helper.py")) in tracebacks[0]


@pytest.mark.parametrize(
    ("address", "message"),
    [("nonsense://127.0.0.1:1", "No Dask scheduler answers"), ("nonsense://", "tcp://HOST:PORT")],
)
def test_an_address_that_is_not_a_schedulers_is_refused(address, message):
    with pytest.raises(MarketDayError, match=message):
        next(play_on_cluster(plan("random", "random"), address))


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MarketDayError, match=r'pip install "\.\[cluster\]"'):
        next(play_on_cluster(plan("random", "random"), "tcp://127.0.0.1:1"))
