"""One frame of a board: a skin says where the pieces rest, and the stage moves them there."""

from collections.abc import Callable
from functools import partial

from attrs import frozen
from textual.geometry import Region

from marketday.presenter.names import shortened
from marketday.presenter.scene import Piece, Scene, Zone
from marketday.screens.tui.boards.canvas import Canvas, centre_in
from marketday.screens.tui.boards.lettering import cut

_TRAVEL = 0.45
"""The seconds in which a piece crosses the table, if its beat lasts that long."""


@frozen
class Place:
    """A place in a zone that the viewer may rearrange."""

    zone: str
    index: int


class Stage:
    """All that a skin is given. The skin draws on `canvas`, and within `area`."""

    def __init__(
        self,
        canvas: Canvas,
        area: Region,
        scene: Scene,
        cursor: Place | None = None,
        before: "Stage | None" = None,
        progress: float = 1,
        seconds: float = 0,
    ) -> None:
        """`before` is the last frame of the beat before this one, which takes `seconds`."""
        self.canvas, self.area, self.scene, self.progress = canvas, area, scene, progress
        self.cursor = cursor
        """The place that the viewer points at while arranging."""
        self.moving = bool(seconds)
        """True if pieces move. A still picture's progress is always 1."""
        self.zones: dict[str, Region] = {}
        """A skin notes here where a zone lies, if pieces come from it."""
        self.earlier = {piece.key: piece for piece in before.scene.pieces()} if before else {}
        """The pieces of the beat before, by key."""
        self._rests: dict[str, Region] = {}
        self._earlier_rests: dict[str, Region] = before._rests if before else {}
        self._earlier_zones: dict[str, Region] = before.zones if before else {}
        self._in_the_air: list[Callable[[], None]] = []
        pieces = list(scene.pieces())
        self._dealt = [p.key for p in pieces if not (p.comes_from or p.key in self.earlier)]
        self._reveals = any(self._was_face_down(p.key) and not p.face_down for p in pieces)
        self._share = _TRAVEL / max(seconds, _TRAVEL)
        start = 0.4 if self._reveals else 0
        self.travel = during(progress, start, min(1, start + self._share))
        """The progress of the pieces on their way. In a reveal they wait until all are seen."""

    def zone(self, key: str) -> Zone:
        """Return a zone of the scene, or an empty one if it has none with this key."""
        return self.scene.zone(key) or Zone(key)

    def name(self, seat: int, width: int) -> str:
        """Return a player's name in at most `width` cells, unlike any other player's."""
        return shortened(tuple([each.name for each in self.scene.seats]), width, cut)[seat]

    def is_chosen(self, piece: Piece) -> bool:
        return self.scene.choice is not None and self.scene.choice.highlights(piece)

    def place(
        self,
        piece: Piece,
        rest: Region,
        draw: Callable[["Stage", Region, Piece], None],
        start: Region | None = None,
        route: Callable[[float], Region] | None = None,
    ) -> None:
        """Have a piece drawn at `rest`, or on its way there from where its key last was.

        A new piece sets out from `start`, or else from what it `comes_from`. A `route` gives its
        region by how far it has come, where a straight line will not do.
        """
        self._rests[piece.key] = rest
        if piece.move and self.scene.choice:
            self.canvas.mark(rest, piece.move)
        travel, turn = self._motion(piece) if rest.height >= 3 else (self.travel, 1.0)
        origin = self._origin(piece, rest, start)
        region = route(eased(travel)) if route else glide(origin, rest, travel)
        if turn < 1:
            self._in_the_air.append(partial(_turning, self.canvas, region, turn))
        elif region != rest:
            self._in_the_air.append(partial(draw, self, region, piece))
        else:
            draw(self, rest, piece)

    def finish(self) -> None:
        """Draw the pieces that are on their way, over all else."""
        for draw in self._in_the_air:
            draw()

    def _motion(self, piece: Piece) -> tuple[float, float]:
        """Return how far a card has travelled, and how far it has been turned face up."""
        new = piece.key not in self.earlier
        if piece.face_down:
            return self.travel, 1
        if self._reveals and (new or self._was_face_down(piece.key)):
            return self.travel, during(self.progress, 0.05, 0.25)
        if new and self._was_face_down(piece.comes_from):
            return self.travel, self.travel
        if piece.key in self._dealt:
            share = min(self._share, 0.5)
            delay = (1 - share) * self._dealt.index(piece.key) / len(self._dealt)
            return (during(self.progress, delay, min(1, delay + share)),) * 2
        return self.travel, 1

    def _origin(self, piece: Piece, rest: Region, start: Region | None) -> Region:
        if piece.key in self.earlier:
            return self._earlier_rests.get(piece.key, rest)
        zone = centre_in(self._earlier_zones.get(piece.comes_from, rest), *rest.size)
        return start or self._earlier_rests.get(piece.comes_from, zone)

    def _was_face_down(self, key: str) -> bool:
        return key in self.earlier and self.earlier[key].face_down


def _turning(canvas: Canvas, region: Region, progress: float) -> None:
    edge_on = centre_in(region, max(2, round(region.width * abs(1 - 2 * progress))), region.height)
    (canvas.card_back if progress < 0.5 else canvas.blank_card)(edge_on)


def during(progress: float, start: float, end: float) -> float:
    """Return the progress of a part of an animation: 0 until `start`, and 1 from `end`."""
    return min(1.0, max(0.0, (progress - start) / (end - start)))


def eased(progress: float) -> float:
    """Return a progress that is off at once, and slows into place."""
    return 1 - (1 - progress) ** 2


def blend(start: int, end: int, progress: float) -> int:
    return round(start + (end - start) * progress)


def glide(start: Region, end: Region, progress: float) -> Region:
    return Region(*(blend(a, b, eased(progress)) for a, b in zip(start, end, strict=True)))
