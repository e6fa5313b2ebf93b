"""Playing a match on this machine, in a worker process for each core."""

import os
import sys
import threading
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from queue import Empty, SimpleQueue
from time import monotonic

from marketday_protocol.errors import MarketDayError
from marketday_server.arena.match import GameReport, Match, ScheduledGame
from marketday_server.arena.play import MatchRunners
from marketday_server.arena.processes.child import allow_open_files
from marketday_server.arena.processes.worker import Worker, keep
from marketday_server.arena.runners.specs import CommandSpec, FactorySpec, FileSpec

MAX_WORKERS = 256
_MOST_BOT_PROCESSES = 128
"""Each worker starts a process for each user's bot, so many bots get fewer workers by default."""
_BATCH_SECONDS = 0.1
"""Batches are sized to take about this long: few messages, and yet an even share of the work."""


@contextmanager
def match_worker(
    match: Match, stopped: Callable[[], bool], dropped: Collection[int] = ()
) -> Iterator[Callable[[Sequence[ScheduledGame]], list[GameReport]]]:
    """Load the match's bots in a new worker, and give a function that plays a batch there.

    Play ends soon after `stopped` returns True. Raises MarketDayError, as that function does.
    """
    with closing(Worker(stopped=stopped)) as worker:
        players = worker.call(keep, MatchRunners, match, dropped)
        worker.call(MatchRunners.load, players)
        yield lambda batch: worker.call(_play_batch, players, batch)


def _play_batch(players: MatchRunners, batch: Sequence[ScheduledGame]) -> list[GameReport]:
    return [players.play(scheduled) for scheduled in batch]


def cores() -> int:
    """Return the number of cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def play_locally(
    match: Match, games: Iterator[ScheduledGame], workers: int | None = None
) -> Generator[GameReport, None, None]:
    """Yield each finished game's report. Closing this stops play. Raises MarketDayError."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise MarketDayError(f"Set --workers to a number from 1 to {MAX_WORKERS}, not {workers}.")
    if any(isinstance(bot, FactorySpec) for bot in match.bots):
        # A class from a script or a notebook cannot be had in any other process.
        with closing(MatchRunners(match)) as players:
            players.load()
            yield from map(players.play, games)
        return
    own = sum(isinstance(bot, FileSpec | CommandSpec) for bot in match.bots)
    default = max(1, min(cores(), _MOST_BOT_PROCESSES // max(own, 1)))
    yield from _play_in_workers(match, games, min(workers or default, match.games))


def _play_in_workers(
    match: Match, games: Iterator[ScheduledGame], count: int
) -> Iterator[GameReport]:
    allow_open_files(256 + 8 * count)
    drawing, stop = threading.Lock(), threading.Event()
    done: SimpleQueue[list[GameReport] | Exception] = SimpleQueue()

    def draw(size: int) -> list[ScheduledGame]:
        with drawing:
            return list(islice(games, size))

    def keep_busy() -> None:
        size = 1
        try:
            with match_worker(match, stop.is_set) as play:
                while batch := draw(size):
                    began = monotonic()
                    done.put(play(batch))
                    size = size * 2 if monotonic() - began < _BATCH_SECONDS else max(1, size // 2)
        except Exception as error:
            done.put(error)

    threads = [threading.Thread(target=keep_busy, daemon=True) for _ in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield from islice(_drain(done), match.games)
    except BaseException:
        stop.set()
        raise
    finally:
        for thread in threads:
            thread.join()


def _drain(done: SimpleQueue[list[GameReport] | Exception]) -> Iterator[GameReport]:
    while True:
        try:
            reports = done.get(timeout=0.5)  # On Windows, Ctrl-C cannot break an endless wait.
        except Empty:
            continue
        if isinstance(reports, Exception):
            raise reports
        yield from reports
