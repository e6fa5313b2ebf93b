"""The Pet Shop's skin for the terminal: the shops stand round a felt."""

from random import Random

from textual.geometry import Offset

from marketday.games.petshop.tui import sprites
from marketday.games.petshop.tui.felt import draw_customers, draw_price_list
from marketday.games.petshop.tui.layout import Layout
from marketday.games.petshop.tui.shop import draw_shop
from marketday.language import Money, _, all_of, written
from marketday.screens.tui.boards.canvas import DOUBLE, centre_in
from marketday.screens.tui.boards.lettering import fit, wrap
from marketday.screens.tui.boards.stage import Stage, blend, during, eased


def draw(stage: Stage) -> None:
    scene = stage.scene
    layout = Layout(stage.area, len(scene.seats), scene.viewer or 0)
    for seat in range(layout.seats):
        draw_shop(stage, layout, seat)
    stage.canvas.fill(layout.felt, "felt")
    if prices := scene.zone("prices"):
        draw_price_list(stage, layout.felt, prices)
    elif scene.zone("customer"):
        draw_customers(stage, layout)
    elif any(seat.won for seat in scene.seats):
        _celebration(stage)


TUI_SKIN = draw


_BIRD = 25


def _celebration(stage: Stage) -> None:
    """Draw the banner. It ends as a still picture, for players who have turned motion off."""
    canvas, area, progress = stage.canvas, stage.area, stage.progress
    opened = eased(during(progress, 0, 0.08))
    banner = centre_in(area, blend(8, min(68, area.width), opened), blend(2, 14, opened))
    canvas.fill(centre_in(area, area.width, blend(0, area.height, opened)), "felt")
    _confetti(stage)
    canvas.fill(banner, "night")
    canvas.frame(banner, "coin", DOUBLE)
    if opened < 1:
        return
    sale, winners = stage.zone("prize"), [seat for seat in stage.scene.seats if seat.won]
    sold = next(iter(sale), None)
    is_bird = sold and "cockatoo" in ((sold.picture,) if sold.picture else sold.aliases)
    sprite = sprites.COCKATOO if is_bird else sprites.CUP
    sprite.draw(canvas, banner.offset + Offset(4, 2), lift=1 + int(progress * 12) % 2)
    words = banner.shrink((2, 2, 1, _BIRD))
    names = all_of(fit(seat.name, words.width - 12) for seat in winners)
    title = _("{name} wins!") if len(winners) == 1 else _("{name} share the win!")
    canvas.centred(words, 0, title.format(name=names), "coin bold")
    for row, line in enumerate(wrap(sale.title or _("Money and tiles"), words.width, 2)):
        canvas.centred(words, 2 + row, line, "white")
    amount = sold.number if sold else winners[0].score
    assert isinstance(amount, Money)
    takings = Money(amount.pack, blend(0, amount, eased(during(progress, 0.08, 0.6))))
    canvas.big_number(words.shrink((4, 0, 0, 0)), takings, "coin")
    canvas.centred(words, 8, written(takings), "white bold")


def _confetti(stage: Stage) -> None:
    scatter, area = Random(0), stage.area
    for _piece in range(area.area // 14):
        x, rest = scatter.randrange(area.width), scatter.randrange(area.height)
        to_fall = (1 - stage.progress) * area.height * scatter.uniform(1.2, 3)
        glyph, ink = scatter.choice("●■▪*◊▲"), f"seat-{scatter.randrange(6)}"
        stage.canvas.text(area.x + x, area.y + (rest - round(to_fall)) % area.height, glyph, ink)
