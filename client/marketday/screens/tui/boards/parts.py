"""The parts that skins share: cards, the frame round a player's things, buttons and the dial."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from math import ceil

from attrs import frozen
from textual.geometry import Region

from marketday.language import _, number, written
from marketday.presenter.scene import Piece, Seat
from marketday.screens.tui.boards.canvas import HEAVY, THIN, inside, row_of, window
from marketday.screens.tui.boards.lettering import cut, first_fit, fit, span, value_text, wrap
from marketday.screens.tui.boards.stage import Stage
from marketday_protocol.model import Move

_TINTS = 7
_PRESENCE_INKS = {"left": "bad", "stand_in": "bad", "away": "bad bold", "auto": "gold"}


@frozen
class Button:
    """The target of a click that makes a move at once. A click on a piece first chooses it."""

    move: Move


def tint(piece: Piece) -> str:
    return f"tile-{(1 if piece.colour is None else piece.colour) % _TINTS}"


def name_of(piece: Piece) -> str:
    """Return the words on a piece. Its picture stands in only if it has nothing else to show."""
    return piece.label or (piece.picture if piece.number is None else "")


def chip_text(piece: Piece) -> str:
    return f"{written(piece.number)} {name_of(piece)}".strip() or "◊"


def whole_chip_text(stage: Stage, piece: Piece) -> str:
    owner = "" if piece.owner is None else stage.scene.seats[piece.owner].name
    return " · ".join(filter(None, (chip_text(piece), owner, piece.note)))


def draw_heading(stage: Stage, line: Region) -> None:
    note = stage.scene.note
    title = fit(stage.scene.title, line.width)
    if stage.canvas.text(line.x, line.y, title, "ink bold") + span(note) < line.right:
        stage.canvas.flush_right(line.right, line.y, note, "felt-ink")


# Pieces


def draw_card(stage: Stage, region: Region, piece: Piece) -> None:
    """Draw a piece as a card: its number on a band of its colour, and its name under that."""
    canvas, chosen = stage.canvas, stage.is_chosen(piece)
    if region.height < 3:
        _draw_chip(stage, region, piece)
        return
    if piece.face_down:
        canvas.card_back(region)
        canvas.caption(region, 0, chip_text(piece).strip("◊"), "paper bold")
        if chosen:
            canvas.frame(region, "coin", HEAVY)
    else:
        canvas.blank_card(region, heavy=chosen)
        _draw_face(stage, inside(region), piece)
        canvas.caption(region, 0, piece.note, "paper-bad bold")
    draw_name_tag(stage, region, piece.owner)


def _draw_face(stage: Stage, face: Region, piece: Piece) -> None:
    canvas, chosen, name = stage.canvas, stage.is_chosen(piece), name_of(piece)
    ink = "ground" if chosen else "paper-muted" if piece.dimmed else "paper-ink"
    tall = face.height >= (5 if name else 3) and piece.number is not None
    plain = piece.dimmed or (piece.colour is None and not name)
    band = face.crop_size((face.width, 3 if tall else 1)) if name else face
    canvas.fill(band, "gold" if chosen else "paper" if plain else tint(piece))
    middle = band.shrink((max(0, band.height - 3) // 2, 0, 0, 0))
    if not (tall and canvas.big_number(middle, piece.number or 0, ink)):
        figure = value_text(piece.number, band.width) or name * (face.height == 1)
        pointed = f"► {figure} ◄" if chosen and band.width >= span(figure) + 4 else figure
        canvas.centred(band, (band.height - 1) // 2, pointed, f"{ink} bold")
    room = face.shrink((band.height + (face.height >= 7), 0, 0, 0))
    lines = wrap(name, room.width, room.height) if room.width > 6 else [cut(name, room.width)]
    for row, line in enumerate(lines[: room.height]):
        canvas.centred(room, row, line, "paper-muted" if piece.dimmed else "paper-ink")


def _draw_chip(stage: Stage, region: Region, piece: Piece) -> None:
    ground, ink = tint(piece), "paper-muted" if piece.dimmed else "paper-ink"
    if stage.is_chosen(piece):
        ground, ink = "gold", "ground bold"
    elif piece.face_down:
        ground, ink = "card-back", "paper"
    elif piece.owner is not None and stage.canvas.colour:
        ground, ink = f"seat-{piece.owner}", "ground"
    shortest = value_text(piece.number, region.width) or cut(chip_text(piece), region.width)
    words = first_fit(region.width, whole_chip_text(stage, piece), chip_text(piece), shortest)
    stage.canvas.fill(region, ground)
    stage.canvas.centred(region, 0, words.rjust(min(2, region.width)), ink)


def draw_name_tag(stage: Stage, region: Region, seat: int | None) -> None:
    """Say across a card's foot whose it is."""
    if seat is not None:
        if stage.canvas.colour:
            stage.canvas.fill(row_of(region, -1), f"seat-{seat}")
        stage.canvas.caption(region, -1, stage.name(seat, region.width - 2), "ground bold")


