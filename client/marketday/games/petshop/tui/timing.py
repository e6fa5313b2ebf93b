"""How long each event takes to act out, and how the table looks when it is over."""

from collections.abc import Sequence

from attrs import evolve

from marketday_protocol.games.petshop import (
    BuyingDone,
    CardPassed,
    Customer,
    CustomerDrawn,
    CustomerLeft,
    PetShopView,
    Rearranged,
    RoundStarted,
    Sold,
    TileBought,
)
from marketday_protocol.model import Event, GameOver

_SECONDS = {
    TileBought: 0.2,
    Rearranged: 0.2,
    CustomerDrawn: 0.35,
    CardPassed: 0.45,
    CustomerLeft: 0.5,
    Sold: 0.9,
}
_CELEBRATION = 4.0


def beat(event: Event, step: Sequence[Event]) -> float:
    if isinstance(event, GameOver):
        return _CELEBRATION if event.winners else 0
    if isinstance(event, CardPassed) and CustomerLeft() in step:
        return 0  # The last holder hands the card to nobody.
    return _SECONDS.get(type(event), 0)


def after(view: PetShopView, event: Event, outcome: PetShopView) -> PetShopView:
    match event:
        case BuyingDone(seat):
            return evolve(view, to_move=tuple(other for other in view.to_move if other != seat))
        case CustomerDrawn(seat, wants, pays):
            card = Customer(wants, pays)
            return evolve(view, stage="customers", customer=card, drawer=seat, to_move=(seat,))
        case CardPassed(seat) if (seat + 1) % view.seats != view.drawer:
            return evolve(view, to_move=((seat + 1) % view.seats,))
        case Sold() | CustomerLeft():
            return evolve(view, shops=outcome.shops, money=outcome.money, customer=None, to_move=())
        case TileBought() | Rearranged() | RoundStarted() | GameOver():
            return outcome
    return view
