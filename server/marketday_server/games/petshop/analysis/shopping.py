"""Choosing what to buy: a seat's deadlines and customers, and a beam search for the best basket."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

from marketday_protocol.games.petshop import PetShopView
from marketday_protocol.model import changed
from marketday_server.engine.analyst import LOGISTIC_SCALE, logistic
from marketday_server.engine.rules import clockwise, replaced
from marketday_server.games.petshop.analysis import forecast
from marketday_server.games.petshop.analysis.forecast import Draw, Tiles, lacking, order_book
from marketday_server.games.petshop.analysis.race import Deadline, Projection, Race

GOALS = 3
"""The number of deadlines that the expert plans for at once."""
INTEREST = 0.01
"""The rate that money is taken to earn in a round, which a tile loses by lying on the shelf."""
DENIAL = 0.6
"""The share of a lone rival's profit that counts as prevented. Several rivals divide it."""
DRIFT = 0.3
"""How far a rival's shop is taken to have changed by the time that an unknown card comes."""
WASTE = 0.5
"""The share of its usual stock that the expert expects to buy later and hold at a far deadline."""
CAUTION, DOUBT = 0.85, 1.4
"""Factors on the expert's projected income and on that income's scatter."""

Demand = dict[str, tuple[float, float]]
"""The chance of selling each tile in some round, and what that brings on average."""
BEAM = 3
MOST_TILES = 6
"""The most tiles in one basket. Where a round allows more, the next move searches again."""
MOST_ADDITIONS = 12
CROWDING = 10
"""How much a basket's share of the money counts against growing it. Without this, a poor shop
would try only dear tiles, and overlook that several cheap ones bring more."""
SECOND = 0.9
"""The worth of a second tile of a kind beside the first, which will be sold before it."""
RISK = 0.5
"""The share of this round's scatter that counts. A tile that does not sell now is sold later."""
THRIFT = 3e-6
"""The worth of a coin, in chance to win, even when the race is as good as settled."""


class Goal(NamedTuple):
    """The goal of having the money for the winning tile by some round."""

    ahead: int
    stake: float
    spare: float
    """The money that will be left over then, less this round's trade and the present tiles."""
    scatter: float
    worths: dict[str, float]
    """The money that holding each tile at the end of this round adds by then."""


class Visit(NamedTuple):
    """A customer who may come as far as this shop in this round."""

    wants: Tiles
    pays: float
    chance: float
    denial: float
    """The chance to win that the shop gains by keeping the sale from rivals, should it come."""


