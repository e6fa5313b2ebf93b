"""The viewer's own products."""

from textual.geometry import Region

from marketday.games.auction.tui.cards import draw_product
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.motion import centre_in, window
from marketday.screens.tui.boards.paint.pieces import DASHED, frame, page_arrows
from marketday_protocol.games.auction import AuctionPack, Pick

_NARROWEST = 5


def draw_hand(
    canvas: Canvas,
    region: Region,
    pack: AuctionPack,
    hand: list[int],
    chosen: int | None,
    card_width: int,
) -> None:
    """In a large hand the cards grow narrow and then take pages, but the chosen one stays whole."""
    if not hand:
        frame(canvas, centre_in(region, min(32, region.width), region.height), "faint", DASHED)
        canvas.centred(region, (region.height - 1) // 2, _("You hold no products."), "muted")
        return
    focus = hand.index(chosen) if chosen in hand else None
    room = region.width - 2 - (0 if focus is None else card_width)
    others = len(hand) - (focus is not None)
    pitch = max(_NARROWEST, min(card_width + 1, room // max(1, others)))
    shown = window(
        len(hand), room // pitch + (focus is not None), len(hand) if focus is None else focus
    )
    gap = int(pitch > _NARROWEST + 1)
    widths = [card_width if index == focus else pitch - gap for index in shown]
    x = region.x + (region.width - sum(widths) - gap * (len(widths) - 1)) // 2
    for index, width in zip(shown, widths, strict=True):
        card = Region(x, region.y, width, region.height)
        draw_product(canvas, card, pack, hand[index], chosen=index == focus)
        canvas.mark(card, Pick(hand[index]))
        x += width + gap
    page_arrows(canvas, region, shown, [Pick(product) for product in hand])
