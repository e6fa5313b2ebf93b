"""The test of whether a new bot is better than an old one, which stops as soon as it can tell.

Each deal is played twice. The two bots share the table, and then change places, with the same
cards and the same random numbers for each seat. So two copies of one bot score exactly even.
"""

from collections.abc import Iterable, Iterator
from itertools import count, islice
from math import ceil, exp, log1p
from random import Random
from statistics import fmean
from typing import Any, Literal

from attrs import evolve, frozen

from marketday_protocol.games import game_spec
from marketday_protocol.options import check_seats
from marketday_server.arena.match import GameReport, Match, ScheduledGame
from marketday_server.arena.planning import MAX_GAMES, plan_match
from marketday_server.arena.runners.submissions import one_bot

Verdict = Literal["better", "worse", "same"]

MARGIN = 0.05
"""`same` means that the new bot's share of the wins is within this of a half."""
FALSE_DIFFERENCE = 0.01
"""A bot that is not better is called `better` with at most this chance, and so for `worse`."""
FALSE_SAME = 0.05
"""A bot that is outside the margin is called `same` with at most this chance."""
_STAKES = (0.1, 0.2, 0.4, 0.8, 1.6)
"""Each stake is below 1 / (0.5 + MARGIN), so that no factor of the product can be negative."""


class _Evidence:
    """Evidence against the claim that scores average at most `mean` (with sign -1, at least).

    It is the mean of products of 1 + stake * (score - mean). If the claim holds, Ville's inequality
    says that this ever reaches 1 / p with a chance of at most p, whatever the scores' distribution.
    """

    def __init__(self, mean: float, sign: int, chance: float) -> None:
        self._mean, self._sign, self._chance = mean, sign, chance
        self._logs = [0.0] * len(_STAKES)
        self.refuted = False

    def add(self, score: float) -> None:
        if not self.refuted:
            gain = self._sign * (score - self._mean)
            self._logs = [
                log + log1p(stake * gain) for log, stake in zip(self._logs, _STAKES, strict=True)
            ]
            self.refuted = fmean(map(exp, self._logs)) * self._chance >= 1


class SequentialTest:
    """A test that takes the new bot's score on one deal after another, until it has a verdict."""

    def __init__(self) -> None:
        self._better = _Evidence(0.5, 1, FALSE_DIFFERENCE)
        self._worse = _Evidence(0.5, -1, FALSE_DIFFERENCE)
        self._not_much_worse = _Evidence(0.5 - MARGIN, 1, FALSE_SAME)
        self._not_much_better = _Evidence(0.5 + MARGIN, -1, FALSE_SAME)

    def add(self, score: float) -> Verdict | None:
        for evidence in (self._better, self._worse, self._not_much_worse, self._not_much_better):
            evidence.add(score)
        if self._better.refuted or self._worse.refuted:
            return "better" if self._better.refuted else "worse"
        return "same" if self._not_much_worse.refuted and self._not_much_better.refuted else None


@frozen
class Comparison:
    verdict: Verdict | None = None
    """The verdict is on the new bot. It is None until the test can tell."""
    games: int = 0
    share: float = 0.5
    """The new bot has this share of the wins."""
    forfeits: tuple[int, int] = (0, 0)
    """The old bot and the new forfeited a seat in this many games."""


def plan_comparison(game: str, old: str, new: str, seats: int | None, **settings: Any) -> Match:
    """Plan a match whose even bots are copies of `old`, and whose odd ones are copies of `new`.

    The `settings` are those of `plan_match`. Raises MarketDayError.
    """
    seats = game_spec(game).seat_count(seats)
    check_seats(game_spec(game), seats)
    pair = [evolve(one_bot(old), name="old"), evolve(one_bot(new), name="new")]
    return plan_match(game, pair * ceil(seats / 2), seats=seats, games=MAX_GAMES, **settings)


def paired_games(match: Match) -> Iterator[ScheduledGame]:
    rng = Random(f"compare {match.seed}")
    for deal in range(match.games // 2):
        lineup = rng.sample(range(match.seats), match.seats)
        for swap in (0, 1):
            secret = f"compare {match.seed} deal {deal}"
            yield ScheduledGame(2 * deal + swap, deal, secret, tuple(bot ^ swap for bot in lineup))


def in_order(reports: Iterable[GameReport]) -> Iterator[GameReport]:
    """Yield the reports by number, so that the verdict does not depend on a worker's speed."""
    early: dict[int, GameReport] = {}
    due = 0
    for report in reports:
        early[report.result.number] = report
        while due in early:
            yield early.pop(due)
            due += 1


def comparisons(reports: Iterator[GameReport]) -> Iterator[Comparison]:
    """Yield the comparison after each deal, up to the first verdict. `reports` must be in order."""
    test, total, forfeits = SequentialTest(), 0.0, [0, 0]
    for deals in count(1):
        if len(pair := list(islice(reports, 2))) < 2:
            return
        score = fmean(map(_new_bots_share, pair))
        total += score
        for report in pair:
            for side in {report.bot_in(seat) % 2 for seat in report.result.forfeited}:
                forfeits[side] += 1
        verdict = test.add(score)
        yield Comparison(verdict, 2 * deals, total / deals, (forfeits[0], forfeits[1]))
        if verdict:
            return


def _new_bots_share(report: GameReport) -> float:
    winners = report.result.winners
    return fmean(report.bot_in(seat) % 2 for seat in winners) if winners else 0.5
