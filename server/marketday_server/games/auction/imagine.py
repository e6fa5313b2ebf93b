"""Guessing the Auction's secrets."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from marketday_protocol.games.auction import AuctionView, ChequesLaid, ProductsLaid
from marketday_protocol.model import Event, changed
from marketday_server.engine.rules import State
from marketday_server.games.auction.rules import Hidden, Position


def unseen(view: AuctionView, events: Sequence[Event]) -> tuple[list[int], list[int]]:
    """The products and the cheques that have not lain face up."""
    products = set(range(1, len(view.pack.products) + 1)).difference(
        view.products,
        (entry.product for entries in view.sheet for entry in entries),
        *(event.products for event in events if isinstance(event, ProductsLaid)),
    )
    on_show = Counter(view.cheques)
    on_show.update(entry.cheque for entries in view.sheet for entry in entries if entry.cheque)
    laid = Counter(c for event in events if isinstance(event, ChequesLaid) for c in event.cheques)
    return sorted(products), sorted((Counter(view.pack.cheques) - (on_show | laid)).elements())


def imagine(view: AuctionView, events: Sequence[Event], rng: Random) -> Position:
    products, cheques = unseen(view, events)
    rounds_left = len(view.pack.products) // view.seats - view.round
    challenges = view.pack.challenges if view.options.challenges else ()

    def pick(seat: int) -> int | None:
        if view.stage != "selling" or seat in view.to_move or not view.hand(seat):
            return None
        return view.pick if seat == view.seat else rng.choice(view.hand(seat))

    hidden = Hidden(
        tuple(rng.sample(products, rounds_left * view.seats if view.stage == "buying" else 0)),
        tuple(rng.sample(cheques, len(cheques))),
        tuple(rng.sample(challenges, len(challenges))),
        tuple(map(pick, range(view.seats))),
    )
    return State(changed(view, seat=None, pick=None), hidden)
