"""How one game of a competition ended."""

from attrs import Factory, frozen

from marketday_server.arena.competition.schedule import Lineup


@frozen(slots=False)  # With slots, pickling one takes as long as a move.
class GameResult:
    number: int
    """The game's place in the schedule, from 0."""
    lineup: Lineup
    winners: tuple[int, ...]
    """Seats, as in the game's `Result`."""
    totals: tuple[int, ...]
    """By seat, the score that ranks it: the `scores` of the game's `Result`."""
    forfeited: tuple[int, ...] = ()
    """Seats."""
    deal: int = Factory(lambda self: self.number, takes_self=True)
    """The same for games that were played with the same cards."""

    def share(self, seat: int) -> float:
        """The seat's part of the win."""
        return 1 / len(self.winners) if seat in self.winners else 0.0
