"""Each seat's chance to win a Pet Shop: who will be ready when a winning card comes round."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from marketday_protocol.games.petshop import PetShopView
from marketday_server.engine.analyst import LOGISTIC_SCALE, logistic, normalised, softmax
from marketday_server.engine.rules import clockwise
from marketday_server.games.petshop.analysis import forecast
from marketday_server.games.petshop.analysis.forecast import Deck, Draw, Habit, Order

MOST_ROUNDS = 40
SETTLING = 0.5
"""The share of the way from its present tiles to its usual ones that a shop goes in a round."""
MOST_COVER = 0.7
"""The largest share of unknown customers that a shop is taken to be ready for."""
HALF_COVER = 0.85
"""The wealth that gives half of that, as a share of the cost of one of every tile."""
EXPERT_FORESIGHT = 0.95
KEPT = 0.9
"""The share of a shop's tiles that outlasts four unknown customers."""
DOUBT = 0.1
"""The share of an expected income that is in doubt, beyond the luck of the cards."""
STOCK_DOUBT, FAR = 0.12, 20
"""The doubt in a rival's stock `FAR` rounds from now, as a share of one of every tile."""
USUAL_STOCK = 0.4
"""A shop's stock while it cannot know the customers, as a share of one of every tile."""
CLEARANCE = 0.035
"""The rate at which that stock runs down, for each known card, in a shop with perfect foresight."""
INVESTED = 0.8
"""The most of its wealth that a shop keeps in tiles."""
WINNING_CARDS = 1.9
"""The number of winning cards that a projection waits for, once a seat is sure to be ready."""
ALERT = 0.97
"""The chance that a seat with the money buys the winning tile in time."""


class Prospect(NamedTuple):
    """A seat's prospects for the start of one round."""

    earned: float
    """The profit since now."""
    cash: float
    scatter: float
    """The scale of a logistic distribution round `cash`."""


