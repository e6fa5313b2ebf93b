"""The QR code that phones scan to reach a table."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from marketday.language import _
from marketday.presenter.joining.qr import qr_lines
from marketday.screens.tui.widgets.bars import text
from marketday.screens.tui.widgets.dialogs import Dialog


class QrCode(Widget):
    """Black on white in every theme, since not every phone reads it the other way round."""

    def __init__(self, link: str) -> None:
        super().__init__()
        self.lines = qr_lines(link)

    def render(self) -> Content:
        margin = " " * ((self.size.width - len(self.lines[0])) // 2)
        rows = (Content.assemble(margin, (line, "#000000 on #ffffff")) for line in self.lines)
        return Content("\n").join(rows)


class QrDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,p,q", "close")]

    def __init__(self, link: str) -> None:
        super().__init__(_("Scan this with a phone"))
        self._link = link

    def contents(self) -> Iterable[Widget]:
        yield QrCode(self._link)
        yield Static(text(self._link), id="link")
