"""The felt while products are sold: picks land face down, turn together and meet their cheques."""

from marketday.games.auction.tui.cards import draw_cheque, draw_product, name_tag, product_name
from marketday.games.auction.tui.layout import Layout
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.motion import centre_in, dealt, during, glide
from marketday.screens.tui.boards.paint.pieces import (
    DASHED,
    caption,
    card_back,
    frame,
    inside,
    turning,
)
from marketday.screens.tui.boards.paint.scene import Scene
from marketday_protocol.games.auction import AuctionView, ChequesLaid, Picked, Revealed


def own_pick(scene: Scene[AuctionView]) -> int | None:
    """The last to pick is never sent a view with its pick in it, only the sales."""
    seat = scene.view.seat
    for event in scene.act.step if scene.act else ():
        if isinstance(event, Revealed):
            return next((sale.product for sale in event.sales if sale.seat == seat), None)
    return scene.outcome.pick


def draw_selling(canvas: Canvas, scene: Scene[AuctionView], layout: Layout) -> None:
    view, event = scene.view, scene.event
    if isinstance(event, ChequesLaid):
        for rank, cheque in enumerate(event.cheques):
            if arrival := dealt(scene.progress, rank, len(event.cheques)):
                end = layout.cheque(rank)
                start = layout.pile.crop_size(end.size)
                draw_cheque(canvas, glide(start, end, arrival), view.pack, cheque)
    elif isinstance(event, Revealed):
        _reveal(canvas, scene, layout, event)
    else:
        for rank, cheque in enumerate(view.cheques):
            draw_cheque(canvas, layout.cheque(rank), view.pack, cheque)
        for seat in filter(view.hand, range(view.seats)):
            _pick(canvas, scene, layout, seat)


def _pick(canvas: Canvas, scene: Scene[AuctionView], layout: Layout, seat: int) -> None:
    view, region = scene.view, layout.pick(seat)
    if seat in view.to_move:
        frame(canvas, region, "felt-ink", DASHED)
        canvas.centred(inside(region), (region.height - 3) // 2, _("choosing"), "felt-ink")
        caption(canvas, region, region.height - 1, scene.names[seat], f"seat-{seat}")
        if scene.event != Picked(seat):
            return
        region = glide(centre_in(layout.panel(seat), *region.size), region, scene.progress)
    card_back(canvas, region)
    name_tag(canvas, region, seat, scene.names[seat])
    if seat == view.seat and (product := own_pick(scene)):
        caption(canvas, region, 0, f"{product} {product_name(view.pack, product)}", "paper bold")


def _reveal(canvas: Canvas, scene: Scene[AuctionView], layout: Layout, revealed: Revealed) -> None:
    view, progress = scene.view, scene.progress
    turn, sort, pay = (
        during(progress, 0.05, 0.25),
        during(progress, 0.4, 0.58),
        during(progress, 0.88, 1),
    )
    for rank in range(len(revealed.sales), len(view.cheques)):
        draw_cheque(canvas, layout.cheque(rank), view.pack, view.cheques[rank])
    for rank, sale in reversed(list(enumerate(revealed.sales))):
        region = glide(layout.pick(sale.seat), layout.pick(rank), sort)
        if sort == 1:  # Up against the cheque, if there is a gap.
            region = region.translate((0, layout.cheque(rank).bottom - region.y))
        if turning(canvas, region, turn):
            draw_product(canvas, region, view.pack, sale.product)
        if turn in (0, 1):
            name_tag(canvas, region, sale.seat, scene.names[sale.seat])
    for rank, sale in enumerate(revealed.sales):
        start = layout.cheque(rank)
        region = glide(start, centre_in(layout.panel(sale.seat), start.width, 3), pay)
        payee = scene.names[sale.seat] if sort == 1 else ""
        draw_cheque(canvas, region, view.pack, sale.cheque, payee)
        if sort == 1 and not pay:
            canvas.centred(region, region.height - 1, " ▼ ", "paper-good bold")
