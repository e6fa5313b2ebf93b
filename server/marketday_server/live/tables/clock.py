"""A table's clock: the seconds that each seat has left for its open decision."""

from collections.abc import Mapping, Sequence

from marketday_protocol.notices import Countdown


class Clock:
    """Only counts. Its methods take the time from the caller, who also acts when it runs out."""

    def __init__(self, allowed: Sequence[float]) -> None:
        self.allowed = allowed
        """By seat, the seconds for a decision; 0 for no limit."""
        self._left: dict[tuple[int, int], float] = {}
        """By seat and prompt id, the seconds that were left at `_since`."""
        self._since: float | None = None
        """None while the clock is stopped."""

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
        """The seconds until a seat's time runs out, and that seat."""
        if self._since is None:
            return None
        return min(((left, seat) for (seat, _), left in self._left_at(now).items()), default=None)

    def countdown(self, now: float) -> Countdown:
        shown = {seat: round(max(0.0, left), 1) for (seat, _), left in self._left_at(now).items()}
        return Countdown(tuple(map(shown.get, range(len(self.allowed)))))

    def _left_at(self, now: float) -> dict[tuple[int, int], float]:
        used = 0.0 if self._since is None else now - self._since
        return {decision: left - used for decision, left in self._left.items()}
