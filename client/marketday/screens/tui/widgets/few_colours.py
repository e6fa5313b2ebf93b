"""The themes on a terminal with 256 or 16 colours.

Left to itself, Rich rounds the warm browns to olive, the cards to pink, and most of the 16 to grey.
"""

from collections.abc import Mapping
from functools import cache, lru_cache, partial
from math import dist

from rich.color import Color as RichColor
from rich.segment import Segment
from rich.style import Style
from textual.color import Color, rgb_to_lab
from textual.filter import LineFilter

from marketday.screens.tui.widgets.theme import colours

# The terminal's own colours by number, each with the roles that it takes.
_DARK_SIXTEEN = {
    0: "ground surface panel felt paper-ink night",
    1: "paper-bad card-back",
    2: "paper-good",
    3: "tile-3 seat-5 seat-11",
    5: "seat-9",
    6: "tile-5",
    7: "muted felt-ink tile-1 seat-10",
    8: "faint paper-muted",
    9: "bad tile-6 seat-1 seat-7",
    10: "good tile-2 seat-3 seat-8",
    11: "gold coin",
    12: "seat-6",
    13: "tile-4 seat-2",
    14: "tile-0 seat-0",
    15: "ink paper cheque white seat-4",
}
_LIGHT_SIXTEEN = {
    0: "ink felt-ink paper-ink seat-5",
    1: "bad paper-bad card-back seat-1 seat-7",
    2: "good paper-good seat-3 seat-8",
    3: "seat-11",
    4: "gold night seat-0",
    5: "seat-2 seat-9",
    7: "panel felt",
    8: "muted faint paper-muted seat-4 seat-10",
    10: "tile-2 tile-5",
    11: "coin tile-1 tile-3",
    12: "seat-6",
    13: "tile-4 tile-6",
    14: "tile-0",
    15: "ground surface paper cheque white",
}
_DARK_FELT = 23
"""The nearest of the 256 would be a grey."""


class _Nearest(LineFilter):
    """Gives each colour the number of the one in `numbers` that looks most like it."""

    def __init__(self, numbers: Mapping[Color, int]) -> None:
        super().__init__()
        self._numbers = {rgb_to_lab(colour): number for colour, number in numbers.items()}
        self._restyled = lru_cache(4096)(self._restyle)
        self._nearest = lru_cache(4096)(self._find)

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style and self._restyled(style)) for text, style, _ in segments]

    def _restyle(self, style: Style) -> Style:
        return style + Style.from_color(self._nearest(style.color), self._nearest(style.bgcolor))

    def _find(self, colour: RichColor | None) -> RichColor | None:
        if colour is None or colour.triplet is None:
            return None
        wanted = rgb_to_lab(Color(*colour.triplet))
        return RichColor.from_ansi(self._numbers[min(self._numbers, key=partial(dist, wanted))])


@cache
def filters_for(colour_system: str | None, *, dark: bool) -> tuple[LineFilter, ...]:
    """`colour_system` is Rich's name for what the terminal can show."""
    role = {name: Color.parse(colour) for name, colour in colours(dark=dark).items()}
    if colour_system == "256":
        # The first 16 are whatever the terminal's owner has made them.
        fixed = {Color(*RichColor.from_ansi(n).get_truecolor()): n for n in range(16, 256)}
        return (_Nearest(fixed | {role["felt"]: _DARK_FELT} if dark else fixed),)
    if colour_system in ("standard", "windows"):
        sixteen = _DARK_SIXTEEN if dark else _LIGHT_SIXTEEN
        return (
            _Nearest({role[name]: n for n, names in sixteen.items() for name in names.split()}),
        )
    return ()
