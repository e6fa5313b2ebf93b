"""Who won, and how the others did."""

from collections.abc import Sequence
from itertools import cycle, islice

from textual.content import Content
from textual.widget import Widget

from marketday.language import _
from marketday.presenter.table.result import Placing
from marketday.screens.tui.boards.lettering import fit
from marketday.screens.tui.widgets.bars import spread, text
from marketday.screens.tui.widgets.theme import seat_style

_FLAGS = ("$bad", "$gold", "$seat-0", "$good", "$seat-2")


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
        rows = [
            Content.assemble(*flags),
            words.pad_left((width - words.cell_length) // 2),
        ]
        return Content("\n" * (1 + (self.size.height > 3))).join(rows)
