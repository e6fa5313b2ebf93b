"""The expert's analysis of a game: why it would make a move, and its review afterwards."""

from attrs import field, frozen

from marketday_protocol.model import Move

PLAYOUTS_WON, PLAYOUTS_LED = "playouts_won", "playouts_led"
"""The reasons of a game that is analysed by playouts. Both have the numbers `won` and `tried`.

The second is for playouts that were cut short, where being in the lead counts as a win.
"""


@frozen
class Reason:
    """The reason why a move is good, for a client to put into words.

    Each game's `REASONS` lists its codes and their numbers. A later release may add codes and
    numbers: show the move without a reason if the code is unknown.
    """

    code: str
    numbers: dict[str, int] = field(factory=dict, hash=False)
    items: tuple[str, ...] = ()
    """The ids of the things in the pack that it speaks of, such as tiles."""


@frozen
class Advice:
    """The expert's move. It has no reason if it was the only legal one."""

    move: Move
    reason: Reason | None


@frozen
class Mistake:
    line: int
    """The number of the move's line in the record, from 1."""
    step: int
    """The move's number from 1, so it leads from `Review.chances[step - 1]` to `[step]`."""
    round: int
    played: Move
    better: Move
    loss: float
    """The chance to win that the move gave up, from 0 to 1."""
    reason: Reason
    """The reason why `better` was better."""


@frozen
class SeatReview:
    name: str
    loss: float
    """The sum of the losses of all the seat's mistakes, which can exceed 1."""
    luck: float
    """The chance to win that the cards gave the seat, or took away if negative."""
    mistakes: tuple[Mistake, ...]
    """The seat's three costliest mistakes at most, the worst first."""


@frozen
class Review:
    seats: tuple[SeatReview, ...]
    chances: tuple[tuple[float, ...], ...]
    """Each seat's chance to win after the deal, and then after each move of the record."""


@frozen
class Progress:
    """A count of the moves of a record that have been reviewed."""

    done: int
    total: int
