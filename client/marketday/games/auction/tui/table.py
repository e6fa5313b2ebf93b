"""The whole picture: the players, the viewer's hand, and the felt."""

from attrs import frozen
from textual.geometry import Region

from marketday.games.auction.figures import round_title, would_take
from marketday.games.auction.tui.buying import draw_buying
from marketday.games.auction.tui.closing import draw_closing
from marketday.games.auction.tui.dial import Dial, draw_dial
from marketday.games.auction.tui.hand import draw_hand
from marketday.games.auction.tui.layout import Layout
from marketday.games.auction.tui.players import draw_player
from marketday.games.auction.tui.selling import draw_selling, own_pick
from marketday.games.auction.tui.sheet import draw_sheet
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import span
from marketday.screens.tui.boards.paint.scene import Scene
from marketday_protocol.games.auction import (
    AuctionView,
    ChallengeDrawn,
    ChequesLaid,
)
from marketday_protocol.model import GameOver


@frozen
class Pointer:
    """What the player is pointing at. The dial and the product show only during a prompt."""

    dial: Dial | None = None
    product: int | None = None
    sheet: int | None = None
    """How far the score sheet is scrolled, if it has been called up."""


def draw_table(canvas: Canvas, scene: Scene[AuctionView], area: Region, pointer: Pointer) -> None:
    view, stage = scene.view, _stage(scene)
    layout = Layout(area, view.seats, view.seat is not None and stage != "over")
    if pointer.sheet is not None:
        _sheet(canvas, scene, area, pointer.sheet)
        return
    dial = pointer.dial if scene.prompt else None
    for seat in range(view.seats):
        draw_player(canvas, scene, layout.panel(seat), seat)
    if layout.has_hand:
        room = layout.hand
        if stage == "buying":
            draw_dial(canvas, layout.dial, view, dial)
            room = room.shrink((0, layout.dial.width, 0, 0))
        hand = [product for product in view.hand(view.me) if product != own_pick(scene)]
        chosen = pointer.product if scene.prompt else None
        draw_hand(canvas, room, view.pack, hand, chosen, layout.widest_card)
    canvas.fill(layout.felt, "felt")
    _heading(canvas, scene, layout.heading, stage)
    if stage == "buying":
        wished = would_take(view, dial.amount) if dial and dial.amount and dial.legal else None
        draw_buying(canvas, scene, layout, wished)
    elif stage == "selling":
        draw_selling(canvas, scene, layout)
    else:
        draw_closing(canvas, scene, layout)


def _stage(scene: Scene[AuctionView]) -> str:
    match scene.event:
        case ChequesLaid():
            return "selling"
        case ChallengeDrawn() | GameOver():
            return "over"
    return scene.view.stage


def _heading(canvas: Canvas, scene: Scene[AuctionView], line: Region, stage: str) -> None:
    view, events = scene.view, (*scene.history, scene.event)
    if stage == "buying":
        title = round_title(view, stage, events)
        rule = _("The highest bid takes the best product.")
    elif stage == "selling":
        title = round_title(view, stage, events)
        rule = _("The best product takes the best cheque.")
    else:
        title, rule = _("Challenges") if scene.outcome.challenges else _("The result"), ""
    if canvas.text(line.x, line.y, title, "ink bold") + span(rule) < line.right:
        canvas.flush_right(line.right, line.y, rule, "felt-ink")


def _sheet(canvas: Canvas, scene: Scene[AuctionView], area: Region, scrolled: int) -> None:
    sheet = draw_sheet(scene.view, scene.names, area.width, canvas.colour)
    canvas.text(area.x + 1, area.y, _("Score sheet"), "gold bold")
    canvas.paste(sheet, area.shrink((1, 0, 0, 0)), scrolled)
    more = "▲" * (scrolled > 0) + "▼" * (sheet.area.height - scrolled >= area.height)
    canvas.flush_right(area.right - 1, area.y, more, "gold")
