"""The customers: what they ask for, which are to come, and how well each shop serves them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from marketday_protocol.games import petshop
from marketday_protocol.games.petshop import Customer, PetShopPack, PetShopView
from marketday_protocol.model import Event

PRIOR_CARDS = 4
"""The weight, in cards, of what is assumed of a shop before it has been seen to sell."""
USUAL_SERVICE = 0.4
USUAL_RESTOCKING = 0.05
USUAL_FORESIGHT = 0.5


Tiles = tuple[str, ...]


class Order(NamedTuple):
    """All the cards, among some, that want the same tiles."""

    wants: Tiles
    cards: int
    pays: float
    """The amount that such a card pays on average."""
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
    """Return the orders that a shop can hold."""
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
    """Return what `shop` must add before it can serve a card. A card wants one tile or two."""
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
    """Return the cheapest tiles in stock that would let the seat serve a winning card."""
    book, shop = order_book(view.pack), view.shops[seat]
    ways = [lacking(shop, order.wants) for order in book.winning]
    return min((way for way in ways if in_stock(view, way)), key=book.cost, default=None)


class Habit(NamedTuple):
    """A shop's record with the cards that it held."""

    service: float
    """The share of them that the shop could serve."""
    restocking: float
    """The share that the shop bought for, of those that it was not ready for as the round began."""
    foresight: float
    """The same share, among the cards that the shop could have remembered were due."""


class Pool(NamedTuple):
    """The cards that an unknown one may be."""

    orders: tuple[Order, ...]
    cards: int
    winning: int
    profit: float
    """The mean, over all the cards, of the profit on those that are worth serving."""
    variance: float
    """The amount that each card adds to the variance of the money of a shop that may serve it."""


class Draw(NamedTuple):
    """A card that will be drawn."""

    drawer: int
    card: Order | None
    """The card, or None if this seat cannot know it yet."""
    pool: Pool
    foreseen: bool
    """True if the card can be known by the start of its round."""
    wins: float
    """The chance that the card asks for the winning tile."""


class Deck(NamedTuple):
    """The part of the deck that has been seen."""

    ring: tuple[Order | None, ...]
    unseen: Pool
    whole: Pool

    def draws(self, view: PetShopView, ahead: int) -> list[Draw]:
        """Return the cards still to be drawn in the round that is `ahead` rounds from this one."""
        seats, size, reshuffle = view.seats, len(self.ring), view.options.reshuffle
        first = (view.round - 1 + ahead) * seats
        draws = []
        for number in range(max(first, view.drawn), first + seats):
            drawer = (view.starter + ahead + number - first) % seats
            shuffled = reshuffle and number // size > (view.drawn - 1) // size
            card, pool = (None, self.whole) if shuffled else (self.ring[number % size], self.unseen)
            wins = card.wins if card else pool.winning / pool.cards
            draws.append(Draw(drawer, card, pool, not reshuffle and number >= size, wins))
        return draws


def seen_deck(events: Sequence[Event], view: PetShopView) -> Deck:
    cards, ring = view.pack.customers, petshop.known_deck(view, events)
    return Deck(
        tuple([_order(view.pack, card) if card else None for card in ring]),
        _pool(view.pack, tuple(petshop.unseen(view, ring))),
        _pool(view.pack, cards),
    )


@lru_cache(maxsize=8)
def _pool(pack: PetShopPack, cards: tuple[Customer, ...]) -> Pool:
    orders, size = orders_among(pack, cards), len(cards) or 1
    sales = [order for order in orders if not order.wins and order.profit > 0]
    return Pool(
        orders,
        len(cards),
        sum(order.cards for order in orders if order.wins),
        sum(order.cards * order.profit for order in sales) / size,
        sum(order.cards * order.profit * order.pays for order in sales) / size,
    )


@lru_cache(maxsize=1024)
def _order(pack: PetShopPack, card: Customer) -> Order:
    return orders_among(pack, (card,))[0]


def habits(
    events: Sequence[Event], view: PetShopView, planner: int | None = None
) -> tuple[Habit, ...]:
    """Return each seat's habit. The others' foresight counts as a hint, except the `planner`'s."""
    seats, size = range(view.seats), len(view.pack.customers)
    sold = [0 for _ in seats]
    # By seat, and then by whether the card could be remembered.
    passed, restocked = [[0, 0] for _ in seats], [[0, 0] for _ in seats]
    drawn, known, bought = 0, False, set[tuple[int, str]]()
    for event in events:
        if type(event) is petshop.CardPassed:
            passed[event.seat][known] += 1
        elif type(event) is petshop.TileBought:
            bought.add((event.seat, event.tile))
        elif type(event) is petshop.CustomerDrawn:
            drawn += 1
            known = drawn > size and not view.options.reshuffle
        elif type(event) is petshop.Sold:
            sold[event.seat] += 1
            restocked[event.seat][known] += any((event.seat, t) in bought for t in event.tiles)
        elif type(event) is petshop.RoundStarted:
            bought.clear()
    rivals = [seat for seat in seats if seat != planner]
    hits, misses = (sum(counts[seat][1] for seat in rivals) for counts in (restocked, passed))
    usual_foresight = _rate(hits, misses, USUAL_FORESIGHT)
    return tuple(
        Habit(
            _rate(sold[seat], sum(passed[seat]), USUAL_SERVICE),
            _rate(restocked[seat][0], passed[seat][0], USUAL_RESTOCKING),
            _rate(restocked[seat][1], passed[seat][1], usual_foresight),
        )
        for seat in seats
    )


def _rate(hits: int, misses: int, usual: float) -> float:
    return (hits + PRIOR_CARDS * usual) / (hits + misses + PRIOR_CARDS)


def is_buying(view: PetShopView, seat: int) -> bool:
    """Return whether the seat may still buy in this round."""
    if view.stage != "buying":
        return False
    if view.in_turn:
        return (seat - view.starter) % view.seats >= (view.to_move[0] - view.starter) % view.seats
    return seat in view.to_move
