"""What a match shows of each bot, and how surely."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import sqrt
from operator import attrgetter

from attrs import frozen

from marketday_server.arena.match import Match, Report

_Z = 1.96
_DOUBTED_DEALS = 3
"""The weight, in deals, of the assumption that the games on one deal all go the same way."""


@frozen
class Standing:
    name: str
    games: int
    win_rate: float
    low: float
    high: float
    mean_total: float | None
    """Over the games that it did not forfeit."""
    ms_per_move: float | None
    forfeits: int
    rating: float | None
    """In a round robin only."""


def standings(match: Match, reports: Iterable[Report]) -> list[Standing]:
    """In the order in which the bots were given. The reports' order makes no difference."""
    games = sorted(reports, key=attrgetter("number"))
    ratings = _ratings(len(match.names), games) if match.round_robin else None
    return [
        _standing(match, bot, games, ratings[bot] if ratings else None)
        for bot in range(len(match.names))
    ]


def win_rate(deals: Collection[Sequence[float]]) -> tuple[float, float, float]:
    """The rate and its 95% interval, from a bot's share of each game's win, grouped by deal.

    This is Wilson's interval for as many independent games as these are worth, which is judged
    from how much the deals differ. Few deals cannot show that, and nor can few wins or few losses,
    so then a deal counts as little more than one game.
    """
    games = sum(map(len, deals))
    if not games:
        return 0.0, 0.0, 1.0
    rate = sum(map(sum, deals)) / games
    games_worth_one = games / len(deals)
    if 0 < rate < 1 and len(deals) > 1:
        spread = sum((sum(deal) - rate * len(deal)) ** 2 for deal in deals)
        seen = spread / (games * rate * (1 - rate)) * len(deals) / (len(deals) - 1)
        evidence = min(len(deals) - 1, games * min(rate, 1 - rate))
        games_worth_one += (seen - games_worth_one) * evidence / (evidence + _DOUBTED_DEALS)
    doubt = _Z**2 * games_worth_one / games
    middle, reach = rate + doubt / 2, sqrt(doubt * rate * (1 - rate) + doubt**2 / 4)
    low, high = (middle - reach) / (1 + doubt), (middle + reach) / (1 + doubt)
    return rate, max(0.0, min(rate, low)), min(1.0, max(rate, high))


def _standing(match: Match, bot: int, games: list[Report], rating: float | None) -> Standing:
    deals: dict[int, list[float]] = defaultdict(list)
    totals, played, asked, seconds = [], 0, 0, 0.0
    for game in games:
        if bot not in game.lineup:
            continue
        seat = game.lineup.index(bot)
        share = 1 / len(game.winners) if seat in game.winners else 0.0
        deals[game.number // match.seats].append(share)
        if not (game.forfeits and _forfeited(game, seat)):
            totals.append(game.totals[seat])
        played += 1
        asked += game.asked[seat]
        seconds += game.seconds[seat]
    return Standing(
        match.names[bot],
        played,
        *win_rate(deals.values()),
        mean_total=sum(totals) / len(totals) if totals else None,
        ms_per_move=1000 * seconds / asked if asked else None,
        forfeits=played - len(totals),
        rating=rating,
    )


def _ratings(bots: int, games: list[Report]) -> list[float]:
    """Only winning counts, as in the games themselves; to forfeit is worse than to lose."""
    from openskill.models import BradleyTerryFull

    model = BradleyTerryFull(tau=0)  # A bot's skill does not drift during a match.
    ratings = [model.rating() for _ in range(bots)]
    for game in games:
        seats = range(len(game.lineup))
        ranks = [float((seat not in game.winners) + _forfeited(game, seat)) for seat in seats]
        rated = model.rate([[ratings[bot]] for bot in game.lineup], ranks=ranks)
        for bot, [rating] in zip(game.lineup, rated, strict=True):
            ratings[bot] = rating
    return [rating.mu for rating in ratings]


def _forfeited(game: Report, seat: int) -> bool:
    return any(forfeit.seat == seat for forfeit in game.forfeits)
