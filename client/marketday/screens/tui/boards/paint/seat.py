"""The frame round a player's things."""

from typing import Any

from textual.geometry import Region

from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import fit, span
from marketday.screens.tui.boards.paint.pieces import HEAVY, THIN, frame
from marketday.screens.tui.boards.paint.scene import Scene


def seat_frame(canvas: Canvas, region: Region, scene: Scene[Any], seat: int, room: int) -> int:
    """Heavy while the table waits for the seat. Returns the column after the name."""
    ink = f"seat-{seat}"
    canvas.fill(region, "surface")
    frame(canvas, region, ink, HEAVY if seat in scene.view.to_move else THIN)
    name = fit(scene.names[seat], room)
    padded = f" {name} " if span(name) + 2 <= room else name
    return canvas.text(region.x + 1, region.y, padded, f"{ink} bold")


def seat_badges(canvas: Canvas, line: Region, scene: Scene[Any], seat: int) -> None:
    """As many badges as fit on a line of the frame."""
    x = line.x
    for words, ink in scene.badges(seat):
        room = line.right - x
        if span(words) <= room or x == line.x:
            padded = f" {words} " if span(words) + 2 <= room else fit(words, room)
            x = canvas.text(x, line.y, padded, ink)