class Projection:
    """Each shop's money in the rounds to come. Unknown cards are taken at their mean."""

    def __init__(
        self, view: PetShopView, deck: Deck, habits: Sequence[Habit], planner: int | None = None
    ) -> None:
        """`planner` buys for the customers that it remembers, and is shown with no stock."""
        self._view, self._habits, self._planner = view, habits, planner
        book, seats = forecast.order_book(view.pack), range(view.seats)
        self._prices, winner = book.prices, view.pack.winning_tile
        self._full_shop = book.full_shop
        ways = [forecast.way_to_win(view, seat) for seat in seats]
        self.needs = [None if way is None else book.cost(way) for way in ways]
        """The amount that each seat must pay to be able to win, or None if it cannot."""
        self._held = [dict.fromkeys(book.prices, 0.0) for _ in seats]
        self._stock = [0.0 for _ in seats]
        for seat in seats:
            for tile in view.tiles(seat):
                self._held[seat][tile] += 1
                self._stock[seat] += book.prices[tile] * (tile != winner)
        self._start = [view.money[seat] + self._stock[seat] for seat in seats]
        self._earned, self._variance = [0.0 for _ in seats], [0.0 for _ in seats]
        self._fading = 1.0
        self._usual_stock = list(self._stock)
        if planner is not None:
            self._usual_stock[planner] = self._stock_wanted(planner) / 2
        self.draws: list[list[Draw]] = []
        """The cards to be drawn in each round, from this one."""
        self.service: list[list[list[float]]] = []
        """Each seat's chance of serving a card, by round and draw; empty for an unknown card."""
        self.prospects = [[self._prospect(seat) for seat in seats]]
        """The prospects, by round and seat."""
        self._project(deck)

    def _project(self, deck: Deck) -> None:
        view, seats = self._view, self._view.seats
        if view.customer and view.drawer is not None:
            [card] = forecast.orders_among(view.pack, (view.customer,))
            holders = clockwise(view.to_move[0], seats)
            self._follow(card, holders[: (view.drawer - holders[0] - 1) % seats + 1], 0)
        winning_cards = 0.0
        for ahead in range(MOST_ROUNDS):
            draws = deck.draws(view, ahead)
            self.draws.append(draws)
            self.service.append(
                [
                    self._follow(d.card, clockwise(d.drawer, seats), ahead) if d.card else []
                    for d in draws
                ]
            )
            if ahead and self._is_decided():
                winning_cards += sum([draw.wins for draw in draws])
            if winning_cards >= WINNING_CARDS or ahead == MOST_ROUNDS - 1:
                break
            if unknown := [draw for draw in draws if not draw.card]:
                self._guess(unknown)
            self._restock(draws)
            self.prospects.append([self._prospect(seat) for seat in range(seats)])

    def _is_decided(self) -> bool:
        """Return whether the planner, or else any seat, is all but sure to be ready by now."""
        return any(
            need is not None and now.cash - need > now.scatter and self._planner in (seat, None)
            for seat, (need, now) in enumerate(zip(self.needs, self.prospects[-1], strict=True))
        )

    def _prospect(self, seat: int) -> Prospect:
        earned = self._earned[seat]
        unsold = max(self._stock[seat] * self._fading, self._usual_stock[seat])
        variance = LOGISTIC_SCALE**2 * self._variance[seat] + (DOUBT * earned) ** 2
        if seat != self._planner:
            variance += (STOCK_DOUBT * self._full_shop) ** 2 * min(1.0, len(self.draws) / FAR)
        scatter = sqrt(variance) + 1
        return Prospect(earned, self._wealth(seat) - unsold, scatter)

    def _restock(self, draws: Sequence[Draw]) -> None:
        """Let shops stock up for unknown customers, and sell off once they can remember them."""
        foreseen = sum([draw.foreseen for draw in draws])
        for seat, stock in enumerate(self._usual_stock):
            if foreseen:
                stock *= (1 - CLEARANCE * (1 + self._foresight(seat)) / 2) ** foreseen
            else:
                stock += SETTLING * (self._stock_wanted(seat) - stock)
            self._usual_stock[seat] = stock

    def _wealth(self, seat: int) -> float:
        return max(0.0, self._start[seat] + self._earned[seat])

    def _stock_wanted(self, seat: int) -> float:
        return min(INVESTED * self._wealth(seat), USUAL_STOCK * self._full_shop)

    def _foresight(self, seat: int) -> float:
        return EXPERT_FORESIGHT if seat == self._planner else self._habits[seat].foresight

    def _follow(self, card: Order, holders: Sequence[int], ahead: int) -> list[float]:
        """Send a known card round, and return the chance that each seat could serve it."""
        service, reach = [0.0] * self._view.seats, 1.0
        if card.wins:
            return service
        first, last, cost = card.wants[0], card.wants[-1], card.pays - card.profit
        for seat in holders:
            held = self._held[seat]
            if len(card.wants) == 1:
                has = min(1.0, held[first])
            elif first == last:
                has = max(0.0, min(1.0, held[first] - 1))
            else:
                has = min(1.0, held[first], held[last])
            has *= self._fading
            buys = 0.0
            if card.profit > 0 and self._wealth(seat) >= cost:
                buys = (1 - has) * self._restocking(seat, ahead)
            service[seat] = has + buys
            sale = reach * service[seat]
            self._earned[seat] += sale * card.profit
            self._variance[seat] += sale * (1 - sale) * card.pays * card.profit * (card.profit > 0)
            for tile in card.wants:
                gone = sale * min(1.0, held[tile])
                held[tile] -= gone
                self._stock[seat] -= gone * self._prices[tile]
            reach -= sale
        return service

    def _restocking(self, seat: int, ahead: int) -> float:
        """Return the chance that the seat will have bought what a known card wants."""
        if not ahead and not forecast.is_buying(self._view, seat):
            return 0.0
        foresight, service = self._foresight(seat), self._habits[seat].service
        return foresight + max(0.0, service - foresight) * min(1.0, SETTLING * ahead)

    def _guess(self, draws: Sequence[Draw]) -> None:
        """Share out a round's unknown cards. A shop's cover rises as wealth / (wealth + half)."""
        seats, draw = self._view.seats, draws[0]
        covers = []
        for seat in range(seats):
            wealth = self._wealth(seat)
            cover = MOST_COVER * wealth / (wealth + HALF_COVER * self._full_shop)
            covers.append(max(cover, self._restocking(seat, 1)) if draw.foreseen else cover)
        for seat, cover in enumerate(covers):
            reach = total = 1.0
            for back in range(1, seats):
                reach *= 1 - covers[seat - back]
                total += reach
            sales_made = cover * total * len(draws) / seats
            self._earned[seat] += sales_made * draw.pool.profit
            self._variance[seat] += sales_made * draw.pool.variance * (1 - cover / 2)
        self._fading *= KEPT ** (len(draws) / 4)


