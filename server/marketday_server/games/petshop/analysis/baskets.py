"""Choosing what to buy: a beam search for the basket that leaves the best chance to win."""

from collections import defaultdict
from math import sqrt

from marketday_protocol.games.petshop import PetShopView
from marketday_server.engine.probability import LOGISTIC_SCALE, logistic
from marketday_server.games.petshop.analysis.forecast import (
    Tiles,
    in_stock,
    lacking,
    order_book,
    way_to_win,
    without,
)
from marketday_server.games.petshop.analysis.market import Market, Visit

BEAM = 3
MOST_TILES = 6
"""The most tiles in one basket. Where a round allows more, the next move searches again."""
MOST_ADDITIONS = 12
CROWDING = 10
"""How much a basket's share of the money counts against growing it. Without this, a poor shop
would try only dear tiles, and overlook that several cheap ones bring more."""
SECOND = 0.9
"""What a second tile of a kind is worth beside the first, which will be sold before it."""
RISK = 0.5
"""How much of this round's scatter counts. A tile that does not sell now is sold later."""
THRIFT = 3e-6
"""What a coin is worth in chance to win even when the race is as good as settled."""


class Shopper:
    """A shopper weighs the baskets of the seat whose view it is given."""

    def __init__(self, view: PetShopView, market: Market) -> None:
        self._view, self._market = view, market
        self._book, self._shop = order_book(view.pack), view.tiles(view.me)
        self._room = min(MOST_TILES, view.pack.buys_per_round - view.bought[view.me])
        self._possible: dict[str, list[Visit]] = defaultdict(list)
        for visit in market.possible:
            self._possible[visit.wants[0]].append(visit)
        self._chances: dict[Tiles, float] = {}
        need = self._book.cost(way_to_win(view, view.me) or ())
        self._to_keep = need if need <= self._sure_money(()) else 0
        """The money for the winning tile, which a seat that is sure to have it never risks."""

    def best(self, start: Tiles = ()) -> Tiles:
        """Return the best basket that holds `start`, adding one customer's wants at a time."""
        tried, beam = {start: self.chance(start)}, [start]
        wanted, money = self._wanted(start), self._view.money[self._view.me]

        def promise(basket: Tiles) -> float:
            share = self._book.cost(basket) / (money + 1)
            return (tried[basket] - tried[start]) / (1 + CROWDING * share)

        while beam:
            grown = {}
            for basket in beam:
                for wants in wanted:
                    bigger = tuple(sorted(basket + (lacking(self._shop + basket, wants) or wants)))
                    if bigger not in tried and self._allowed(bigger):
                        tried[bigger] = self.chance(bigger)
                        if tried[bigger] > tried[basket]:
                            grown[bigger] = wants
            ranked = sorted(grown, key=promise, reverse=True)
            if beam == [start]:
                wanted = [grown[basket] for basket in ranked[:MOST_ADDITIONS]]
            beam = ranked[:BEAM]
        return max(tried, key=tried.__getitem__)

    def best_gamble(self) -> Tiles:
        """Return the best purchase that could serve a customer this round, even at a loss."""
        baskets = [lacking(self._shop, wants) for wants in self._wanted(())]
        return max(filter(self._allowed, baskets), key=self.chance, default=())

    def chance(self, basket: Tiles) -> float:
        """Return the chance to win after this round with these tiles, up to a constant."""
        if basket not in self._chances:
            self._chances[basket] = self._chance(basket)
        return self._chances[basket]

    def _wanted(self, start: Tiles) -> list[Tiles]:
        """Return the orders to buy for: those it cannot serve, and any that a known card has."""
        market, shop = self._market, self._shop + start
        known = [visit.wants for visit in market.known if visit.chance]
        possible = [v.wants for v in market.possible if v.chance and lacking(shop, v.wants)]
        return list(dict.fromkeys(known + possible))

    def _allowed(self, basket: Tiles) -> bool:
        view, shop = self._view, self._shop + basket
        return (
            len(basket) <= self._room
            and self._book.cost(basket) <= view.money[view.me]
            and all(shop.count(tile) <= view.pack.max_of_a_kind for tile in basket)
            and in_stock(view, basket)
            and (not self._to_keep or self._sure_money(basket) >= self._to_keep)
        )

    def _money_after(self, basket: Tiles) -> float:
        return self._view.money[self._view.me] - self._book.cost(basket)

    def _sure_money(self, basket: Tiles) -> float:
        """Return the least that it can have when this round ends."""
        shop, money = self._shop + basket, self._money_after(basket)
        for wants, pays, chance, _ in () if self._market.possible else self._market.known:
            if chance and not lacking(shop, wants):
                shop, money = without(shop, wants), money + pays * (chance == 1)
        return money

    def _chance(self, basket: Tiles) -> float:
        market, shop, money = self._market, self._shop + basket, self._money_after(basket)
        left: dict[str, float] = {}
        for tile in shop:
            left[tile] = left.get(tile, 0.0) + 1
        sales = []
        for visit in market.known:
            if not lacking(shop, visit.wants):
                sales.append(visit)
                if visit.chance > 0.5:
                    shop = without(shop, visit.wants)
        for tile in dict.fromkeys(shop):
            for visit in self._possible.get(tile, ()):
                if len(visit.wants) == 1 or not lacking(shop, visit.wants):
                    sales.append(visit)
        variance = chance = 0.0
        for wants, pays, comes, denial in sales:
            money += comes * pays
            variance += comes * abs(1 - comes) * pays * pays
            chance += comes * denial
            for tile in wants:
                left[tile] -= comes
        kept = [(tile, n if n < 1 else 1 + SECOND * (n - 1)) for tile, n in left.items()]
        for goal in market.goals:
            worths = goal.worths
            spare = goal.spare + money + sum([worths[tile] * count for tile, count in kept])
            scatter = sqrt(goal.scatter**2 + (RISK * LOGISTIC_SCALE) ** 2 * variance)
            chance += goal.stake * logistic((spare + 0.5) / scatter) + THRIFT * spare
        return chance
