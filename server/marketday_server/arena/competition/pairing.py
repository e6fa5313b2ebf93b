"""Who plays whom when the schedule cannot be drawn in advance: by the clock, or with latecomers."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, permutations
from math import ceil, comb
from random import Random

from marketday_server.arena.competition.schedule import Lineup


class Pairing:
    """Seats whoever is free with the rivals whom they have met least."""

    def __init__(self, seats: int, rng: Random) -> None:
        self._seats, self._rng = seats, rng
        self._met: Counter[tuple[int, int]] = Counter()
        self._sat: Counter[tuple[int, int]] = Counter()
        """How often each entrant has had each seat."""
        self._last: dict[int, Lineup] = {}

    def note(self, lineup: Lineup) -> None:
        """Remember a game that has begun."""
        seated = {entrant: seat for seat, entrant in enumerate(lineup) if entrant is not None}
        self._met.update((one, other) for one, other in permutations(seated, 2))
        self._sat.update(seated.items())
        self._last |= dict.fromkeys(seated, lineup)

    def everyone(self, free: Sequence[int]) -> list[Lineup]:
        """Seat all of `free`. The house bots that fill up are spread over the tables."""
        waiting, tables = self._rng.sample(free, len(free)), []
        for tables_left in range(ceil(len(free) / self._seats), 0, -1):
            table = self._rivals(waiting, len(waiting) // tables_left)
            waiting = [entrant for entrant in waiting if entrant not in table]
            tables.append(self._seated(table))
        return tables

    def worth_starting(self, free: Sequence[int]) -> list[Lineup]:
        """Return the tables that waiting would not improve. `free` has the longest wait first.

        Such a table is full, is not mostly the same as its players' last, and leaves nobody alone.
        """
        waiting, tables = list(free), []
        while len(waiting) >= self._seats and not len(waiting) - 1 == self._seats > 2:
            table = self._rivals(waiting, self._seats)
            again = sum(other in self._last.get(one, ()) for one, other in combinations(table, 2))
            if 2 * again >= comb(self._seats, 2):
                break
            waiting = [entrant for entrant in waiting if entrant not in table]
            tables.append(self._seated(table))
        return tables

    def _rivals(self, waiting: Sequence[int], size: int) -> list[int]:
        """Return the first who waits, and those who are newest to the table."""
        table: list[int] = []
        meetings = dict.fromkeys(waiting, 0)
        while len(table) < size:
            table.append(newest := min(meetings, key=meetings.__getitem__))
            del meetings[newest]
            for entrant in meetings:
                meetings[entrant] += self._met[newest, entrant]
        return table

    def _seated(self, table: Collection[int]) -> Lineup:
        """Give each entrant the free seat that it has had least, so that the first move rotates."""
        lineup: list[int | None] = [None] * self._seats
        for entrant in sorted(table, key=lambda entrant: self._sat[entrant, 0]):
            free = (seat for seat, taken in enumerate(lineup) if taken is None)
            lineup[min((self._sat[entrant, seat], seat) for seat in free)[1]] = entrant
        return tuple(lineup)


def with_latecomer(
    lineups: Iterable[Lineup], entrant: int, games: int, seats: int, rng: Random
) -> list[Lineup]:
    """Return the lineups with `games` seats for one more entrant. New tables come last.

    The latecomer takes a house bot's seat, or else that of an entrant who then moves to a table
    that has room. So the others keep their number of games.
    """
    tables = [list(lineup) for lineup in lineups]
    for game in range(games):
        without = [table for table in tables if entrant not in table]
        short = next((table for table in tables if None in table), None)
        rng.shuffle(without)
        if gap := next((table for table in without if None in table), None):
            gap[gap.index(None)] = entrant
            continue
        movers = ((t, s) for t in without for s in range(seats) if short and t[s] not in short)
        if short and (mover := next(movers, None)):
            table, seat = mover
            short[short.index(None)], table[seat] = table[seat], entrant
        else:
            tables.append([entrant if seat == game % seats else None for seat in range(seats)])
    return list(map(tuple, tables))
