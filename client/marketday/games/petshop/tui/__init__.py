"""The Pet Shop's skin for the terminal: the shops stand round a felt."""

from marketday.games.petshop.tui.celebration import draw_celebration
from marketday.games.petshop.tui.felt import draw_customers, draw_price_list
from marketday.games.petshop.tui.layout import Layout
from marketday.games.petshop.tui.shop import draw_shop
from marketday.screens.tui.boards.stage import Stage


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
        draw_celebration(stage)


TUI_SKIN = draw
