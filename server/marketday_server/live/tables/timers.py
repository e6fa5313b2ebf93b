"""The server's time, which stands still while the laptop sleeps or the disk refuses moves."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from marketday_protocol.notices import Countdown

_TICK = 0.5
_LONGEST_GAP = 2.0
"""Ticks further apart than this mean that the machine was asleep."""
_GRACE = 10.0
"""The seconds that time stands still after waking, while the Wi-Fi and the clients come back."""


class Timers:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.loop = asyncio.get_running_loop()
        self.pending: dict[Timer, asyncio.Handle] = {}
        self.held = False
        self._clock = clock
        self._read_at, self._date = clock(), time.time()
        self._now = 0.0
        self._grace = 0.0
        self._tick()

    def now(self) -> float:
        """Return the seconds for which games could be played."""
        reading, date = self._clock(), time.time()
        gap, date_gap = reading - self._read_at, date - self._date
        self._read_at, self._date = reading, date
        # On macOS and Linux the monotonic clock stops during sleep, and only the date shows it.
        if max(gap, date_gap) > _LONGEST_GAP:
            self._grace = _GRACE
        elif self._grace > 0:
            self._grace -= gap
        elif not self.held:
            self._now += gap
        return self._now

    def close(self) -> None:
        self._next_tick.cancel()
        for timer in list(self.pending):
            timer.cancel()

    def _tick(self) -> None:
        self.now()
        self._next_tick = self.loop.call_later(_TICK, self._tick)


class Timer:
    """Calls a function once, after some seconds of the server's time. It can be started again."""

    __slots__ = ("_timers",)

    def __init__(self, timers: Timers) -> None:
        self._timers = timers

    @property
    def running(self) -> bool:
        return self in self._timers.pending

    def start(self, seconds: float, action: Callable[[], None]) -> None:
        """Start the timer, unless it is running already."""
        if not self.running:
            self._wait(seconds, partial(self._check, self._timers.now() + seconds, action))

    def cancel(self) -> None:
        if handle := self._timers.pending.pop(self, None):
            handle.cancel()

    def _wait(self, seconds: float, then: Callable[[], None]) -> None:
        loop, pending = self._timers.loop, self._timers.pending
        pending[self] = loop.call_later(seconds, then) if seconds > 0 else loop.call_soon(then)

    def _check(self, due: float, action: Callable[[], None]) -> None:
        left, held = due - self._timers.now(), self._timers.held
        if held or left > 0.002:
            self._wait(max(left, _TICK) if held else left, partial(self._check, due, action))
        else:
            self.cancel()
            action()


class Clock:
    """A table's clock, which counts the seconds that each seat has left for its open decision."""

    def __init__(self, allowed: Sequence[float]) -> None:
        self.allowed = allowed
        """The seconds that each seat gets for a decision, or 0 for no limit."""
        self._left: dict[tuple[int, int], float] = {}
        """The seconds that were left at `_since`, by seat and prompt id."""
        self._since: float | None = None
        """The time at which the clock was set, or None while it is stopped."""

    def set(self, prompts: Mapping[int, int], now: float, *, running: bool) -> bool:
        """Time these prompts, given as ids by seat. Return whether that changes anything."""
        timed = [decision for decision in prompts.items() if self.allowed[decision[0]]]
        if self._left.keys() == set(timed) and running == (self._since is not None):
            return False
        left = self._left_at(now)
        self._left = {decision: left.get(decision, self.allowed[decision[0]]) for decision in timed}
        self._since = now if running else None
        return True

    def next_expiry(self, now: float) -> tuple[float, int] | None:
        """Return the seconds until a seat's time runs out, and that seat."""
        if self._since is None:
            return None
        return min(((left, seat) for (seat, _), left in self._left_at(now).items()), default=None)

    def countdown(self, now: float) -> Countdown:
        shown = {seat: round(max(0.0, left), 1) for (seat, _), left in self._left_at(now).items()}
        return Countdown(tuple(map(shown.get, range(len(self.allowed)))))

    def _left_at(self, now: float) -> dict[tuple[int, int], float]:
        used = 0.0 if self._since is None else now - self._since
        return {decision: left - used for decision, left in self._left.items()}
