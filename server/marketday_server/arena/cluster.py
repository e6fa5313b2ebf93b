"""A match on a Dask cluster. Each task runs a worker process of the arena's own."""

import re
import sys
from collections.abc import Generator, Iterator
from itertools import islice
from math import ceil
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

from attrs import evolve

from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES, OWN_GAMES
from marketday_protocol.text import quoted
from marketday_server.arena.bundle import Bundle, make_bundle
from marketday_server.arena.match import GameReport, Match, ScheduledGame
from marketday_server.arena.pool import match_worker

TASK_FORMAT = 2
"""Raise this number when what a task is sent or returns changes."""
_ADDRESS = re.compile(r"(\w+://)?[^\s/]+:\d{1,5}")
_CONNECT_TIMEOUT = 10
"""We wait this many seconds for the scheduler, and as long for its first worker."""
_TASKS_A_THREAD = 4
_BATCHES = range(4, 1000)
"""A task plays this many games. It starts processes, which a smaller batch would not repay."""


def play_on_cluster(
    match: Match, games: Iterator[ScheduledGame], address: str
) -> Generator[GameReport, None, None]:
    """Yield the reports, a batch at a time. Closing this stops play. Raises MarketDayError."""
    if GAMES[match.game] not in OWN_GAMES:
        raise MarketDayError(
            f"A game's code is never sent to another computer, so {match.game} cannot be played "
            "on a cluster. Leave out --scheduler."
        )
    distributed = _distributed()
    if not _ADDRESS.fullmatch(address):
        raise MarketDayError(f"Give --scheduler as tcp://HOST:PORT, not {quoted(address)}.")
    bundle = make_bundle(match)
    try:
        client = distributed.Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise MarketDayError(
            f"No Dask scheduler answers at {quoted(address)}: give the address that "
            "`dask scheduler` printed."
        ) from None
    with client:
        threads = _check_workers(client)
        size = ceil(match.games / (threads * _TASKS_A_THREAD))
        size = max(_BATCHES.start, min(_BATCHES.stop, size))
        sent = client.scatter(bundle, broadcast=True, hash=False)
        tasks = distributed.as_completed(loop=client.loop)
        dropped: set[int] = set()

        def submit() -> None:
            if batch := list(islice(games, size)):
                tasks.add(client.submit(_play_batch, sent, batch, tuple(dropped), pure=False))

        try:
            for _ in range(threads):
                submit()
            for task in tasks:
                reports: list[GameReport] = task.result()
                dropped |= {r.bot_in(f.seat) for r in reports for f in r.forfeits if f.dropped}
                submit()
                yield from reports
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


def _check_workers(client: Any) -> int:
    """Return how many tasks the cluster's workers can run at once. Raises MarketDayError."""
    try:
        client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT)
    except TimeoutError:
        raise MarketDayError(
            "The scheduler has no workers: start some with `dask worker`."
        ) from None
    ours = "{}.{}".format(*sys.version_info)
    for worker, versions in client.get_versions()["workers"].items():
        if (theirs := ".".join(versions["host"]["python"].split(".")[:2])) != ours:
            raise MarketDayError(
                f"The Dask worker at {worker} runs Python {theirs}, and this is Python {ours}: "
                "use one version on every machine."
            )
    # A function of the standard library's, since one of ours may be missing there.
    formats = client.run(resolve_name, f"{__name__}:TASK_FORMAT", on_error="return")
    for worker, found in formats.items():
        if found != TASK_FORMAT:
            raise MarketDayError(
                f"Install this release of Market Day for the Dask worker at {worker}."
            )
    return int(sum(client.nthreads().values()))


def _play_batch(
    bundle: Bundle, batch: list[ScheduledGame], dropped: tuple[int, ...]
) -> list[GameReport]:
    dask_worker = _distributed().get_worker()
    task = dask_worker.state.tasks[dask_worker.get_current_task()]

    def is_cancelled() -> bool:
        """Tell whether Dask has marked the task as cancelled. It cannot stop one that runs."""
        return bool(task.state == "cancelled")

    with TemporaryDirectory(prefix="marketday-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        try:
            with match_worker(bundle.unpack(folder), is_cancelled, dropped) as play:
                reports = play(batch)
        except MarketDayError as error:
            if is_cancelled():
                return []
            raise MarketDayError(bundle.with_original_paths(str(error), folder)) from None

    def with_original_paths(report: GameReport) -> GameReport:
        forfeits = [
            evolve(forfeit, traceback=bundle.with_original_paths(forfeit.traceback, folder))
            for forfeit in report.forfeits
        ]
        return report._replace(forfeits=tuple(forfeits))

    return list(map(with_original_paths, reports))
