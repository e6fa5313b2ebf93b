"""What the lobby, the table and the results have in common: a title bar, chat, help and actions."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from marketday.language import _, ngettext
from marketday.presenter.services import Services
from marketday.presenter.table import actions, messages
from marketday.presenter.table.actions import Action, NotAllowed
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.state import TableState
from marketday.presenter.table.status import Status
from marketday.screens.tui.shared.help import help_page
from marketday.screens.tui.shared.log import styled
from marketday.screens.tui.widgets.bars import NOTHING, TextBar, badge, text
from marketday.screens.tui.widgets.base_app import Page
from marketday.screens.tui.widgets.dialogs import Choose, TextField
from marketday.screens.tui.widgets.menu import Row
from marketday_protocol.requests import CHAT_LENGTH

_MARKS = {"turn": "▶ ", "trouble": "! ", "calm": ""}


class Leaving(Message):
    """The player wants to get up from the table, and perhaps to `quit` altogether."""

    def __init__(self, *, quit: bool) -> None:
        super().__init__()
        self.quit = quit


class TablePage(Page):
    """A subclass composes a TextBar called "title", and `self.chat_field`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "help"),
        Binding("c", "chat"),
        Binding("q", "leave(True)"),
        Binding("escape", "escape"),
    ]

    def __init__(self, presenter: TablePresenter, services: Services) -> None:
        super().__init__()
        self.presenter, self.services = presenter, services
        self.chat = [styled(each, ()) for each in presenter.log if each.kind == "chat"]
        self.chat_field = TextField(
            placeholder=_("Say something, and press Enter"),
            max_length=CHAT_LENGTH,
            select_on_focus=False,
            compact=True,
            id="say",
        )
        self._focus_before_chat: Widget | None = None

    @property
    def state(self) -> TableState:
        return self.presenter.state

    def on_screen_resume(self) -> None:
        self.redraw()
        if (draft := self.app.chat_draft) is None:
            self._close_chat()
        else:
            # Otherwise the rest of a half-typed message would be taken for moves.
            self.chat_field.value, self.chat_field.cursor_position = draft, len(draft)
            self.action_chat()

    def updated(self, update: TableUpdate) -> None:
        for message in update.messages:
            if message.kind == "chat":
                self.chat.append(styled(message, ()))
                self.query("#chat").refresh()
            if self.is_current:
                self.tell(message)
        self.redraw()

    def tell(self, message: messages.Message) -> None:
        """Show a message that nothing else on this screen shows."""
        if message.kind == "refusal":
            self.notify(message.text, severity="warning", markup=False)

    def perform(self, action: Action, *, confirmed: bool = False) -> None:
        if action.question and not (confirmed or action.off):
            go_on = partial(self.perform, action, confirmed=True)
            rows = [Row("cancel", _("Cancel")), Row("yes", action.label, go_on)]
            self.app.push_screen(Choose(action.label, rows, action.question))
            return
        try:
            self.presenter.perform(action)
        except NotAllowed as reason:
            self.tell(messages.Message(str(reason), "refusal"))
        self.redraw()

    def row_for(self, action: Action, key: str = "") -> Row:
        return Row(
            action.id, action.label, partial(self.perform, action), key, detail=action.detail
        )

    def redraw(self) -> None:
        self.query_one("#title", TextBar).show(self._title(), self._badges())

    def show_status(self, status: Status) -> None:
        line = self.query_one("#status", TextBar)
        line.set_classes(f"-{status.mood}")
        line.show(text(_MARKS[status.mood] + status.text))

    def badges(self) -> list[Content]:
        """What the title bar shows beside the state of the link."""
        watching = self.state.table.spectators
        words = ngettext("{count} watching", "{count} watching", watching)
        return [text(words.format(count=watching), "$muted")] if watching else []

    def escape(self) -> None:
        self.action_leave(False)

    def action_escape(self) -> None:
        if self.has_class("-typing"):
            self._close_chat()
        else:
            self.escape()

    def action_leave(self, quit: bool) -> None:
        self.app.post_message(Leaving(quit=quit))

    def action_help(self) -> None:
        state = self.state
        pack = state.pack or self.services.default_pack(state.table.game)
        self.app.push_screen(help_page(pack, state.setup.options, with_keys=True))

    def action_chat(self) -> None:
        if self.focused is not self.chat_field:
            self._focus_before_chat = self.focused
        self.app.chat_draft = self.chat_field.value
        self.add_class("-typing")
        self.set_focus(self.chat_field)

    def on_input_changed(self, changed: Input.Changed) -> None:
        if self.has_class("-typing"):
            self.app.chat_draft = changed.value

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if submitted.value.strip():
            self.perform(actions.chat(submitted.value))
        self._close_chat()

    def _close_chat(self) -> None:
        if self.has_class("-typing"):
            self.set_focus(self._focus_before_chat)
            self.remove_class("-typing")
            self.chat_field.value, self.app.chat_draft = "", None

    def _title(self) -> Content:
        code = text("  " + _("table {code}").format(code=self.state.table.table), "$muted")
        return text(self.state.game.title, "bold $gold") + (NOTHING if self.state.solo else code)

    def _badges(self) -> Content:
        badges = self.badges()
        if not self.state.connected:
            badges.append(badge("○ " + _("reconnecting…"), "$bad"))
        elif not self.state.solo:
            badges.append(text("● " + _("connected"), "$good"))
        return Content("  ").join(badges)
