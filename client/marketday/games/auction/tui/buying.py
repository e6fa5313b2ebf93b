"""The felt while products are auctioned: each bid stands under the product that it would take."""

from textual.geometry import Region

from marketday.games.auction.figures import ranks, with_bid
from marketday.games.auction.tui.cards import draw_product
from marketday.games.auction.tui.layout import Layout
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import price
from marketday.screens.tui.boards.paint.motion import centre_in, dealt, glide
from marketday.screens.tui.boards.paint.pieces import (
    DASHED,
    HEAVY,
    THIN,
    big_number,
    caption,
    frame,
    inside,
    turning,
)
from marketday.screens.tui.boards.paint.scene import Scene
from marketday_protocol.games.auction import AuctionView, BidMade, ProductBought, ProductsLaid


def draw_buying(
    canvas: Canvas, scene: Scene[AuctionView], layout: Layout, wished: int | None
) -> None:
    """`wished` is the product that the bid being chosen would take."""
    view, event = scene.view, scene.event
    if isinstance(event, ProductsLaid):
        for rank, product in enumerate(event.products):
            arrival = dealt(scene.progress, rank, len(event.products))
            region = glide(layout.pile, layout.product(rank), arrival)
            if arrival and turning(canvas, region, arrival):
                draw_product(canvas, region, view.pack, product)
        return
    gone = {entry.product for entries in view.sheet for entry in entries}
    if isinstance(event, ProductBought):
        gone.add(event.product)
    for rank, product in enumerate(view.products):
        if product not in gone:
            draw_product(canvas, layout.product(rank), view.pack, product, chosen=product == wished)
            region = layout.bid(rank)
            frame(canvas, region, "felt-ink", DASHED)
    _bids(canvas, scene, layout, gone)
    if isinstance(event, ProductBought) and event.product in view.products:
        start = layout.product(view.products.index(event.product))
        end = centre_in(layout.panel(event.seat), 6, 3)
        draw_product(canvas, glide(start, end, scene.progress), view.pack, event.product)


def _bids(canvas: Canvas, scene: Scene[AuctionView], layout: Layout, gone: set[int]) -> None:
    view, bids, bidder = scene.view, scene.view.bids, None
    if isinstance(scene.event, BidMade):
        bidder, bids = scene.event.seat, with_bid(bids, scene.event.seat, scene.event.amount)
    before = ranks(view.bids)
    for seat, rank in sorted(ranks(bids).items(), key=lambda item: item[0] == bidder):
        if rank >= len(view.products) or view.products[rank] in gone:
            continue
        end = layout.bid(rank)
        start = (
            layout.bid(before[seat]) if seat in before else centre_in(layout.panel(seat), *end.size)
        )
        canvas.centred(end, -1, "▲", f"seat-{seat}")
        _plate(canvas, scene, glide(start, end, scene.progress), seat, bids[seat])


def _plate(canvas: Canvas, scene: Scene[AuctionView], region: Region, seat: int, bid: int) -> None:
    """In the bidder's own colour for as long as the bid may still rise."""
    view, face = scene.view, inside(region)
    ground, ink = ("surface", f"seat-{seat}") if view.out[seat] else (f"seat-{seat}", "ground")
    canvas.fill(region, ground)
    frame(canvas, region, ink, HEAVY if seat in view.to_move else THIN)
    caption(canvas, region, 0, scene.names[seat], f"{ink} bold")
    if not big_number(canvas, face, bid, ink):
        canvas.centred(face, face.height // 2, price(view.pack, bid, face.width), f"{ink} bold")
    if view.out[seat]:
        caption(canvas, region, region.height - 1, _("passed"), "muted")
