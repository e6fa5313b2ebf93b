"""The Auction's actions and features. Trained policies depend on them, so they never change."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from marketday_protocol.games.auction import AuctionPack, AuctionView, Bid, Pick, unseen
from marketday_protocol.model import Event, Pass


class AuctionLayout:
    def __init__(self, pack: AuctionPack) -> None:
        self._products = products = range(1, len(pack.products) + 1)
        self._copies = cheques = dict(sorted(Counter(pack.cheques).items()))
        self.actions = [Pass(), *map(Bid, range(1, pack.start_money + 1)), *map(Pick, products)]
        self.table_names = [
            *("buying", "selling", "round"),
            *("raise_over_highest", "cheques_per_seller", "challenges"),
            *(f"{kind}.{n}" for kind in ("product_up", "product_unseen", "pick") for n in products),
            *(f"{kind}.{amount}" for kind in ("cheque_up", "cheque_unseen") for amount in cheques),
        ]
        self.seat_names = ["money", "bid", "out", "earned", *(f"hand.{n}" for n in products)]

    def table(self, view: AuctionView, events: Sequence[Event]) -> list[float]:
        products, cheques = unseen(view, events)
        return [
            view.stage == "buying",
            view.stage == "selling",
            view.round / (2 * (len(self._products) // view.seats)),
            view.options.raise_over == "highest",
            view.options.cheques == "per_seller",
            view.options.challenges,
            *self._which(view.products),
            *self._which(products),
            *self._which([view.pick]),
            *self._shares(view.cheques),
            *self._shares(cheques),
        ]

    def seat(self, view: AuctionView, seat: int) -> list[float]:
        return [
            view.money[seat] / view.pack.start_money,
            view.bids[seat] / view.pack.start_money,
            view.out[seat],
            view.earned(seat) / sum(view.pack.cheques),
            *self._which(view.hand(seat)),
        ]

    def _which(self, products: Collection[int | None]) -> list[bool]:
        return [product in products for product in self._products]

    def _shares(self, cheques: Iterable[int]) -> list[float]:
        """Return, for each amount, the share of such cheques that are among these."""
        among = Counter(cheques)
        return [among[amount] / copies for amount, copies in self._copies.items()]


TRAINING = AuctionLayout
