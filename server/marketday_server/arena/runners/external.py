"""What is common to bots that run in a process of their own."""

from abc import abstractmethod
from collections.abc import Sequence
from math import inf
from typing import Any

from marketday_protocol.bot_runner import BotFailure, BotRunner
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Event, View
from marketday_server.arena.processes.child import ChildProcess

LONGEST_LINE = 2**20
LEAST_TIME_TO_START = 5.0
"""A bot has at least this many seconds to start, however short the time limit for a move is."""
EXIT_TIMEOUT = 1.0
"""A process has this many seconds to end by itself, so that a bot's files are closed."""
_MAX_SECONDS = 86_400


def check_time_limit(seconds: float) -> None:
    """Raise MarketDayError if `--time-limit` is out of range."""
    if not 0 <= seconds <= _MAX_SECONDS:
        raise MarketDayError(
            f"Set --time-limit to at most {_MAX_SECONDS:,} seconds, or 0 for none."
        )


class ExternalRunner(BotRunner):
    """A runner that keeps a process from game to game. A new process is told the game so far."""

    def __init__(self, time_limit: float) -> None:
        """Allow `time_limit` seconds for a move, or with 0 any time."""
        self._limit = time_limit or inf
        self._child: ChildProcess | None = None
        self._last_view: View | None = None
        self._busy = False
        """The process has been sent something that it has not yet answered."""
        self.new_game("", "")

    def __getstate__(self) -> dict[str, Any]:
        """Leave the process out of a copy, which starts one of its own."""
        return vars(self) | {"_child": None}

    def load(self) -> None:
        if self._child is None:
            self._first, self._told, self._last_view = True, 0, None
            try:
                self._start()
            except OSError as error:
                raise MarketDayError(f"Cannot start {self}: {error.strerror}.") from None

    def new_game(self, game: str, seed: str) -> None:
        self._game, self._seed = game, seed
        self._first, self._told = True, 0

    def interrupt(self) -> None:
        if child := self._child:
            child.kill()

    def wind_down(self) -> None:
        if self._child:
            self._child.end_input()

    def close(self) -> None:
        self._stop(0 if self._busy else EXIT_TIMEOUT)

    @abstractmethod
    def _start(self) -> None:
        """Set `_child`. Raises OSError or MarketDayError."""

    def _running(self) -> ChildProcess:
        """Return the bot's process, after starting it if need be. Raises BotFailure."""
        try:
            self.load()
        except MarketDayError as error:
            timed_out = isinstance(error.__cause__, TimeoutError)
            raise BotFailure("could not be started", str(error), timed_out) from None
        assert self._child is not None
        return self._child

    def _stop(self, timeout: float = 0) -> int | None:
        child, self._child, self._busy = self._child, None, False
        return child.close(timeout) if child else None

    def _new_events(self, events: Sequence[Event]) -> Sequence[Event]:
        unseen, self._told = events[self._told :], len(events)
        return unseen

    def _changed_fields(self, view: View) -> dict[str, Any] | None:
        """Return the few fields that differ from the last view sent, or None if all must go."""
        last, self._last_view = self._last_view, view
        if type(last) is not type(view):
            return None
        before = vars(last)
        return {name: value for name, value in vars(view).items() if before[name] is not value}
