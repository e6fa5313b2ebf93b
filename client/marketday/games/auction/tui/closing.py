"""The felt at the end: the challenges as they are turned up, or else each player's total."""

from textual.geometry import Region

from marketday.games.auction.tui.cards import draw_challenge, name_tag
from marketday.games.auction.tui.layout import Layout
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import price
from marketday.screens.tui.boards.paint.motion import centre_in, during
from marketday.screens.tui.boards.paint.pieces import big_number, card, card_back, inside, turning
from marketday.screens.tui.boards.paint.scene import Scene
from marketday_protocol.games.auction import AuctionView, ChallengeDrawn
from marketday_protocol.result import result_of


def draw_closing(canvas: Canvas, scene: Scene[AuctionView], layout: Layout) -> None:
    view, event = scene.view, scene.event
    drawn = {challenge.seat: challenge for challenge in view.challenges}
    for seat in range(view.seats):
        region = layout.challenge(seat)
        if isinstance(event, ChallengeDrawn) and event.seat == seat:
            if not turning(canvas, region, during(scene.progress, 0, 0.35)):
                continue
            drawn[seat] = event
        if seat in drawn:
            draw_challenge(canvas, region.shrink((0, 0, canvas.colour, 0)), view.pack, drawn[seat])
        elif scene.outcome.result and not scene.outcome.challenges:
            _total(canvas, scene.outcome, region, seat)
        else:
            card_back(canvas, region)
        name_tag(canvas, region, seat, scene.names[seat])


def _total(canvas: Canvas, view: AuctionView, region: Region, seat: int) -> None:
    result = result_of(view)
    total, won = result.scores[seat], seat in result.winners
    card(canvas, region, "coin" if won and canvas.colour else "paper", chosen=won)
    face = centre_in(inside(region), region.width - 2, 5)
    canvas.centred(face, 0, _("Winner") if won else _("Place"), "paper-ink bold")
    big_number(canvas, face.shrink((1, 0, 0, 0)), result.places[seat], "paper-ink")
    canvas.centred(face, 4, price(view.pack, total, face.width), "paper-ink bold")