class Market:
    """A seat's market. It ignores what the seat has bought this round, so one serves a turn."""

    def __init__(
        self,
        view: PetShopView,
        deck: forecast.Deck,
        habits: Sequence[forecast.Habit],
        interest: float,
    ) -> None:
        self._view, self._habits = view, habits
        self._projection = projection = Projection(view, deck, habits, view.me)
        self.draws = projection.draws
        self._race = Race(view, projection)
        deadlines = self._race.deadlines(view.me)
        self.stake_now = sum(stake for ahead, stake in deadlines if not ahead)
        """The chance to win that comes of holding the winning tile in this round."""
        self._threats = self._rivals_threats(deadlines)
        self._unknown_demand: dict[tuple[int, bool], Demand] = {}
        self.known = [
            self._known_visit(0, at) for at, d in enumerate(self.draws[0]) if d.card and not d.wins
        ]
        """The customers that are known to come in this round, in the order of drawing."""
        self.possible = self._possible_visits([d for d in self.draws[0] if not d.card], 0.0)
        self._discount = 1 / (1 + interest)
        self.goals = self._goals([d for d in deadlines if d.ahead] or [Deadline(1, 0.0)])

    def _goals(self, deadlines: Sequence[Deadline]) -> list[Goal]:
        me, prospects = self._view.me, self._projection.prospects
        need = self._projection.needs[me] or 0
        if self._view.last_round:
            return [self._goal_of_being_richest()]

        def weight(deadline: Deadline) -> float:
            """Return most where much is at stake, and the seat may or may not be ready."""
            ready = self._race.ready[deadline.ahead][me]
            return max(1e-9, deadline.stake) * (ready + 1e-9) * (1.2 - ready)

        chosen = sorted(deadlines, key=weight, reverse=True)[:GOALS]
        chosen = [d for d in chosen if weight(d) > 0.05 * weight(chosen[0])]
        scale = sum(map(weight, deadlines)) / sum(map(weight, chosen))
        demand = [self._demand(ahead) for ahead in range(1, max(chosen).ahead)]
        goals = []
        for ahead, stake in chosen:
            then, soon = prospects[ahead][me], prospects[1][me]
            income = max(0.0, then.earned - soon.earned)
            scatter = 1 + DOUBT * then.scatter * sqrt(income / max(income, then.earned, 1))
            unsold = self._view.money[me] + then.earned - then.cash
            spare = CAUTION * income - need - WASTE * unsold * min(1.0, (ahead - 1) / 8)
            worths = self._worths(demand[: ahead - 1])
            goals.append(Goal(ahead, max(1e-6, stake) * scale, spare, scatter, worths))
        return goals

    def _goal_of_being_richest(self) -> Goal:
        """Return the goal once the table has voted to finish, when tiles count at their price."""
        worths, scatter = self._race.final_worths()
        del worths[self._view.me]
        return Goal(1, 1.0, -max(worths), scatter, dict(order_book(self._view.pack).prices))

    def _worths(self, demand: Sequence[Demand]) -> dict[str, float]:
        """Return each tile's worth: at most its price, as it could be bought later."""
        prices, discount = order_book(self._view.pack).prices, self._discount
        worths = {}
        for tile, price in prices.items():
            worth = 0.0
            for by_tile in reversed(demand):
                if tile in by_tile:
                    chance, takings = by_tile[tile]
                    sold = takings + (1 - chance) * worth if chance < 1 else takings
                    worth = price if sold > price else max(worth, sold)
                worth *= discount
            worths[tile] = worth
        return worths

    def _demand(self, ahead: int) -> Demand:
        prices, draws = order_book(self._view.pack).prices, self.draws[ahead]
        demand: Demand = {}
        if unknown := [draw for draw in draws if not draw.card]:
            share = len(unknown) / self._view.seats
            demand = self._usual_demand(unknown[0])
            demand = (
                {t: (share * c, share * k) for t, (c, k) in demand.items()}
                if share < 1
                else dict(demand)
            )
        for at, draw in enumerate(draws):
            if draw.card and not draw.wins:
                chance = self._known_visit(ahead, at).chance
                # It would buy for this customer anyway, so a tile in hand saves only the price.
                for tile in draw.card.wants:
                    before, takings = demand.get(tile, (0.0, 0.0))
                    demand[tile] = before + chance, takings + chance * prices[tile]
        return demand

    def _usual_demand(self, draw: Draw) -> Demand:
        """Return the demand in a whole round of unknown cards."""
        key = draw.pool.cards, draw.foreseen
        if key not in self._unknown_demand:
            book = order_book(self._view.pack)
            draws = [draw._replace(drawer=seat) for seat in range(self._view.seats)]
            demand: Demand = defaultdict(lambda: (0.0, 0.0))
            for wants, pays, chance, _ in self._possible_visits(draws, DRIFT):
                profit = 0 if draw.foreseen else pays - book.cost(wants)
                # Either tile of a pair is worth the whole profit, as the sale fails without it.
                for tile in wants:
                    before, takings = demand[tile]
                    demand[tile] = before + chance, takings + chance * (book.prices[tile] + profit)
            self._unknown_demand[key] = dict(demand)
        return self._unknown_demand[key]

    def _known_visit(self, ahead: int, at: int) -> Visit:
        draw = self.draws[ahead][at]
        assert draw.card
        chance, denial = self._passing(self._projection.service[ahead][at], [draw.drawer])
        return self._visit(draw.card, chance, denial)

    def _possible_visits(self, draws: Sequence[Draw], drift: float) -> list[Visit]:
        """Return a visit for each order that these unknown cards may be."""
        if not draws:
            return []
        view, pool, drawers = self._view, draws[0].pool, [draw.drawer for draw in draws]
        odds = []
        for seat, habit in enumerate(self._habits):
            restocks = habit.restocking if drift or forecast.is_buying(view, seat) else 0.0
            odds.append(
                (1 + drift * (habit.service - 1), restocks + drift * (habit.service - restocks))
            )
        passing: dict[tuple[bool, ...], tuple[float, float]] = {}
        visits = []
        for order in pool.orders:
            if not order.wins:
                lacks = tuple([bool(lacking(shop, order.wants)) for shop in view.shops])
                if lacks not in passing:
                    service = [each[lack] for each, lack in zip(odds, lacks, strict=True)]
                    passing[lacks] = self._passing(service, drawers)
                chance, denial = passing[lacks]
                visits.append(self._visit(order, chance * order.cards / pool.cards, denial))
        return visits

    def _visit(self, order: forecast.Order, chance: float, denial: float) -> Visit:
        denied = DENIAL / (self._view.seats - 1) * order.profit
        return Visit(order.wants, order.pays, chance, denial * denied)

    def _passing(self, service: Sequence[float], drawers: Sequence[int]) -> tuple[float, float]:
        """Return how many of the drawers' cards reach this seat, and the next seller's threat."""
        me, arrivals, threat = self._view.me, 0.0, 0.0
        for drawer in drawers:
            reach, arrived = 1.0, False
            for holder in clockwise(drawer, self._view.seats):
                if holder == me:
                    arrivals, arrived = arrivals + reach, True
                else:
                    threat += arrived * reach * service[holder] * self._threats[holder]
                    reach *= 1 - service[holder]
        return arrivals, threat / (arrivals or 1)

    def _rivals_threats(self, deadlines: Sequence[Deadline]) -> list[float]:
        """Return, by rival, the chance to win that this seat loses for each coin it gains."""
        view, ready = self._view, self._race.ready
        threats = [0.0] * view.seats
        for ahead, stake in deadlines:
            for seat, prospect in enumerate(self._projection.prospects[ahead] if ahead else ()):
                theirs, mine = ready[ahead][seat], ready[ahead][view.me]
                if self._projection.needs[seat] and not ready[0][seat]:
                    in_doubt = min(1.0, 4 * (1 - theirs))
                    threats[seat] += stake * mine * theirs * in_doubt / prospect.scatter
        return threats


