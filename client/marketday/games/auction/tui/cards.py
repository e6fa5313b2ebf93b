"""The faces of products, cheques and challenges."""

from textual.geometry import Region

from marketday.games.auction.words import challenge_text
from marketday.language import _, label
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import cut, price, signed, wrap
from marketday.screens.tui.boards.paint.pieces import (
    DOUBLE,
    big_number,
    caption,
    card,
    frame,
    inside,
)
from marketday_protocol.games.auction import AuctionPack, ChallengeDrawn

_GRADES = ("tile-1", "tile-2", "tile-0", "tile-4", "tile-3")


def product_name(pack: AuctionPack, product: int) -> str:
    return label(pack.products[product - 1])


def tint(pack: AuctionPack, product: int) -> str:
    return _GRADES[_grade(pack, product)]


def draw_product(
    canvas: Canvas, region: Region, pack: AuctionPack, product: int, *, chosen: bool = False
) -> None:
    """Its worth on a band of colour, and its name under that."""
    card(canvas, region, chosen=chosen)
    face = inside(region)
    band = Region(face.x, face.y, face.width, 3 if face.height >= 5 else 1)
    canvas.fill(band, "gold" if chosen else tint(pack, product))
    ink = "ground" if chosen else "paper-ink"
    if not big_number(canvas, band, product, ink):
        worth = f"► {product} ◄" if chosen and band.width >= 7 else str(product)
        canvas.centred(band, band.height // 2, worth, f"{ink} bold")
    _name(canvas, face.shrink((band.height + (face.height >= 7), 0, 0, 0)), pack, product)


def _name(canvas: Canvas, room: Region, pack: AuctionPack, product: int) -> None:
    """With one to five pips under it, if it leaves a line for them."""
    name = product_name(pack, product)
    lines = wrap(name, room.width, room.height) if room.width > 6 else [cut(name, room.width)]
    for row, line in enumerate(lines[: room.height]):
        canvas.centred(room, row, line, "paper-ink")
    if len(lines) < room.height and room.width >= 2 * len(_GRADES):
        grade = _grade(pack, product) + 1
        pips = " ".join("●" * grade + "○" * (len(_GRADES) - grade))
        canvas.centred(room, room.height - 1, pips, "paper-muted")


def draw_cheque(
    canvas: Canvas, region: Region, pack: AuctionPack, amount: int, payee: str = ""
) -> None:
    canvas.fill(region, "cheque")
    frame(canvas, region, "paper-good", DOUBLE)
    face = inside(region)
    caption(canvas, region, 0, _("Cheque"), "paper-good")
    written = price(pack, amount, face.width)
    if face.height >= 5 and big_number(canvas, face, amount, "paper-good"):
        canvas.centred(face, 3, written, "paper-ink bold")
    else:
        canvas.centred(face, (face.height - 1) // 2, written, "paper-ink bold")
    if face.height > 1:
        blank = "·" * (face.width - 2)
        canvas.centred(
            face, face.height - 1, payee or blank, "paper-ink" if payee else "paper-muted"
        )


def draw_challenge(
    canvas: Canvas, region: Region, pack: AuctionPack, drawn: ChallengeDrawn
) -> None:
    card(canvas, region)
    face = inside(region)
    text = challenge_text(pack, drawn)
    lines = wrap(text, face.width - 2 * (face.width > 14), face.height - 1)
    for row, line in enumerate(lines, (face.height - 1 - len(lines)) // 2):
        canvas.centred(face, row, line, "paper-ink")
    ink = "paper-bad bold" if drawn.amount < 0 else "paper-good bold"
    canvas.centred(face, face.height - 1, signed(pack, drawn.amount, face.width), ink)


def name_tag(canvas: Canvas, region: Region, seat: int, name: str) -> None:
    """Whose card this is, across its foot."""
    foot = Region(region.x, region.bottom - 1, region.width, 1)
    if canvas.colour:
        canvas.fill(foot, f"seat-{seat}")
    caption(canvas, foot, 0, name, "ground bold")


def _grade(pack: AuctionPack, product: int) -> int:
    return (product - 1) * len(_GRADES) // len(pack.products)
