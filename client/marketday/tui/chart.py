"""The chart of each player's worth over a game."""

import math
from collections.abc import Sequence

from textual.color import Color
from textual_plotext import PlotextPlot

from marketday.language import number
from marketday.tui.theme import seat_colour

Worths = Sequence[tuple[int, ...]]
"""At the deal and after each round, by seat."""
_JACKPOT = 20
"""A last round that multiplies the best worth by this would flatten all the others."""


class WorthChart(PlotextPlot):
    """Each line ends in its player's place, as in the standings, so that colour is not needed."""

    def __init__(self, worths: Worths, places: Sequence[int]) -> None:
        super().__init__()
        # Opening rounds in which nobody's worth changes would only take up room.
        changes = (round for round, worth in enumerate(worths) if worth != worths[0])
        self._rounds = range(next(changes, 1) - 1, len(worths))
        self._worths, self._places = worths[self._rounds.start :], places
        self.theme = "textual-clear"

    def on_mount(self) -> None:
        *earlier, last = self._worths
        low, high = min(0, *map(min, self._worths)), max(1, *map(max, self._worths))
        if earlier and high > _JACKPOT * (best := max(1, *map(max, earlier))):
            high = best * 5 // 4
        for seat in sorted(range(len(last)), key=self._places.__getitem__, reverse=True):
            self._draw(seat, [min(worth[seat], high) for worth in self._worths])
        ticks = range(0, high + 1, _round_step((high - low) / 4))
        self.plt.yticks(list(ticks), [number(tick) for tick in ticks])
        self.plt.ylim(low, high)
        rounds = self._rounds[:: _round_step(len(earlier) / 8)]
        self.plt.xticks(list(rounds), [number(round) for round in rounds])
        self.plt.frame(False)

    def _draw(self, seat: int, worths: list[int]) -> None:
        colour = Color.parse(seat_colour(seat, dark=self.app.current_theme.dark)).rgb
        self.plt.plot(list(self._rounds), worths, marker="braille", color=colour)
        self.plt.scatter(
            [self._rounds[-1]], worths[-1:], marker=str(self._places[seat]), color=colour
        )


def _round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20 and so on that is `least` or more."""
    power = 10 ** int(math.log10(max(1, least)))
    return int(next(power * times for times in (1, 2, 5, 10) if power * times >= least))
