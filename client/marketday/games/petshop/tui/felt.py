"""The felt between the shops: the price list, or the customer's card on its way round."""

import re
from functools import partial
from math import ceil

from textual.geometry import Offset, Region

from marketday.games.petshop.tui import sprites
from marketday.games.petshop.tui.layout import Layout
from marketday.games.petshop.tui.shop import draw_tile, tile_name, tint
from marketday.language import _
from marketday.presenter.scene import Piece, Zone
from marketday.screens.tui.boards.canvas import DASHED, DOUBLE, inside, row_of, window
from marketday.screens.tui.boards.lettering import figure, first_fit, fit, span, value_text
from marketday.screens.tui.boards.parts import draw_buttons
from marketday.screens.tui.boards.stage import Stage, blend, during, glide

_COLUMN, _NOTE, _PORTRAIT, _COINS = 26, 10, 11, 7
_FIGURE = re.compile(r"(\d+(?:[.,]\d+)*)")


def draw_price_list(stage: Stage, felt: Region, prices: Zone) -> None:
    """Draw the price list, which is read down its columns, and takes pages if it must."""
    offers, side = list(prices), 1 + (felt.width >= 100)
    above, below = 1 + (felt.height >= 9) + (felt.height >= 12), 1 + (felt.height >= 10)
    shelves = felt.shrink((above, side, below, side))
    fitting = max(2, min(4, shelves.width // _COLUMN))
    rows = min(shelves.height, ceil(len(offers) / fitting))
    stage.canvas.column_heights[prices.key] = rows
    pitch = max(1, min(3, (shelves.height + 1) // rows))
    chosen = next(filter(stage.is_chosen, offers), None)
    columns = window(ceil(len(offers) / rows), fitting, offers.index(chosen or offers[0]) // rows)
    width = min(40, shelves.width // len(columns))
    digits = max(span(figure(offer.number or 0, 5)) for offer in offers)
    tag = min(width - _NOTE - 1, max(span(offer.label) for offer in offers) + digits + 4)
    entry = partial(_entry, digits=digits, spaced=pitch > 1)
    for index, offer in enumerate(offers[columns.start * rows : columns.stop * rows]):
        column, row = divmod(index, rows)
        stage.place(
            offer, Region(shelves.x + column * width, shelves.y + row * pitch, tag, 1), entry
        )
    stage.canvas.page_arrows(felt, columns, [offer.move for offer in offers[::rows]])
    margins = felt.shrink((felt.height >= 12, side + 1, 0, side + 1))
    _list_heading(stage, row_of(margins, 0), prices)
    legend = _("Beside each price: what a customer pays for that tile alone.")
    foot = chosen.detail if chosen else legend * any(not offer.why_not for offer in offers)
    x = margins.x
    for count, part in enumerate(_FIGURE.split(fit(foot, margins.width + 1))):
        x = stage.canvas.text(x, felt.bottom - 1, part, "good bold" if count % 2 else "felt-ink")


def _list_heading(stage: Stage, line: Region, prices: Zone) -> None:
    canvas, title = stage.canvas, f"{stage.scene.title} · {prices.title}"
    x = draw_buttons(stage, line, brief=True, centred=False)
    if prices.fields:
        bought, limit = (int(field.value) for field in prices.fields)
        tally = _("{count} of {limit} bought").format(count=bought, limit=limit)
        pips = "●" * bought + "○" * (limit - bought) if limit <= 8 else ""
        x = canvas.text(canvas.text(x + 1, line.y, pips, "gold") + 1, line.y, tally, "felt-ink")
        canvas.flush_right(line.right, line.y, fit(title, line.right - x - 1), "ink bold")
    else:
        canvas.text(x, line.y, title, "ink bold")


def _entry(stage: Stage, tag: Region, offer: Piece, *, digits: int, spaced: bool) -> None:
    """Draw a tile's name and price on its `tag`, and its note after that."""
    canvas, chosen, off = stage.canvas, stage.is_chosen(offer), bool(offer.why_not)
    ink = "felt-ink" if off else "ink"
    if chosen:
        canvas.fill(tag, "gold")
        canvas.text(tag.x, tag.y, "►", ink := "ground")
    elif not off:
        canvas.text(tag.x, tag.y, "▐", tint(offer))
        if spaced:
            canvas.fill(tag.shrink((0, 0, 0, 1)), tint(offer))
            canvas.text(tag.right, tag.y, "▌", tint(offer))
            ink = "paper-ink"
    name = tile_name(stage, offer, tag.width - digits - 2)
    canvas.text(tag.x + 2, tag.y, name, f"{ink} bold" if chosen else ink)
    canvas.flush_right(
        tag.right, tag.y, figure(offer.number or 0, 5), ink if off else f"{ink} bold"
    )
    note = f"({offer.note})" if off else offer.note
    canvas.text(tag.right + 1, tag.y, fit(note, _NOTE), "felt-ink" if off else "good")


def draw_customers(stage: Stage, layout: Layout) -> None:
    _track(stage, layout.track)
    _deck(stage, layout.deck)
    [card] = stage.zone("customer")
    holder, was = card.owner or 0, stage.earlier.get(card.key, card).owner or 0
    rest = layout.card(holder)
    if "left" in card.marks and stage.moving and stage.progress > 0.5:
        stage.canvas.card_back(glide(rest, layout.deck, during(stage.progress, 0.5, 1)))
        return
    passed_on = (was + 1) % layout.seats == holder
    stage.place(card, rest, _card, route=partial(layout.card, was) if passed_on else None)
    if "sold" in card.marks:
        for want, line in _orders(stage, rest):
            stage.place(want, line, partial(draw_tile, pitch=2, lit=stage.travel < 1))
        _coins(stage, rest, layout.till(holder))
    beside = Region(rest.right + 1, rest.bottom - 1, layout.felt.right - rest.right - 1, 1)
    draw_buttons(stage, beside, brief=True, centred=False)


def _track(stage: Stage, track: Region) -> None:
    canvas, middle = stage.canvas, track.y + track.height // 2
    canvas.frame(track, "felt-ink", DASHED)
    for x in (track.x + track.width * sixth // 6 for sixth in (1, 3, 5)):
        canvas.text(x, track.y, "►", "felt-ink")
        canvas.text(x, track.bottom - 1, "◄", "felt-ink")
    canvas.text(track.x, middle, "▲", "felt-ink")
    canvas.text(track.right - 1, middle, "▼", "felt-ink")


def _deck(stage: Stage, region: Region) -> None:
    deck, around = stage.zone("deck"), region.grow((1, 7, 1, 7))
    for top_card in deck:
        stage.place(top_card, region, lambda stage, at, _piece: stage.canvas.card_back(at))
    stage.canvas.centred(around, 0, stage.scene.title, "ink bold")
    drawn = int(deck.fields[0].value)
    pips = " ".join("●" * drawn + "○" * (len(stage.scene.seats) - drawn))
    stage.canvas.centred(row_of(around, -1), 0, pips, "felt-ink")


def _card(stage: Stage, region: Region, card: Piece) -> None:
    """Draw a customer's card. In front of a shop, it ticks off the tiles that the shop has."""
    canvas, words = stage.canvas, _words(region)
    canvas.blank_card(region)
    if words != inside(region):
        look = int(card.picture.rpartition("_")[2])
        sprites.customer(look).draw(canvas, region.offset + Offset(2, 1))
    for want, line in _orders(stage, region):
        draw_tile(stage, line, want, pitch=2)  # A shade would flicker as the card moves.
        if stage.travel == 1 or card.note:
            mark = ("✓", "paper-good bold") if "held" in want.marks else ("×", "paper-bad bold")
            canvas.text(line.right + 1, line.y, *mark)
    amount = value_text(card.number, words.width)
    pays = first_fit(words.width, _("pays {amount}").format(amount=amount), amount)
    canvas.centred(row_of(words, -1), 0, pays, "paper-ink bold")
    ink = "paper-good" if "sold" in card.marks else "paper-bad" if card.note else "paper-ink"
    if card.note:
        canvas.frame(region, ink, DOUBLE)
    canvas.caption(region, 0, card.note or card.label, f"{ink} bold")


def _words(card: Region) -> Region:
    face = inside(card)
    return face.shrink((0, 0, 0, _PORTRAIT)) if face.height >= 5 else face


def _orders(stage: Stage, card: Region) -> list[tuple[Piece, Region]]:
    """Return each tile that the customer wants, with its line on the card."""
    wants, words = list(stage.zone("wants")), _words(card)
    first, pitch = (2 - len(wants), 2) if words.height >= 5 else (0, 1)
    lines = words.shrink((0, 3, 0, 1)).translate((0, first))
    return [(want, row_of(lines, at * pitch)) for at, want in enumerate(wants)]


def _coins(stage: Stage, card: Region, till: Offset) -> None:
    """Throw a handful of coins, one after another in an arc."""
    start = card.offset + Offset(card.width // 2, card.height // 2)
    for coin in range(_COINS):
        thrown = 0.35 + 0.3 * coin / _COINS
        if 0 < (flight := during(stage.progress, thrown, thrown + 0.3)) < 1:
            swing = round((coin % 3 - 1) * 16 * flight * (1 - flight))
            x, y = blend(start.x, till.x, flight) + swing, blend(start.y, till.y, flight)
            stage.canvas.text(x, y, "●", "coin bold")
