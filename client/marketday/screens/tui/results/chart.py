"""A chart with a line for each seat: its worth, or its chance to win."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

from textual.app import RenderResult
from textual.color import Color
from textual_plotext import PlotextPlot

from marketday.language import number
from marketday.presenter.table.result import chart_ceiling, first_charted
from marketday.screens.tui.widgets.theme import seat_colour

Figures = Sequence[tuple[int, ...]]
"""By round or by move, and then by seat."""


class SeatChart(PlotextPlot):
    """Each line ends in its player's place, as in the standings, so that colour is not needed."""

    def __init__(
        self, figures: Figures, places: Sequence[int], rounds: Mapping[int, int] | None = None
    ) -> None:
        """`rounds` gives the index in `figures` of each round, if there are several to a round."""
        super().__init__()
        self._shown = range(0 if rounds else first_charted(figures), len(figures))
        self._rounds = rounds or {at: at for at in self._shown}
        self._figures, self._places = figures[self._shown.start :], places
        self.theme = "textual-clear"

    def render(self) -> RenderResult:
        self.plt.clear_data()
        last = self._figures[-1]
        low, high = min(0, *map(min, self._figures)), chart_ceiling(self._figures)
        seats = sorted(range(len(last)), key=lambda seat: (last[seat], -self._places[seat]))
        for seat in seats:
            figures = [min(step[seat], high) for step in self._figures]
            self.plt.plot(list(self._shown), figures, marker="braille", color=self._colour(seat))
        top = max(1, self.size.height - 2)  # The lowest row holds the rounds.
        rows = [round(top * (last[seat] - low) / (high - low)) for seat in seats]
        for seat, row in zip(seats, _apart(rows, top), strict=True):
            height, place = low + row * (high - low) / top, str(self._places[seat])
            self.plt.scatter([self._shown[-1]], [height], marker=place, color=self._colour(seat))
        ticks = range(0, high + 1, _round_step((high - low) / 4))
        self.plt.yticks(list(ticks), [number(tick) for tick in ticks])
        self.plt.ylim(low, high)
        rounds = list(self._rounds)[:: _round_step((len(self._rounds) - 1) / 8)]
        self.plt.xticks([self._rounds[each] for each in rounds], list(map(number, rounds)))
        self.plt.frame(False)
        return super().render()

    def _colour(self, seat: int) -> tuple[int, int, int]:
        return Color.parse(seat_colour(seat, dark=self.app.current_theme.dark)).rgb


def _apart(rows: list[int], top: int) -> list[int]:
    """Rising rows, moved apart so that no place hides another in a close finish."""
    raised = accumulate(rows, lambda below, row: max(row, below + 1))
    return [min(row, top - len(rows) + count) for count, row in enumerate(raised, 1)]


def _round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20 and so on that is `least` or more."""
    power = 10 ** int(math.log10(max(1, least)))
    return int(next(power * times for times in (1, 2, 5, 10) if power * times >= least))
