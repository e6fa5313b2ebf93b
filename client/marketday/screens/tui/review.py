"""Charts, and the review of a finished game. Import it late, since plotext is slow to load."""

import asyncio
import math
from collections import deque
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from textual import events, work
from textual.app import ComposeResult, RenderResult
from textual.binding import Binding
from textual.color import Color
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import ProgressBar, Static
from textual_plotext import PlotextPlot

from marketday.language import _, number
from marketday.presenter import review
from marketday.presenter.review import Chart, PlayerReview
from marketday.presenter.services import Services
from marketday.presenter.table.board import Playhead
from marketday.screens.tui.boards.board import Board
from marketday.screens.tui.widgets.bars import Key, KeyBar, TextBar, text
from marketday.screens.tui.widgets.base_app import Page
from marketday.screens.tui.widgets.dialogs import explained
from marketday.screens.tui.widgets.menu import Menu, Row
from marketday.screens.tui.widgets.theme import seat_colour, seat_style
from marketday_protocol.analysis import Review
from marketday_protocol.errors import MarketDayError
from marketday_protocol.record import Record
from marketday_protocol.result import result_of

_AXIS = len("100")
"""The columns that the figures take, left of a chart of chances."""


class ReviewScreen(Page):
    """The chart of chances, and one player's moments, each of which leads to its position."""

    BINDINGS = [
        Binding("left", "player(-1)", priority=True),
        Binding("right", "player(1)", priority=True),
        ("escape,q", "dismiss"),
    ]

    def __init__(self, services: Services, record: Record, seat: int | None) -> None:
        super().__init__()
        self._services, self._record, self._seat = services, record, seat
        self._players: deque[PlayerReview] = deque()
        """The player on show is first."""

    def compose(self) -> ComposeResult:
        yield TextBar(id="title")
        yield Container(ProgressBar(show_eta=False), id="chances", classes="panel")
        yield Static(text(review.how_it_judges(), "$muted"), id="remarks")
        yield Menu()
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one("#title", TextBar).show(text(_("Review"), "bold $gold"))
        keys = [Key("←→", _("player")), Key("↑↓", _("choose")), Key("Enter", _("see the table"))]
        self.query_one(KeyBar).show(keys, [Key("Esc", _("back"))])
        self._review()

    @work
    async def _review(self) -> None:
        box, bar = self.query_one("#chances"), self.query_one(ProgressBar)
        try:
            async for step in self._services.review(self._record):
                if not isinstance(step, Review):
                    bar.update(total=step.total, progress=step.done)
                    continue
                replay = await asyncio.to_thread(self._services.replay, self._record)
                chart = review.chances_chart(step, replay)
                box.border_title = text(chart.title)
                bar.display = False
                await box.mount(SeatChart(chart, result_of(replay.steps[-1][1]).places))
                self._players += review.player_reviews(step, replay, self._seat)
                self.action_player(0)
        except MarketDayError as error:
            bar.display = False
            await box.mount(Static(text(explained(error), "$bad")))

    def action_player(self, by: int) -> None:
        if not self._players:
            return
        self._players.rotate(-by)
        player, menu = self._players[0], self.query_one(Menu)
        self.query_one(SeatChart).mark(player)
        remarks = text(" ".join(player.remarks) or review.how_it_judges())
        self.query_one("#remarks", Static).update(remarks)
        menu.border_title = text(f"◂ {player.name} ▸", f"bold {seat_style(player.seat)}")
        menu.show(
            [
                Row(m.mark, f"{m.mark}  {m.played}", partial(self.action_open, at), m.round)
                for at, m in enumerate(player.moments)
            ]
        )
        menu.focus()

    def action_open(self, moment: int) -> None:
        self.app.push_screen(MomentScreen(self._players[0], moment))


