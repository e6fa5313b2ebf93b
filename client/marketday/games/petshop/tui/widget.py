"""The Pet Shop's keys and clicks."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from attrs import evolve
from textual.events import MouseDown
from textual.geometry import Region
from textual.widget import Widget

from marketday.games.petshop.tui import guidance, timing
from marketday.games.petshop.tui.layout import Layout
from marketday.games.petshop.tui.price_list import Shelves
from marketday.games.petshop.tui.sheet import draw_sheet
from marketday.games.petshop.tui.shop import Arranging, ShopField, fields_of, tile_in
from marketday.games.petshop.tui.table import Pointer, draw_table, shows_prices
from marketday.screens.tui.boards.board import Board
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.picture import Sheet
from marketday_protocol.games.petshop import Buy, Done, PetShopView, Rearrange, Sell
from marketday_protocol.model import Event, Move, Pass, Prompt

_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_SHORTCUTS = {"d": Done(), "s": Sell(), "x": Pass()}


class PetShopBoard(Board[PetShopView]):
    guidance = guidance
    _pointer: Pointer = Pointer()
    _pressed_on: Hashable = None
    """What was under the mouse when its button went down."""

    @classmethod
    def score_sheet(
        cls, view: PetShopView, names: Sequence[str], events: Sequence[Event]
    ) -> Widget:
        return Sheet(partial(draw_sheet, view, names, events))

    def _draw(self, canvas: Canvas, area: Region) -> None:
        draw_table(canvas, self.scene, area, self._pointer)

    def _beat(self, event: Event, step: Sequence[Event]) -> float:
        return timing.beat(event, step)

    def _after(self, event: Event, outcome: PetShopView) -> PetShopView:
        return timing.after(self.view, event, outcome)

    def _prompted(self, prompt: Prompt) -> None:
        """Each round's buying starts on Done, so that a stray Enter buys nothing."""
        if not prompt.allows(Done()):
            self._point_at(answer=prompt.legal[0], tile=None, browsing=False)
        elif len(prompt.legal) == 1 or not self.scene.outcome.bought[self.view.me]:
            self._point_at(tile=None, browsing=False)
            self._guard.aimed = False

    def _aim_at(self, move: Move) -> None:
        tile = self.view.pack.places[move.tile] if isinstance(move, Buy) else None
        self._pointer = Pointer(tile, answer=move)

    def _point_at(self, **changes: Any) -> None:
        self._pointer = evolve(self._pointer, **changes)

    # Keys

    def _press(self, key: str) -> bool:
        view, pointer = self.view, self._pointer
        if view.result or (view.seat is None and key not in ("b", "escape")):
            return False
        if key == "escape" and (pointer.arranging or pointer.browsing):
            self._point_at(arranging=None, browsing=False)
        elif key == "r":
            self._point_at(arranging=None if pointer.arranging else Arranging(), browsing=False)
        elif key == "b" and (view.stage == "customers" or pointer.browsing):
            self._point_at(
                browsing=not pointer.browsing, tile=None if view.seat is None else 0, arranging=None
            )
        elif key in _SHORTCUTS:
            self._choose(_SHORTCUTS[key])
        elif key in _ARROWS:
            self._step(*_ARROWS[key])
        elif key == "enter":
            self._enter()
        else:
            return False
        return True

    def _step(self, across: int, down: int) -> None:
        pointer, layout = self._pointer, Layout.of(self._area, self.view)
        if arranging := pointer.arranging:
            rows = fields_of(self.scene, layout, self.view.me).rows
            field = arranging.cursor + across * rows + down
            if 0 <= field < self.view.pack.fields:
                self._point_at(arranging=evolve(arranging, cursor=field))
        elif shows_prices(self.scene, pointer):
            count = len(self.view.pack.tiles)
            rows = Shelves.on(layout.felt, count, 0).rows
            self._point_at(tile=_next_index(pointer.tile, across, down, rows, count))
            self._guard.aimed = True
        elif self.scene.allows(other := Pass() if pointer.answer == Sell() else Sell()):
            self._point_at(answer=other)
            self._guard.aimed = True

    def _enter(self) -> None:
        pointer = self._pointer
        if pointer.arranging:
            self._lift_or_put_down(pointer.arranging)
        elif pointer.browsing:
            self._point_at(browsing=False)
        elif not self.scene.allows(Done()):
            self._choose(pointer.answer or Pass())
        elif pointer.tile is None:
            self._choose(Done())
        else:
            self._choose(Buy(self.view.pack.tiles[pointer.tile].id), spends=True)

    def _lift_or_put_down(self, arranging: Arranging) -> None:
        view, field, lifted = self.view, arranging.cursor, arranging.lifted
        if lifted is None or not tile_in(view, view.me, lifted):
            self._point_at(
                arranging=Arranging(field, field if tile_in(view, view.me, field) else None)
            )
            return
        self._point_at(arranging=Arranging(field))
        if field != lifted:
            self.post_message(self.MoveChosen(Rearrange(lifted, field), None))

    # The mouse

    def on_mouse_down(self, event: MouseDown) -> None:
        self._pressed_on = self.canvas.target_at(event.offset)

    def _point(self, target: Hashable) -> None:
        if self.view.result:
            return
        if isinstance(target, ShopField):
            self._click_field(target.number)
            return
        self._point_at(arranging=None)
        if isinstance(target, Buy) and self.view.pack.places[target.tile] != self._pointer.tile:
            self._point_at(tile=self.view.pack.places[target.tile])
            self._guard.aimed = True
        elif isinstance(target, Move):
            self._choose(target, spends=isinstance(target, Buy))

    def _click_field(self, field: int) -> None:
        """A click lifts a tile and the next puts it down. A drag does both."""
        arranging, start = self._pointer.arranging, self._pressed_on
        lifted = arranging.lifted if arranging else None
        if isinstance(start, ShopField) and start.number != field:
            lifted = start.number
        self._lift_or_put_down(Arranging(field, lifted))
        if self._pointer.arranging == Arranging(field):
            self._point_at(arranging=None)


def _next_index(index: int | None, across: int, down: int, rows: int, count: int) -> int | None:
    """The Done button, None, stands above every column, and between the last tile and the first."""
    if index is None:
        return 0 if across + down > 0 else count - 1
    if across:
        column = (index // rows + across) % ((count - 1) // rows + 1)
        return min(column * rows + index % rows, count - 1)
    if (down < 0 and index % rows == 0) or index + down == count:
        return None
    return index + down
