"""Who plays whom, and in which seats."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from math import ceil, comb
from random import Random

from marketday_server.arena.competition.pairing import draw_rounds

MAX_ENTRANTS = 200

Lineup = tuple[int | None, ...]
"""The entrant in each seat. None is a house bot, which is not ranked."""

_MOST_GAMES_A_DRAW = 120
"""For each entrant. A longer match is made of several draws, so that it starts at once."""


def schedule(entrants: int, seats: int, games: int, seed: int | str = 0) -> list[list[Lineup]]:
    """Rounds of tables, in which each entrant has exactly `games` games and at most one a round.

    Pairs meet about equally often. Each entrant has each seat equally often, to within one game,
    so the first move rotates if it goes to a fixed seat. House bots get as few seats as possible:
    when the tables do not come out even, entrants take turns to sit a round out.
    """
    rounds = draw_rounds(entrants, seats, games, Random(f"schedule {seed}"))
    lineups = iter(_seated(list(chain.from_iterable(rounds)), seats))
    return [list(islice(lineups, len(tables))) for tables in rounds]


def full_tables(entrants: int, seats: int, count: int, seed: int) -> Iterator[list[int]]:
    """`count` tables with no house bot, each in a drawn order, for deals played from every seat.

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
