"""Choosing a bid: a row of the legal amounts, with passing below the lowest."""

from bisect import bisect_left, bisect_right

from attrs import evolve, frozen
from textual.geometry import Offset, Region

from marketday.games.auction.figures import would_take
from marketday.games.auction.words import named
from marketday.language import _
from marketday.screens.tui.boards.paint.canvas import Canvas
from marketday.screens.tui.boards.paint.lettering import price
from marketday.screens.tui.boards.paint.motion import window
from marketday.screens.tui.boards.paint.pieces import (
    HEAVY,
    THIN,
    big_number,
    button,
    button_width,
    caption,
    frame,
    inside,
    page_arrows,
)
from marketday_protocol.games.auction import AuctionView, Bid
from marketday_protocol.model import Move, Pass, Prompt

_MOST_DIGITS = 6


@frozen
class Notch:
    """An amount on the dial, as the target of a click."""

    amount: int


@frozen
class Dial:
    amounts: tuple[int, ...]
    may_pass: bool
    amount: int | None
    """None is a pass. A typed amount need not be legal."""
    typing: bool = False

    @staticmethod
    def answering(prompt: Prompt) -> "Dial":
        """It starts on the move that costs least."""
        amounts = tuple(move.amount for move in prompt.moves() if isinstance(move, Bid))
        may_pass = prompt.allows(Pass())
        return Dial(amounts, may_pass, None if may_pass else amounts[0])

    @property
    def move(self) -> Move:
        return Pass() if self.amount is None else Bid(self.amount)

    @property
    def legal(self) -> bool:
        return self.may_pass if self.amount is None else self.amount in self.amounts

    def at(self, amount: int | None) -> "Dial":
        return evolve(self, amount=amount, typing=False)

    def stepped(self, steps: int) -> "Dial":
        if steps > 0:
            index = bisect_right(self.amounts, self.amount or 0) + steps - 1
        else:
            index = bisect_left(self.amounts, self.amount or 0) + steps
        if not self.amounts or (index < 0 and self.may_pass):
            return self.at(None)
        return self.at(self.amounts[max(0, min(index, len(self.amounts) - 1))])

    def typed(self, digit: int) -> "Dial":
        amount = (self.amount or 0) * 10 * self.typing + digit
        return evolve(self, amount=amount, typing=True) if amount < 10**_MOST_DIGITS else self

    def rubbed_out(self) -> "Dial":
        if amount := (self.amount or 0) // 10:
            return evolve(self, amount=amount, typing=True)
        return self.at(None if self.may_pass else self.amounts[0])


def draw_dial(canvas: Canvas, region: Region, view: AuctionView, dial: Dial | None) -> None:
    """With no dial, it is someone else's turn."""
    canvas.fill(region, "surface")
    frame(canvas, region, "gold" if dial else "faint", HEAVY if dial else THIN)
    caption(canvas, region, 0, _("Your bid"), "gold bold" if dial else "muted")
    room, standing = inside(region), view.bids[view.me]
    amount = standing if dial is None or dial.amount is None else dial.amount
    legal = dial is None or dial.legal
    if room.height >= (7 if dial else 5):
        if amount:
            big_number(canvas, room, amount, "gold" if dial and dial.amount and legal else "muted")
        room = room.shrink((3, 0, 0, 0))
    gap = int(room.height >= 5)
    if dial is None:
        written = price(view.pack, standing, room.width) if standing else _("No bid yet")
        canvas.centred(room, 0, written, "ink bold" if standing else "muted")
    else:
        _notches(canvas, room, dial)
        _buttons(canvas, room.shrink((max(2, room.height - 1), 0, 0, 0)), view, dial)
    if legal and (product := would_take(view, amount)):
        sentence = _("would take {product}") if amount != standing else _("now takes {product}")
        words = sentence.format(product=named(view.pack, product))
        canvas.centred(room, 1 + gap, words, "muted")


def _notches(canvas: Canvas, room: Region, dial: Dial) -> None:
    amounts = dial.amounts
    if not amounts:
        canvas.centred(room, 0, _("You cannot afford to raise."), "muted")
        return
    pitch = len(str(amounts[-1])) + 2
    shown = window(len(amounts), (room.width - 4) // pitch, bisect_left(amounts, dial.amount or 0))
    left = room.x + (room.width - len(shown) * pitch) // 2
    for column, index in enumerate(shown):
        notch, chosen = (
            Region(left + column * pitch, room.y, pitch, 1),
            amounts[index] == dial.amount,
        )
        if chosen:
            canvas.fill(notch, "gold")
        canvas.centred(notch, 0, str(amounts[index]), "ground bold" if chosen else "ink")
        canvas.mark(notch, Notch(amounts[index]))
    line = Region(room.x + 1, room.y, room.width - 2, 1)
    page_arrows(canvas, line, shown, [Notch(amount) for amount in amounts[: shown.stop + 1]])


def _buttons(canvas: Canvas, line: Region, view: AuctionView, dial: Dial) -> None:
    choices: list[tuple[Move, str]] = [(Pass(), _("Pass"))] if dial.may_pass else []
    if dial.amounts or dial.amount is not None:
        amount = dial.amounts[0] if dial.amount is None else dial.amount
        words = _("Bid {amount}").format(amount=price(view.pack, amount, 10))
        choices.append((Bid(amount), words if dial.legal else f"× {words}"))
    x = line.x + (line.width - sum(button_width(words) + 2 for _move, words in choices) + 2) // 2
    for move, words in choices:
        x = button(canvas, Offset(x, line.y), words, move, chosen=move == dial.move) + 2
