"""The expert's analysis of a game: why it would make a move, and its review afterwards."""

from typing import Literal

from attrs import field, frozen

from marketday_protocol.model import Move, View

PLAYOUTS_WON, PLAYOUTS_LED = "playouts_won", "playouts_led"
"""The reasons of a game that is analysed by playouts. Both have the numbers `won` and `tried`.

The second is for playouts that were cut short, where being in the lead counts as a win.
In a review they also have `worse`: the number of the same playouts that the worse move won.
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
class Moment:
    """A decision that mattered: the move that was played, beside a better or a worse one."""

    line: int
    """The number of the move's line in the record, from 1."""
    step: int
    """The move's number from 1, so it leads from `Review.chances[step - 1]` to `[step]`."""
    view: View
    """The position, as the seat saw it."""
    played: Move
    other: Move
    verdict: Literal["mistake", "doubtful", "good"]
    """The other move is clearly better, probably better, or clearly worse."""
    margin: float
    """The chance to win that the worse move gives up, from 0 to 1."""
    reason: Reason
    """The reason why the better move is better. Its code is empty if none is known."""


@frozen
class SeatReview:
    judged: int
    """The number of the seat's moves that were judged."""
    loss: float
    """The sum of the margins of all the seat's mistakes, which can exceed 1."""
    mistakes: tuple[Moment, ...]
    """The seat's three costliest mistakes at most, the worst first."""
    moments: tuple[Moment, ...]
    """The few moments that tell the seat's game best, in the order of play."""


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
