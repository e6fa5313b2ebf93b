"""The colours: a warm dark theme and a light one, each with a colour for every seat."""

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
    """Each role's colour. Style sheets have the same as variables: $muted, $felt, $seat-0."""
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
