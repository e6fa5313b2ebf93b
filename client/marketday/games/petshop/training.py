"""The Pet Shop's actions and features. Trained policies depend on them, so they never change."""

from collections import Counter
from collections.abc import Sequence

from marketday_protocol.games.petshop import (
    LAST_ROUND,
    Buy,
    Customer,
    Done,
    PetShopPack,
    PetShopView,
    Sell,
    known_deck,
)
from marketday_protocol.model import Event, Pass

_CARDS_AHEAD = 8


class PetShopLayout:
    def __init__(self, pack: PetShopPack) -> None:
        self._tiles = tiles = [tile.id for tile in pack.tiles]
        self._riches = 2 * pack.tile(pack.winning_tile).price
        self.actions = [Pass(), Sell(), Done(), *map(Buy, tiles)]
        cards = ["customer", *(f"next{ahead}" for ahead in range(1, _CARDS_AHEAD + 1))]
        of_a_card = ["pays", *(f"wants.{tile}" for tile in tiles)]
        self.table_names = [
            *("buying", "customers", "round", "deck_position"),
            *("in_turn", "may_decline", "reshuffle"),
            *(f"stock.{tile}" for tile in tiles),
            *(f"unseen.{number}" for number in range(len(pack.customers))),
            *(f"{card}.{name}" for card in cards for name in of_a_card),
        ]
        self.seat_names = ["starter", "drawer", "money", "bought", *(f"shop.{t}" for t in tiles)]

    def table(self, view: PetShopView, events: Sequence[Event]) -> list[float]:
        pack, deck = view.pack, known_deck(view, events)
        seen, copies = Counter(deck), Counter(pack.customers)
        size, top = len(deck), view.drawn % len(deck)
        known = [] if view.options.reshuffle else deck[top:] + deck[:top]
        ahead = [*known, *[None] * _CARDS_AHEAD][:_CARDS_AHEAD]
        return [
            view.stage == "buying",
            view.stage == "customers",
            view.round / LAST_ROUND,
            top / size,
            view.in_turn,
            view.options.may_decline,
            view.options.reshuffle,
            *(left / tile.stock for left, tile in zip(view.stock, pack.tiles, strict=True)),
            *(1 - seen[card] / copies[card] for card in pack.customers),
            *(feature for card in (view.customer, *ahead) for feature in self._card(card)),
        ]

    def seat(self, view: PetShopView, seat: int) -> list[float]:
        return [
            seat == view.starter,
            seat == view.drawer,
            view.money[seat] / self._riches,
            view.bought[seat] / view.pack.buys_per_round,
            *(view.shops[seat].count(tile) / view.pack.max_of_a_kind for tile in self._tiles),
        ]

    def _card(self, card: Customer | None) -> list[float]:
        if card is None:
            return [0] * (1 + len(self._tiles))
        return [card.pays / self._riches, *(card.wants.count(tile) / 2 for tile in self._tiles)]


TRAINING = PetShopLayout
