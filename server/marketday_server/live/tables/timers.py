"""The server's time, which stands still while the laptop sleeps or the disk refuses moves."""

import asyncio
import time
from collections.abc import Callable

_TICK = 0.5
_LONGEST_GAP = 2.0
"""Ticks further apart than this mean that the machine was asleep."""
_GRACE = 10.0
"""After waking, time waits this long for the Wi-Fi and the clients to come back."""


class Timers:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.loop = asyncio.get_running_loop()
        self.pending: set[Timer] = set()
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

    def after(self, seconds: float, action: Callable[[], None]) -> "Timer":
        return Timer(self, self.now() + seconds, action)

    def close(self) -> None:
        self._next_tick.cancel()
        for timer in list(self.pending):
            timer.cancel()

    def _tick(self) -> None:
        self.now()
        self._next_tick = self.loop.call_later(_TICK, self._tick)


class Timer:
    __slots__ = ("_action", "_due", "_handle", "_timers")

    def __init__(self, timers: Timers, due: float, action: Callable[[], None]) -> None:
        self._timers, self._due, self._action = timers, due, action
        timers.pending.add(self)
        self._wait(due - timers.now())

    def cancel(self) -> None:
        self._handle.cancel()
        self._timers.pending.discard(self)

    def _wait(self, seconds: float) -> None:
        loop = self._timers.loop
        self._handle: asyncio.Handle = (
            loop.call_later(seconds, self._check) if seconds > 0 else loop.call_soon(self._check)
        )

    def _check(self) -> None:
        left = self._due - self._timers.now()
        if self._timers.held:
            self._wait(max(left, _TICK))
        elif left > 0.002:
            self._wait(left)
        else:
            self.cancel()
            self._action()
