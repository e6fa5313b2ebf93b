"""A match on a Dask cluster. Each task runs a worker process of the arena's own."""

import re
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from attrs import evolve

from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import quoted
from marketday_server.arena.match import Fixture, Match, Report, fixtures
from marketday_server.arena.parcel import Parcel, wrap
from marketday_server.arena.pool import Worker

_ADDRESS = re.compile(r"(\w+://)?[^\s/]+:\d{1,5}")
_PATIENCE = 10
"""Seconds to wait for the scheduler, and then for its first worker."""
_TASKS_A_THREAD = 4
_BATCHES = range(4, 1000)
"""Each task starts a process, which a smaller batch would not repay."""


def play_on_cluster(match: Match, address: str) -> Generator[Report, None, None]:
    """Each game's report, a batch at a time. Raises MarketDayError."""
    distributed = _distributed()
    if not _ADDRESS.fullmatch(address):
        raise MarketDayError(f"Give --scheduler as tcp://HOST:PORT, not {quoted(address)}.")
    parcel = wrap(match)
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise MarketDayError(
            f"No Dask scheduler answers at {quoted(address)}: give the address that "
            "`dask scheduler` printed."
        ) from None
    with client:
        size = ceil(match.games / (_threads(client) * _TASKS_A_THREAD))
        size = max(_BATCHES.start, min(_BATCHES.stop, size))
        schedule = fixtures(match)
        batches = iter(lambda: list(islice(schedule, size)), [])
        sent = client.scatter(parcel, broadcast=True, hash=False)
        tasks = [client.submit(_play_batch, sent, batch, pure=False) for batch in batches]
        try:
            for task in distributed.as_completed(tasks, loop=client.loop):
                yield from task.result()
        except (distributed.KilledWorker, distributed.CancelledError, OSError):
            raise MarketDayError(
                "The cluster dropped the match: see its scheduler's log."
            ) from None


def _distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise MarketDayError(
            '--scheduler needs the cluster extra: run pip install ".[cluster]" in your clone of '
            "Market Day."
        ) from None
    return distributed


def _threads(client: Any) -> int:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError:
        raise MarketDayError(
            "The scheduler has no workers: start some with `dask worker`."
        ) from None
    # Sent by value, as it must run where Market Day may be missing.
    found = client.run(
        lambda: bool(__import__("importlib.util").util.find_spec("marketday_server"))
    )
    if missing := [worker for worker, installed in found.items() if not installed]:
        raise MarketDayError(f"Install Market Day for the Dask worker at {missing[0]}.")
    return int(sum(client.nthreads().values()))


def _play_batch(parcel: Parcel, batch: list[Fixture]) -> list[Report]:
    with TemporaryDirectory(prefix="marketday-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        try:
            with closing(Worker(parcel.unpack(folder))) as worker:
                reports = worker.play(batch)
        except MarketDayError as error:
            raise MarketDayError(parcel.as_at_home(str(error), folder)) from None

    def with_own_paths(report: Report) -> Report:
        forfeits = [
            evolve(forfeit, traceback=parcel.as_at_home(forfeit.traceback, folder))
            for forfeit in report.forfeits
        ]
        return evolve(report, forfeits=tuple(forfeits))

    return list(map(with_own_paths, reports))
