"""The Auction's keys and clicks."""

from collections.abc import Hashable, Sequence
from functools import partial

from attrs import evolve
from textual.events import MouseScrollDown, MouseScrollUp
from textual.geometry import Region
from textual.widget import Widget

from marketday.games.auction.tui import guidance, timing
from marketday.games.auction.tui.dial import Dial, Notch
from marketday.games.auction.tui.sheet import draw_sheet
from marketday.games.auction.tui.table import Pointer, draw_table
from marketday.screens.tui.boards.board import Board
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.picture import Sheet
from marketday_protocol.games.auction import AuctionView, Bid, Pick
from marketday_protocol.model import Event, Move, Pass, Prompt

_ALL_THE_WAY = 10**6
_FORWARD = {"right": 1, "up": 1, "pageup": 10, "end": _ALL_THE_WAY}
_STEPS = _FORWARD | {"left": -1, "down": -1, "pagedown": -10, "home": -_ALL_THE_WAY}
_SCROLLS = {"up": -1, "down": 1, "pageup": -9, "pagedown": 9}
_DIGITS = {str(digit): digit for digit in range(10)}


class AuctionBoard(Board[AuctionView]):
    guidance = guidance
    _pointer: Pointer = Pointer()

    @classmethod
    def score_sheet(
        cls, view: AuctionView, names: Sequence[str], events: Sequence[Event]
    ) -> Widget:
        return Sheet(partial(draw_sheet, view, names))

    def _draw(self, canvas: Canvas, area: Region) -> None:
        draw_table(canvas, self.scene, area, self._pointer)

    def _beat(self, event: Event, step: Sequence[Event]) -> float:
        return timing.beat(event)

    def _after(self, event: Event, outcome: AuctionView) -> AuctionView:
        return timing.after(self.view, event, outcome)

    def _prompted(self, prompt: Prompt) -> None:
        if isinstance(first := prompt.legal[0], Pick):
            self._pointer = Pointer(product=first.product, sheet=self._pointer.sheet)
        else:
            self._pointer = Pointer(Dial.answering(prompt), sheet=self._pointer.sheet)

    def _aim_at(self, move: Move) -> None:
        if isinstance(move, Pick):
            self._pointer = Pointer(product=move.product)
        elif dial := self._pointer.dial:
            self._pointer = Pointer(dial.at(move.amount if isinstance(move, Bid) else None))

    def _press(self, key: str) -> bool:
        pointer, prompted = self._pointer, self.scene.prompt is not None
        closing = key == "escape" or (key == "enter" and prompted)
        if key == "s" or (pointer.sheet is not None and closing):
            self._pointer = evolve(pointer, sheet=0 if pointer.sheet is None else None)
            self._guard.moved()
        elif pointer.sheet is not None:
            # A spectator's arrows belong to the replay.
            if key not in _SCROLLS or (self.view.seat is None and not key.startswith("page")):
                return False
            self._scroll_sheet(_SCROLLS[key])
        elif not prompted:
            return False
        elif key == "enter":
            self._play(pointer.dial.move if pointer.dial else Pick(pointer.product or 0))
        elif key == "x":
            self._play(Pass())
        elif key in _STEPS:
            self._step(_STEPS[key])
        elif pointer.dial and key in _DIGITS:
            self._turn_dial(pointer.dial.typed(_DIGITS[key]))
        elif pointer.dial and key == "backspace":
            self._turn_dial(pointer.dial.rubbed_out())
        else:
            return False
        return True

    def _point(self, target: Hashable) -> None:
        pointer = self._pointer
        if isinstance(target, Notch) and pointer.dial and target.amount != pointer.dial.amount:
            self._turn_dial(pointer.dial.at(target.amount))
        elif isinstance(target, Notch):
            self._play(Bid(target.amount))
        elif isinstance(target, Pick) and target.product != pointer.product:
            self.suggest(target)
        elif isinstance(target, Move):
            self._play(target)

    def on_mouse_scroll_up(self, event: MouseScrollUp) -> None:
        self._wheel(1)

    def on_mouse_scroll_down(self, event: MouseScrollDown) -> None:
        self._wheel(-1)

    def _wheel(self, steps: int) -> None:
        if self._pointer.sheet is not None:
            self._scroll_sheet(-steps)
        elif self.scene.prompt:
            self._step(steps)
        self._show()

    def _play(self, move: Move) -> None:
        self._choose(move, spends=isinstance(move, Bid))

    def _step(self, steps: int) -> None:
        if dial := self._pointer.dial:
            self._turn_dial(dial.stepped(steps))
        elif self._pointer.product in (hand := self.view.hand(self.view.me)):
            index = max(0, min(hand.index(self._pointer.product) + steps, len(hand) - 1))
            self.suggest(Pick(hand[index]))

    def _turn_dial(self, dial: Dial) -> None:
        self._pointer = Pointer(dial)
        self._guard.aimed = True

    def _scroll_sheet(self, rows: int) -> None:
        area = self._area
        height = draw_sheet(self.view, self.scene.names, area.width, colour=True).area.height
        scrolled = max(0, min((self._pointer.sheet or 0) + rows, height - area.height + 1))
        self._pointer = evolve(self._pointer, sheet=scrolled)
