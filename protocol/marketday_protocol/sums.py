"""The sums that people work out at a table with the option `sums`. They change no game."""

from attrs import frozen

from marketday_protocol.model import Tag
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Request

ADDING_UP = 60
"""The seconds that a tournament allows for a game's last sum, if no player has to wait."""


@frozen
class Sum:
    """A seat's money, as a sum to work out."""

    round: int
    amounts: tuple[int, ...]
    """The amounts to add up. The first is what the seat had, and one that it paid is negative."""
    final: bool = False
    """True if the game's last move set it, so that it adds up the seat's result."""
    right: bool | None = None
    """The verdict on the first answer, or None until that has come."""

    @property
    def answer(self) -> int:
        return sum(self.amounts)


@frozen
class AnswerSum(Request):
    """Answer one's open sum. Only the first answer counts, so it is safe to repeat."""

    tag = Tag(64, "answer_sum")
    round: int
    answer: int | None
    """None asks to be shown, which counts as a wrong answer."""


@frozen
class SumNotice(Notice):
    """The seat's latest sum. It comes before the update that shows its answer, and when marked."""

    tag = Tag(64, "sum")
    sum: Sum
