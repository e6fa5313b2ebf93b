"""A table's clock, counted down here between the server's notices."""

from collections.abc import Sequence
from time import monotonic

from attrs import frozen


@frozen
class TimeLeft:
    """A table's clock, counted down here between the server's notices."""

    seconds: tuple[float | None, ...] = ()
    """By seat, what was left at `since`. Empty at a table with no clock."""
    since: float | None = None
    """On the monotonic clock. None while the clock stands still."""

    def left(self) -> tuple[float | None, ...]:
        passed = 0 if self.since is None else monotonic() - self.since
        return tuple(None if had is None else max(0, had - passed) for had in self.seconds)

    def left_for(self, seat: int | None) -> float | None:
        return self.left()[seat] if seat is not None and seat < len(self.seconds) else None

    def updated(self, seconds: Sequence[float | None] | None, *, running: bool) -> "TimeLeft":
        """Return the clock started or stopped, with the server's new figures if there are any."""
        if seconds is None and (not self.seconds or running == (self.since is not None)):
            return self
        now = monotonic() if running else None
        return TimeLeft(self.left() if seconds is None else tuple(seconds), now)
