"""Names and figures that the Auction's screens work out from a view."""

from collections.abc import Sequence

from marketday.language import _
from marketday_protocol.games.auction import (
    AuctionView,
    ChequesLaid,
    ProductsLaid,
)
from marketday_protocol.model import Event


def round_title(view: AuctionView, stage: str, events: Sequence[Event | None]) -> str:
    """Of the round of buying or of selling that is the last in `events`."""
    if stage == "buying":
        return _("Buying · round {round} of {rounds}").format(
            round=sum(isinstance(event, ProductsLaid) for event in events),
            rounds=len(view.pack.products) // view.seats,
        )
    return _("Selling · round {round} of {rounds}").format(
        round=sum(isinstance(event, ChequesLaid) for event in events),
        rounds=max(map(len, view.sheet)),
    )


def ranks(bids: Sequence[int]) -> dict[int, int]:
    """By seat, where each standing bid ranks, counted from 0. The highest comes first."""
    bidders = sorted((seat for seat, bid in enumerate(bids) if bid), key=lambda seat: -bids[seat])
    return {seat: rank for rank, seat in enumerate(bidders)}


def with_bid(bids: Sequence[int], seat: int, amount: int) -> tuple[int, ...]:
    return (*bids[:seat], amount, *bids[seat + 1 :])


def would_take(view: AuctionView, amount: int) -> int | None:
    """The product that the viewer would get for `amount`, if the bidding ended there."""
    rank = ranks(with_bid(view.bids, view.me, amount)).get(view.me, view.seats)
    return view.products[rank] if rank < len(view.products) else None
