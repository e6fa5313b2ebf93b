"""Each player's panel: money, products held, and how the last round went."""

from textual.geometry import Region

from marketday.games.auction.tui.cards import product_name, tint
from marketday.language import _, money
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import first_fit, fit, price, span
from marketday.screens.tui.boards.paint.pieces import inside
from marketday.screens.tui.boards.paint.scene import Scene
from marketday.screens.tui.boards.paint.seat import seat_badges, seat_frame
from marketday_protocol.games.auction import AuctionPack, AuctionView, ProductBought, Revealed, Sale

_ROOM_FOR_NAMES = 22


def draw_player(canvas: Canvas, scene: Scene[AuctionView], panel: Region, seat: int) -> None:
    view, room = scene.view, inside(panel)
    seat_frame(canvas, panel, scene, seat, room.width)
    seat_badges(canvas, Region(room.x, room.bottom, room.width, 1), scene, seat)
    canvas.centred(room, 0, price(view.pack, view.total(seat), room.width), "gold bold")
    gap = int(room.height >= 5)
    _holdings(canvas, view, room.shrink((1 + gap, 0, 1, 0)), seat)
    canvas.centred(room, room.height - 1, *_latest(scene, seat, room.width))


def _holdings(canvas: Canvas, view: AuctionView, room: Region, seat: int) -> None:
    """The best first, as many as fit."""
    hand, digits = view.hand(seat)[::-1], len(str(len(view.pack.products)))
    roomy = len(hand) * (digits + 3) <= room.width + 1
    width = digits + 2 * roomy
    across = max(1, (room.width + 1) // (width + 1))
    places = across * ((room.height + 1) // 2)
    left = room.x + (room.width + 1 - min(across, len(hand)) * (width + 1)) // 2
    for count, product in enumerate(hand[:places]):
        row, column = divmod(count, across)
        x, y = left + column * (width + 1), room.y + 2 * row
        if count == places - 1 and len(hand) > places:
            canvas.text(x, y, first_fit(width, f"+{len(hand) - count}", "…"), "muted")
        else:
            worth = str(product).rjust(digits).center(width)
            canvas.text(x, y, worth, "paper-ink", tint(view.pack, product))


def _latest(scene: Scene[AuctionView], seat: int, width: int) -> tuple[str, str]:
    """With its ink. It stays for a round, for those who looked away or play without motion."""
    view, pack = scene.view, scene.view.pack
    if view.result and seat in view.result.winners:
        return _("Winner"), "gold bold"
    if view.stage == "buying" and view.out[seat] and not view.bids[seat]:
        return _("sits out"), "muted"
    for event in reversed(scene.history):
        if isinstance(event, ProductBought) and event.seat == seat:
            return _bought(pack, event, width), "muted"
        if isinstance(event, Revealed):
            sales = (_sold(pack, sale, width) for sale in event.sales if sale.seat == seat)
            return next(sales, ""), "good"
    return "", "muted"


def _bought(pack: AuctionPack, bought: ProductBought, width: int) -> str:
    amount, brief = money(pack, bought.price), _("paid {amount}")
    if width < _ROOM_FOR_NAMES:
        return first_fit(width, brief.format(amount=amount), brief.format(amount=bought.price))
    name = fit(product_name(pack, bought.product), width - span(amount) - 5)
    return _("{product} for {amount}").format(product=name, amount=amount)


def _sold(pack: AuctionPack, sale: Sale, width: int) -> str:
    amount = price(pack, sale.cheque, width - len(f"{sale.product} → "))
    name = fit(product_name(pack, sale.product), width - span(amount) - 3)
    return f"{name if width >= _ROOM_FOR_NAMES and name else sale.product} → {amount}"
