"""Figures that the Pet Shop's screens work out from a view."""

from collections.abc import Sequence

from attrs import frozen

from marketday.language import _
from marketday_protocol.games.petshop import (
    BuyingDone,
    CardPassed,
    PetShopView,
    Sold,
    TileBought,
)
from marketday_protocol.model import Event, Undone

MoveEvent = TileBought | BuyingDone | CardPassed | Sold


@frozen
class SheetRow:
    heading: str
    figures: tuple[int, ...]
    """By seat."""
    is_money: bool = True


def standing_moves(view: PetShopView, events: Sequence[Event]) -> list[MoveEvent]:
    """The first event of each move that has not been taken back."""
    moves: list[MoveEvent] = []
    for event in events:
        if isinstance(event, MoveEvent):
            moves.append(event)
        elif isinstance(event, Undone):
            own = [at for at, move in enumerate(moves) if move.seat == event.seat][-event.moves :]
            buying = all(isinstance(moves[at], TileBought | BuyingDone) for at in own)
            if buying and len(own) == event.moves and not view.in_turn:
                # The others have bought at the same time, and keep what they bought.
                moves = [move for at, move in enumerate(moves) if at not in own]
            else:
                del moves[-event.moves :]
    return moves


def score_sheet(view: PetShopView, events: Sequence[Event]) -> list[SheetRow]:
    seats, events = range(view.seats), standing_moves(view, events)
    costs = [[e.price for e in events if isinstance(e, TileBought) and e.seat == s] for s in seats]
    sales = [[e.amount for e in events if isinstance(e, Sold) and e.seat == s] for s in seats]
    return [
        SheetRow(_("Tiles bought"), tuple(map(len, costs)), is_money=False),
        SheetRow(_("Spent"), tuple(map(sum, costs))),
        SheetRow(_("Customers served"), tuple(map(len, sales)), is_money=False),
        SheetRow(_("Taken in"), tuple(map(sum, sales))),
        SheetRow(_("Best sale"), tuple(max(each, default=0) for each in sales)),
        SheetRow(_("Money"), view.money),
        SheetRow(_("Unsold tiles"), tuple(view.worth(seat) - view.money[seat] for seat in seats)),
        SheetRow(_("Money and tiles"), tuple(map(view.worth, seats))),
    ]
