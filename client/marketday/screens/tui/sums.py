"""The player's sum, in a dialog that hides the table."""

from collections.abc import Iterable

from textual import events
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from marketday.language import _, number
from marketday.presenter.sums import Heap
from marketday.presenter.table.presenter import TablePresenter
from marketday.screens.tui.widgets.bars import text
from marketday.screens.tui.widgets.dialogs import Dialog


class SumDialog(Dialog):
    """It stays for as long as the presenter has the sum in front. See `TableScreen._show_sum`."""

    DEFAULT_CSS = "SumDialog #turn { margin: 1 1 0 1; }"

    def __init__(self, presenter: TablePresenter) -> None:
        super().__init__(_("Do the sums"))
        self._presenter, self._pad = presenter, presenter.sums

    def contents(self) -> Iterable[Widget]:
        yield VerticalScroll(Static(id="sum"), id="pages")
        yield Static(id="turn")

    def on_mount(self) -> None:
        self.styles.background = self.styles.background.with_alpha(1)
        self.redraw()

    def redraw(self) -> None:
        if not self._pad.in_front:
            super().action_close()
            return
        turn = _("Your turn: Esc goes to the table.") if self._presenter.board.prompt else ""
        self.query_one("#sum", Static).update(Content("\n").join(self._lines()))
        self.query_one("#turn", Static).update(text(turn, "bold $gold"))
        self.set_heading(self._heading)

    def keys_line(self) -> str:
        if not self._pad.is_open:
            return "Enter " + _("go on")
        keys = ["0-9 Enter " + _("check"), "? " + _("show me")]
        return " · ".join(keys + ["Esc " + _("later")] * (not self._pad.holds_result))

    def on_key(self, key: events.Key) -> None:
        pad = self._pad
        if key.character and key.character in "0123456789":
            pad.type(pad.typed + key.character)
        elif key.key == "backspace":
            pad.type(pad.typed[:-1])
        elif key.key == "question_mark":
            pad.answer(None)
        elif key.key == "enter" and not pad.is_open:
            pad.go_on()
        elif key.key == "enter" and pad.typed:
            pad.answer(int(pad.typed))
        else:
            return
        key.stop()
        self.redraw()

    def action_close(self, answer: str | None = None) -> None:
        self._pad.go_on()
        self.redraw()

    def _lines(self) -> Iterable[Content]:
        pad = self._pad
        if not pad.is_open:
            yield text(pad.verdict, "bold $good" if not pad.working else "bold")
            yield from (text(pad.figures), text(""))
            for line in pad.working:
                yield Content(" ").join([text(f"{line.text}:"), *map(_heap, line.heaps)])
            return
        yield from (text(pad.story), text(""), text(pad.question, "bold"), text(""))
        yield text(pad.figures.removesuffix("?"), "bold") + text(f"{pad.typed}_", "bold $gold")


def _heap(heap: Heap) -> Content:
    """Return coins as (2) and notes as [ 10 ], which tells them apart without colour too."""
    one = f"({number(heap.value)})" if heap.is_coin else f"[ {number(heap.value)} ]"
    drawn = " ".join([one] * heap.count) if heap.count <= 3 else f"{heap.count} × {one}"
    return text(drawn, "bold $gold" if heap.is_coin else "bold $good")
