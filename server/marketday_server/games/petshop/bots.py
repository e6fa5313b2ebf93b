"""The Pet Shop's quick house bots. They stock what pays, then save up for the winning tile."""

from collections import defaultdict

from marketday_protocol.bot import Bot
from marketday_protocol.games.petshop import Buy, Done, PetShopView, Sell
from marketday_protocol.model import Move
from marketday_server.games.petshop.analysis import forecast
from marketday_server.games.petshop.analysis.forecast import Tiles, lacking, order_book

SAVE_FROM = 2.2
"""A bot stops stocking up once its money and wares come to this many times the price of winning."""


class Steady(Bot):
    idleness = 0.0
    """The chance that the bot stops buying while there is still something worth buying."""

    def move(self, view: PetShopView, legal: list[Move]) -> Move:
        if len(legal) == 1:
            return legal[0]
        if view.stage == "customers":
            return Sell()
        book, money = order_book(view.pack), view.money[view.me]
        if way := forecast.way_to_win(view, view.me):
            if book.cost(way) <= money:
                return Buy(way[0])
            if money + _takings(view) >= SAVE_FROM * book.cost(way):
                return Done()
        gains = _gains(view)
        if not gains or (self.idleness and self.rng.random() < self.idleness):
            return Done()

        def appeal(tiles: Tiles) -> float:
            return gains[tiles] / (book.cost(tiles) or 1) * self.rng.uniform(0.8, 1.2)

        return Buy(max(gains, key=appeal)[0])


class Gentle(Steady):
    """A bot that often leaves the shelves as they are, but never misses the winning tile."""

    idleness = 0.42


def _gains(view: PetShopView) -> dict[Tiles, float]:
    """Return each purchase that completes an order, with its profit in one pass of the deck.

    Only whole orders count, so that no money is sunk in half a pair.
    """
    book, shop, money = order_book(view.pack), view.shops[view.me], view.money[view.me]
    gains: dict[Tiles, float] = defaultdict(float)
    for order in book.ordinary:
        tiles = lacking(shop, order.wants)
        if (
            tiles
            and order.profit > 0
            and book.cost(tiles) <= money
            and forecast.in_stock(view, tiles)
        ):
            rivals = sum(not lacking(other, order.wants) for other in view.shops)
            gains[tiles] += order.cards * order.profit / (1 + rivals)
    return gains


def _takings(view: PetShopView) -> float:
    """Return what the shop's wares would fetch, with no tile counted twice."""
    shop, takings = list(view.tiles(view.me)), 0.0
    for order in order_book(view.pack).ordinary:
        if not lacking(tuple(shop), order.wants):
            takings += order.pays
            for tile in order.wants:
                shop.remove(tile)
    return takings


BOTS = {"gentle": Gentle, "steady": Steady}
