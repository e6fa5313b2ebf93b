"""The sale that wins the game."""

from random import Random

from textual.geometry import Offset, Region

from marketday.games.petshop.tui import sprites
from marketday.games.petshop.words import counted
from marketday.language import _, money
from marketday.presenter.table.result import headline
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import fit, wrap
from marketday.screens.tui.boards.paint.motion import blend, centre_in, during, eased
from marketday.screens.tui.boards.paint.pieces import DOUBLE, big_number, frame
from marketday.screens.tui.boards.paint.scene import Scene
from marketday_protocol.games.petshop import PetShopView, Sold
from marketday_protocol.result import result_of

_BIRD = 25


def draw_celebration(canvas: Canvas, scene: Scene[PetShopView], area: Region) -> None:
    """It ends on a still picture, which is all that a player without motion sees."""
    pack, progress = scene.view.pack, scene.progress
    opened = eased(during(progress, 0, 0.08))
    banner = centre_in(area, blend(8, min(68, area.width), opened), blend(2, 14, opened))
    canvas.fill(centre_in(area, area.width, blend(0, area.height, opened)), "felt")
    _confetti(canvas, area, progress)
    canvas.fill(banner, "night")
    frame(canvas, banner, "coin", DOUBLE)
    if opened < 1:
        return
    prize = sprites.COCKATOO if pack.winning_tile == "cockatoo" else sprites.CUP
    prize.draw(canvas, banner.offset + Offset(4, 2), lift=1 + int(progress * 12) % 2)
    words = banner.shrink((2, 2, 1, _BIRD))
    names = [fit(name, words.width - 12) for name in scene.names]
    title = headline(scene.outcome, names, by_name=True)
    canvas.centred(words, 0, fit(title, words.width), "coin bold")
    caption, amount = _winning_figure(scene)
    for row, line in enumerate(wrap(caption, words.width, 2)):
        canvas.centred(words, 2 + row, line, "white")
    takings = blend(0, amount, eased(during(progress, 0.08, 0.6)))
    big_number(canvas, words.shrink((4, 0, 0, 0)), takings, "coin")
    canvas.centred(words, 8, money(pack, takings), "white bold")


def _winning_figure(scene: Scene[PetShopView]) -> tuple[str, int]:
    """Return what won the game, with its amount: the winner's sale, or else the best score."""
    pack, result = scene.view.pack, result_of(scene.outcome)
    sale = next((event for event in reversed(scene.history) if isinstance(event, Sold)), None)
    if sale and pack.winning_tile in sale.tiles and sale.seat in result.winners:
        return _("Sold: {tiles}").format(tiles=counted(pack, sale.tiles)), sale.amount
    return _("Money and tiles"), result.scores[result.winners[0]]


def _confetti(canvas: Canvas, area: Region, progress: float) -> None:
    scatter = Random(0)
    for _piece in range(area.area // 14):
        x, rest = scatter.randrange(area.width), scatter.randrange(area.height)
        to_fall = (1 - progress) * area.height * scatter.uniform(1.2, 3)
        glyph, ink = scatter.choice("●■▪*◊▲"), f"seat-{scatter.randrange(6)}"
        canvas.text(area.x + x, area.y + (rest - round(to_fall)) % area.height, glyph, ink)
