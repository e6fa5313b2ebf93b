"""The drawing of a game that has no skin: the felt, the players, and the viewer's own pieces."""

from collections.abc import Iterator, Sequence
from math import ceil

from attrs import evolve, frozen
from textual.geometry import Region, Size

from marketday.language import _, written
from marketday.presenter.scene import Field, Zone
from marketday.screens.tui.boards import parts
from marketday.screens.tui.boards.canvas import DASHED, inside, row_of
from marketday.screens.tui.boards.lettering import fit, span, value_text
from marketday.screens.tui.boards.stage import Place, Stage

_NARROWEST_SEAT, _WIDEST = 10, 30
_CARDS = [(7, 16), (7, 12), *((h, width) for h in (5, 4, 3) for width in (12, 10, 8, 7, 5))]
_SIZES = [*_CARDS, (1, _WIDEST), (1, 12), (1, 6), (1, 3)]
"""The heights and widths of a piece, the best first. A card grows wider if its words need it."""


@frozen
class _Block:
    """A zone, measured for one size of piece."""

    zone: Zone
    piece: Size
    """The room that each piece takes, with the gap after it."""
    across: int
    size: Size


def draw(stage: Stage) -> None:
    scene, area, canvas = stage.scene, stage.area, stage.canvas
    tall, seats = area.height >= 30, len(scene.seats)
    own = [zone for zone in scene.zones if zone.owner is not None and zone.owner == scene.viewer]
    hands = [_without_heading(stage, zone) for zone in own if zone.pieces or zone.size]
    rows = ceil(seats / (area.width // _NARROWEST_SEAT))
    seat_height = (5 if rows == 1 else 3) + 2 * tall
    rest, hand = area.split_horizontal(area.height - bool(hands) * min(8, area.height // 4))
    felt, players = rest.split_horizontal(rest.height - rows * seat_height)
    canvas.fill(felt, "felt")
    parts.draw_heading(stage, felt.shrink((tall, 1, 0, 1)))
    shared = [zone for zone in scene.zones if zone.owner is None]
    _draw_zones(stage, felt.shrink((1 + tall, 1, 2, 1)), shared)
    _draw_zones(stage, hand, hands)
    detail = next((piece.detail for piece in scene.pieces() if stage.is_chosen(piece)), "")
    if scene.choice and scene.choice.dial:
        parts.draw_notches(stage, row_of(felt, -2))
    else:
        canvas.centred(row_of(felt, -2), 0, detail, "felt-ink")
    parts.draw_buttons(stage, row_of(felt, -1))
    for seat in range(seats):
        row, column = divmod(seat, across := ceil(seats / rows))
        line = Region(players.x, players.y + row * seat_height, players.width, seat_height)
        _draw_player(stage, parts.seat_panel(line, column, across), seat)


def _without_heading(stage: Stage, zone: Zone) -> Zone:
    """Return the viewer's zone without what the viewer's panel says already."""
    named = zone.title == stage.scene.seats[zone.owner or 0].name
    return evolve(zone, title="" if named else zone.title, fields=(), note="")


def _draw_player(stage: Stage, panel: Region, seat: int) -> None:
    player, room = stage.scene.seats[seat], inside(panel)
    zones = [zone for zone in stage.scene.zones if zone.owner == seat]
    stage.zones |= {zone.key: panel for zone in zones}
    parts.draw_seat(stage, panel, seat)
    pieces = [] if player.you else [piece for zone in zones for piece in zone]
    lines = _field_lines([field for zone in zones for field in zone.fields], room, bool(pieces))
    lines += [(zone.note, "muted") for zone in zones if zone.note]
    if player.won:
        lines.insert(room.height > 1, (_("Winner"), "good bold"))
    lines = lines[: max(1, room.height - bool(pieces))]
    for row, line in enumerate(lines, 0 if pieces else (room.height - len(lines)) // 2):
        stage.canvas.centred(room, row, *line)
    if pieces:
        whole = max(span(parts.chip_text(piece)) for piece in pieces)
        width = min(whole, room.width, max(2, (room.width + 1) // len(pieces) - 1))
        parts.draw_chips(stage, room.shrink((len(lines), 0, 0, 0)), pieces, width)


def _field_lines(fields: Sequence[Field], room: Region, has_pieces: bool) -> list[tuple[str, str]]:
    """Return lines, each with its ink. A label has a line of its own if there is one to spare."""
    lines = []
    for field in fields:
        value = value_text(field.value, room.width)
        if 2 * len(fields) + has_pieces <= room.height:
            lines += [(field.label, "muted"), (value, "gold bold")]
        else:
            lines.append((f"{fit(field.label, room.width - span(value) - 1)} {value}", "gold bold"))
    return lines


def _heading(zone: Zone) -> str:
    fields = (f"{field.label} {written(field.value)}" for field in zone.fields)
    return " · ".join(filter(None, (zone.title, *fields, zone.note)))


def _draw_zones(stage: Stage, room: Region, zones: Sequence[Zone]) -> None:
    """Draw zones side by side and then in rows, with the largest pieces for which there is room."""
    for height, width in _SIZES:
        shelves = list(_shelves([_block(stage, z, height, width, room) for z in zones], room.width))
        heights = [max(block.size.height for block in shelf) for shelf in shelves]
        if sum(heights) <= room.height:
            break
    spare = max(0, room.height - sum(heights)) // (len(shelves) + 1)
    y = room.y + spare
    for shelf, height in zip(shelves, heights, strict=True):
        gap = (room.width - sum(block.size.width for block in shelf)) // (len(shelf) + 1)
        x = room.x + gap
        for block in shelf:
            _draw_block(stage, Region(x, y, *block.size).intersection(room), block)
            x += block.size.width + gap
        y += height + spare


def _block(stage: Stage, zone: Zone, height: int, width: int, room: Region) -> _Block:
    count, heading = max(zone.size, len(zone.pieces)), _heading(zone)
    if height == 1 or (height == 3 and any(piece.label for piece in zone)):
        whole = max([1, *(span(parts.whole_chip_text(stage, piece)) for piece in zone)])
        height, pitch = 1, min(width if height == 1 else _WIDEST, whole + 2) + 1
    else:
        words = [w for p in zone for w in (written(p.number), *parts.name_of(p).split())]
        pitch = max([width, *(min(_WIDEST, span(word) + 3) for word in words)])
    across = max(1, min(count, room.width // pitch))
    size = Size(
        max(across * pitch, span(heading) + 2), bool(heading) + ceil(count / across) * height
    )
    return _Block(zone, Size(pitch, height), across, size)


def _shelves(blocks: Sequence[_Block], width: int) -> Iterator[list[_Block]]:
    shelf: list[_Block] = []
    for block in blocks:
        if shelf and sum(each.size.width + 1 for each in shelf) + block.size.width > width:
            yield shelf
            shelf = []
        shelf.append(block)
    if shelf:
        yield shelf


def _draw_block(stage: Stage, region: Region, block: _Block) -> None:
    canvas, zone, (pitch, height) = stage.canvas, block.zone, block.piece
    stage.zones[zone.key] = region
    if heading := _heading(zone):
        canvas.centred(region, 0, heading, "ink" if zone.fields else "felt-ink")
    left, top = region.x + (region.width - block.across * pitch + 1) // 2, region.y + bool(heading)
    for index, piece in enumerate((*zone.pieces, *[None] * (zone.size - len(zone.pieces)))):
        row, column = divmod(index, block.across)
        gap = height == 1 or pitch > 6
        place = Region(left + column * pitch, top + row * height, pitch - gap, height)
        if place.bottom > region.bottom:
            break
        if piece:
            stage.place(piece, place, parts.draw_card)
        elif height > 1:
            canvas.frame(place, "felt-ink", DASHED)
        else:
            canvas.centred(place, 0, "·", "felt-ink")
        if zone.rearrange and not (piece and piece.move and stage.scene.choice):
            canvas.mark(place, Place(zone.key, index))
        if stage.cursor == Place(zone.key, index):
            canvas.text(place.x, place.y + height // 2, "►", "ground bold", "gold")
