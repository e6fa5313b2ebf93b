"""The Auction's skin for the terminal.

The felt has two rows with a place in each for every seat: products over bids, or cheques over
picks. The players are under it, and the viewer's hand and dial under them.
"""

from functools import partial

from attrs import evolve, frozen
from textual.geometry import Region

from marketday.language import Money, _
from marketday.presenter.scene import Piece, Zone
from marketday.screens.tui.boards import parts
from marketday.screens.tui.boards.canvas import (
    DASHED,
    DOUBLE,
    HEAVY,
    THIN,
    centre_in,
    inside,
    row_of,
    window,
)
from marketday.screens.tui.boards.lettering import span, value_text, wrap
from marketday.screens.tui.boards.stage import Stage, during, glide

_GRADES = 5
_NARROWEST_CARD, _NARROWEST_DIAL = 5, 40


@frozen
class Layout:
    felt: Region
    players: Region
    hand: Region
    seats: int
    card_height: int

    @staticmethod
    def of(area: Region, seats: int, *, has_hand: bool) -> "Layout":
        """Lay out the board in this area. With no hand to show, the rest takes the hand's room."""
        card = min(9, area.height // 4 if has_hand else area.height * 3 // 10)
        rest, hand = area.split_horizontal(area.height - card * has_hand)
        felt, players = rest.split_horizontal(-min(7, max(5, rest.height - 2 * card - 2)))
        return Layout(felt, players, hand, seats, card)

    @property
    def widest_card(self) -> int:
        return max(14, min(18, 2 * self.card_height + 2))

    @property
    def heading(self) -> Region:
        return row_of(self.felt.shrink((0, 1, 0, 1)), int(self._top - self.felt.y > 2))

    def panel(self, seat: int) -> Region:
        return parts.seat_panel(self.players, seat, self.seats)

    def product(self, rank: int) -> Region:
        return self._slot(rank, 0, self.card_height)

    def bid(self, rank: int) -> Region:
        return self._slot(rank, self.card_height + 1, self._bid_height)

    def cheque(self, rank: int) -> Region:
        return self._slot(rank, 0, min(7, self.card_height - 1))

    def pick(self, index: int) -> Region:
        return self._slot(index, self.card_height - 1, self.card_height)

    def off_the_table(self, slot: Region) -> Region:
        return Region(self.felt.right, slot.y, *slot.size)

    def last_card(self, seat: int) -> Region:
        """Return the place of a challenge, which is as wide as can be since it holds a sentence."""
        column, height = self.panel(seat), 2 * self.card_height - 1
        above = Region(column.x, self._top, column.width, height)
        return centre_in(above, min(26, column.width - (column.width > 13)), min(11, height))

    @property
    def _bid_height(self) -> int:
        return 5 if self.card_height >= 7 else 3

    @property
    def _top(self) -> int:
        spare = self.felt.height - 2 * self.card_height
        lowest = self.felt.height - self.card_height - 1 - self._bid_height
        return self.felt.y + max(1 + (spare >= 2), min(2 + spare // 2, lowest))

    def _slot(self, column: int, down: int, height: int) -> Region:
        pitch = min(self.felt.width // self.seats, self.widest_card + 4)
        width = min(self.widest_card, pitch - 1)
        left = self.felt.x + (self.felt.width - pitch * self.seats + pitch - width) // 2
        return Region(left + column * pitch, self._top + down, width, height)


def draw(stage: Stage) -> None:
    scene, viewer = stage.scene, stage.scene.viewer
    buying, selling = scene.zone("products"), scene.zone("cheques")
    has_hand = viewer is not None and (buying or selling) is not None
    layout = Layout.of(stage.area, len(scene.seats), has_hand=has_hand)
    stage.canvas.fill(layout.felt, "felt")
    parts.draw_heading(stage, layout.heading)
    for seat in range(layout.seats):
        _player(stage, layout.panel(seat), seat)
    if has_hand:
        dial_width = max(_NARROWEST_DIAL, layout.hand.width * 2 // 5) if buying else 0
        hand, dial = layout.hand.split_vertical(layout.hand.width - dial_width)
        _hand(stage, hand, list(stage.zone(f"player {viewer}")), layout.widest_card)
        if buying:
            _dial(stage, dial)
    if buying:
        _buying(stage, layout, buying)
    elif selling:
        _selling(stage, layout, selling)
    else:
        _ending(stage, layout)


TUI_SKIN = draw


# The felt


def _buying(stage: Stage, layout: Layout, products: Zone) -> None:
    bids = stage.zone("bids").pieces
    for rank, (product, bid) in enumerate(zip(products, bids, strict=True)):
        slot = layout.product(rank)
        stage.place(product, slot, _product, start=layout.off_the_table(slot))
        stage.canvas.frame(layout.bid(rank), "felt-ink", DASHED)
        if bid:
            stage.canvas.centred(layout.bid(rank), -1, "▲", f"seat-{bid.owner}")
            stage.place(bid, layout.bid(rank), _plate)


def _selling(stage: Stage, layout: Layout, cheques: Zone) -> None:
    """Draw the picks, which lie by seat until they are turned over and move to their cheques."""
    for index, pick in enumerate(stage.zone("picks").pieces):
        slot = layout.pick(index)
        if pick and pick.face_down:
            stage.place(pick, slot, _product)
        elif pick:
            slot = Region(slot.x, layout.cheque(index).bottom, *slot.size)
            stage.place(pick, slot, _product, start=layout.pick(pick.owner or 0))
        elif stage.scene.seats[index].awaited:
            stage.canvas.frame(slot, "felt-ink", DASHED)
            stage.canvas.centred(inside(slot), (slot.height - 3) // 2, _("choosing"), "felt-ink")
            stage.canvas.caption(slot, -1, stage.name(index, slot.width - 2), f"seat-{index}")
    for rank, cheque in enumerate(cheques):
        slot = layout.cheque(rank)
        if cheque.owner is not None and stage.moving:
            panel = centre_in(layout.panel(cheque.owner), slot.width, 3)
            slot = glide(slot, panel, during(stage.progress, 0.88, 1))
            stage.place(cheque, slot, _cheque, route=partial(glide, slot, slot))
        else:
            stage.place(cheque, slot, _cheque, start=layout.off_the_table(slot))


def _ending(stage: Stage, layout: Layout) -> None:
    """Show the challenges, or in a game without them each player's place and total."""
    canvas, challenges = stage.canvas, list(stage.zone("challenges"))
    for challenge in challenges:
        stage.place(challenge, layout.last_card(challenge.owner or 0), _challenge)
    for seat, player in enumerate(() if challenges else stage.scene.seats):
        card = layout.last_card(seat)
        canvas.blank_card(card, "coin" if player.won and canvas.colour else "paper", player.won)
        face = centre_in(inside(card), card.width - 2, 5)
        canvas.centred(face, 0, _("Winner") if player.won else _("Place"), "paper-ink bold")
        canvas.big_number(face.shrink((1, 0, 0, 0)), player.place or 0, "paper-ink")
        canvas.centred(face, 4, value_text(player.score, face.width), "paper-ink bold")
        parts.draw_name_tag(stage, card, seat)


# The pieces


def _product(stage: Stage, region: Region, piece: Piece) -> None:
    """Draw a product's card, with one to five pips if its name leaves a line for them."""
    grade, face = piece.colour or 0, inside(region)
    parts.draw_card(stage, region, piece)
    below_band = face.height - (1 if face.height < 5 else 3 + (face.height >= 7))
    roomy = face.width >= 2 * _GRADES and len(wrap(piece.label, face.width, 9)) < below_band
    if roomy and not piece.face_down:
        pips = " ".join("●" * (grade + 1) + "○" * (_GRADES - grade - 1))
        stage.canvas.centred(face, face.height - 1, pips, "paper-muted")


def _plate(stage: Stage, region: Region, bid: Piece) -> None:
    """Draw a bid, in the bidder's own colour for as long as it may still rise."""
    canvas, face, player = stage.canvas, inside(region), stage.scene.seats[bid.owner or 0]
    ground, ink = ("surface", f"seat-{bid.owner}") if bid.note else (f"seat-{bid.owner}", "ground")
    canvas.fill(region, ground)
    canvas.frame(region, ink, HEAVY if player.awaited else THIN)
    canvas.caption(region, 0, stage.name(bid.owner or 0, face.width), f"{ink} bold")
    if not canvas.big_number(face, bid.number or 0, ink):
        canvas.centred(face, face.height // 2, value_text(bid.number, face.width), f"{ink} bold")
    canvas.caption(region, -1, bid.note, "muted")


def _cheque(stage: Stage, region: Region, cheque: Piece) -> None:
    canvas, face = stage.canvas, inside(region)
    canvas.fill(region, "cheque")
    canvas.frame(region, "paper-good", DOUBLE)
    canvas.caption(region, 0, cheque.label, "paper-good")
    big = face.height >= 5 and canvas.big_number(face, cheque.number or 0, "paper-good")
    amount = value_text(cheque.number, face.width)
    canvas.centred(face, 3 if big else (face.height - 1) // 2, amount, "paper-ink bold")
    if face.height > 1 and cheque.owner is not None and stage.travel == 1:
        canvas.centred(face, face.height - 1, stage.name(cheque.owner, face.width), "paper-ink")
        canvas.caption(region, -1, "▼", "paper-good bold")
    elif face.height > 1:
        canvas.centred(face, face.height - 1, "·" * (face.width - 2), "paper-muted")


def _challenge(stage: Stage, region: Region, challenge: Piece) -> None:
    canvas, card = stage.canvas, region.shrink((0, 0, stage.canvas.colour, 0))
    face, loses = inside(card), (challenge.number or 0) < 0
    canvas.blank_card(card)
    lines = wrap(challenge.label, face.width - 2 * (face.width > 14), face.height - 1)
    for row, line in enumerate(lines, (face.height - 1 - len(lines)) // 2):
        canvas.centred(face, row, line, "paper-ink")
    amount = ("" if loses else "+") + value_text(challenge.number, face.width - 1)
    canvas.centred(face, face.height - 1, amount, "paper-bad bold" if loses else "paper-good bold")
    parts.draw_name_tag(stage, region, challenge.owner)


# The players


def _player(stage: Stage, panel: Region, seat: int) -> None:
    zone, player, room = stage.zone(f"player {seat}"), stage.scene.seats[seat], inside(panel)
    stage.zones[zone.key] = panel
    parts.draw_seat(stage, panel, seat)
    total = zone.fields[-1].value
    # Neither the total nor the winner may give away a challenge that is still face down.
    drawn = [card.number or 0 for card in stage.zone("challenges") if card.owner == seat]
    suspense = bool(drawn) and stage.progress < 0.9
    if suspense and isinstance(total, Money):
        total = Money(total.pack, total - sum(drawn))
    stage.canvas.centred(room, 0, value_text(total, room.width), "gold bold")
    # The viewer's products are in the hand too, and only one of the two can keep the key.
    held = [
        Piece(f"held {p.key}", "", p.number, colour=p.colour) if player.you else p for p in zone
    ]
    digits = max([2, *(span(str(piece.number)) for piece in held)])
    parts.draw_chips(
        stage, room.shrink((1 + (room.height >= 5), 0, 1, 0)), held[::-1], digits, _held
    )
    if player.won and not suspense:
        stage.canvas.centred(row_of(room, -1), 0, _("Winner"), "gold bold")
    else:
        stage.canvas.centred(row_of(room, -1), 0, zone.note, "muted")


def _held(stage: Stage, region: Region, piece: Piece) -> None:
    _product(stage, region, piece if region.height >= 3 else evolve(piece, label=""))


def _hand(stage: Stage, region: Region, hand: list[Piece], card_width: int) -> None:
    """Draw the hand. Many cards grow narrow and then take pages, but the chosen one stays whole."""
    canvas = stage.canvas
    if not hand:
        canvas.frame(centre_in(region, min(32, region.width), region.height), "faint", DASHED)
        canvas.centred(region, (region.height - 1) // 2, _("You hold no products."), "muted")
        return
    focus = next((at for at, piece in enumerate(hand) if stage.is_chosen(piece)), len(hand))
    whole = focus < len(hand)
    room = region.width - 2 - card_width * whole
    pitch = max(_NARROWEST_CARD, min(card_width + 1, room // max(1, len(hand) - whole)))
    shown, gap = window(len(hand), room // pitch + whole, focus), int(pitch > _NARROWEST_CARD + 1)
    widths = [card_width if index == focus else pitch - gap for index in shown]
    x = region.x + (region.width - sum(widths) - gap * (len(widths) - 1)) // 2
    for index, width in zip(shown, widths, strict=True):
        stage.place(hand[index], Region(x, region.y, width, region.height), _product)
        x += width + gap
    canvas.page_arrows(region, shown, [piece.move for piece in hand])


def _dial(stage: Stage, region: Region) -> None:
    """Show the bid that is being chosen, or else the viewer's standing bid."""
    canvas, choice, room = stage.canvas, stage.scene.choice, inside(region)
    canvas.fill(region, "surface")
    canvas.frame(region, "gold" if choice else "faint", HEAVY if choice else THIN)
    canvas.caption(region, 0, _("Your bid"), "gold bold" if choice else "muted")
    standing = next((b for b in stage.zone("bids") if b.owner == stage.scene.viewer), Piece(""))
    wished = choice.dial.amount_of(choice.chosen.move) if choice and choice.dial else None
    reached = next(filter(stage.is_chosen, stage.zone("products")), Piece(""))
    amount, detail = (
        (standing.number, standing.detail) if wished is None else (wished, reached.detail)
    )
    if room.height >= (7 if choice else 5):
        if amount:
            canvas.big_number(room, amount, "gold" if reached.key else "muted")
        room = room.shrink((3, 0, 0, 0))
    canvas.centred(room, 1 + (room.height >= 5), detail, "muted")
    if choice is None:
        words = value_text(amount, room.width) or _("No bid yet")
        canvas.centred(room, 0, words, "ink bold" if amount else "muted")
    elif choice.dial is None:
        canvas.centred(room, 0, _("You cannot afford to raise."), "muted")
    parts.draw_notches(stage, row_of(room, 0))
    parts.draw_buttons(stage, row_of(room, max(2, room.height - 1)), brief=True)
