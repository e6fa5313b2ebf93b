"""Which customers are to come, and how likely each shop is to be able to serve them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from marketday_protocol.games.petshop import (
    CardPassed,
    Customer,
    CustomerDrawn,
    PetShopPack,
    PetShopView,
    RoundStarted,
    Sold,
    TileBought,
    known_deck,
    unseen,
)
from marketday_protocol.model import Event
from marketday_server.games.petshop.analysis.orders import Order, orders_among

PRIOR_CARDS = 4
"""The weight, in cards, of what is assumed of a shop before it has been seen to sell."""
USUAL_SERVICE = 0.4
USUAL_RESTOCKING = 0.05
USUAL_FORESIGHT = 0.5


class Habit(NamedTuple):
    """How a shop has done with the cards that it held."""

    service: float
    """The share that it could serve."""
    restocking: float
    """Of those that it was not ready for when the round began, the share that it bought for."""
    foresight: float
    """The same, for cards that it could have remembered were due."""


class Pool(NamedTuple):
    """The cards that an unknown one may be."""

    orders: tuple[Order, ...]
    cards: int
    winning: int
    profit: float
    """The mean, over all the cards, of the profit on those that are worth serving."""
    variance: float
    """What each card adds to the variance of the money of a shop that may serve it."""


class Draw(NamedTuple):
    """A card that will be drawn."""

    drawer: int
    card: Order | None
    """None if this seat cannot know it yet."""
    pool: Pool
    foreseen: bool
    """Whether it can be known by the start of its round."""
    wins: float
    """The chance that it asks for the winning tile."""


class Deck(NamedTuple):
    """What has been seen of the deck."""

    ring: tuple[Order | None, ...]
    unseen: Pool
    whole: Pool

    def draws(self, view: PetShopView, ahead: int) -> list[Draw]:
        """The cards still to be drawn in the round that is `ahead` rounds from this one."""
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
    cards, ring = view.pack.customers, known_deck(view, events)
    return Deck(
        tuple([_order(view.pack, card) if card else None for card in ring]),
        _pool(view.pack, tuple(unseen(view, ring))),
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
    """By seat. The other seats' foresight counts as a hint, except the `planner`'s."""
    seats, size = range(view.seats), len(view.pack.customers)
    sold = [0 for _ in seats]
    # By seat, and then by whether the card could be remembered.
    passed, restocked = [[0, 0] for _ in seats], [[0, 0] for _ in seats]
    drawn, known, bought = 0, False, set[tuple[int, str]]()
    for event in events:
        if type(event) is CardPassed:
            passed[event.seat][known] += 1
        elif type(event) is TileBought:
            bought.add((event.seat, event.tile))
        elif type(event) is CustomerDrawn:
            drawn += 1
            known = drawn > size and not view.options.reshuffle
        elif type(event) is Sold:
            sold[event.seat] += 1
            restocked[event.seat][known] += any((event.seat, t) in bought for t in event.tiles)
        elif type(event) is RoundStarted:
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
    """Whether the seat may still buy in this round."""
    if view.stage != "buying":
        return False
    if view.in_turn:
        return (seat - view.starter) % view.seats >= (view.to_move[0] - view.starter) % view.seats
    return seat in view.to_move
