"""Deals a deck of customers to suit a price list, in the manner of the default deck."""

from math import ceil, gcd
from random import Random

from marketday_protocol.games.petshop import Customer, PetShopPack
from marketday_server.engine.packs.schema import MAX_AMOUNT

_FEWEST_CARDS = 13
_CARDS_TO_A_WINNER = 12
_MOST_MARKUP = 50


def deal_customers(pack: PetShopPack, generosity: float, rng: Random) -> tuple[Customer, ...]:
    """Return a deck in which every tile pays. The pack's own deck may be empty or faulty."""
    prices = {tile.id: tile.price for tile in pack.tiles}
    goal = pack.winning_tile
    wares = sorted(prices.keys() - {goal}, key=lambda tile: (prices[tile], pack.places[tile]))
    cheap = wares[: ceil(len(wares) / 2)]
    # Each tile is wanted alone, so that none is unsellable, and the cheap ones get a shop going.
    orders: list[tuple[str, ...]] = [(tile,) for tile in wares + cheap]
    for tile in wares:
        can_have_two = min(pack.max_of_a_kind, pack.tile(tile).stock) > 1
        if partners := [other for other in cheap if other != tile or can_have_two]:
            orders.append((tile, rng.choice(partners)))
    winners = max(2, round(len(orders) / _CARDS_TO_A_WINNER))
    # With no factor in common with a table's size, a card meets another drawer each time round.
    while wares and ((size := len(orders) + winners) < _FEWEST_CARDS or gcd(size, 6) > 1):
        orders.append((rng.choice(cheap),))

    step = gcd(*prices.values(), 10)  # Round prices get round payments.
    markup = _MOST_MARKUP ** (2 * generosity - 1)

    def customer(wants: tuple[str, ...]) -> Customer:
        cost = sum(prices[tile] for tile in wants)
        profit = step * max(1, round(cost * markup * rng.uniform(0.85, 1.15) / step))
        return Customer(wants, min(cost + profit, MAX_AMOUNT))

    deck = [customer(wants) for wants in sorted(orders, key=len)]
    # The winning customers keep what they pay, if they are there and it is worth the tile.
    prize = max((card.pays for card in pack.customers if goal in card.wants), default=0)
    if not prices[goal] < prize <= MAX_AMOUNT:
        prize = min(max([2 * prices[goal], *(card.pays for card in deck)]), MAX_AMOUNT)
    return (*deck, *[Customer((goal,), prize)] * winners)
