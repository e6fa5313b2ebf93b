"""The ranking of the entrants, from the games so far. The games' order makes no difference."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from operator import attrgetter

from attrs import evolve, frozen

from marketday_server.arena.competition.results import GameResult, Rating, fit_ratings, win_rate


@frozen
class Standing:
    entrant: int
    name: str
    rank: int
    """Ranks count from 1, and no two entrants have the same."""
    games: int
    wins: float
    """A shared win is split."""
    forfeits: int
    win_rate: float
    low: float
    high: float
    """The win rate's 95% interval runs from `low` to `high`."""
    mean_total: float | None
    """The mean is over the games that the entrant did not forfeit."""
    rating: Rating


def standings(
    names: Sequence[str],
    results: Iterable[GameResult],
    *,
    by_rating: bool = False,
    lowest_wins: bool = False,
) -> list[Standing]:
    """Rank the entrants by wins or, if they had unequal numbers of games, `by_rating`.

    A tie goes to fewer forfeits, then to the higher rating (which, for equal wins, means stronger
    rivals), then to the better mean total, and last to the one that comes first in `names`.
    One that forfeited every game comes after all that finished one, whatever its rating.
    """
    games = sorted(results, key=attrgetter("number"))
    seats: list[list[tuple[GameResult, int]]] = [[] for _ in names]
    for game in games:
        for seat, entrant in enumerate(game.lineup):
            if entrant is not None:
                seats[entrant].append((game, seat))
    unranked = [
        _standing(entrant, names[entrant], seats[entrant], rating)
        for entrant, rating in enumerate(fit_ratings(len(names), games))
    ]

    def merit(one: Standing) -> tuple[float, ...]:
        rating, total = one.rating.value, (one.mean_total or 0) * (-1 if lowest_wins else 1)
        score = rating if by_rating else one.wins
        return (one.games > one.forfeits, one.games > 0, score, -one.forfeits, rating, total)

    ranked = sorted(unranked, key=merit, reverse=True)
    return [evolve(standing, rank=rank) for rank, standing in enumerate(ranked, 1)]


def head_to_head(entrants: int, results: Iterable[GameResult]) -> list[list[int]]:
    """Return a table that has, at [a][b], how many games with both a won and b did not."""
    beat = [[0] * entrants for _ in range(entrants)]
    alike = Counter((game.lineup, game.winners) for game in results)
    for (lineup, winners), games in alike.items():
        won = {lineup[seat] for seat in winners}
        for one, other in product(won, set(lineup) - won):
            if one is not None and other is not None:
                beat[one][other] += games
    return beat


def _standing(
    entrant: int, name: str, seats: Sequence[tuple[GameResult, int]], rating: Rating
) -> Standing:
    deals: dict[int, list[float]] = defaultdict(list)
    for game, seat in seats:
        deals[game.deal].append(game.share(seat))
    totals = [game.scores[seat] for game, seat in seats if seat not in game.forfeited]
    rate, low, high = win_rate(deals.values())
    return Standing(
        entrant=entrant,
        name=name,
        rank=0,
        games=len(seats),
        wins=round(sum(map(sum, deals.values())), 6),  # So that three thirds tie with one.
        forfeits=len(seats) - len(totals),
        win_rate=rate,
        low=low,
        high=high,
        mean_total=sum(totals) / len(totals) if totals else None,
        rating=rating,
    )
