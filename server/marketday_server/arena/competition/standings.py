"""The win rates, ratings and ranks that follow from a competition's games, in any order.

A rating allows for whom an entrant met. It is one fit of Luce's model (for two seats, Bradley and
Terry's) to all the games: an entrant's chance to win is its share of the strength at the table.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from math import exp, floor, fsum, log, sqrt
from operator import attrgetter

from attrs import Factory, evolve, frozen

from marketday_server.arena.competition.schedule import Lineup

Z_95 = 1.96
_DOUBTED_DEALS = 3
"""The assumption that the games on one deal all go alike weighs as much as this many deals."""
AVERAGE = 25.0
_POINTS = 10 / log(10)
"""A rating that is ten points higher means ten times the strength."""
_PRIOR = 0.5
"""Each entrant is given this many wins, and as many losses, against an average one. That keeps
the rating of one who always wins, or never, finite."""
_TOLERANCE = 1e-9
_MOST_STEPS = 500

_Group = tuple[int, ...]


@frozen(slots=False)  # With slots, pickling one takes as long as a move.
class GameResult:
    number: int
    """The game has this place in the schedule, from 0."""
    lineup: Lineup
    winners: tuple[int, ...]
    """These seats share the win."""
    scores: tuple[int, ...]
    """Each seat is ranked by its score, as in the game's `Result`."""
    forfeited: tuple[int, ...] = ()
    """These seats were forfeited."""
    deal: int = Factory(lambda self: self.number, takes_self=True)
    """Games that were played with the same cards have the same deal."""

    def share(self, seat: int) -> float:
        """Return the seat's part of the win."""
        return 1 / len(self.winners) if seat in self.winners else 0.0


def win_rate(deals: Collection[Sequence[float]]) -> tuple[float, float, float]:
    """Return the rate and its 95% interval, from an entrant's share of each win, grouped by deal.

    This is Wilson's interval for as many independent games as these are worth, which is judged
    from how much the deals differ. Few deals cannot show that, and nor can few wins or few losses,
    so then a deal counts as little more than one game.
    """
    games = sum(map(len, deals))
    if not games:
        return 0.0, 0.0, 1.0
    rate = fsum(map(sum, deals)) / games
    games_worth_one = games / len(deals)
    if 0 < rate < 1 and len(deals) > 1:
        spread = fsum((sum(deal) - rate * len(deal)) ** 2 for deal in deals)
        seen = spread / (games * rate * (1 - rate)) * len(deals) / (len(deals) - 1)
        evidence = min(len(deals) - 1, games * min(rate, 1 - rate))
        games_worth_one += (seen - games_worth_one) * evidence / (evidence + _DOUBTED_DEALS)
    doubt = Z_95**2 * games_worth_one / games
    middle, reach = rate + doubt / 2, sqrt(doubt * rate * (1 - rate) + doubt**2 / 4)
    low, high = (middle - reach) / (1 + doubt), (middle + reach) / (1 + doubt)
    return rate, max(0.0, min(rate, low)), min(1.0, max(rate, high))


@frozen
class Rating:
    value: float
    low: float
    high: float
    """The 95% interval runs from `low` to `high`."""


def fit_ratings(entrants: int, games: Sequence[GameResult]) -> list[Rating]:
    """Return each entrant's rating. Unwon games say nothing; house bots are one more entrant."""
    won = [(game, _players(game, entrants)) for game in games if game.winners]
    strengths = _strengths(entrants, won)
    information = [2 * _PRIOR * strength / (1 + strength) ** 2 for strength in strengths]
    surprises: list[dict[int, float]] = [defaultdict(float) for _ in strengths]
    for game, players in won:
        total = sum(strengths[player] for player in players)
        for seat, player in enumerate(players):
            chance = strengths[player] / total
            information[player] += chance * (1 - chance)
            surprises[player][game.deal] += game.share(seat) - chance
    variances = [
        # Games on one deal may go the same way, and then they vary more than the model expects.
        max(known, sum(surprise**2 for surprise in by_deal.values())) / known**2
        for known, by_deal in zip(information[:entrants], surprises, strict=False)
    ]
    ratings = []
    for strength, variance in zip(strengths, variances, strict=False):
        value = AVERAGE + _POINTS * log(strength)
        reach = Z_95 * _POINTS * sqrt(_from_the_average(variance, variances))
        ratings.append(Rating(*(round(x, 6) for x in (value, value - reach, value + reach))))
    return ratings


def _from_the_average(variance: float, variances: Sequence[float]) -> float:
    """Return the variance of one rating's distance from the average, which is uncertain too."""
    count = len(variances)
    return (variance * (1 - 2 / count) + fsum(variances) / count**2) * (1 - 1 / count)


def _players(game: GameResult, entrants: int) -> _Group:
    return tuple(entrants if entrant is None else entrant for entrant in game.lineup)


def _strengths(entrants: int, won: Sequence[tuple[GameResult, _Group]]) -> list[float]:
    """Return the likeliest strengths, by Newman's iteration. The entrants' geometric mean is 1."""
    played: Counter[_Group] = Counter()
    wins: list[dict[_Group, float]] = [defaultdict(float) for _ in range(entrants + 1)]
    for game, players in won:
        group = tuple(sorted(players))
        played[group] += 1
        for seat, player in enumerate(players):
            wins[player][group] += game.share(seat)
    strengths = [1.0] * (entrants + 1)
    for _ in range(_MOST_STEPS):
        before = strengths.copy()
        for player, by_group in enumerate(wins):
            own = strengths[player]
            up = down = _PRIOR / (own + 1)
            for group, share in by_group.items():
                total, places = sum(map(strengths.__getitem__, group)), group.count(player)
                up += share * (total - places * own) / total
                down += places * (played[group] - share) / total
            strengths[player] = up / down
        mean = exp(fsum(map(log, strengths[:entrants])) / entrants)
        strengths = [strength / mean for strength in strengths]
        if all(abs(new / old - 1) < _TOLERANCE for new, old in zip(strengths, before, strict=True)):
            break
    return strengths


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
    scores: Sequence[float] = (),
    lowest_wins: bool = False,
) -> list[Standing]:
    """Rank the entrants by wins or, with unequal numbers of games, `by_rating` or by `scores`.

    A tie goes to fewer forfeits, then to the higher rating (which, for equal wins, means stronger
    rivals), then to the better mean total, and last to the one that comes first in `names`.
    With `scores` the rating is left out, since among the winless it favours the fewest games.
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
        if scores:
            score, rating = scores[one.entrant], 0
        return (one.games > one.forfeits, one.games > 0, score, -one.forfeits, rating, total)

    ranked = sorted(unranked, key=merit, reverse=True)
    return [evolve(standing, rank=rank) for rank, standing in enumerate(ranked, 1)]


def par_of(games: Iterable[int]) -> int:
    """Return the number of games that two thirds have reached, of the entrants that have played.

    A higher par would reward speed, and a lower one stalling: see bench/ranking.py.
    """
    counts = sorted(count for count in games if count)
    return counts[len(counts) // 3] if counts else 1


def score_at_par(wins: float, games: int, par: int, late: float) -> float:
    """Return an entrant's wins in `par` games. `late` is the part of the event before it came.

    More games are scaled down, so speed earns nothing. Each missing game counts as lost, so nor
    does stopping while ahead. One that was missed by coming late counts as only half a game.
    """
    missed = floor(round(par * late, 6))
    return round(wins * par / max(games, par - missed / 2), 6)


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
