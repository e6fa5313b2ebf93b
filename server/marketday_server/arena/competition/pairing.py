"""Dividing entrants among tables, round by round, so that each pair meets about equally often."""

from collections.abc import Iterable, Iterator
from itertools import combinations, permutations
from math import exp
from operator import add
from random import Random

Round = list[list[int]]
"""The entrants at each table. Nobody is at two."""

_MOST_SWAPS = 60_000
"""How many are tried in search of a more even draw. It bounds the time to about a second."""
_TEMPERATURE = 0.8
"""How readily a swap for the worse is made at first, to get out of a dead end."""


def draw_rounds(entrants: int, seats: int, games: int, rng: Random) -> list[Round]:
    """Each entrant is at `games` tables, and as few seats as possible are left empty."""
    if entrants <= seats:
        return [[list(range(entrants))] for _ in range(games)]
    if seats == 2:
        return _in_rounds(_duels(entrants, games))
    draw = _Draw(entrants, seats, games, rng)
    draw.even_out()
    return draw.rounds


def _duels(entrants: int, games: int) -> Iterator[list[int]]:
    """Tables of two, for which an exactly even draw is known."""
    half = entrants // 2
    if entrants % 2 == 0:
        # The circle method: the last entrant stays put, and the others move round.
        ring = entrants - 1
        for turn in range(games):
            yield [turn % ring, ring]
            yield from ([(turn + gap) % ring, (turn - gap) % ring] for gap in range(1, half))
        return
    # Each distance round the circle gives everyone two games. Distance 1 comes last, because an
    # odd game is played at that distance.
    for turn in range(games // 2):
        gap = half - turn % half
        yield from ([entrant, (entrant + gap) % entrants] for entrant in range(entrants))
    if games % 2:
        yield from ([entrant, entrant + 1] for entrant in range(0, entrants - 1, 2))
        yield [entrants - 1]


def _in_rounds(tables: Iterable[list[int]]) -> list[Round]:
    """Put each table in the first round in which all its entrants are free."""
    rounds: list[Round] = []
    busy: dict[int, int] = {}  # By entrant, with a bit for each round.
    for table in tables:
        taken = 0
        for entrant in table:
            taken |= busy.get(entrant, 0)
        free = ~taken & (taken + 1)
        if free.bit_length() > len(rounds):
            rounds.append([])
        rounds[free.bit_length() - 1].append(table)
        busy |= {entrant: busy.get(entrant, 0) | free for entrant in table}
    return rounds


class _Draw:
    """A greedy draw, improved by simulated annealing."""

    def __init__(self, entrants: int, seats: int, games: int, rng: Random) -> None:
        self._rng = rng
        self._met = [[0] * entrants for _ in range(entrants)]
        self._tables: list[dict[int, list[int]]] = [{} for _ in range(entrants)]
        """By entrant, and then by round."""
        self._cost: list[float] = []
        """Of a pair, by how often it meets."""
        self._temperature = _TEMPERATURE
        self.rounds: list[Round] = []
        places, a_round = entrants * games, entrants - entrants % seats
        for first in range(0, places, a_round):
            self._add_round(min(a_round, places - first), seats)

    def _add_round(self, players: int, seats: int) -> None:
        """Those who have played least play, each with those whom it has met least."""
        waiting = self._rng.sample(range(len(self._met)), len(self._met))
        waiting = sorted(waiting, key=lambda entrant: len(self._tables[entrant]))[:players]
        tables: Round = []
        for tables_left in range(-(-players // seats), 0, -1):
            table: list[int] = []
            met = [0] * len(self._met)
            for _ in range(len(waiting) // tables_left):
                entrant = min(waiting, key=met.__getitem__)
                waiting.remove(entrant)
                table.append(entrant)
                self._tables[entrant][len(self.rounds)] = table
                met = list(map(add, met, self._met[entrant]))
            for one, other in permutations(table, 2):
                self._met[one][other] += 1
            tables.append(table)
        self.rounds.append(tables)

    def even_out(self) -> None:
        """Swap entrants until no pair meets twice more than another, or the effort is spent."""
        met, pairs = self._met, list(combinations(range(len(self._met)), 2))
        mean = sum(met[one][other] for one, other in pairs) / len(pairs)
        # The fourth power makes one pair that is far out worse than several that are a little out.
        self._cost = [(n - mean) ** 2 + (n - mean) ** 4 / 4 for n in range(len(self.rounds) + 2)]
        tries = 10 + len(pairs) // 20
        for done in range(0, _MOST_SWAPS, tries):
            uneven = [(one, other) for one, other in pairs if abs(met[one][other] - mean) >= 1]
            if not uneven:
                return
            self._temperature = _TEMPERATURE * (1 - done / _MOST_SWAPS)
            for pair in self._rng.choices(uneven, k=tries):
                one, other = pair if self._rng.random() < 0.5 else pair[::-1]
                self._try_swap(one, other, apart=met[one][other] > mean)

    def _try_swap(self, one: int, other: int, *, apart: bool) -> None:
        """Try to take `one` away from a table of `other`'s, or to bring it to one."""
        choice, tables = self._rng.choice, self._tables
        rounds = [at for at, table in tables[other].items() if (one in table) == apart]
        if not rounds:
            return
        at = choice(rounds)
        here = tables[other][at]
        leaving, coming = (one, self._rng.randrange(len(tables))) if apart else (choice(here), one)
        there_at = at if at in tables[coming] else choice(list(tables[coming]))
        there = tables[coming][there_at]
        if there is here or (there_at != at and there_at in tables[leaving]):
            return
        gains = [
            (coming, entrant) for entrant in here if entrant != leaving and entrant not in there
        ]
        gains += [
            (leaving, entrant) for entrant in there if entrant != coming and entrant not in here
        ]
        losses = [(leaving if who == coming else coming, entrant) for who, entrant in gains]
        met, cost = self._met, self._cost
        worse = sum(cost[met[a][b] + 1] - cost[met[a][b]] for a, b in gains)
        worse += sum(cost[met[a][b] - 1] - cost[met[a][b]] for a, b in losses)
        if worse > 0 and self._rng.random() > exp(-worse / self._temperature):
            return
        for change, changed in ((1, gains), (-1, losses)):
            for a, b in changed:
                met[a][b] = met[b][a] = met[a][b] + change
        here[here.index(leaving)], there[there.index(coming)] = coming, leaving
        del tables[leaving][at], tables[coming][there_at]
        tables[leaving][there_at], tables[coming][at] = there, here
