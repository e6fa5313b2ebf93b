"""What every game's board does for the screen that holds it. A board knows no network."""

from asyncio import sleep
from collections.abc import Hashable, Sequence
from time import monotonic
from typing import Any, Generic, Protocol, TypeVar

from attrs import evolve
from textual import events as textual_events
from textual.geometry import Region, Size
from textual.message import Message
from textual.widget import Widget

from marketday.language import _
from marketday.presenter.description import Table, description_of
from marketday.screens.tui.boards.key_guard import KeyGuard
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import fit
from marketday.screens.tui.boards.paint.motion import centre_in
from marketday.screens.tui.boards.paint.picture import Picture
from marketday.screens.tui.boards.paint.scene import Act, Scene
from marketday.screens.tui.widgets.bars import Key
from marketday_protocol.model import Event, Move, Prompt, View
from marketday_protocol.notices import Occupant
from marketday_protocol.text import clean

V = TypeVar("V", bound=View)
_FRAME = 1 / 30
_SMALLEST, _LARGEST = Size(66, 17), Size(168, 46)


class Guidance(Protocol):
    """A board's `guidance` module."""

    def instruction(self, scene: Scene[Any], pointer: Any, waiting: str) -> str:
        """It is `waiting` while the player has nothing to decide."""

    def keys(self, scene: Scene[Any], pointer: Any) -> Sequence[Key]:
        """Those that do something now, for the key bar, the most useful first."""

    def all_keys(self) -> Sequence[Key]:
        """For the help page."""


