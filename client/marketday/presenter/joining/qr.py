"""A link as a QR code."""

from functools import lru_cache

_QUIET_ZONE = 4
_HALVES = {(0, 0): " ", (1, 0): "▀", (0, 1): "▄", (1, 1): "█"}


@lru_cache(maxsize=64)
def qr_modules(text: str) -> tuple[tuple[int, ...], ...]:
    """Return the rows of modules, 1 for dark, with the quiet zone round them."""
    import segno

    code = segno.make_qr(text, error="l")
    return tuple(map(tuple, code.matrix_iter(border=_QUIET_ZONE)))


def qr_lines(text: str) -> list[str]:
    """Return the code as lines of half blocks, which must be drawn in black on white."""
    rows = [*qr_modules(text)]
    rows.append((0,) * len(rows[0]))  # The number of rows is always odd.
    pairs = zip(rows[::2], rows[1::2], strict=True)
    return ["".join(_HALVES[cell] for cell in zip(*pair, strict=True)) for pair in pairs]


def qr_for_terminal(text: str) -> str:
    """Return the code in the black and white of the 256 colours, which no theme changes."""
    return "\n".join(f"\x1b[38;5;16;48;5;231m{line}\x1b[0m" for line in qr_lines(text))
