"""Scenes, sheets, rules, results and records as short sentences, to be heard in order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import evolve

from marketday.language import Money, _, all_of, current, written
from marketday.language.typed import InputError, choose
from marketday.presenter.beats import Beat, beats
from marketday.presenter.description import Table, description_of
from marketday.presenter.replay import heading, messages_by_step, table_at
from marketday.presenter.review import chances_in_words, how_it_judges, player_reviews
from marketday.presenter.scene import Piece, Row, Scene, Sheet, Zone
from marketday.presenter.services import Replay
from marketday.presenter.table.result import placings
from marketday_protocol.analysis import Review
from marketday_protocol.model import Event, Pack, Scalar, View, changed
from marketday_protocol.record import Record
from marketday_protocol.text import closest, quoted

_MOST_RECALLED = 8
"""A zone with more pieces than this is told only on "look", and not with every question."""


# Pieces and zones


def face(piece: Piece) -> str:
    """Return what a piece shows, with its name first: "15 (guitar)" or "hay (5 kr)"."""
    figure, name = written(piece.number), piece.label or piece.picture
    first, second = (figure, name) if _goes_by_number(piece) else (name, figure)
    return f"{first} ({second})" if first and second else first or second


def _goes_by_number(piece: Piece) -> bool:
    """Return whether a piece's number names it. Beside a label, it may be a price or a count."""
    if piece.number is None or isinstance(piece.number, Money):
        return False
    return not piece.label or str(piece.number) in piece.aliases


def short_names(piece: Piece) -> list[str]:
    """Return the names that a player is told to type for a piece."""
    figure = "" if piece.number is None or isinstance(piece.number, Money) else str(piece.number)
    names = [figure * _goes_by_number(piece), piece.label, f"{figure} {piece.label}".strip()]
    return list(filter(None, names))


def names_for(piece: Piece) -> list[str]:
    """Return all that may be typed for a piece."""
    named = short_names(piece)
    return [*named, *piece.aliases, *([face(piece)] if named else [])]


def not_found(name: str, known: Iterable[str]) -> InputError:
    """Return the error for a name that is missing or unknown, with a guess if one is close."""
    if not name:
        return InputError(_("Follow that with a name or a number."))
    text = _("{line} is not one of your choices.").format(line=quoted(name))
    guess = closest(name, known)
    return InputError(f"{text} {_('Did you mean {guess}?').format(guess=guess)}" if guess else text)


def scene_lines(scene: Scene) -> list[str]:
    """Return all that lies on the table, a zone to a line."""
    return list(filter(None, [_sentence(scene.title), *(_zone(z, scene) for z in scene.zones)]))


def reminders(scene: Scene) -> list[str]:
    """Return what a player needs in mind to decide, apart from the pieces that are on offer."""
    if scene.choice is None or scene.choice.forced:
        return []
    told, dial = [], scene.choice.dial
    for zone in scene.zones:
        shown = [piece for piece in zone if not piece.face_down]
        offered = any(piece.move for piece in zone)
        if zone.owner is None and not offered and 0 < len(shown) <= _MOST_RECALLED:
            told.append(_zone(zone, scene))
        elif zone.owner is not None and zone.owner == scene.viewer and not offered:
            # To decide how much to spend, the money is enough.
            pieces = () if dial and dial.verb.spends else zone.pieces
            told.append(_zone(evolve(zone, pieces=pieces, note=""), scene))
    return list(filter(None, told))


def places_line(zone: Zone) -> str:
    """Return where each piece lies in a zone that the player may rearrange."""
    text = _("{tile} in field {field}")
    held = (text.format(tile=_shown(p), field=at) for at, p in enumerate(zone.pieces, 1) if p)
    sentence = _("Your board has {count} fields, and holds {tiles}.")
    return sentence.format(count=zone.size or len(zone.pieces), tiles=all_of(held) or _("nothing"))


def _zone(zone: Zone, scene: Scene) -> str:
    """Return a zone in sentences. One that is headed by a name is told as "Bo holds 7"."""
    if zone.spoken is not None:
        return zone.spoken
    owner = "" if zone.owner is None else scene.seats[zone.owner].name
    title = zone.title if owner in ("", zone.title) else f"{zone.title} ({owner})"
    fields = [f"{field.label}: {written(field.value)}" for field in zone.fields]
    pieces = _pieces(zone, scene)
    if not (fields or pieces or zone.note):
        return ""
    if title != owner or not owner:
        parts = [": ".join(filter(None, [title, pieces])), *fields]
    else:
        mine, parts = zone.owner == scene.viewer, fields
        if zone.fields and isinstance(money := zone.fields[0].value, Money):
            text = _("You have {money}") if mine else _("{name} has {money}")
            parts[0] = text.format(name=owner, money=written(money))
        elif fields:
            parts[0] = f"{owner}, {lower_first(fields[0])}"
        holds = _("You hold {pieces}") if mine else _("{name} holds {pieces}")
        parts = [*parts, *([holds.format(name=owner, pieces=pieces)] if pieces else [])] or [owner]
    note = zone.note[:1].upper() + zone.note[1:]
    return " ".join(_sentence(part) for part in (*parts, note) if part)


