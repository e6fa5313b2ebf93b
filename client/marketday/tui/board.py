"""What every game's board does for the screen that holds it. A board knows no network."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Generic, TypeVar, cast

from attrs import frozen
from textual.message import Message
from textual.widget import Widget

from marketday_protocol.notices import Occupant
from marketday_protocol.words import Event, Move, Prompt, View

V = TypeVar("V", bound=View)


@frozen
class Key:
    """A key as the player reads it, such as "←→" and "choose". Both are already translated."""

    key: str
    does: str


class Board(Widget, Generic[V], can_focus=True):
    """A game's table. It fills the room it is given, 80x20 or more, and wants the focus.

    Every method may be called before the board is mounted. It takes keys only when it has a
    use for them, and none of the screen's own: ? h c v a f p m l q and Escape.
    """

    class MoveChosen(Message):
        """The player chose `move` for the prompt with this id; None if it needs no prompt."""

        def __init__(self, move: Move, prompt: int | None) -> None:
            super().__init__()
            self.move = move
            self.prompt = prompt

    class GuidanceChanged(Message):
        """`instruction` or `keys` may have changed."""

    def __init__(self, view: V, names: Sequence[str], events: Sequence[Event] = ()) -> None:
        """`names` are by seat, and `events` are all that led to `view`."""
        super().__init__()
        self.styles.width = self.styles.height = "1fr"
        self.view = view

    def jump_to(self, view: V, events: Sequence[Event]) -> None:
        """Show `view` at once, after joining, a broken link or a leap in a replay."""
        self.view = view

    def duration(self, events: Sequence[Event]) -> float:
        """The seconds that a step with these events takes when nothing hurries it."""
        return 0

    async def play_step(self, events: Sequence[Event], view: V, seconds: float) -> None:
        """Act out one step in at most `seconds`; 0 is at once. Cancelled, it lands on `view`."""
        self.view = view

    def offer(self, prompt: Prompt | None) -> None:
        """Let the player answer `prompt`. One that is already open, or answered, stays so."""

    def reopen(self) -> None:
        """The chosen move was refused or lost: let the player answer the same prompt again."""

    def suggest(self, move: Move) -> None:
        """Put the highlight on a hinted move."""

    def show_occupants(self, occupants: Sequence[Occupant | None]) -> None:
        """Mark who is away, a bot, on auto or stood in for."""

    def show_clock(self, seconds: Sequence[float | None]) -> None:
        """By seat, the time left. The board does not count down: tell it every second."""

    @property
    def instruction(self) -> str:
        """Whose turn it is and what to do. Plain text with players' names in it, never markup."""
        return ""

    @property
    def keys(self) -> Sequence[Key]:
        """The keys that do something now, for the key bar, the most useful first."""
        return ()

    @classmethod
    def all_keys(cls) -> Sequence[Key]:
        """Every key of this board, for the help page."""
        return ()

    @classmethod
    def worth(cls, view: V) -> tuple[int, ...]:
        """By seat, what each player has and owns, for the chart."""
        raise NotImplementedError

    @classmethod
    def score_sheet(cls, view: V, names: Sequence[str], events: Sequence[Event]) -> Widget:
        """The game's score sheet. It is as tall as its width needs: put it in a scrolling box."""
        raise NotImplementedError


def board_for(game: str) -> type[Board[Any]]:
    """A game's board, loaded when it is first wanted."""
    return cast(type[Board[Any]], import_module(f"marketday.games.{game}.board").BOARD)
