"""Playing a match on this machine, in a worker process for each core.

When a bot forfeits, a house bot plays its seat to the end.
"""

import os
import sys
import threading
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from queue import Empty, SimpleQueue
from time import monotonic

from marketday_protocol.bot_runner import BotFailure, BotRunner, Decision, too_slow
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import ForfeitSeat, interned
from marketday_protocol.record import Turn
from marketday_protocol.result import result_of
from marketday_server.arena.child_process import allow_open_files
from marketday_server.arena.competition.standings import GameResult
from marketday_server.arena.match import Forfeit, GameReport, Match, ScheduledGame, bot_seed
from marketday_server.arena.runners.runner import FileRunner, open_runner
from marketday_server.arena.runners.specs import CommandSpec, FactorySpec, FileSpec, HouseSpec
from marketday_server.arena.worker import Worker, keep
from marketday_server.engine.house_bots import STAND_IN
from marketday_server.engine.referee import Referee, deal_offline

MOST_TIME_OUTS = 3
"""A bot that runs out of time in this many games in a row forfeits the rest without being asked."""
_FILES_A_BOT = 4
_plain_turn = interned(Turn)
MAX_WORKERS = 256
_MOST_BOT_PROCESSES = 128
"""Each worker starts a process for each user's bot, so many bots get fewer workers by default."""
MOST_KEPT_PROCESSES = 32
"""A worker keeps this many processes of Python files, and more only for bots that keep state."""
_BATCH_SECONDS = 0.1
"""Batches are sized to take about this long: few messages, and yet an even share of the work."""


class MatchRunners:
    """A runner for each bot of a match, kept from game to game. Call `close` when done."""

    def __init__(self, match: Match, dropped: Iterable[int] = ()) -> None:
        """Make the runners. The `dropped` bots are known to keep running out of time."""
        allow_open_files(256 + _FILES_A_BOT * len(match.bots))
        self.match = match
        self.runners = [open_runner(bot, match.time_limit) for bot in match.bots]
        self.time_outs = [0] * len(match.bots)
        """Each bot has run out of time in this many of its last games in a row."""
        for bot in dropped:
            self.time_outs[bot] = MOST_TIME_OUTS
        self._open: dict[FileRunner, None] = {}
        """These runners may have a process. They are in the order of their last use."""

    def load(self) -> None:
        """Load the bots whose failure would stop the match. Raises MarketDayError."""
        for bot, runner in enumerate(self.runners):
            if bot not in self.match.from_folders and self.time_outs[bot] < MOST_TIME_OUTS:
                self._make_room([bot])
                runner.load()

    def play(self, scheduled: ScheduledGame) -> GameReport:
        self._make_room(scheduled.lineup)
        return _Game(self, scheduled).play()

    def close(self) -> None:
        for runner in self.runners:
            runner.wind_down()
        for runner in self.runners:
            runner.close()

    def _make_room(self, bots: Iterable[int]) -> None:
        """End the processes of others, where these bots' would bring them over the limit."""
        idle, due = self._open, [self.runners[bot] for bot in bots]
        files = dict.fromkeys(runner for runner in due if isinstance(runner, FileRunner))
        for runner in files:
            idle.pop(runner, None)
        # Those that played last go first, since a round robin comes back to them last.
        for runner in reversed(list(idle)):
            if len(idle) + len(files) > MOST_KEPT_PROCESSES and runner.close_if_stateless():
                del idle[runner]
        self._open = idle | files


class _Game:
    def __init__(self, players: MatchRunners, scheduled: ScheduledGame) -> None:
        self._match = match = players.match
        self._scheduled = scheduled
        self._time_outs = players.time_outs
        self._referee = deal_offline(
            match.game,
            [match.bots[bot].name for bot in scheduled.lineup],
            scheduled.secret,
            match.options,
            match.pack,
            game_id=match.game_id(scheduled.number),
            started=match.started,
        )
        self._events = list(self._referee.events())
        self._moves = 0
        self._asked = [0] * match.seats
        self._seconds = [0.0] * match.seats
        self._forfeits: dict[int, Forfeit] = {}
        self._timed_out: set[int] = set()
        self._runners = [
            self._seated(players.runners[bot], seat) for seat, bot in enumerate(scheduled.lineup)
        ]

    def play(self) -> GameReport:
        referee, lineup = self._referee, self._scheduled.lineup
        for seat, bot in enumerate(lineup):
            if self._time_outs[bot] >= MOST_TIME_OUTS:
                reason = f"ran out of time in {MOST_TIME_OUTS} games in a row, and is asked no more"
                self._forfeit(seat, BotFailure(reason, timed_out=True), dropped=True)
        while waiting := referee.state.public.to_move:
            self._events += referee.play(self._turn(waiting[0]))
            self._moves += 1
        for seat, bot in enumerate(lineup):
            try:
                self._runners[seat].tell(self._events)
            except BotFailure as failure:
                self._forfeit(seat, failure)
            self._time_outs[bot] = self._time_outs[bot] + 1 if seat in self._timed_out else 0
        return self._report()

    def _seated(self, runner: BotRunner, seat: int) -> BotRunner:
        seed = bot_seed(self._scheduled.secret, self._referee.terms.id, seat)
        runner.new_game(self._match.game, seed)
        return runner

    def _turn(self, seat: int) -> Turn:
        if seat not in self._forfeits:
            try:
                move, note, seconds = self._decide(seat)
                # Only a bot of this process is timed here. Others are in theirs, house bots never.
                if seconds > self._match.time_limit > 0 and isinstance(
                    self._match.bots[self._scheduled.lineup[seat]], FactorySpec
                ):
                    raise too_slow(self._match.time_limit)
            except BotFailure as failure:
                self._forfeit(seat, failure)
            else:
                self._asked[seat] += 1
                self._seconds[seat] += seconds
                return Turn(seat, move, note=note) if note else _plain_turn(seat, move)
        return Turn(seat, self._decide(seat).move, by="stand_in")

    def _decide(self, seat: int) -> Decision:
        prompt = self._referee.prompt(seat)
        assert prompt is not None
        return self._runners[seat].decide(self._events, self._referee.view(seat), prompt)

    def _forfeit(self, seat: int, failure: BotFailure, *, dropped: bool = False) -> None:
        referee, line = self._referee, None
        if referee.public.result is None:
            self._events += referee.play(Turn(seat, ForfeitSeat()))
            line = None if dropped else referee.record().line_of(len(referee.log))
        else:
            # It failed on hearing of the end. No move can follow the last, so this goes before it.
            *earlier, last = referee.record().turns()
            self._referee = Referee(referee.terms, referee.proof)
            for turn in (*earlier, Turn(seat, ForfeitSeat()), last):
                self._referee.play(turn)
        self._forfeits[seat] = Forfeit(
            seat, self._moves, line, failure.reason, failure.traceback, dropped
        )
        if failure.timed_out:
            self._timed_out.add(seat)
        self._runners[seat] = self._seated(open_runner(HouseSpec(STAND_IN, STAND_IN)), seat)

    def _report(self) -> GameReport:
        result, scheduled = result_of(self._referee.public), self._scheduled
        wanted = self._match.records or self._forfeits
        return GameReport(
            result=GameResult(
                number=scheduled.number,
                lineup=scheduled.lineup,
                winners=result.winners,
                scores=result.scores,
                forfeited=result.forfeited,
                deal=scheduled.deal,
            ),
            places=result.places,
            moves=self._moves,
            asked=tuple(self._asked),
            seconds=tuple(self._seconds),
            forfeits=tuple(self._forfeits.values()),
            record=self._referee.record().to_bytes() if wanted else None,
        )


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
