"""Each seat's chance to win a Pet Shop: who will be ready when a winning card comes round."""

from typing import NamedTuple

from marketday_protocol.games.petshop import PetShopView
from marketday_server.engine.probability import logistic, normalised, softmax
from marketday_server.engine.rules import clockwise
from marketday_server.games.petshop.analysis.forecast import is_buying
from marketday_server.games.petshop.analysis.projection import Projection

ALERT = 0.97
"""The chance that a seat with the money buys the winning tile in time."""


class Deadline(NamedTuple):
    """A round in which the game may be won, for one seat."""

    ahead: int
    stake: float
    """The chance to win that it gains by being ready then, and not at the next deadline."""


class Race:
    def __init__(self, view: PetShopView, projection: Projection) -> None:
        self._view, self._projection = view, projection
        seats, winner = range(view.seats), view.pack.winning_tile
        self.ready = [[self._ready_now(seat) for seat in seats]]
        """By round and seat, the chance of holding the winning tile when the customers come."""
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
        """For each card that may end the game: its round, its drawer, and that chance."""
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
        seats = range(self._view.seats)
        if self._view.last_round:
            worths, scatter = self.final_worths()
            return tuple(softmax([worth / scatter for worth in worths]))
        wins = [sum(self.ready[d.ahead][s] * d.stake for d in self.deadlines(s)) for s in seats]
        return tuple(normalised(wins))

    def final_worths(self) -> tuple[list[float], float]:
        """If the table has voted to finish: each shop's worth after this round, and the scatter."""
        after = self._projection.prospects[1]
        worths = [self._view.worth(seat) + prospect.earned for seat, prospect in enumerate(after)]
        return worths, max(prospect.scatter for prospect in after)

    def deadlines(self, seat: int) -> list[Deadline]:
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
        may_buy = is_buying(view, seat) and view.bought[seat] < view.pack.buys_per_round
        cash = self._projection.prospects[0][seat].cash
        return ALERT if need is not None and may_buy and need <= cash else 0.0
