"""The game's log, and the line that shows the latest of it."""

from collections.abc import Sequence

from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from marketday.language import _
from marketday.presenter.table.messages import Message
from marketday.screens.tui.widgets.bars import NOTHING, TextBar, text
from marketday.screens.tui.widgets.dialogs import ScrollDialog
from marketday.screens.tui.widgets.theme import seat_style
from marketday_protocol.text import clean

_HOLD = 6.0
_LINES_A_PART = 200


def styled(message: Message, names: Sequence[str]) -> Content:
    """A message as a line, with the name of the player behind it in their colour."""
    colour = f"bold {seat_style(message.seat)}"
    if message.kind == "chat":
        return Content.assemble(
            text(f"{message.speaker}:", colour), " ", text(message.text, "$ink")
        )
    if message.kind == "refusal":
        return text(f"✗ {message.text}", "bold $bad")
    if message.kind != "event":
        return text(message.text, "bold $gold")
    line = text(message.text)
    if message.seat is None or (at := line.plain.find(name := clean(names[message.seat]))) < 0:
        return line
    return line.stylize(colour, at, at + len(name))


def log_page(lines: Sequence[Content]) -> ScrollDialog:
    parts = (
        Static(Content("\n").join(lines[at : at + _LINES_A_PART]))
        for at in range(0, len(lines), _LINES_A_PART)
    )
    return ScrollDialog(_("Log"), *parts, from_end=True)


class LastLines(Widget):
    """The last of some lines, as many as fit."""

    def __init__(self, lines: Sequence[Content], title: str, *, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self._lines = lines
        self.border_title = text(title)

    def render(self) -> Content:
        width, height = self.size
        rows = [row for line in self._lines[-height:] for row in line.wrap(max(2, width))]
        return Content("\n").join(rows[-height:])


class LatestLine(TextBar):
    """What was last said to the player, for a while. Else an open question, or the latest event."""

    def __init__(self) -> None:
        super().__init__(id="latest")
        self._latest = NOTHING
        self._question: tuple[Content, Content] | None = None
        self._holding: Timer | None = None
        self._rows: list[Content] = []

    def report(self, line: Content) -> None:
        self._latest = line
        if not self._holding:
            self.release()

    def ask(self, question: Content, how_to_answer: Content = NOTHING) -> None:
        """Keep a question up, until an empty one takes it down. A new one is shown at once."""
        was, self._question = self._question, (question, how_to_answer) if question else None
        if self._question != was and (how_to_answer or not self._holding):
            self.release()

    def announce(self, line: Content, *, whole: bool = False) -> None:
        """`whole` gives it as many rows as it needs, and time to read each."""
        self.release()
        rows = line.wrap(max(2, self.size.width)) if whole else [line]
        self._holding = self.set_timer(_HOLD * len(rows), self.release)
        self._rows, self.styles.height = rows, len(rows)
        self.show(line)

    def render(self) -> Content:
        return Content("\n").join(self._rows) if len(self._rows) > 1 else super().render()

    def release(self) -> None:
        if self._holding:
            self._holding.stop()
        if len(self._rows) > 1:
            self.styles.height = 1
        self._holding, self._rows = None, []
        self.show(*self._question or (self._latest,))
