"""Charts, and the review of a finished game. Import it late, since plotext is slow to load."""

import asyncio
import math
from collections.abc import Sequence
from itertools import accumulate

from textual import work
from textual.app import RenderResult
from textual.color import Color
from textual.widgets import ProgressBar, Static
from textual_plotext import PlotextPlot

from marketday.language import _, number
from marketday.presenter.review import Chart, chances_chart, how_it_judges, player_reviews
from marketday.presenter.services import Services
from marketday.screens.tui.widgets.bars import text
from marketday.screens.tui.widgets.dialogs import ScrollDialog, explained
from marketday.screens.tui.widgets.theme import seat_colour, seat_style
from marketday_protocol.analysis import Review
from marketday_protocol.errors import MarketDayError
from marketday_protocol.record import Record
from marketday_protocol.result import result_of


class ReviewDialog(ScrollDialog):
    def __init__(self, services: Services, record: Record, seat: int | None) -> None:
        self._bar = ProgressBar(show_eta=False, id="progress")
        super().__init__(_("Review"), Static(text(how_it_judges(), "$muted")), self._bar)
        self._services, self._record, self._seat = services, record, seat

    def on_mount(self) -> None:
        self._review()

    @work
    async def _review(self) -> None:
        try:
            async for step in self._services.review(self._record):
                if isinstance(step, Review):
                    self._bar.display = False
                    await self._show(step)
                else:
                    self._bar.update(total=step.total, progress=step.done)
        except MarketDayError as error:
            self._bar.display = False
            await self.query_one("#pages").mount(Static(text(explained(error), "$bad")))

    async def _show(self, review: Review) -> None:
        replay = await asyncio.to_thread(self._services.replay, self._record)
        places = result_of(replay.steps[-1][1]).places
        chart = chances_chart(review, replay)
        parts = [Static(text(chart.title), classes="heading"), SeatChart(chart, places)]
        for player in player_reviews(review, replay, self._seat):
            name = text(f"{places[player.seat]} {player.name}", f"bold {seat_style(player.seat)}")
            parts += [Static(name, classes="heading"), Static(text(player.summary))]
            for played, better in player.mistakes:
                parts += [Static(text(f"• {played}")), Static(text(better), classes="better")]
        await self.query_one("#pages").mount(*parts)


class SeatChart(PlotextPlot):
    """A chart in which each line ends in its player's place, so that colour is not needed."""

    def __init__(self, chart: Chart, places: Sequence[int]) -> None:
        super().__init__()
        self._chart, self._places = chart, places
        self.theme = "textual-clear"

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
