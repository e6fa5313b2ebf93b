"""The schedule of who plays whom, and in which seats, so that pairs meet about equally often."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice, permutations
from math import ceil, comb, exp
from operator import add
from random import Random

MAX_ENTRANTS = 200

Lineup = tuple[int | None, ...]
"""A lineup has the entrant in each seat. None is a house bot, which is not ranked."""

_MOST_GAMES_A_DRAW = 120
"""One draw gives an entrant this many games at most, so that a long match starts at once."""
Round = list[list[int]]
"""A round has the entrants at each table. Nobody is at two."""

_MOST_SWAPS = 60_000
"""This many swaps are tried in search of a more even draw, which takes about a second."""
_TEMPERATURE = 0.8
"""This says how readily a swap for the worse is made at first, to get out of a dead end."""


def schedule(entrants: int, seats: int, games: int, seed: int | str = 0) -> list[list[Lineup]]:
    """Return rounds of tables, in which each entrant has `games` games and at most one a round.

    Pairs meet about equally often. Each entrant has each seat equally often, to within one game,
    so the first move rotates if it goes to a fixed seat. House bots get as few seats as possible:
    when the tables do not come out even, entrants take turns to sit a round out.
    """
    rounds = draw_rounds(entrants, seats, games, Random(f"schedule {seed}"))
    lineups = iter(_seated(list(chain.from_iterable(rounds)), seats))
    return [list(islice(lineups, len(tables))) for tables in rounds]


def full_tables(entrants: int, seats: int, count: int, seed: int) -> Iterator[list[int]]:
    """Yield `count` tables with no house bot, each in a drawn order, to play from every seat.

    Every group of entrants is seated as often as all can be. The rest is drawn as in `schedule`.
    """
    rng = Random(f"tables {seed}")
    laps, left = divmod(count, comb(entrants, seats))
    for _ in range(laps):
        groups = list(combinations(range(entrants), seats))
        rng.shuffle(groups)
        yield from (rng.sample(group, seats) for group in groups)
    while left:
        games = min(ceil(left * seats / entrants), _MOST_GAMES_A_DRAW)
        drawn = chain.from_iterable(draw_rounds(entrants, seats, games, rng))
        for table in islice((table for table in drawn if len(table) == seats), left):
            left -= 1
            yield rng.sample(table, seats)


def _seated(tables: Sequence[Sequence[int]], seats: int) -> list[Lineup]:
    """Give an entrant a different seat in each of every `seats` games in a row.

    This colours the edges of a bipartite graph, by König's method. On one side are the tables, on
    the other the entrants' runs of games, and a seat is a colour.
    """
    run_in: list[dict[int, tuple[int, int]]] = [{} for _ in tables]  # By table, then seat.
    table_of: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)  # By run, then seat.
    played: Counter[int] = Counter()
    for number, table in enumerate(tables):
        for entrant in table:
            run = (entrant, played[entrant] // seats)
            played[entrant] += 1
            seat = next(seat for seat in range(seats) if seat not in run_in[number])
            spare = next(seat for seat in range(seats) if seat not in table_of[run])
            # Free `seat` for this run, by exchanging the two seats along a chain of tables.
            path, link = [], run
            while (at := table_of[link].get(seat)) is not None:
                path.append((at, link, seat, spare))
                if spare not in run_in[at]:
                    break
                link = run_in[at][spare]
                path.append((at, link, spare, seat))
            for at, link, old, _ in path:
                del run_in[at][old], table_of[link][old]
            for at, link, _, new in (*path, (number, run, seat, seat)):
                run_in[at][new], table_of[link][new] = link, at
    return [
        tuple(runs[seat][0] if seat in runs else None for seat in range(seats)) for runs in run_in
    ]


def draw_rounds(entrants: int, seats: int, games: int, rng: Random) -> list[Round]:
    """Put each entrant at `games` tables, and leave as few seats empty as possible."""
    if entrants <= seats:
        return [[list(range(entrants))] for _ in range(games)]
    if seats == 2:
        return _in_rounds(_duels(entrants, games))
    draw = _Draw(entrants, seats, games, rng)
    draw.even_out()
    return draw.rounds


def _duels(entrants: int, games: int) -> Iterator[list[int]]:
    """Yield tables of two, for which an exactly even draw is known."""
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
        """The tables are listed by entrant, and then by round."""
        self._cost: list[float] = []
        """A pair's cost is listed by how often it meets."""
        self._temperature = _TEMPERATURE
        self.rounds: list[Round] = []
        places, a_round = entrants * games, entrants - entrants % seats
        for first in range(0, places, a_round):
            self._add_round(min(a_round, places - first), seats)

    def _add_round(self, players: int, seats: int) -> None:
        """Seat those who have played least, each with those whom it has met least."""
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