class MomentScreen(Page):
    """A player's moments, one at a time: the board as it stood, and the words on the move."""

    AUTO_FOCUS = "#verdict"
    BINDINGS = [
        Binding("left", "moment(-1)", priority=True),
        Binding("right", "moment(1)", priority=True),
        ("escape,q,enter", "dismiss"),
    ]

    def __init__(self, player: PlayerReview, at: int) -> None:
        super().__init__()
        self._player, self._at = player, at
        self._playhead = Playhead(lambda beat: None)
        self._playhead.add([player.moments[at].position])

    def compose(self) -> ComposeResult:
        yield Board(self._playhead)
        yield VerticalScroll(Static(), id="verdict")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Board).can_focus = False
        self.action_moment(0)

    def action_moment(self, by: int) -> None:
        player, verdict = self._player, self.query_one("#verdict")
        self._at = (self._at + by) % len(player.moments)
        moment = player.moments[self._at]
        self._playhead.add([moment.position])
        self.query_one(Board).update()
        place = f"{_('moment')} {self._at + 1}/{len(player.moments)}"
        keys = [Key("←→", place), Key("↑↓", _("scroll"))]
        self.query_one(KeyBar).show(keys, [Key("Esc", _("back"))])
        played = text(moment.played, "bold $good" if moment.good else "bold $gold")
        words = Content.assemble(played, " ", text(moment.why), "\n", text(moment.then, "$muted"))
        verdict.query_one(Static).update(words)
        verdict.scroll_home(animate=False)


class SeatChart(PlotextPlot):
    """A chart in which each line ends in its player's place, so that colour is not needed."""

    def __init__(self, chart: Chart, places: Sequence[int]) -> None:
        super().__init__()
        self._chart, self._places = chart, places
        self.theme = "textual-clear"
        self._marked: PlayerReview | None = None

    def mark(self, player: PlayerReview) -> None:
        """Put a player's moments on their line. A click opens the nearest."""
        self._marked = player
        self.refresh()

    async def on_click(self, click: events.Click) -> None:
        if self._marked and (moments := self._marked.moments):
            width = max(1, self.size.width - _AXIS - 1)
            step = (click.x - _AXIS) / width * (len(self._chart.figures) - 1)
            nearest = min(moments, key=lambda moment: abs(moment.step - step))
            await self.run_action(f"screen.open({moments.index(nearest)})")

    def render(self) -> RenderResult:
        self.plt.clear_data()
        chart = self._chart
        last, low, high = chart.figures[-1], chart.floor, chart.ceiling
        steps = list(range(len(chart.figures)))
        seats = sorted(range(len(last)), key=lambda seat: (last[seat], -self._places[seat]))
        for seat in seats:
            figures = [min(step[seat], high) for step in chart.figures]
            self.plt.plot(steps, figures, marker="braille", color=self._colour(seat))
        top = max(1, self.size.height - 2)  # The lowest row holds the rounds.
        rows = [round(top * (last[seat] - low) / (high - low)) for seat in seats]
        for seat, row in zip(seats, _apart(rows, top), strict=True):
            height, place = low + row * (high - low) / top, str(self._places[seat])
            self.plt.scatter(steps[-1:], [height], marker=place, color=self._colour(seat))
        if player := self._marked:
            for moment in player.moments:
                height = chart.figures[moment.step][player.seat]
                colour = self._colour(player.seat)
                self.plt.text(moment.mark, moment.step, height, colour, style="bold inverted")
        ticks = range(0, high + 1, _round_step((high - low) / 4))
        self.plt.yticks(list(ticks), [number(tick) for tick in ticks])
        self.plt.ylim(low, high)
        self.plt.xticks(list(chart.marks), list(chart.marks.values()))
        self.plt.frame(False)
        return super().render()

    def _colour(self, seat: int) -> tuple[int, int, int]:
        return Color.parse(seat_colour(seat, dark=self.app.current_theme.dark)).rgb


def _apart(rows: list[int], top: int) -> list[int]:
    """Return rising rows moved apart, so that no place hides another in a close finish."""
    raised = accumulate(rows, lambda below, row: max(row, below + 1))
    return [min(row, top - len(rows) + count) for count, row in enumerate(raised, 1)]


def _round_step(least: float) -> int:
    """Return the first of 1, 2, 5, 10, 20 and so on that is `least` or more."""
    power = 10 ** int(math.log10(max(1, least)))
    return int(next(power * times for times in (1, 2, 5, 10) if power * times >= least))
