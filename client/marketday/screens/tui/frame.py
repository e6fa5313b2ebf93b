"""The frame round a board, at a table and in a replay: the log, the chat and the help page."""

from collections.abc import Mapping, Sequence

from textual import events
from textual.containers import Container
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from marketday.language import _
from marketday.presenter.description import description_of
from marketday.presenter.table.messages import Message
from marketday.screens.tui.widgets.bars import NOTHING, Key, TextBar, text
from marketday.screens.tui.widgets.dialogs import ScrollDialog
from marketday.screens.tui.widgets.theme import seat_style
from marketday_protocol.model import Pack, Scalar
from marketday_protocol.text import clean

_HOLD = 6.0
"""The seconds for which each row of an announcement stays up."""
_LINES_A_PART = 200
_KEY_WIDTH = 12
_BEST_BOARD, _STRIP = 36, 5
"""The rows from which a board draws its largest pieces, and the rows of a log beneath it."""


def help_page(
    pack: Pack, options: Mapping[str, Scalar] | None = None, keys: Sequence[Key] = ()
) -> ScrollDialog:
    """Return a dialog with a game's rules, after a list of `keys` if there are any."""
    game = description_of(pack.tag.name, pack)
    parts = [Static(text(game.summary, "italic"))]
    if keys:
        parts.append(Static(text(_("Keys")), classes="heading"))
    for key in keys:
        cap = text(key.key, "bold").truncate(max(_KEY_WIDTH, len(key.key) + 1), pad=True)
        parts.append(Static(cap + text(key.does[:1].upper() + key.does[1:])))
    for section in game.rules(pack, options):
        parts.append(Static(text(section.heading), classes="heading"))
        parts += [Static(text(words), classes="paragraph") for words in section.paragraphs]
    return ScrollDialog(game.title, *parts)


def styled(message: Message, names: Sequence[str]) -> Content:
    """Return a message as a line, with the name of the player behind it in their colour."""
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
    """A panel with the last of some lines, as many as fit."""

    def __init__(self, lines: Sequence[Content], title: str, *, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self._lines = lines
        self.border_title = text(title)

    def render(self) -> Content:
        width, height = self.size
        rows = [row for line in self._lines[-height:] for row in line.wrap(max(2, width))]
        return Content("\n").join(rows[-height:])


class LatestLine(TextBar):
    """A line with the last announcement for a while, else an open question or the latest event."""

    def __init__(self) -> None:
        super().__init__(id="latest")
        self._latest = NOTHING
        self._question: tuple[Content, Content] | None = None
        self._holding: Timer | None = None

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
        """Show a line for a while. `whole` gives it the rows that it needs, and time for each."""
        self.release()
        rows = len(line.wrap(max(2, self.size.width))) if whole else 1
        self._holding = self.set_timer(_HOLD * rows, self.release)
        self.set_class(whole, "-whole").show(line)

    def release(self) -> None:
        if self._holding:
            self._holding.stop()
        self._holding = None
        self.remove_class("-whole").show(*self._question or (self._latest,))


class BoardArea(Container):
    """A wide window has `aside` beside the board, and a very tall one has it underneath."""

    def __init__(self, board: Widget, *aside: Widget) -> None:
        super().__init__(board, Container(*aside, id="aside"))

    def on_resize(self, resize: events.Resize) -> None:
        self.set_class(resize.size.height >= _BEST_BOARD + _STRIP, "-deep")
