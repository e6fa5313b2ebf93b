"""Which moves the server makes or holds back, and when the next of them is due."""

from collections.abc import Sequence

from marketday_protocol.model import Move
from marketday_server.engine.house_bots import is_slow
from marketday_server.engine.referee import Referee
from marketday_server.live.journal.stored import StoredSeat


class Pacer:
    """Decides which seat moves automatically, and when. Its caller makes the move."""

    def __init__(self, referee: Referee, pace: float, now: float, *, always: bool) -> None:
        self.held: dict[int, Move] = {}
        """The moves that bots have made and that wait for the pace to allow them, by seat."""
        self.thought: dict[int, Move] = {}
        """The moves that slow house bots have chosen, by seat. A seat's owner may yet return."""
        self._referee = referee
        self._pace = pace
        self._always = always
        self._seats: Sequence[StoredSeat] = ()
        self._any_automatic = False
        self._last_seat = -1
        self.last_move_at = now

    @property
    def pace(self) -> float:
        """The seconds between automatic moves. A table with no person usually has no pace."""
        return self._pace if self._always or self._referee.state.public.people else 0.0

    def set_seats(self, seats: Sequence[StoredSeat]) -> None:
        self._seats = seats
        self._slow = [is_slow(seat.bot, self._referee.rules) for seat in seats]
        self._any_automatic = any(seat.bot or seat.stand_in or seat.auto != "off" for seat in seats)

    def is_automatic(self, seat: int) -> bool:
        """Return whether the seat's open decision needs nothing from its client."""
        occupant = self._seats[seat]
        if occupant.bot or occupant.stand_in or occupant.auto == "all" or seat in self.held:
            return True
        return occupant.auto == "forced" and self._is_forced(seat)

    def waiting(self) -> list[int]:
        """Return the seats whose open decision is automatic."""
        if not (self._any_automatic or self.held):
            return []
        return list(filter(self.is_automatic, self._referee.public.to_move))

    def must_think(self, seat: int) -> bool:
        """Return whether a waiting seat's move must first be worked out in another process."""
        chosen = seat in self.held or seat in self.thought
        return self._slow[seat] and not chosen and not self._is_forced(seat)

    def take_turn(self) -> int:
        """Choose the waiting seat that moves now. They take turns, clockwise."""
        ready = [seat for seat in self.waiting() if not self.must_think(seat)]
        self._last_seat = next((seat for seat in ready if seat > self._last_seat), ready[0])
        return self._last_seat

    def _is_forced(self, seat: int) -> bool:
        return len(self._referee.legal(seat)) == 1
