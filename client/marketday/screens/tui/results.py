"""The screen after a game: the standings, chart, score sheet, deal's check and a rematch."""

import asyncio
from collections.abc import Sequence
from itertools import cycle, islice

from textual import work
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Static

from marketday.language import _
from marketday.link.events import DealCheck, Step
from marketday.presenter.review import worth_chart
from marketday.presenter.services import Services
from marketday.presenter.table import menu, result
from marketday.presenter.table.actions import action
from marketday.presenter.table.messages import Message
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.result import Placing
from marketday.screens.tui.boards.lettering import fit
from marketday.screens.tui.boards.sheet import Sheets
from marketday.screens.tui.frame import styled
from marketday.screens.tui.replay import open_replay
from marketday.screens.tui.table_page import TablePage
from marketday.screens.tui.widgets.bars import Key, KeyBar, TextBar, badge, spread, text
from marketday.screens.tui.widgets.theme import seat_style
from marketday_protocol.errors import MarketDayError
from marketday_protocol.result import result_of

_FLAGS = ("$bad", "$gold", "$seat-0", "$good", "$seat-2")
_DEAL_MARKS = {DealCheck.FAIR: ("✓", "$good"), DealCheck.UNFAIR: ("✗", "bold $bad")}


class ResultsScreen(TablePage):
    """The results lie over the table, which Escape brings back."""

    # The first button is a harmless one: Enter may still be going from the last moves.
    AUTO_FOCUS = "#buttons Button"
    BINDINGS = [
        ("left", "app.focus_previous"),
        ("right", "app.focus_next"),
        ("up", "scroll_sheet(-3)"),
        ("down", "scroll_sheet(3)"),
    ]

    def __init__(self, presenter: TablePresenter, services: Services) -> None:
        super().__init__(presenter, services)
        assert self.state.finished
        assert self.state.view
        self._finished, self._view = self.state.finished, self.state.view

    def compose(self) -> ComposeResult:
        state = self.state
        yield TextBar(id="title")
        yield Headline(result.headline(self._view, state.names))
        with Horizontal(id="summary"):
            placings = result.placings(self._view, self._finished.record)
            yield Standings(placings, state.game.score_name)
            yield Container(id="chart", classes="panel")
        with VerticalScroll(id="sheet", classes="panel", can_focus=False):
            yield Sheets(state.game.pages[0].sheets(state.known))
        yield Static(self._remarks(), id="record")
        with Horizontal(id="buttons"):
            # A terminal has saved the record already.
            for each in (each for each in menu.results_menu(state) if each.kind != "record"):
                words = each.brief.capitalize() or each.label
                yield (button := Button(text(words), name=each.kind, compact=True))
                button.active_effect_duration = 0
        yield TextBar(id="latest")
        yield self.chat_field
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one("#sheet").border_title = text(self.state.game.pages[0].title)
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
        if ready := result.readiness(self.state.table):
            return [badge(ready)]
        return super().badges()

    def escape(self) -> None:
        self.dismiss()

    def action_scroll_sheet(self, rows: int) -> None:
        self.query_one("#sheet").scroll_relative(y=rows, animate=False)

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        record = self._finished.record
        match kind := pressed.button.name or "":
            case "sheet":
                self.toggle_class("-sheet")
                sheet = self.state.game.pages[0].title
                pressed.button.label = text(_("Standings") if self.has_class("-sheet") else sheet)
                self.call_later(self._show_keys)
            case "review":
                from marketday.screens.tui.review import ReviewScreen

                self.app.push_screen(ReviewScreen(self.services, record, self.state.seat))
            case "replay":
                open_replay(self.app, self.services, record)
            case _:
                self.choose(action(self.state, kind))

    def _show_keys(self) -> None:
        keys = [Key("←→", _("move")), Key("Enter", _("choose"))]
        if self.query_one("#sheet").display:
            keys.append(Key("↑↓", _("scroll")))
        self.show_keys([*keys, Key("Esc", _("see the table"))])

    def _remarks(self) -> Content:
        finished = self._finished
        shares = map(finished.record.bot_share, range(self._view.seats))
        notes = result.scoreboard(self.state.table), result.bot_shares(self.state.names, shares)
        first = " ".join(filter(None, notes))
        mark, style = _DEAL_MARKS.get(finished.deal, ("✓", ""))
        deal = text(f"{mark} {result.deal_verdict(finished.deal)} ", style)
        checks = deal + text(
            result.record_saved_text(finished), "$muted" if finished.path else "$bad"
        )
        return Content("\n").join([text(first, "$gold"), checks]) if first else checks

    @work
    async def _draw_chart(self) -> None:
        box = self.query_one("#chart")
        try:
            replay = await asyncio.to_thread(self.services.replay, self._finished.record)
        except MarketDayError:
            await box.mount(Static(text(_("The chart needs the game's record."), "$muted")))
        else:
            from marketday.screens.tui.review import SeatChart

            chart = worth_chart(replay)
            box.border_title = text(chart.title)
            await box.mount(SeatChart(chart, result_of(self._view).places))


class Standings(Widget):
    def __init__(self, placings: Sequence[Placing], score_name: str) -> None:
        super().__init__(classes="panel")
        self._placings = placings
        self.border_title = text(_("Standings"))
        self.border_subtitle = text(score_name, "$muted")

    def render(self) -> Content:
        scores = [each.score for each in self._placings if not each.forfeited]
        (width, height), most = self.size, max([1, *scores])
        lines = []
        for each in self._placings:
            total = text(each.note if each.forfeited else each.amount)
            star, colour = " ★" * each.won, seat_style(each.seat)
            name = fit(f"{each.place} {each.name}", width - total.cell_length - len(star) - 1)
            lines.append(spread(text(name + star, f"bold {colour}"), total, width))
            if not each.forfeited and height >= 2 * len(self._placings):
                lines.append(text("  " + "▀" * max(1, (width - 2) * each.score // most), colour))
        return Content("\n").join(lines)


class Headline(Widget):
    """The winner's name, under bunting."""

    def __init__(self, words: str) -> None:
        super().__init__()
        self._words = f"★  {words}  ★"

    def render(self) -> Content:
        width = self.size.width
        flags = ((" ▼", colour) for colour in islice(cycle(_FLAGS), width // 2))
        words = text(self._words, "bold $gold").truncate(width, ellipsis=True)
        rows = [Content.assemble(*flags), words.pad_left((width - words.cell_length) // 2)]
        return Content("\n" * (1 + (self.size.height > 3))).join(rows)
