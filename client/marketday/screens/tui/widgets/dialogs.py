"""Boxes that open over a screen. Escape, or a click beside one, closes it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from attrs import evolve
from textual import events, getters
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from marketday.language import _, error_text
from marketday.presenter.forms import Question, confirmation
from marketday.screens.tui.widgets.bars import paragraph, text
from marketday.screens.tui.widgets.base_app import BaseApp
from marketday.screens.tui.widgets.menu import Menu, Row
from marketday_protocol.errors import MarketDayError
from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import clean, tidy


class TextField(Input):
    """A line to type in. Its cursor is still, so that a waiting client draws nothing."""

    def on_mount(self) -> None:
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        # A paste can hold anything, and may be longer than there is room for.
        room = self.max_length - len(self.value) + abs(end - start) if self.max_length else None
        super().replace(clean(text)[:room], start, end)


class Dialog(ModalScreen[str]):
    """A box whose result is the player's answer, or None if they gave none."""

    ALLOW_SELECT = False
    BINDINGS = [("escape", "close")]
    app = getters.app(BaseApp)

    def __init__(self, heading: str, words: str = "") -> None:
        super().__init__()
        self._heading, self._words = heading, words

    def compose(self) -> ComposeResult:
        with Vertical(id="box"):
            if self._words:
                with VerticalScroll(id="words", can_focus=False):
                    yield Static(paragraph(self._words))
            yield from self.contents()

    def contents(self) -> Iterable[Widget]:
        return ()

    def on_mount(self) -> None:
        self.set_heading(self._heading)

    def set_heading(self, heading: str) -> None:
        box = self.query_one("#box")
        box.border_title = text(heading)
        box.border_subtitle = text(self.keys_line())

    def keys_line(self) -> str:
        return "Esc " + _("back")

    def on_click(self, click: events.Click) -> None:
        box = self.query_one("#box").region
        if not box.contains_point(click.screen_offset) or click.screen_y == box.bottom - 1:
            self.action_close()

    def action_close(self, answer: str | None = None) -> None:
        if self.is_active:  # A second Enter may already be on its way.
            self.dismiss(answer)


class Waiting(Dialog):
    """A dialog that says what is being done. Closing it gives that up."""

    def __init__(self, words: str, give_up: Callable[[], object]) -> None:
        super().__init__(_("One moment"), words)
        self._give_up = give_up

    def action_close(self, answer: str | None = None) -> None:
        self._give_up()


class Choose(Dialog):
    """A dialog that closes with the id of the chosen row, and then does what that row does."""

    def __init__(self, heading: str, rows: Sequence[Row], words: str = "") -> None:
        super().__init__(heading, words)
        self._rows = rows

    def contents(self) -> Iterable[Widget]:
        yield Menu([evolve(row, act=partial(self._chosen, row)) for row in self._rows])

    def _chosen(self, row: Row) -> None:
        if self.is_active:
            self.action_close(row.id)
            if row.act:
                row.act()


def question_dialog(question: Question, **acts: Callable[[], object]) -> Choose:
    """Return a presenter's question as a dialog. `acts` say what to do for a choice, by its id."""
    rows = [Row(c.id, c.label, acts.get(c.id), detail=c.detail) for c in question.choices]
    return Choose(question.title, rows, question.text)


def confirm(deed: str, words: str, then: Callable[[], object]) -> Choose:
    return question_dialog(confirmation(deed, words), yes=then)


def notice(heading: str, words: str) -> Choose:
    return Choose(heading, [Row("ok", _("OK"))], words)


def explained(error: MarketDayError) -> str:
    """Return an error in the player's language. One with several lines keeps them."""
    return str(error) if "\n" in str(error) else error_text(error)


class FormDialog(Dialog):
    """A dialog that stays open while its rows are changed, and explains the current one."""

    def rows(self) -> Sequence[Row]:
        raise NotImplementedError

    def contents(self) -> Iterable[Widget]:
        yield Menu(self.rows())
        yield Static(id="help")

    def redraw(self) -> None:
        self.query_one(Menu).show(self.rows())

    def on_menu_moved(self, moved: Menu.Moved) -> None:
        self.query_one("#help", Static).update(text(moved.row.help))


class Ask(Dialog):
    """A dialog that asks for a line. If `accept` raises MarketDayError, it says why and stays."""

    def __init__(
        self, heading: str, words: str, field: TextField, accept: Callable[[str], object] = str
    ) -> None:
        super().__init__(heading, words)
        self._field, self._accept = field, accept

    def contents(self) -> Iterable[Widget]:
        yield self._field
        yield Static(id="mistake")

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        submitted.stop()
        try:
            self._accept(submitted.value)
        except MarketDayError as error:
            self.query_one("#mistake", Static).update(paragraph(explained(error)))
        else:
            self.action_close(submitted.value)


def name_dialog(name: str, then: Callable[[str], object] = str) -> Ask:
    def accept(typed: str) -> None:
        if not tidy(typed):
            raise MarketDayError(_("Type a name first."))
        then(tidy(typed))

    field = TextField(tidy(name), max_length=NAME_LENGTH)
    return Ask(_("Your name"), _("What shall the others call you?"), field, accept)


class ScrollDialog(Dialog):
    """A dialog with something long to scroll through."""

    BINDINGS = [("enter,q,l,question_mark", "close")]

    def __init__(self, heading: str, *parts: Widget, from_end: bool = False) -> None:
        super().__init__(heading)
        self._parts, self._from_end = parts, from_end

    def contents(self) -> Iterable[Widget]:
        yield VerticalScroll(*self._parts, id="pages")

    def on_mount(self) -> None:
        if self._from_end:
            self.query_one("#pages").scroll_end(animate=False)

    def keys_line(self) -> str:
        return "↑↓ " + _("scroll") + " · " + super().keys_line()
