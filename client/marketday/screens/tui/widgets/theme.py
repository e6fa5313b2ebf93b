"""The colours: a warm dark theme and a light one, also for terminals with 256 or 16 colours."""

from collections.abc import Mapping
from functools import cache, lru_cache, partial
from math import dist

from rich.color import Color as RichColor
from rich.segment import Segment
from rich.style import Style
from textual.color import Color, rgb_to_lab
from textual.filter import LineFilter
from textual.theme import Theme

# By role: on a dark ground, and on a light one.
_COLOURS = {
    "ground": ("#1c1815", "#faf4e8"),
    "surface": ("#27211c", "#f1e8d6"),
    "panel": ("#383028", "#e3d6bc"),
    "ink": ("#efe4d0", "#33291e"),
    "muted": ("#a69882", "#6f614d"),
    "faint": ("#5d5245", "#b9aa8f"),
    "gold": ("#f2b950", "#955c00"),
    "good": ("#9ccf7c", "#2f6e24"),
    "bad": ("#f2826f", "#b3301f"),
    "felt": ("#1f3a30", "#c8dfc2"),
    "felt-ink": ("#8fb8a2", "#3a5e44"),
    "paper": ("#f3e9d2", "#fffdf7"),
    "paper-ink": ("#2b2219", "#2b2219"),
    "paper-muted": ("#75654e", "#75654e"),
    "paper-good": ("#2a6420", "#2a6420"),
    "paper-bad": ("#a82c1c", "#a82c1c"),
    "cheque": ("#cfe6c2", "#f0f9e4"),
    "card-back": ("#8e3b32", "#a8483c"),
    "coin": ("#f7cf4f", "#e8a91c"),
    "white": ("#ffffff", "#ffffff"),
    "night": ("#2a2440", "#3b4a78"),
    "tile-0": ("#9cc7d6", "#a9d6e8"),
    "tile-1": ("#d2c5a5", "#e6d9a8"),
    "tile-2": ("#b0cb90", "#b4d88f"),
    "tile-3": ("#e0a98a", "#f5bd9c"),
    "tile-4": ("#bfb0dc", "#d0c2ee"),
    "tile-5": ("#8fcdb9", "#93dcc3"),
    "tile-6": ("#dfa6b6", "#f3bccb"),
    "seat-0": ("#6fc3df", "#0f6a8b"),
    "seat-1": ("#f29e6d", "#a84a12"),
    "seat-2": ("#c5a3f0", "#6d43b0"),
    "seat-3": ("#7fd6ae", "#14704d"),
    "seat-4": ("#f29bc0", "#ad2f6b"),
    "seat-5": ("#d6d67a", "#66660a"),
    "seat-6": ("#8fa8ff", "#2c4bc4"),
    "seat-7": ("#ff8a8a", "#b81d35"),
    "seat-8": ("#9be36a", "#3d7008"),
    "seat-9": ("#ea8df0", "#93209c"),
    "seat-10": ("#c9ccd4", "#4d5563"),
    "seat-11": ("#d4a880", "#75492a"),
}


def colours(*, dark: bool) -> dict[str, str]:
    """Return each role's colour. Style sheets have them as variables, such as $muted."""
    return {role: pair[0 if dark else 1] for role, pair in _COLOURS.items()}


def seat_colour(seat: int, *, dark: bool) -> str:
    return colours(dark=dark)[f"seat-{seat}"]


def _theme(name: str, *, dark: bool) -> Theme:
    colour = colours(dark=dark)
    return Theme(
        name=name,
        dark=dark,
        primary=colour["gold"],
        secondary=colour["seat-0"],
        accent=colour["gold"],
        warning=colour["seat-1"],
        error=colour["bad"],
        success=colour["good"],
        foreground=colour["ink"],
        background=colour["ground"],
        surface=colour["surface"],
        panel=colour["panel"],
        variables={
            **colour,
            "block-cursor-background": colour["gold"],
            "block-cursor-foreground": colour["ground"],
        },
    )


DARK = _theme("market-dark", dark=True)
LIGHT = _theme("market-light", dark=False)


def seat_style(seat: int | None) -> str:
    return "$muted" if seat is None else f"$seat-{seat}"


# Left to itself, Rich rounds the warm browns to olive, the cards to pink, and most of 16 to grey.
# These are the terminal's own colours by number, each with the roles that it takes.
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
    """Return the filters for what the terminal can show, given Rich's name for that."""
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
