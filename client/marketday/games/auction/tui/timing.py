"""How long each event takes to act out, and how the table looks when it is over."""

from attrs import evolve

from marketday.games.auction.figures import with_bid
from marketday_protocol.games.auction import (
    AuctionView,
    BidMade,
    ChallengeDrawn,
    ChequesLaid,
    Entry,
    Passed,
    Picked,
    ProductBought,
    ProductsLaid,
    Revealed,
    SatOut,
)
from marketday_protocol.model import Event, GameOver

_SECONDS = {
    ProductsLaid: 0.5,
    BidMade: 0.25,
    ProductBought: 0.25,
    ChequesLaid: 0.4,
    Picked: 0.2,
    Revealed: 3.0,
    ChallengeDrawn: 1.2,
    GameOver: 2.0,
}


def beat(event: Event) -> float:
    return _SECONDS.get(type(event), 0)


def after(view: AuctionView, event: Event, outcome: AuctionView) -> AuctionView:
    match event:
        case BidMade(seat, amount):
            return evolve(view, bids=with_bid(view.bids, seat, amount), to_move=())
        case Passed(seat) | SatOut(seat):
            return evolve(view, out=(*view.out[:seat], True, *view.out[seat + 1 :]), to_move=())
        case ProductBought(seat, product, price):
            sheet, money = list(view.sheet), list(view.money)
            sheet[seat] += (Entry(product, price),)
            money[seat] -= price
            return evolve(view, sheet=tuple(sheet), money=tuple(money))
        case Picked(seat):
            return evolve(view, to_move=tuple(other for other in view.to_move if other != seat))
        case Revealed():
            return evolve(view, sheet=outcome.sheet, cheques=())
        case ChallengeDrawn():
            return evolve(view, challenges=(*view.challenges, event))
        case ProductsLaid() | ChequesLaid() | GameOver():
            return outcome
    return view
