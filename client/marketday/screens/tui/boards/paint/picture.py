"""Widgets that show a canvas."""

from collections.abc import Callable
from pathlib import Path

from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from marketday.screens.tui.boards.paint.canvas import Canvas


class Picture(Widget):
    """Paints when it is next shown after a change, so changes that nobody sees cost nothing."""

    DEFAULT_CSS = Path(__file__).with_suffix(".tcss").read_text(encoding="utf-8")
    SCOPED_CSS = False
    ALLOW_SELECT = False
    _painted: tuple[Size, Canvas] | None = None

    @property
    def canvas(self) -> Canvas:
        if self._painted is None or self._painted[0] != self.size:
            self._painted = self.size, self._paint(self.size, colour=not self.app.no_color)
        return self._painted[1]

    def repaint(self) -> None:
        self._painted = None
        self.refresh()

    def next_frame(self) -> None:
        """Paint now and send only the rows that changed, which a slow terminal is glad of."""
        if self._painted is None or self._painted[0] != self.size:
            self.repaint()
            return
        before, self._painted = self._painted[1], None
        if rows := self.canvas.rows_unlike(before):
            self.refresh(*(Region(0, y, self.size.width, 1) for y in rows))

    def render_line(self, y: int) -> Strip:
        return self.canvas.strip(y, dark=self.app.current_theme.dark)

    def _paint(self, size: Size, *, colour: bool) -> Canvas:
        raise NotImplementedError


class Sheet(Picture):
    """A picture that is as tall as its width needs."""

    def __init__(self, draw: Callable[[int, bool], Canvas]) -> None:
        """`draw` is given the width, and whether there is colour."""
        super().__init__()
        self._draw = draw

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._draw(width, True).area.height

    def _paint(self, size: Size, *, colour: bool) -> Canvas:
        return self._draw(size.width, colour)
