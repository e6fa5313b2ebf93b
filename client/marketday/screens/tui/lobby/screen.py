"""A table before its game: who is here, what will be played, and how friends get in."""

from functools import partial
from typing import ClassVar

from attrs import evolve
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from marketday.language import _
from marketday.presenter.joining.invitation import as_typed, is_loopback, join_command
from marketday.presenter.lobby.settings import pack_name
from marketday.presenter.lobby.setup import LobbySetup
from marketday.presenter.table import actions, status
from marketday.screens.tui.lobby.pack_picker import PackPicker
from marketday.screens.tui.lobby.qr_code import QrCode, QrDialog
from marketday.screens.tui.lobby.settings_rows import pack_row, settings_rows
from marketday.screens.tui.shared.log import LastLines
from marketday.screens.tui.shared.table_page import TablePage
from marketday.screens.tui.widgets.bars import Key, KeyBar, TextBar, menu_keys, text
from marketday.screens.tui.widgets.dialogs import Choose
from marketday.screens.tui.widgets.menu import Menu, Row, caption
from marketday.screens.tui.widgets.theme import seat_style
from marketday_protocol.model import Pack
from marketday_protocol.notices import Occupant
from marketday_protocol.requests import AddBot

_ROWS_AROUND_QR = 17
"""The bars, the invitation, the frame of the players, and a chat of one line."""


class LobbyScreen(TablePage):
    AUTO_FOCUS = "#setup"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("p", "qr")]

    def compose(self) -> ComposeResult:
        yield TextBar(id="title")
        with Vertical(id="lobby"):
            yield Static(id="invitation")
            with Horizontal(id="panels"):
                yield Menu(id="setup")
                with Vertical(id="company"):
                    yield Menu(id="players")
                    if link := self.presenter.page_link:
                        yield QrCode(link)
                    yield LastLines(self.chat, _("Chat"), id="chat")
        yield TextBar(id="latest")
        yield self.chat_field
        yield TextBar(id="status")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one("#setup").border_title = text(_("The table"))
        self.query_one("#players").border_title = text(_("Players"))
        keys = [*menu_keys(), Key("c", _("chat")), Key("Esc", _("leave"))]
        if self.presenter.page_link:
            keys.insert(2, Key("p", _("QR code")))
        self.query_one(KeyBar).show(keys, [Key("q", _("quit")), Key("?", _("help"))])
        self.redraw()

    def on_resize(self) -> None:
        self.call_later(self.redraw)

    def on_menu_moved(self, moved: Menu.Moved) -> None:
        help = "" if moved.row.detail else moved.row.help
        self.query_one("#latest", TextBar).show(text(help or status.pack_note(self.state)))

    def redraw(self) -> None:
        super().redraw()
        self.query_one("#invitation", Static).update(self._invitation())
        self.query_one("#setup", Menu).show(self._setup_rows())
        seats = enumerate(self.state.table.seats)
        self.query_one("#players", Menu).show([self._seat_row(*seat) for seat in seats])
        self.show_status(status.status(self.state))
        for code in self.query(QrCode):
            rows = _ROWS_AROUND_QR + len(self.state.names) + len(code.lines)
            fits = rows <= self.size.height and len(code.lines[0]) <= self.size.width * 2 // 5
            code.display = fits and self.state.hosting

    def action_qr(self) -> None:
        if link := self.presenter.page_link:
            self.app.push_screen(QrDialog(link))

    def _invitation(self) -> Content:
        if not self.presenter.urls:
            return Content()
        (url, *others), code = self.presenter.urls, self.state.table.table
        words = _("Friends run marketday and choose table {code}. If they cannot see it:")
        before, _code, after = words.partition("{code}")
        lines = [
            Content.assemble(before, text(code, "bold $gold"), after),
            text(join_command(url, code), "bold"),
        ]
        if link := self.presenter.page_link:
            before, _link, after = _("Phones open {link}").partition("{link}")
            lines.append(Content.assemble(before, text(link, "bold"), after))
        if spare := [as_typed(url) for url in others if not is_loopback(url)]:
            lines.append(text(_("Other addresses: {list}").format(list="  ".join(spare)), "$muted"))
        return Content("\n").join(lines)

    def _setup_rows(self) -> list[Row]:
        state, setup = self.state, self.presenter.setup
        fixed, start = actions.configure(state, setup).off, actions.start(state)
        game, seats, *rules = settings_rows(
            setup, status.seat_names(state), None if fixed else self._configure
        )
        rules.append(pack_row(pack_name(state.table.pack), None if fixed else self._pick_pack))
        if self.has_class("-tall"):
            rules = [evolve(row, detail=row.help) for row in rules]
        invites = self.presenter.page_link
        return [
            *(() if start.off else (self.row_for(start), caption())),
            *(game, seats, *[caption()] * self.has_class("-tall"), *rules),
            Row("qr", _("QR code for phones"), self.action_qr, "p") if invites else caption(),
            Row("leave", _("Leave the table"), self.escape),
        ]

    def _seat_row(self, seat: int, occupant: Occupant | None) -> Row:
        if occupant is None:
            row = Row(str(seat), text("○ " + _("free seat"), "$muted"))
            offer = evolve(row, act=self._add_bot, help=_("Press Enter to seat a bot here."))
            return row if actions.add_bot(self.state).off else offer
        here = occupant.connected or occupant.kind == "house"
        mark = "◌" if not here else "●" if occupant.kind == "person" else "◆"
        label = text(f"{mark} {occupant.name}", f"bold {seat_style(seat)}")
        row = Row(str(seat), label, value=", ".join(status.seat_notes(self.state, seat)))
        if (remove := actions.remove(self.state, seat)).off:
            return row
        return evolve(
            row, act=partial(self.perform, remove), help=_("Press Enter to free this seat.")
        )

    def _configure(self, setup: LobbySetup) -> None:
        self.perform(actions.configure(self.state, setup))

    def _pick_pack(self) -> None:
        def chosen(pack: Pack) -> None:
            self._configure(self.presenter.setup.with_pack(pack))

        self.app.push_screen(PackPicker(self.services, chosen))

    def _add_bot(self) -> None:
        usual_first = sorted(self.presenter.session.house_bots, key=lambda bot: bot != AddBot().bot)
        rows = [self.row_for(actions.add_bot(self.state, bot)) for bot in usual_first]
        self.app.push_screen(Choose(_("Seat a bot"), rows))