class Board(Picture, Generic[V], can_focus=True):
    """A game's table. It fills the room it is given, 80x20 or more, and wants the focus.

    Every method may be called before the board is mounted. It takes keys only when it has a
    use for them, and none of the screen's own: ? h c v a f p m l q. Escape it takes only to
    close something that it has open.
    """

    guidance: Guidance
    _pointer: Any
    """What is highlighted."""

    class MoveChosen(Message):
        """The player chose `move` for the prompt with this id; None if it needs no prompt."""

        def __init__(self, move: Move, prompt: int | None) -> None:
            super().__init__()
            self.move = move
            self.prompt = prompt

    class GuidanceChanged(Message):
        """`instruction` or `keys` has changed."""

    def __init__(self, view: V, names: Sequence[str], events: Sequence[Event] = ()) -> None:
        """`names` are by seat, and `events` are all that led to `view`."""
        super().__init__()
        self.scene = Scene(view, [clean(name) for name in names], tuple(events))
        self._guard = KeyGuard()
        self._answered: Prompt | None = None
        self._last_guidance: object = None
        self._landing: Scene[V] | None = None
        """Where the step that is being acted out will end."""

    # What the screen tells the board

    def jump_to(self, view: V, events: Sequence[Event]) -> None:
        """Show `view` at once, after joining, a broken link or a leap in a replay."""
        self._landing = self._answered = None
        self._show(view=view, history=tuple(events), act=None)

    def duration(self, events: Sequence[Event]) -> float:
        """The seconds that a step with these events takes when nothing hurries it."""
        return sum(self._beat(event, events) for event in events)

    async def play_step(self, events: Sequence[Event], view: V, seconds: float) -> None:
        """Act out one step in at most `seconds`; 0 is at once. Cancelled, it lands on `view`."""
        self._land()
        history = (*self.scene.history, *events)
        landing = self._landing = evolve(self.scene, view=view, history=history)
        try:
            if seconds > 0 and (natural := self.duration(events)):
                await self._act_out(events, view, min(1, seconds / natural))
        finally:
            # A cancelled task ends a little later, when the board may already have moved on.
            if self._landing is landing:
                self._land()

    def offer(self, prompt: Prompt | None) -> None:
        """Let the player answer `prompt`. One that is already open, or answered, stays so."""
        if prompt == self.scene.prompt or (prompt and prompt == self._answered):
            return
        if self.scene.prompt:  # Someone else answered it, so what was aimed at is gone.
            self._guard.aimed = False
        if prompt:
            self._guard.offered(monotonic())
            self._prompted(prompt)
        self._show(prompt=prompt)

    def reopen(self) -> None:
        """The chosen move was refused or lost: let the player answer the same prompt again."""
        prompt, self._answered = self._answered, None
        if prompt and self.scene.prompt is None:
            self.offer(prompt)

    def suggest(self, move: Move) -> None:
        """Put the highlight on a hinted move."""
        if self.scene.allows(move):
            self._aim_at(move)
            self._guard.aimed = True
            self._show()

    def show_seats(
        self,
        names: Sequence[str],
        occupants: Sequence[Occupant | None],
        seconds: Sequence[float | None] = (),
    ) -> None:
        """By seat, who is there and the time left. Tell it every second: it does not count."""
        now = {
            "names": [*map(clean, names)],
            "occupants": tuple(occupants),
            "clock": tuple(seconds),
        }
        if any(getattr(self.scene, field) != value for field, value in now.items()):
            self._show(**now)

    # What the screen asks of it

    @property
    def view(self) -> V:
        return self.scene.view

    @property
    def instruction(self) -> str:
        """Whose turn it is and what to do. Plain text with players' names in it, never markup."""
        names = tuple(fit(name, 16) for name in self.scene.names)
        waiting = (
            description_of(self.view.tag.name).describe(Table(self.view, names)).status
            if self.view.to_move
            else ""
        )
        return self.guidance.instruction(self.scene, self._pointer, waiting)

    @property
    def keys(self) -> Sequence[Key]:
        return self.guidance.keys(self.scene, self._pointer)

    @classmethod
    def score_sheet(cls, view: V, names: Sequence[str], events: Sequence[Event]) -> Widget:
        """The game's score sheet. It is as tall as its width needs: put it in a scrolling box."""
        raise NotImplementedError

    # What each game adds

    def _draw(self, canvas: Canvas, area: Region) -> None:
        raise NotImplementedError

    def _beat(self, event: Event, step: Sequence[Event]) -> float:
        """The seconds that one event of a step takes."""
        raise NotImplementedError

    def _after(self, event: Event, outcome: V) -> V:
        """The table as it is shown between this event and the next of the same step."""
        raise NotImplementedError

    def _prompted(self, prompt: Prompt) -> None:
        """Put the highlight where it starts."""
        raise NotImplementedError

    def _aim_at(self, move: Move) -> None:
        raise NotImplementedError

    def _press(self, key: str) -> bool:
        """Returns whether the board had a use for the key."""
        raise NotImplementedError

    def _point(self, target: Hashable) -> None:
        """Act on a click on something that was marked on the canvas."""
        raise NotImplementedError

    # What they share

    def on_key(self, event: textual_events.Key) -> None:
        self._guard.pressed(event.time)
        if _has_room(self.size) and self._press("enter" if event.key == "space" else event.key):
            event.stop()
            event.prevent_default()
            self._show()

    def on_click(self, event: textual_events.Click) -> None:
        self._guard.pressed(event.time)
        if (target := self.canvas.target_at(event.offset)) is not None:
            self._point(target)
            self._show()

    def _choose(self, move: Move, *, spends: bool = False) -> None:
        """Answer the prompt, if the move is legal and the latest press was meant for it."""
        prompt = self.scene.prompt
        if prompt is None or not prompt.allows(move):
            return
        forced = len(prompt.legal) == 1
        if self._guard.may_spend() if spends else forced or self._guard.may_choose():
            self._guard.moved()
            self._answered = prompt
            self._show(prompt=None)
            self.post_message(self.MoveChosen(move, prompt.id))

    @property
    def _area(self) -> Region:
        """The part of the board that is drawn on."""
        width, height = map(max, _SMALLEST, map(min, _LARGEST, self.size))
        return centre_in(self.size.region, width, height)

    def _show(self, **changes: Any) -> None:
        self.scene = evolve(self.scene, **changes)
        if self.scene.act:
            self.next_frame()
        else:
            self.repaint()
        if (guidance := (self.instruction, self.keys)) != self._last_guidance:
            self._last_guidance = guidance
            self.post_message(self.GuidanceChanged())

    async def _act_out(self, events: Sequence[Event], outcome: V, haste: float) -> None:
        landing, start = self._landing, monotonic()
        for event in events:
            length = self._beat(event, events) * haste
            while (left := start + length - monotonic()) > 0:
                # A frame shows where things are at its end, so the very first one has moved.
                progress = 1 - max(left - _FRAME, 0) / length
                self._show(act=Act(event, progress, events, outcome))
                await sleep(min(_FRAME, left))
                if self._landing is not landing:
                    return
            start += length
            self._show(view=self._after(event, outcome), history=(*self.scene.history, event))

    def _land(self) -> None:
        if landing := self._landing:
            self._landing = None
            self._show(view=landing.view, history=landing.history, act=None)

    def _paint(self, size: Size, *, colour: bool) -> Canvas:
        canvas = Canvas(*size, colour=colour)
        if _has_room(size):
            self._draw(canvas, self._area)
        else:
            canvas.centred(canvas.area, size.height // 2, _("Make the window larger."), "gold")
        return canvas


def _has_room(size: Size) -> bool:
    return size.width >= _SMALLEST.width and size.height >= _SMALLEST.height
