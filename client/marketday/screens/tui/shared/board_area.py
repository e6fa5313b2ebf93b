"""A board with the log and the chat, where there is room to spare for them."""

from textual import events
from textual.containers import Container
from textual.widget import Widget

_BEST_BOARD, _STRIP = 36, 5
"""In rows. The boards draw their largest tiles and cards from this height."""


class BoardArea(Container):
    """A wide window has `aside` beside the board, and a very tall one has it underneath."""

    def __init__(self, board: Widget, *aside: Widget) -> None:
        super().__init__(board, Container(*aside, id="aside"))

    def on_resize(self, resize: events.Resize) -> None:
        self.set_class(resize.size.height >= _BEST_BOARD + _STRIP, "-deep")