def _pieces(zone: Zone, scene: Scene) -> str:
    """Tell a zone's pieces, each with its place if it has one, and count the hidden ones."""
    told, hidden = [], 0
    for at, piece in enumerate(zone.pieces, 1):
        if piece is None:
            continue
        owner = "" if piece.owner in (None, zone.owner) else scene.seats[piece.owner or 0].name
        if piece.face_down and not (face(piece) or owner or zone.size):
            hidden += 1
            continue
        # The title has said what they are, as in "Cheques on the table".
        said = piece.number is not None and piece.label.lower() in zone.title.lower()
        text = _shown(evolve(piece, label="") if said else piece)
        text = _("{piece} from {name}").format(piece=text, name=owner) if owner else text
        text = _("{tile} in field {field}").format(tile=text, field=at) if zone.size else text
        told.append(f"{text} ({piece.note})" if piece.note else text)
    count = _("{count} face down").format(count=hidden)
    return all_of([*told, count] if hidden else told)


def _shown(piece: Piece) -> str:
    text = face(piece) or _("one")
    return _("{piece} face down").format(piece=text) if piece.face_down else text


def lower_first(text: str) -> str:
    return text[:1].lower() + text[1:]


def _sentence(text: str) -> str:
    """Return a title as a sentence. A screen reader says a middle dot, but pauses at a comma."""
    return text.replace(" · ", ", ") + ("" if text[-1:] in ".!?" else ".")


def with_round_title(
    told: Sequence[str], before: View | None, events: Sequence[Event], after: Table[View]
) -> list[str]:
    """Return the sentences of a step, with the scene's title where a new round begins."""
    game, told = description_of(after.view.tag.name), list(told)
    name = game.round(after.view).name
    if after.view.result or (before and game.round(before).name == name):
        return told
    held = sum(len(beat.sentences) for beat in beats(before, events, after) if beat.holds)
    at = (held or len(told)) if before else 0
    if not any(sentence.startswith(name) for sentence in told):
        told.insert(at, _sentence(game.scene(after).title))
    return told


# Sheets


def sheet_lines(sheets: Sequence[Sheet], name: str) -> list[str]:
    """Return the sheets, or only the player's or the row that `name` names. Raises InputError."""
    parts: list[tuple[list[str], list[str]]] = []
    for sheet in sheets:
        rows = [_row(sheet, row) for row in sheet.rows]
        if sheet.by_seat:
            for seat, player in enumerate(sheet.columns):
                cells = (f"{row.heading}: {written(row.cells[seat])}." for row in sheet.rows)
                parts.append(([player], [" ".join([f"{player}.", *cells])]))
        elif sheet.title:
            parts.append(([sheet.title], [f"{sheet.title}:", *rows]))
        else:
            for row, line in zip(sheet.rows, rows, strict=True):
                parts.append(([row.heading, *(names_for(row.piece) if row.piece else ())], [line]))
    if not name:
        return [line for _names, lines in parts for line in lines]
    if (chosen := choose(name, {at: names for at, (names, _) in enumerate(parts)})) is None:
        raise not_found(name, [names[0] for names, _lines in parts])
    return parts[chosen][1]


def _row(sheet: Sheet, row: Row) -> str:
    cells = {c: written(v) for c, v in zip(sheet.columns, row.cells, strict=True) if v is not None}
    if len(cells) == 1 and not row.piece:  # It is a sum, whichever column it stands in.
        return f"{row.heading.rstrip('.')}: {cells.popitem()[1]}."
    said = ", ".join(f"{column.lower()} {value}" for column, value in cells.items())
    return row.spoken.strip() or f"{row.heading}: {said}."


# What is told with no table too


def rules_lines(pack: Pack, options: Mapping[str, Scalar] | None = None) -> Iterator[str]:
    game = description_of(pack.tag.name, pack)
    yield from (game.title, game.summary)
    for section in game.rules(pack, options):
        yield from ("", section.heading, *section.paragraphs)
    if current() != "en":
        yield from ("", _("This translation is machine-made."))


def standings(view: View, record: Record) -> Iterator[str]:
    yield f"{description_of(view.tag.name).score_name}:"
    line = _("Place {place}: {name}, with {amount}.")
    for each in placings(view, record):
        name = f"{each.name} ({each.note})" if each.note else each.name
        yield line.format(place=each.place, name=name, amount=each.amount)


def position(table: Table[View]) -> Scene:
    """Return a past position, in which the player is called "you" only if they had a secret."""
    public = table.view.without_secrets()
    seen = evolve(table, view=changed(public, seat=None)) if public == table.view else table
    return Beat(seen).scene()


def review_lines(review: Review, replay: Replay, seat: int | None = None) -> Iterator[str]:
    yield how_it_judges()
    for player in player_reviews(review, replay, seat):
        yield from ("", _("The review for {name}.").format(name=player.name))
        yield from (chances_in_words(review, replay, player.seat), *player.remarks)
        said: set[str] = set()  # The sentence of a shared zone may be the same all through a game.
        for moment in player.moments:
            scene = position(moment.position.table)
            seen = " ".join(
                filter(None, [_zone(z, scene) for z in scene.zones if z.spoken not in said])
            )
            said |= {zone.spoken for zone in scene.zones if zone.spoken and zone.owner is None}
            yield from ("", f"{moment.mark}. {_sentence(moment.round)}")
            yield _("What {name} saw: {position}").format(name=player.name, position=seen)
            yield from (moment.played, moment.why, moment.then)


def replay_lines(replay: Replay) -> Iterator[str]:
    record, before = replay.record, None
    yield heading(record.terms)
    game = description_of(record.terms.game, record.terms.pack)
    yield from filter(None, [game.in_force(record.terms.options)])
    for step, told in enumerate(messages_by_step(replay)):
        (events, view), sentences = replay.steps[step], [message.text for message in told]
        yield from with_round_title(sentences, before, events, table_at(replay, step))
        before = view
    if record.result is None:
        yield _("The record ends here, before the game does.")
    else:
        yield from standings(replay.steps[-1][1], record)
