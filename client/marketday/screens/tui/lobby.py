"""A table before its game: who is here, what will be played, and how friends get in."""

from functools import partial

from attrs import evolve
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from marketday.language import _
from marketday.presenter.editions import at_table
from marketday.presenter.forms import LobbySetup, changed
from marketday.presenter.joining.invitation import as_typed, is_loopback, join_command
from marketday.presenter.table import menu, result, status
from marketday.presenter.table.actions import action, allowed
from marketday.screens.tui.forms import PackPicker, form_rows
from marketday.screens.tui.frame import LastLines
from marketday.screens.tui.table_page import QrCode, TablePage
from marketday.screens.tui.widgets.bars import KeyBar, TextBar, menu_keys, text
from marketday.screens.tui.widgets.menu import Menu, Row, caption
from marketday.screens.tui.widgets.theme import seat_style
from marketday_protocol.model import Scalar
from marketday_protocol.notices import Occupant
from marketday_protocol.record import Record

_ROWS_AROUND_QR = 17
"""The bars, the invitation, the frame of the players, and a chat of one line."""


class LobbyScreen(TablePage):
    AUTO_FOCUS = "#setup"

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
        self.show_keys(menu_keys())
        self.redraw()

    def on_resize(self) -> None:
        self.call_later(self.redraw)

    def on_menu_moved(self, moved: Menu.Moved) -> None:
        help = "" if moved.row.detail else moved.row.help
        self.query_one("#latest", TextBar).show(text(help or status.pack_note(self.state)))

    def redraw(self) -> None:
        super().redraw()
        wins = [text(line, "$gold") for line in [result.scoreboard(self.state.table)] if line]
        self.query_one("#invitation", Static).update(Content("\n").join(wins + self._invitation()))
        self.query_one("#setup", Menu).show(self._setup_rows())
        seats = enumerate(self.state.table.seats)
        self.query_one("#players", Menu).show([self._seat_row(*seat) for seat in seats])
        self.show_status(status.status(self.state))
        for code in self.query(QrCode):
            rows = _ROWS_AROUND_QR + len(self.state.names) + len(code.lines)
            fits = rows <= self.size.height and len(code.lines[0]) <= self.size.width * 2 // 5
            code.display = fits and self.state.hosting

    def _invitation(self) -> list[Content]:
        if not self.presenter.urls:
            return []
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
        return lines

    def _setup_rows(self) -> list[Row]:
        state = self.state
        settings = form_rows(menu.lobby_form(state, self.presenter.setup), self._change)
        if self.has_class("-tall"):
            settings[2:] = [caption(), *(evolve(row, detail=row.help) for row in settings[2:])]
        ways_on = allowed(*(action(state, kind) for kind in ("start", "sit")))
        start = [*map(self.row_for, ways_on or allowed(action(state, "second_table")))]
        kinds = ("invite", "leave") if self.presenter.page_link else ("leave",)
        last = [self.row_for(action(state, kind)) for kind in kinds]
        if record := state.record:
            last.insert(
                0, Row("review", action(state, "review").label, partial(self._review, record))
            )
        return [*start, *[caption()] * len(start), *settings, *last]

    def _review(self, record: Record) -> None:
        from marketday.screens.tui.review import ReviewScreen

        self.app.push_screen(ReviewScreen(self.services, record, None))

    def _seat_row(self, seat: int, occupant: Occupant | None) -> Row:
        state = self.state
        if occupant is None:
            row = Row(str(seat), text("○ " + _("free seat"), "$muted"))
            offer, help = action(state, "bots"), _("Press Enter to seat a bot here.")
        else:
            here = occupant.connected or occupant.kind == "house"
            mark = "◌" if not here else "●" if occupant.kind == "person" else "◆"
            label = text(f"{mark} {state.names[seat]}", f"bold {seat_style(seat)}")
            row = Row(str(seat), label, value=", ".join(status.seat_notes(state, seat)))
            offer, help = action(state, "remove", seat), _("Press Enter to free this seat.")
        return row if offer.off else evolve(row, act=partial(self.choose, offer), help=help)

    def _change(self, key: str, value: Scalar) -> None:
        if key == "pack":
            setup, offers = self.presenter.setup, partial(at_table, self.services, self.presenter)
            self.app.push_screen(PackPicker(self.services, setup, offers, self._configure))
        else:
            self._configure(changed(self.presenter.setup, key, value))

    def _configure(self, setup: LobbySetup) -> None:
        self.choose(action(self.state, "configure", setup))
