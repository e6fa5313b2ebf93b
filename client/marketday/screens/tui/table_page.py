"""The page that the lobby, the table and the results share: a title bar, chat and every action."""

from collections.abc import Iterable, Sequence
from functools import partial

from attrs import evolve
from textual import events
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from marketday.language import _, ngettext
from marketday.presenter.joining.invitation import qr_lines
from marketday.presenter.services import Services
from marketday.presenter.table import menu
from marketday.presenter.table.actions import Action, NotAllowed, action
from marketday.presenter.table.messages import Message
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.state import TableState
from marketday.screens.tui.boards.board import help_keys
from marketday.screens.tui.boards.sheet import SheetDialog
from marketday.screens.tui.forms import PreferencesDialog
from marketday.screens.tui.frame import help_page, log_page, styled
from marketday.screens.tui.widgets.bars import NOTHING, Key, KeyBar, TextBar, badge, text
from marketday.screens.tui.widgets.base_app import Page
from marketday.screens.tui.widgets.dialogs import Choose, Dialog, TextField, confirm, notice
from marketday.screens.tui.widgets.menu import Row, caption
from marketday_protocol.requests import CHAT_LENGTH

_ALWAYS_ON_BAR = ("menu", "rules")


class TablePage(Page):
    """A screen at a table. It composes a TextBar called "title", `chat_field` and a KeyBar."""

    BINDINGS = [("escape", "escape")]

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
            self._open_chat()

    def updated(self, update: TableUpdate) -> None:
        for message in update.messages:
            if message.kind == "chat":
                self.chat.append(styled(message, ()))
                self.query("#chat").refresh()
            if self.is_current:
                self.tell(message)
        self.redraw()

    def tell(self, message: Message) -> None:
        """Show a message that nothing else on this screen shows."""
        if message.kind == "refusal":
            self.notify(message.text, severity="warning", markup=False)

    # Actions

    def on_key(self, key: events.Key) -> None:
        for shortcut in menu.shortcuts(self.state):
            if shortcut.key == key.character:
                key.stop()  # Or the dialog that it opens would get it too.
                self.choose(shortcut)

    def choose(self, chosen: Action) -> None:
        if chosen.off:
            self.tell(Message(chosen.off, "refusal"))
        elif chosen.question:
            go_on = partial(self.choose, evolve(chosen, question=""))
            self.app.push_screen(confirm(chosen.label, chosen.question, go_on))
        elif chosen.sends:
            try:
                self.presenter.perform(chosen)
            except NotAllowed as reason:
                self.tell(Message(str(reason), "refusal"))
            self.redraw()
        elif chosen.kind == "chat":
            self._open_chat()
        elif chosen.kind == "leave":
            self.app.leave(quit=False)
        elif dialog := self.dialog_for(chosen):
            self.app.push_screen(dialog)

    def dialog_for(self, chosen: Action) -> Dialog | None:
        """Return the dialog for an action that only opens something."""
        state = self.state
        match chosen.kind:
            case "sheet" if self.presenter.board.beat:
                return SheetDialog(state.game.pages[int(chosen.target)], self.presenter.board.table)
            case "log":
                return log_page([styled(each, state.names) for each in self.presenter.log])
            case "rules":
                pack = state.pack or self.services.default_pack(state.table.game)
                keys = [Key(a.key, a.label) for a in menu.shortcuts(state) if a.kind != "sheet"]
                keys[:0] = help_keys(state.table.game, self.presenter.board.beat)
                return help_page(pack, state.setup.options, keys)
            case "invite" if link := self.presenter.page_link:
                return QrDialog(link)
            case "invite":
                return notice(chosen.label, _("Phones cannot join this table."))
            case "preferences":
                return PreferencesDialog(at_table=True)
        opened = menu.opened_by(state, chosen.kind)
        return ActionMenu(opened.title, self._menu_rows(opened), opened.text) if opened else None

    def row_for(self, offer: Action) -> Row:
        label = text(offer.label, "$muted") if offer.off else offer.label
        return Row(offer.id, label, partial(self.choose, offer), offer.key, detail=offer.detail)

    def _menu_rows(self, opened: menu.Menu) -> list[Row]:
        """Return a menu's rows. The first is harmless, since a stray Enter may choose it."""
        rows = [Row("back", _("Back to the game") if self.state.view else _("Cancel"))]
        for group in opened.groups:
            rows += [caption(), *[caption(group.text)] * bool(group.text)]
            rows += map(self.row_for, group.actions)
        return rows

    def escape(self) -> None:
        self.choose(action(self.state, "leave"))

    def action_escape(self) -> None:
        if self.has_class("-typing"):
            self._close_chat()
        else:
            self.escape()

    # The bars

    def redraw(self) -> None:
        state, badges = self.state, self.badges()
        code = text("  " + _("table {code}").format(code=state.table.table), "$muted")
        if state.banner:
            badges.insert(0, text(state.banner, "bold $gold"))
        if not state.connected:
            badges.append(badge("○ " + _("reconnecting…"), "$bad"))
        elif not state.solo:
            badges.append(text("● " + _("connected"), "$good"))
        title = text(state.game.title, "bold $gold") + (NOTHING if state.solo else code)
        self.query_one("#title", TextBar).show(title, Content("  ").join(badges))

    def badges(self) -> list[Content]:
        """Return what the title bar shows beside the state of the link."""
        watching = self.state.table.spectators
        words = ngettext("{count} watching", "{count} watching", watching)
        return [text(words.format(count=watching), "$muted")] if watching else []

    def show_keys(self, first: Sequence[Key], last: Sequence[Key] = ()) -> None:
        """Fill the key bar with the actions' keys, between the screen's own."""
        keys = {Key(each.key, each.brief): each.kind for each in menu.key_bar(self.state)}
        pinned = [key for key, kind in keys.items() if kind in _ALWAYS_ON_BAR]
        others = [key for key in dict.fromkeys([*first, *keys, *last]) if key not in pinned]
        self.query_one(KeyBar).show(others, pinned)

    # The chat

    def _open_chat(self) -> None:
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
            self.choose(action(self.state, "chat", submitted.value))
        self._close_chat()

    def _close_chat(self) -> None:
        if self.has_class("-typing"):
            self.set_focus(self._focus_before_chat)
            self.remove_class("-typing")
            self.chat_field.value, self.app.chat_draft = "", None


class ActionMenu(Choose):
    """One of the presenter's menus. The keys that it shows work in it, and `m` closes it."""

    BINDINGS = [("m", "close")]

    def on_key(self, key: events.Key) -> None:
        for row in self._rows:
            if row.value == key.character:
                key.stop()
                self._chosen(row)


class QrCode(Widget):
    """A link as a QR code. It is black on white in every theme, which every phone can read."""

    def __init__(self, link: str) -> None:
        super().__init__()
        self.lines = qr_lines(link)

    def render(self) -> Content:
        margin = " " * ((self.size.width - len(self.lines[0])) // 2)
        rows = (Content.assemble(margin, (line, "#000000 on #ffffff")) for line in self.lines)
        return Content("\n").join(rows)


class QrDialog(Dialog):
    BINDINGS = [("enter,i,q", "close")]

    def __init__(self, link: str) -> None:
        super().__init__(_("Scan this with a phone"))
        self._link = link

    def contents(self) -> Iterable[Widget]:
        yield QrCode(self._link)
        yield Static(text(self._link), id="link")
