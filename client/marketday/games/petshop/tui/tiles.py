"""Tiles, with names cut so that no two kinds look alike."""

from collections import Counter
from functools import lru_cache
from itertools import chain

from textual.geometry import Region

from marketday.presenter.scene import Piece
from marketday.screens.tui.boards import parts
from marketday.screens.tui.boards.canvas import Canvas
from marketday.screens.tui.boards.lettering import cut, fit, letters, span
from marketday.screens.tui.boards.stage import Stage


def tile_name(stage: Stage, tile: Piece, width: int) -> str:
    """Return a name that fits, and is unlike that of any other kind of tile on the table."""
    if span(tile.label) <= width:
        return tile.label
    kinds = {p.colour: p.label for p in (*stage.scene.pieces(), tile) if p.colour is not None}
    return short_names(tuple(sorted(kinds.items())), width)[tile.colour or 0]


def tint(tile: Piece) -> str:
    return "white" if "winning" in tile.marks else parts.tint(tile)


def slab(canvas: Canvas, line: Region, ground: str, *, tall: bool) -> None:
    """Draw a blank tile. A tall one reaches half a row above and below its line."""
    canvas.fill(line, ground)
    if tall and canvas.colour:
        canvas.text(line.x, line.y - 1, "▄" * line.width, ground)
        canvas.text(line.x, line.y + 1, "▀" * line.width, ground)


def draw_tile(
    stage: Stage, line: Region, tile: Piece, *, pitch: int, lit: bool = False, count: int = 1
) -> None:
    """`pitch` is the rows from one tile to the next. A `count` above 1 makes it a stack."""
    # Tiles on neighbouring lines touch, and two of a kind would melt into one.
    shade = " shaded" if pitch == 1 and line.y % 2 else ""
    slab(stage.canvas, line, "gold" if lit else tint(tile) + shade, tall=pitch == 3)
    times = f"{count}×" if count > 1 else ""
    name = times + tile_name(stage, tile, max(2, line.width - len(times)))
    bold = " bold" if "winning" in tile.marks else ""
    stage.canvas.centred(line, 0, name, "ground bold" if lit else f"paper-ink{bold}")


@lru_cache(maxsize=64)
def short_names(kinds: tuple[tuple[int, str], ...], width: int) -> dict[int, str]:
    """Given each kind's number and name, return its name in at most `width` cells."""
    uses = Counter(word for _kind, name in kinds for word in set(name.split()))
    short = {kind: name for kind, name in kinds if span(name) <= width}
    for kind, name in kinds:
        if kind not in short:
            short[kind] = _unlike(set(short.values()), _gist(name, uses, width), width, kind)
    return short


def _gist(name: str, uses: Counter[str], width: int) -> str:
    """Words that other names share give way first: "fish food" is "fish f." and then "fish"."""
    words = name.split()
    own = [word for word in words if uses[word] == 1] or words
    shared = next((word for word in words if word not in own), "")
    initialled = " ".join(w if w in own else f"{cut(w, 1)}." for w in words if w in (*own, shared))
    return initialled if span(initialled) <= width else " ".join(own)


def _unlike(taken: set[str], name: str, width: int, index: int) -> str:
    """Cut a name. If it then looks like another, end it in a later letter, or in its number."""
    stem = cut(name, width - 1)
    tries = chain(
        [fit(name, width) if width > 6 else cut(name, width).rstrip()],
        (stem + letter for letter in letters(name)[width:] if letter.strip()),
    )
    numbered = cut(name, width - 2) + f"{index + 1:02}"
    return next((text for text in tries if text not in taken and span(text) <= width), numbered)