def draw_chips(
    stage: Stage,
    room: Region,
    pieces: Sequence[Piece],
    width: int,
    draw: Callable[[Stage, Region, Piece], None] = draw_card,
) -> None:
    """Lay out as many pieces as fit on every other row, and count the rest."""
    width += 2 * (len(pieces) * (width + 3) <= room.width + 1)
    across = max(1, (room.width + 1) // (width + 1))
    places = across * ((room.height + 1) // 2)
    left = room.x + (room.width + 1 - min(across, len(pieces)) * (width + 1)) // 2
    for count, piece in enumerate(pieces[:places]):
        row, column = divmod(count, across)
        chip = Region(left + column * (width + 1), room.y + 2 * row, width, 1)
        if count == places - 1 and len(pieces) > places:
            stage.canvas.centred(chip, 0, f"+{len(pieces) - count}", "muted")
        else:
            stage.place(piece, chip, draw)


# Seats


def seat_panel(area: Region, seat: int, across: int) -> Region:
    """Return a seat's share of a row that holds `across` seats."""
    width = area.width // across
    return Region(area.x + area.width % across // 2 + seat * width, area.y, width, area.height)


def draw_seat(stage: Stage, region: Region, seat: int, room: int | None = None) -> None:
    """Frame a seat's things, heavily while the table waits for it.

    Given the `room` for them, the badges follow the name. Otherwise they are on the bottom line.
    """
    canvas, player, ink = stage.canvas, stage.scene.seats[seat], f"seat-{seat}"
    canvas.fill(region, "surface")
    canvas.frame(region, ink, HEAVY if player.awaited else THIN)
    badges, x, y = _badges(player, ink), region.x + 1, region.y
    right = x + (room or region.width - 2)
    kept = sum(span(words) + 2 for words, _ink in badges[:1]) if room else 0
    name = _padded(stage.name(seat, right - x - kept), right - x - kept)
    after_name = canvas.text(x, y, name, f"{ink} bold")
    x, y = (after_name, y) if room else (x, region.bottom - 1)
    for count, (words, badge_ink) in enumerate(badges):
        if count == 0 or span(words) <= right - x:
            x = canvas.text(x, y, _padded(words, right - x), badge_ink)


def _padded(words: str, room: int) -> str:
    return f" {words} " if span(words) + 2 <= room else fit(words, room)


def _badges(player: Seat, ink: str) -> list[tuple[str, str]]:
    """Return a word or two about a player, each with its ink, the most pressing first."""
    badges = []
    if player.seconds is not None and player.awaited:
        minutes, rest = divmod(max(0, ceil(player.seconds)), 60)
        badges.append((f"{minutes}:{rest:02}", "bad bold" if player.seconds <= 10 else "gold"))
    if player.note:
        badges.append((player.note, _PRESENCE_INKS.get(player.presence, "muted")))
    return [*badges, (_("you"), ink)] if player.you else badges


# The choice


def draw_buttons(stage: Stage, line: Region, *, brief: bool = False, centred: bool = True) -> int:
    """Draw the choice's buttons, and one for its dial. Return the column after them."""
    canvas, choice = stage.canvas, stage.scene.choice
    if choice is None:
        return line.x
    labels = {each.move: each.verb.word if brief else each.label for each in choice.buttons}
    chosen, dial = choice.chosen, choice.dial
    if dial and dial.amount_of(chosen.move) is not None:
        labels[chosen.move] = f"× {chosen.label}" if chosen.why_not else chosen.label
    elif dial:
        labels[dial.move(dial.amounts[0])] = f"{dial.verb.word} {number(dial.amounts[0])}"
    moves, widths = list(labels), [span(words) + 5 for words in labels.values()]
    room = len(moves) if sum(widths) <= line.width else (line.width - 2) // max(widths)
    shown = window(
        len(moves), max(1, room), moves.index(chosen.move) if chosen.move in moves else 0
    )
    x = line.x + centred * max(0, line.width + 1 - sum(widths[shown.start : shown.stop])) // 2
    for move in moves[shown.start : shown.stop]:
        words, sides = fit(labels[move], line.width - 4), "  " if canvas.colour else "[]"
        canvas.mark(Region(x, line.y, span(words) + 4, 1), Button(move))
        if move == chosen.move:
            x = canvas.text(x, line.y, f" ► {words} ", "ground bold", "gold") + 1
        else:
            x = canvas.text(x, line.y, f"{sides[0]} {words} {sides[1]}", "ink", "panel") + 1
    canvas.page_arrows(line, shown, moves)
    return x


def draw_notches(stage: Stage, line: Region) -> None:
    """Draw the dial's legal amounts in a row."""
    canvas, choice = stage.canvas, stage.scene.choice
    if not (choice and (dial := choice.dial)) or dial.hides_top:
        return
    amounts, chosen = dial.amounts, dial.amount_of(choice.chosen.move)
    pitch = max(len(str(amounts[0])), len(str(amounts[-1]))) + 2
    focus = 0 if chosen is None else bisect_left(amounts, chosen)
    shown = window(len(amounts), (line.width - 4) // pitch, focus)
    left = line.x + (line.width - len(shown) * pitch) // 2
    for column, amount in enumerate(amounts[shown.start : shown.stop]):
        notch = Region(left + column * pitch, line.y, pitch, 1)
        if amount == chosen:
            canvas.fill(notch, "gold")
        canvas.centred(notch, 0, str(amount), "ground bold" if amount == chosen else "ink")
        canvas.mark(notch, dial.move(amount))
    targets = [dial.move(amount) for amount in amounts[: shown.stop + 1]]
    canvas.page_arrows(line.shrink((0, 1, 0, 1)), shown, targets)
