"""The customer deck as a shopkeeper sees it: what is asked for, how often, and at what profit."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from marketday_protocol.games.petshop import Customer, PetShopPack, PetShopView

Tiles = tuple[str, ...]


class Order(NamedTuple):
    """All the cards, among some, that want the same tiles."""

    wants: Tiles
    cards: int
    pays: float
    """On average."""
    profit: float
    wins: bool


@frozen
class OrderBook:
    ordinary: tuple[Order, ...]
    winning: tuple[Order, ...]
    prices: dict[str, int]
    full_shop: int
    """The cost of one of every tile but the winning one, and at least 1."""

    def cost(self, tiles: Tiles) -> int:
        return sum(map(self.prices.__getitem__, tiles))


def orders_among(pack: PetShopPack, cards: tuple[Customer, ...]) -> tuple[Order, ...]:
    offers = defaultdict(list)
    for card in cards:
        offers[tuple(sorted(card.wants))].append(card.pays)
    orders = []
    for wants, pays in offers.items():
        mean, cost = sum(pays) / len(pays), sum([pack.tile(tile).price for tile in wants])
        orders.append(Order(wants, len(pays), mean, mean - cost, pack.winning_tile in wants))
    return tuple(orders)


@lru_cache(maxsize=32)
def order_book(pack: PetShopPack) -> OrderBook:
    """The orders that a shop can hold."""
    orders = [
        order
        for order in orders_among(pack, pack.customers)
        if all(order.wants.count(tile) <= pack.max_of_a_kind for tile in order.wants)
    ]
    return OrderBook(
        ordinary=tuple(order for order in orders if not order.wins),
        winning=tuple(order for order in orders if order.wins),
        prices={tile.id: tile.price for tile in pack.tiles},
        full_shop=sum(tile.price for tile in pack.tiles if tile.id != pack.winning_tile) or 1,
    )


def lacking(shop: tuple[str | None, ...], wants: Tiles) -> Tiles:
    """What `shop` must add before it can serve a card. A card wants one tile or two."""
    if len(wants) == 1:
        return () if wants[0] in shop else wants
    if wants[0] == wants[1]:
        return wants[shop.count(wants[0]) :]
    return tuple([tile for tile in wants if tile not in shop])


def without(shop: Tiles, tiles: Tiles) -> Tiles:
    left = list(shop)
    for tile in tiles:
        left.remove(tile)
    return tuple(left)


def in_stock(view: PetShopView, tiles: Tiles) -> bool:
    return all(view.stock[view.pack.places[tile]] >= tiles.count(tile) for tile in tiles)


def way_to_win(view: PetShopView, seat: int) -> Tiles | None:
    """The cheapest tiles that would let the seat serve a winning card, if the stock has any."""
    book, shop = order_book(view.pack), view.shops[seat]
    ways = [lacking(shop, order.wants) for order in book.winning]
    return min((way for way in ways if in_stock(view, way)), key=book.cost, default=None)
