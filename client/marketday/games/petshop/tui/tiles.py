"""Tiles, with names cut so that no two kinds look alike."""

from collections import Counter
from functools import lru_cache
from itertools import chain

from textual.geometry import Region

from marketday.language import label
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import cut, fit, letters, span
from marketday_protocol.games.petshop import PetShopPack

_TINTS = 7


def tile_name(pack: PetShopPack, tile: str, width: int) -> str:
    names = tuple(label(kind.name) for kind in pack.tiles)
    return _short_names(names, width)[pack.places[tile]]


def tint(pack: PetShopPack, tile: str) -> str:
    return "white" if tile == pack.winning_tile else f"tile-{pack.places[tile] % _TINTS}"


def slab(canvas: Canvas, line: Region, ground: str, *, tall: bool) -> None:
    """A tall one reaches half a row above and below its line."""
    canvas.fill(line, ground)
    if tall and canvas.colour:
        canvas.text(line.x, line.y - 1, "▄" * line.width, ground)
        canvas.text(line.x, line.y + 1, "▀" * line.width, ground)


def draw_tile(
    canvas: Canvas,
    line: Region,
    pack: PetShopPack,
    tile: str,
    pitch: int,
    *,
    lit: bool = False,
    count: int = 1,
) -> None:
    """`pitch` is the rows from one tile to the next. A `count` above 1 makes it a stack."""
    # Tiles on neighbouring lines touch, and two of a kind would melt into one.
    shade = " shaded" if pitch == 1 and line.y % 2 else ""
    slab(canvas, line, "gold" if lit else tint(pack, tile) + shade, tall=pitch == 3)
    times = f"{count}×" if count > 1 else ""
    name = times + tile_name(pack, tile, max(2, line.width - len(times)))
    bold = " bold" if tile == pack.winning_tile else ""
    canvas.centred(line, 0, name, "ground bold" if lit else f"paper-ink{bold}")


@lru_cache(maxsize=64)
def _short_names(names: tuple[str, ...], width: int) -> tuple[str, ...]:
    uses = Counter(word for name in names for word in set(name.split()))
    taken = {name for name in names if span(name) <= width}
    short = []
    for index, name in enumerate(names):
        if span(name) > width:
            name = _unlike(taken, _gist(name, uses, width), width, index)
            taken.add(name)
        short.append(name)
    return tuple(short)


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
