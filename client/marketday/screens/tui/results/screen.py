"""After the game: the standings, the chart, the score sheet, the deal's check, and a rematch."""

import asyncio
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from marketday.language import _
from marketday.link.events import DealCheck, Step
from marketday.presenter.services import Services
from marketday.presenter.table import actions, result
from marketday.presenter.table.messages import Message
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.screens.tui.boards.sheet import Sheets
from marketday.screens.tui.replay.screen import open_replay
from marketday.screens.tui.results.standings import Headline, Standings
from marketday.screens.tui.shared.log import styled
from marketday.screens.tui.shared.table_page import TablePage
from marketday.screens.tui.widgets.bars import Key, KeyBar, TextBar, badge, text
from marketday_protocol.errors import MarketDayError
from marketday_protocol.result import result_of


class ResultsScreen(TablePage):
    """It lies over the table, which Escape brings back."""

    # The first button is a harmless one: Enter may still be going from the last moves.
    AUTO_FOCUS = "#flip"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "app.focus_previous"),
        Binding("right", "app.focus_next"),
        Binding("up", "scroll_sheet(-3)"),
        Binding("down", "scroll_sheet(3)"),
    ]

    def __init__(self, presenter: TablePresenter, services: Services) -> None:
        super().__init__(presenter, services)
        assert self.state.finished
        assert self.state.view
        self._finished, self._view = self.state.finished, self.state.view

    def compose(self) -> ComposeResult:
        names = self.state.names
        yield TextBar(id="title")
        yield Headline(result.headline(self._view, names))
        with Horizontal(id="summary"):
            placings = result.placings(self._view, self._finished.record)
            yield Standings(placings, self.state.game.score_name)
            yield Container(id="chart", classes="panel")
        with VerticalScroll(id="sheet", classes="panel", can_focus=False):
            yield Sheets(self.state.game.pages[0].sheets(self.state.known))
        yield Static(self._remarks(), id="record")
        with Horizontal(id="buttons"):
            yield _button("flip", _("Score sheet"))
            if not actions.rematch(self.state).off:
                yield _button("rematch", _("Rematch"))
            if not actions.rematch_with_changes(self.state).off:
                yield _button("change", _("Other game"))
            yield _button("review", _("Review"))
            yield _button("replay", _("Replay"))
            yield _button("leave", _("Leave"))
        yield TextBar(id="latest")
        yield self.chat_field
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one("#chart").border_title = text(_("Worth, round by round"))
        self.query_one("#sheet").border_title = text(_("Score sheet"))
        self._show_keys()
        self._draw_chart()

    def on_resize(self) -> None:
        self.call_later(self._show_keys)

    def updated(self, update: TableUpdate) -> None:
        if isinstance(update.event, Step) and update.event.rewound and self.is_active:
            self.dismiss()
        super().updated(update)

    def tell(self, message: Message) -> None:
        self.query_one("#latest", TextBar).show(styled(message, self.state.names))

    def badges(self) -> list[Content]:
        if self.state.table.rematch:
            return [badge(_("A rematch is waiting"))]
        return super().badges()

    def escape(self) -> None:
        self.dismiss()

    def action_scroll_sheet(self, rows: int) -> None:
        self.query_one("#sheet").scroll_relative(y=rows, animate=False)

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        match pressed.button.id:
            case "flip":
                self.toggle_class("-sheet")
                flipped = self.has_class("-sheet")
                pressed.button.label = text(_("Standings") if flipped else _("Score sheet"))
                self.call_later(self._show_keys)
            case "rematch":
                self.perform(actions.rematch(self.state))
            case "change":
                self.perform(actions.rematch_with_changes(self.state))
            case "review":
                from marketday.screens.tui.results.review import ReviewDialog

                self.app.push_screen(
                    ReviewDialog(self.services, self._finished.record, self.state.seat)
                )
            case "replay":
                open_replay(self.app, self.services, self._finished.record)
            case "leave":
                self.action_leave(False)

    def _show_keys(self) -> None:
        keys = [Key("←→", _("move")), Key("Enter", _("choose"))]
        if self.query_one("#sheet").display:
            keys.append(Key("↑↓", _("scroll")))
        keys.append(Key("Esc", _("see the table")))
        if not self.state.solo:
            keys.append(Key("c", _("chat")))
        self.query_one(KeyBar).show(keys, [Key("q", _("quit"))])

    def _remarks(self) -> Content:
        record = self._finished.record
        shares = map(record.bot_share, range(self._view.seats))
        notes = result.scoreboard(self.state.table), result.bot_shares(record.names, shares)
        first = " ".join(filter(None, notes))
        checks = Content(" ").join([self._deal(), self._whereabouts()])
        return Content("\n").join([text(first, "$gold"), checks]) if first else checks

    def _deal(self) -> Content:
        deal = self._finished.deal
        if deal is DealCheck.UNFAIR:
            return text("✗ " + result.deal_verdict(deal), "bold $bad")
        return text("✓ " + result.deal_verdict(deal), "$good" if deal is DealCheck.FAIR else "")

    def _whereabouts(self) -> Content:
        return text(
            result.record_saved_text(self._finished), "$muted" if self._finished.path else "$bad"
        )

    @work
    async def _draw_chart(self) -> None:
        box = self.query_one("#chart")
        try:
            replay = await asyncio.to_thread(self.services.replay, self._finished.record)
        except MarketDayError:
            await box.mount(Static(text(_("The chart needs the game's record."), "$muted")))
        else:
            from marketday.screens.tui.results.chart import SeatChart

            worths = result.worth_by_round([view for _events, view in replay.steps])
            await box.mount(SeatChart(worths, result_of(self._view).places))


def _button(id: str, words: str) -> Button:
    button = Button(text(words), id=id, compact=True)
    button.active_effect_duration = 0
    return button
