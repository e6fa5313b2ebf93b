"""A Pet Shop bot that counts cards: it stocks up for the customers who have yet to come.

marketday arena petshop examples/card_counter.py steady steady steady
"""

from collections import Counter

from marketday import Bot, Event, Move
from marketday.petshop import Buy, Customer, CustomerDrawn, Done, PetShopView

LOOK_AHEAD = 3
"""In rounds, once the order of the deck is known."""


class CardCounter(Bot):
    def __init__(self) -> None:
        self.drawn: list[Customer] = []

    def saw(self, event: Event) -> None:
        if isinstance(event, CustomerDrawn):
            self.drawn.append(Customer(event.wants, event.pays))

    def move(self, view: PetShopView, legal: list[Move]) -> Move:
        if view.stage == "customers":
            return legal[0]  # Sell if we can.
        winner = view.pack.winning_tile
        if Buy(winner) in legal:
            return Buy(winner)
        stocked = view.tiles(view.me)
        wares = sum(view.pack.tile(tile).price for tile in stocked)
        if winner not in stocked and view.money[view.me] + wares > view.pack.tile(winner).price:
            return Done()  # Selling what is on the shelves will pay for the winning tile.

        profits: Counter[str] = Counter()
        for card in self.customers_due(view):
            missing = list((Counter(card.wants) - Counter(stocked)).elements())
            if len(missing) == 1 and Buy(missing[0]) in legal:
                profits[missing[0]] += card.pays - sum(view.pack.tile(t).price for t in card.wants)
        return next((Buy(tile) for tile, profit in profits.most_common(1) if profit > 0), Done())

    def customers_due(self, view: PetShopView) -> list[Customer]:
        deck = view.pack.customers
        if len(self.drawn) >= len(deck) and not view.options.reshuffle:
            # Each card went to the bottom, so they come again in the same order.
            return self.drawn[-len(deck) :][: LOOK_AHEAD * view.seats]
        gone = self.drawn[len(self.drawn) - len(self.drawn) % len(deck) :]
        return list((Counter(deck) - Counter(gone)).elements())
