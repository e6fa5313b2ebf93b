"""The Pet Shop's actions and features."""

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
from marketday_protocol.model import Event, Move, Pass

_CARDS_AHEAD = 8


def actions(pack: PetShopPack) -> list[Move]:
    return [Pass(), Sell(), Done(), *(Buy(tile.id) for tile in pack.tiles)]


def table_features(view: PetShopView, events: Sequence[Event]) -> list[float]:
    pack, deck = view.pack, known_deck(view, events)
    seen, copies = Counter(deck), Counter(pack.customers)
    size, top = len(deck), view.drawn % len(deck)
    ahead = (deck[top:] + deck[:top] + [None] * _CARDS_AHEAD)[:_CARDS_AHEAD]
    if view.options.reshuffle:
        ahead = [None] * _CARDS_AHEAD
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
        *(feature for card in (view.customer, *ahead) for feature in _card(pack, card)),
    ]


def table_feature_names(pack: PetShopPack) -> list[str]:
    cards = ["customer", *(f"next{ahead}" for ahead in range(1, _CARDS_AHEAD + 1))]
    of_a_card = ["pays", *(f"wants.{tile.id}" for tile in pack.tiles)]
    return [
        *("buying", "customers", "round", "deck_position", "in_turn", "may_decline", "reshuffle"),
        *(f"stock.{tile.id}" for tile in pack.tiles),
        *(f"unseen.{number}" for number in range(len(pack.customers))),
        *(f"{card}.{name}" for card in cards for name in of_a_card),
    ]


def seat_features(view: PetShopView, seat: int) -> list[float]:
    pack = view.pack
    return [
        seat == view.starter,
        seat == view.drawer,
        view.money[seat] / _riches(pack),
        view.bought[seat] / pack.buys_per_round,
        *(view.shops[seat].count(tile.id) / pack.max_of_a_kind for tile in pack.tiles),
    ]


def seat_feature_names(pack: PetShopPack) -> list[str]:
    return ["starter", "drawer", "money", "bought", *(f"shop.{tile.id}" for tile in pack.tiles)]


def _card(pack: PetShopPack, card: Customer | None) -> list[float]:
    if card is None:
        return [0] * (1 + len(pack.tiles))
    return [card.pays / _riches(pack), *(card.wants.count(tile.id) / 2 for tile in pack.tiles)]


def _riches(pack: PetShopPack) -> int:
    return 2 * pack.tile(pack.winning_tile).price
