"""A terminal's cells as SVG. Lines and blocks are drawn as shapes, so that any font will do."""

import unicodedata
from collections import defaultdict
from html import escape
from itertools import groupby

from rich.cells import cell_len

WIDTH, HEIGHT, MARGIN = 10, 20, 12
FONTS = "'DejaVu Sans Mono',Menlo,Consolas,monospace"
BLOCKS = {  # Left, top, width and height, in eighths of a cell.
    **{chr(0x2580 + n): (0, 8 - n, 8, n) for n in range(1, 9)},
    **{chr(0x2590 - n): (0, 0, n, 8) for n in range(1, 8)},
    "▀": (0, 0, 8, 4),
    "▐": (4, 0, 4, 8),
}
ARMS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)}
DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def picture(strips, title):
    rows = [list(_cells(strip)) for strip in strips]
    width, height = strips[0].cell_length * WIDTH, len(rows) * HEIGHT
    grounds, words, paths = [], [], defaultdict(str)
    for row, cells in enumerate(rows):
        y = row * HEIGHT
        for ground, run in groupby(cells, lambda cell: cell[3]):
            left, *others = [cell[0] for cell in run]
            span = max([left, *others]) + WIDTH - left
            grounds.append(f'<path fill="{ground}" d="M{left} {y}h{span}v{HEIGHT}h-{span}z"/>')
        letters = []
        for x, sign, ink, _, bold in cells:
            if shape := _shape(sign, x, y, ink):
                paths[shape[0]] += shape[1]
            elif sign != " ":
                letters.append((x, sign, ink, bold))
        words += _lettering(letters, y)
    shapes = [f'<path {look} d="{outline}"/>' for look, outline in paths.items()]
    outer = f'width="{width + 2 * MARGIN}" height="{height + 2 * MARGIN}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {outer} '
            f'viewBox="-{MARGIN} -{MARGIN} {width + 2 * MARGIN} {height + 2 * MARGIN}" '
            f'font-family="{FONTS}" font-size="16.5">',
            f"<title>{escape(title)}</title>",
            f'<rect x="-{MARGIN}" y="-{MARGIN}" {outer} rx="{MARGIN}" fill="#12100e"/>',
            '<g shape-rendering="crispEdges">',
            *grounds,
            "</g>",
            *shapes,
            *words,
            "</svg>\n",
        ]
    )


def _cells(strip):
    x = 0
    for text, style, _ in strip:
        ground = style.bgcolor.get_truecolor().hex
        ink = style.color.get_truecolor().hex if style.color else ground
        if style.reverse:
            ink, ground = ground, ink
        for sign in text:
            yield x, sign, ink, ground, bool(style.bold)
            x += cell_len(sign) * WIDTH


def _lettering(letters, y):
    """A text element for each word, with each letter at its own cell."""
    numbered = enumerate(letters)
    for (_, ink, bold), run in groupby(numbered, lambda n: (n[1][0] - n[0] * WIDTH, *n[1][2:])):
        xs, signs, *_ = zip(*(letter for _, letter in run), strict=True)
        weight = ' font-weight="bold"' * bold
        places, word = " ".join(map(str, xs)), escape("".join(signs))
        yield f'<text x="{places}" y="{y + 15}" fill="{ink}"{weight}>{word}</text>'


def _shape(sign, x, y, ink):
    """The attributes and the outline of a sign that is drawn and not written."""
    name = unicodedata.name(sign, "").split()
    if sign in BLOCKS:
        left, top, wide, high = (
            n * size / 8 for n, size in zip(BLOCKS[sign], (WIDTH, HEIGHT) * 2, strict=True)
        )
        outline = f"M{x + left:g} {y + top:g}h{wide:g}v{high:g}h-{wide:g}z"
        return f'fill="{ink}" shape-rendering="crispEdges"', outline
    if name[:1] == ["BRAILLE"]:
        dots = (dot for bit, dot in enumerate(DOTS) if ord(sign) >> bit & 1)
        outline = "".join(
            f"M{x + 2.5 + 5 * across} {y + 2.5 + 5 * down}h.1" for across, down in dots
        )
        return f'stroke="{ink}" stroke-width="3.4" stroke-linecap="round"', outline
    if name[:1] == ["BOX"] and ("DOUBLE" not in name or "DASH" in name):
        look = f'fill="none" stroke="{ink}" stroke-width="{3 if "HEAVY" in name else 1.3}"'
        return look + ' stroke-dasharray="6 4"' * ("DASH" in name), _line(name, x, y)
    return None


def _line(name, x, y):
    name = name + ["LEFT", "RIGHT"] * ("HORIZONTAL" in name) + ["UP", "DOWN"] * ("VERTICAL" in name)
    x, y = x + WIDTH // 2, y + HEIGHT // 2
    first, *others = (
        f"{x + across * WIDTH // 2} {y + down * HEIGHT // 2}"
        for arm, (across, down) in ARMS.items()
        if arm in name
    )
    if "ARC" in name:
        return f"M{first}Q{x} {y} {others[0]}"
    return "".join(f"M{first}L{x} {y} {end}" for end in others or [""])
