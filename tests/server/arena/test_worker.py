"""Worker processes, which run our functions for the arena, the server and reviews."""

import asyncio
import os
import shelve
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from marketday_protocol.errors import MarketDayError
from marketday_server.arena.worker import Worker, WorkerPool, keep
from marketday_server.engine.rules import rules_of
from tests.support.arena import is_running, wait_for

UNGUARDED_SCRIPT = """
from marketday_server.arena.worker import Worker
worker = Worker()
worker.call(exec, "import os; print(os.getpid(), flush=True); sum(range(10**15))")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs nice")
async def test_a_pools_worker_gives_way_to_the_server_and_the_screens():
    with closing(WorkerPool(1)) as pool:
        assert await pool.call(os.nice, 0) == min(os.nice(0) + 10, 19)


def test_a_kept_object_lasts_from_call_to_call_and_is_closed_at_the_end(tmp_path):
    with closing(Worker()) as worker:
        shelf = worker.call(keep, shelve.open, str(tmp_path / "shelf"), "c", None, True)
        worker.call(shelve.Shelf.update, shelf, {"hay": 2})
        assert worker.call(len, shelf) == 1
    with shelve.open(str(tmp_path / "shelf")) as stored:
        assert dict(stored) == {"hay": 2}


def test_a_failure_is_told_and_the_worker_goes_on():
    with closing(Worker()) as worker:
        with pytest.raises(MarketDayError, match=r"^[^\n]*chess"):
            worker.call(rules_of, "chess")
        with pytest.raises(MarketDayError, match="ZeroDivisionError"):
            worker.call(divmod, 1, 0)
        assert worker.call(print, "This goes to stderr, and is not taken for an answer.") is None


def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stderr=subprocess.PIPE) as run:
        worker = int(run.stderr.readline())
        started = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        run.kill()
    assert worker in started
    wait_for(lambda: not any(map(is_running, started)))


async def test_a_pool_uses_its_worker_again_and_replaces_one_that_died():
    with closing(WorkerPool(1)) as pool:
        first, again = await asyncio.gather(pool.call(os.getpid), pool.call(os.getpid))
        with pytest.raises(MarketDayError, match="exit code 7"):
            await pool.call(os._exit, 7)
        second = await pool.call(os.getpid)
    assert first == again != second
    assert not is_running(second)


async def test_closing_a_pool_breaks_off_its_calls(tmp_path):
    with closing(WorkerPool(1)) as pool:
        worker, begun = await pool.call(os.getpid), tmp_path / "begun"
        code = f"import time; open({str(begun)!r}, 'w').close(); time.sleep(999)"
        busy = asyncio.create_task(pool.call(exec, code))
        await asyncio.to_thread(wait_for, begun.exists)
    for call in (busy, pool.call(os.getpid)):
        with pytest.raises(MarketDayError, match="stopped"):
            await call
    assert not is_running(worker)
