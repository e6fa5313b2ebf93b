"""What every game's board does for a page."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from attrs import frozen
from markupsafe import Markup

from marketday.presenter.table.state import TableState
from marketday.screens.web.templating import render
from marketday_protocol.codec import to_json
from marketday_protocol.model import Event, Move, Prompt, View


@frozen
class Moment:
    """Something that stays on the board for a while, though the game has gone on."""

    view: View
    """The table as it was just before."""
    events: tuple[Event, ...]
    seconds: float
    """At the usual pace."""
    sound: str = ""
    caption: str = ""
    """For the status line, in place of the first event's own sentence."""


@frozen
class Scene:
    """All that a board shows at one instant."""

    view: Any
    names: Sequence[str]
    history: Sequence[Event]
    moment: tuple[Event, ...] = ()
    prompt: Prompt | None = None
    """What the player can answer just now."""
    chosen: Move | None = None
    """The move that the main button would make."""
    state: TableState | None = None
    """None in a replay."""
    covered: bool = False
    """Others look at this device too, so the player's own secrets are hidden."""

    @property
    def clockwise(self) -> list[int]:
        """The seats, from the viewer's own."""
        seats: int = self.view.seats
        return [((self.view.seat or 0) + step) % seats for step in range(seats)]

    @property
    def forced(self) -> bool:
        return self.prompt is not None and self.prompt.legal == (self.chosen,)

    def playing(self, move: Move) -> str:
        """The intent that makes this move, and that does nothing once the prompt has passed."""
        assert self.prompt is not None
        return f"play {self.prompt.id} {to_json(move)}"


class Board(ABC):
    """Its template has the macros `board`, `controls`, `move`, `sheet` and `emblem`."""

    template: ClassVar[str]
    ways_out: ClassVar[tuple[Move, ...]]
    """The moves that choose nothing, such as a pass."""

    def draw(self, macro: str, *arguments: Any) -> Markup:
        return render(self.template, macro, self, *arguments)

    @abstractmethod
    def heading(self, scene: Scene) -> str:
        """How far the game has come."""

    @abstractmethod
    def default_move(self, prompt: Prompt) -> Move:
        """The move that costs least, which the main button makes if nothing has been tapped."""

    @abstractmethod
    def moment(self, before: Any, events: Sequence[Event]) -> Moment | None:
        """What of one move's events would be gone from the board before anyone saw it."""

    def other_move(self, scene: Scene) -> Move | None:
        """The move for a small button beside the main one."""
        assert scene.prompt is not None
        usual = self.default_move(scene.prompt)
        return usual if usual != scene.chosen and usual in self.ways_out else None

    def pages(self, state: TableState) -> dict[str, tuple[str, str]]:
        """The macros that the menu offers as dialogs, each with its title and its icon."""
        return {}

    def is_secret(self, prompt: Prompt) -> bool:
        """Whether the others must not see how this prompt is answered."""
        return False
