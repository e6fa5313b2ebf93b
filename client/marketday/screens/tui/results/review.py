"""The review of a finished game."""

import asyncio

from textual import work
from textual.widgets import ProgressBar, Static

from marketday.language import _
from marketday.presenter.review import how_it_judges, player_reviews, round_starts
from marketday.presenter.services import Services
from marketday.screens.tui.results.chart import SeatChart
from marketday.screens.tui.widgets.bars import text
from marketday.screens.tui.widgets.dialogs import ScrollDialog, explained
from marketday.screens.tui.widgets.theme import seat_style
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
        percents = [tuple(round(100 * chance) for chance in step) for step in review.chances]
        chart = SeatChart(percents, places, round_starts(replay))
        chart.id = "chances"
        parts = [
            Static(text(_("Chance to win in percent, round by round")), classes="heading"),
            chart,
        ]
        for player in player_reviews(review, replay, self._seat):
            name = text(f"{places[player.seat]} {player.name}", f"bold {seat_style(player.seat)}")
            parts += [Static(name, classes="heading"), Static(text(player.summary))]
            for played, better in player.mistakes:
                parts += [Static(text(f"• {played}")), Static(text(better), classes="better")]
        await self.query_one("#pages").mount(*parts)
