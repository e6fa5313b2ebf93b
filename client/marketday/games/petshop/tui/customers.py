"""The customers' stage: the deck, and the card on its way round the table."""

from textual.geometry import Offset, Region

from marketday.games.petshop.tui import sprites
from marketday.games.petshop.tui.layout import Layout
from marketday.games.petshop.tui.tiles import draw_tile
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import first_fit, price
from marketday.screens.tui.boards.paint.motion import during, eased, glide, middle
from marketday.screens.tui.boards.paint.pieces import (
    DASHED,
    DOUBLE,
    button,
    caption,
    card,
    card_back,
    frame,
    inside,
    turning,
)
from marketday.screens.tui.boards.paint.scene import Scene
from marketday_protocol.games.petshop import (
    CardPassed,
    Customer,
    CustomerDrawn,
    CustomerLeft,
    PetShopView,
    Sell,
    Sold,
)
from marketday_protocol.model import Move, Pass

_PORTRAIT = 11


def draw_customers(
    canvas: Canvas, scene: Scene[PetShopView], layout: Layout, chosen: Move | None
) -> None:
    _track(canvas, layout.track)
    _deck(canvas, scene, layout.deck)
    view, progress = scene.view, scene.progress
    if isinstance(drawn := scene.event, CustomerDrawn):
        region = glide(layout.deck, layout.card(drawn.seat), during(progress, 0, 0.7))
        if turning(canvas, region, during(progress, 0.1, 0.6)):
            _face(canvas, view, region, Customer(drawn.wants, drawn.pays), None)
        return
    if view.customer is None or not view.to_move:
        return
    holder = view.to_move[0]
    region = layout.card(holder)
    match scene.event:
        case CardPassed():
            _face(canvas, view, layout.card(holder, eased(progress)), view.customer, None)
        case CustomerLeft() if progress > 0.5:
            card_back(canvas, glide(region, layout.deck, during(progress, 0.5, 1)))
        case CustomerLeft():
            _face(canvas, view, region, view.customer, holder)
            _stamp(canvas, region, _("NO SALE"), "paper-bad")
        case Sold():
            _face(canvas, view, region, view.customer, holder)
            _stamp(canvas, region, _("SOLD"), "paper-good")
        case _:
            _face(canvas, view, region, view.customer, holder)
            _buttons(canvas, scene, region, chosen)


def order_line(region: Region, number: int, count: int) -> Region:
    """Where a card shows one of the tiles that it wants."""
    words = _words(region)
    row = 2 * number + 2 - count if words.height >= 5 else number
    return Region(words.x + 1, words.y + row, max(2, words.width - 4), 1)


def _words(region: Region) -> Region:
    face = inside(region)
    return face.shrink((0, 0, 0, _PORTRAIT)) if face.height >= 5 else face


def _track(canvas: Canvas, track: Region) -> None:
    frame(canvas, track, "felt-ink", DASHED)
    for x in (track.x + track.width * sixth // 6 for sixth in (1, 3, 5)):
        canvas.text(x, track.y, "►", "felt-ink")
        canvas.text(x, track.bottom - 1, "◄", "felt-ink")
    canvas.text(track.x, middle(track).y, "▲", "felt-ink")
    canvas.text(track.right - 1, middle(track).y, "▼", "felt-ink")


def _deck(canvas: Canvas, scene: Scene[PetShopView], deck: Region) -> None:
    view, caption = scene.view, deck.grow((1, 2, 1, 2))
    card_back(canvas, deck)
    canvas.centred(caption, 0, _("Round {round}").format(round=view.round), "ink bold")
    drawer = scene.event.seat if isinstance(scene.event, CustomerDrawn) else view.drawer
    drawn = 0 if drawer is None else (drawer - view.starter) % view.seats + 1
    pips = " ".join("●" * drawn + "○" * (view.seats - drawn))
    canvas.centred(caption, caption.height - 1, pips, "felt-ink")


def _face(
    canvas: Canvas, view: PetShopView, region: Region, customer: Customer, holder: int | None
) -> None:
    """In front of a shop, the card ticks off the tiles that the shop has."""
    pack, words = view.pack, _words(region)
    card(canvas, region)
    caption(canvas, region, 0, _("Customer"), "paper-ink bold")
    if words != inside(region):
        look = pack.customers.index(customer) if customer in pack.customers else 0
        sprites.customer(look).draw(canvas, region.offset + Offset(2, 1))
    for number, tile in enumerate(customer.wants):
        line = order_line(region, number, len(customer.wants))
        draw_tile(canvas, line, pack, tile, pitch=2)  # A shade would flicker as the card moves.
        if holder is not None:
            has = view.shops[holder].count(tile) > customer.wants[:number].count(tile)
            mark = ("✓", "paper-good bold") if has else ("×", "paper-bad bold")
            canvas.text(line.right + 1, line.y, *mark)
    amount = price(pack, customer.pays, words.width)
    pays = first_fit(words.width, _("pays {amount}").format(amount=amount), amount)
    canvas.centred(words, words.height - 1, pays, "paper-ink bold")


def _stamp(canvas: Canvas, region: Region, words: str, ink: str) -> None:
    frame(canvas, region, ink, DOUBLE)
    caption(canvas, region, 0, words, f"{ink} bold")


def _buttons(
    canvas: Canvas, scene: Scene[PetShopView], region: Region, chosen: Move | None
) -> None:
    at = Offset(region.right + 1, region.bottom - 1)
    for move, words in ((Sell(), _("Sell")), (Pass(), _("Pass"))):
        if scene.allows(move):
            at = Offset(button(canvas, at, words, move, chosen=move == chosen) + 1, at.y)
