"""A win rate, and how surely it is known."""

from collections.abc import Collection, Sequence
from math import fsum, sqrt

Z_95 = 1.96
_DOUBTED_DEALS = 3
"""The weight, in deals, of the assumption that the games on one deal all go the same way."""


def win_rate(deals: Collection[Sequence[float]]) -> tuple[float, float, float]:
    """The rate and its 95% interval, from an entrant's share of each game's win, grouped by deal.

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