def market(
    view: PetShopView,
    deck: forecast.Deck,
    habits: tuple[forecast.Habit, ...],
    interest: float = INTEREST,
) -> Market:
    me, pack = view.me, view.pack
    kept = tuple([tile for tile in view.tiles(me) if tile == pack.winning_tile])
    money, stock = view.money[me], list(view.stock)
    for tile in view.tiles(me):
        if tile not in kept:
            money += pack.tile(tile).price
            stock[pack.places[tile]] += 1
    emptied = changed(
        view,
        money=replaced(view.money, me, money),
        shops=replaced(view.shops, me, kept),
        stock=tuple(stock),
        bought=replaced(view.bought, me, 0),
    )
    return _market(emptied, deck, habits, interest)


_market = lru_cache(maxsize=16)(Market)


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
        need = self._book.cost(forecast.way_to_win(view, view.me) or ())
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
        """Return the orders to buy for: those of known cards, and any the shop cannot serve."""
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
            and forecast.in_stock(view, basket)
            and (not self._to_keep or self._sure_money(basket) >= self._to_keep)
        )

    def _money_after(self, basket: Tiles) -> float:
        return self._view.money[self._view.me] - self._book.cost(basket)

    def _sure_money(self, basket: Tiles) -> float:
        """Return the least money that the seat can have when this round ends."""
        shop, money = self._shop + basket, self._money_after(basket)
        for wants, pays, chance, _ in () if self._market.possible else self._market.known:
            if chance and not lacking(shop, wants):
                shop, money = forecast.without(shop, wants), money + pays * (chance == 1)
        return money

    def _chance(self, basket: Tiles) -> float:
        """Return the sum over goals of stake * logistic(spare / scatter), plus sales denied."""
        market, shop, money = self._market, self._shop + basket, self._money_after(basket)
        left: dict[str, float] = {}
        for tile in shop:
            left[tile] = left.get(tile, 0.0) + 1
        sales = []
        for visit in market.known:
            if not lacking(shop, visit.wants):
                sales.append(visit)
                if visit.chance > 0.5:
                    shop = forecast.without(shop, visit.wants)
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