class Deadline(NamedTuple):
    """A round in which the game may be won, for one seat."""

    ahead: int
    stake: float
    """The chance to win that the seat gains by being ready then, and not at the next deadline."""


class Race:
    """A seat is ready in a round with the chance logistic((cash - need) / scatter)."""

    def __init__(self, view: PetShopView, projection: Projection) -> None:
        self._view, self._projection = view, projection
        seats, winner = range(view.seats), view.pack.winning_tile
        self.ready = [[self._ready_now(seat) for seat in seats]]
        """The chance of holding the winning tile when the customers come, by round and seat."""
        for prospects in projection.prospects[1:]:
            self.ready.append(
                [
                    0.0 if need is None else max(before, logistic((p.cash - need) / p.scatter))
                    for need, p, before in zip(
                        projection.needs, prospects, self.ready[-1], strict=True
                    )
                ]
            )
        held = any(winner in shop for shop in view.shops)
        self._finishes: list[tuple[int, int, float]] = []
        """The round, the drawer and the chance of each card that may end the game."""
        for ahead, draws in enumerate(projection.draws):
            if view.stock[view.pack.places[winner]] == 1 and not held:
                # Whoever buys the only winning tile has won.
                self._finishes.append((ahead, (view.starter + ahead) % view.seats, 1.0))
            else:
                self._finishes += [(ahead, d.drawer, d.wins) for d in draws if d.wins]
        if view.customer and winner in view.customer.wants:
            self._finishes.insert(0, (0, view.to_move[0], 1.0))
        # The projection stops somewhere, and the seat that is ready first wins after that.
        last = len(self.ready) - 1
        self._finishes += [(last, seat, 1 / (view.seats - seat)) for seat in seats]

    def chances(self) -> tuple[float, ...]:
        """Return, normalised, each seat's sum over its deadlines of P(ready) * stake."""
        seats = range(self._view.seats)
        if self._view.last_round:
            worths, scatter = self.final_worths()
            return tuple(softmax([worth / scatter for worth in worths]))
        wins = [sum(self.ready[d.ahead][s] * d.stake for d in self.deadlines(s)) for s in seats]
        return tuple(normalised(wins))

    def final_worths(self) -> tuple[list[float], float]:
        """Return each shop's worth after a last round that was voted for, and the scatter."""
        after = self._projection.prospects[1]
        worths = [self._view.worth(seat) + prospect.earned for seat, prospect in enumerate(after)]
        return worths, max(prospect.scatter for prospect in after)

    def deadlines(self, seat: int) -> list[Deadline]:
        """Return each round's stake: P(winning card) * (P(it gets here) - P(winning later))."""
        seats = self._view.seats
        # By rival, the chance that it is not ready, given that no rival has won.
        unready, before = [1.0] * seats, [1.0] * seats
        going_on, takes, current = 1.0, [], -1
        for ahead, drawer, chance in self._finishes:
            if ahead != current:
                current = ahead
                for rival, ready in enumerate(self.ready[ahead]):
                    if rival != seat:
                        unready[rival] *= (1 - ready) / before[rival] if before[rival] else 0.0
                        before[rival] = 1 - ready
            nobody = reaches = 1.0
            for holder in clockwise(drawer, seats):
                if holder == seat:
                    reaches = nobody
                nobody *= unready[holder]
            takes.append((ahead, chance, going_on * reaches))
            goes_on = 1 - chance * (1 - nobody)
            going_on *= goes_on
            if going_on < 1e-6:
                break
            unready = [1 - (1 - u) * (1 - chance) / goes_on for u in unready]
        stakes: dict[int, float] = {}
        later = 0.0
        for ahead, chance, take in reversed(takes):
            gain = chance * (take - later)
            stakes[ahead] = stakes.get(ahead, 0.0) + gain
            later += gain
        return [Deadline(ahead, stakes[ahead]) for ahead in reversed(stakes)]

    def _ready_now(self, seat: int) -> float:
        view, need = self._view, self._projection.needs[seat]
        if need == 0:
            return 1.0
        may_buy = forecast.is_buying(view, seat) and view.bought[seat] < view.pack.buys_per_round
        cash = self._projection.prospects[0][seat].cash
        return ALERT if need is not None and may_buy and need <= cash else 0.0
