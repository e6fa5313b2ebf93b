"""The Auction's actions and features."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from marketday_protocol.games.auction import AuctionPack, AuctionView, Bid, Pick, unseen
from marketday_protocol.model import Event, Move, Pass


def actions(pack: AuctionPack) -> list[Move]:
    bids = map(Bid, range(1, pack.start_money + 1))
    return [Pass(), *bids, *map(Pick, range(1, len(pack.products) + 1))]


def table_features(view: AuctionView, events: Sequence[Event]) -> list[float]:
    pack, options = view.pack, view.options
    products, cheques = unseen(view, events)
    return [
        view.stage == "buying",
        view.stage == "selling",
        view.round / (2 * (len(pack.products) // view.seats)),
        options.raise_over == "highest",
        options.cheques == "per_seller",
        options.challenges,
        *_products(pack, view.products),
        *_products(pack, products),
        *_products(pack, [view.pick]),
        *_cheques(pack, view.cheques),
        *_cheques(pack, cheques),
    ]


def table_feature_names(pack: AuctionPack) -> list[str]:
    products, cheques = range(1, len(pack.products) + 1), sorted(set(pack.cheques))
    return [
        *("buying", "selling", "round", "raise_over_highest", "cheques_per_seller", "challenges"),
        *(f"{kind}.{n}" for kind in ("product_up", "product_unseen", "pick") for n in products),
        *(f"{kind}.{amount}" for kind in ("cheque_up", "cheque_unseen") for amount in cheques),
    ]


def seat_features(view: AuctionView, seat: int) -> list[float]:
    pack = view.pack
    return [
        view.money[seat] / pack.start_money,
        view.bids[seat] / pack.start_money,
        view.out[seat],
        view.earned(seat) / sum(pack.cheques),
        *_products(pack, view.hand(seat)),
    ]


def seat_feature_names(pack: AuctionPack) -> list[str]:
    hand = (f"hand.{product}" for product in range(1, len(pack.products) + 1))
    return ["money", "bid", "out", "earned", *hand]


def _products(pack: AuctionPack, products: Collection[int | None]) -> list[bool]:
    return [product in products for product in range(1, len(pack.products) + 1)]


def _cheques(pack: AuctionPack, cheques: Iterable[int]) -> list[float]:
    """For each amount, the share of such cheques that are among these."""
    among = Counter(cheques)
    return [among[amount] / count for amount, count in sorted(Counter(pack.cheques).items())]
