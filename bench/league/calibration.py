"""Whether positions that are given a chance to win are won that often."""

from collections import defaultdict
from math import log
from random import Random
from statistics import fmean

from families import maximise
from play import heading, play, row
from rivals import OWN, house

from marketday_server.engine.house_bots import analyst_of
from marketday_server.engine.rules import rules_of
from marketday_server.engine.verify import replay
from marketday_server.games.auction.analysis.outlook import outlook

POSITIONS = 8
"""Drawn from each game."""


def careless(cls):
    """Like `cls`, but one move in ten is any legal one."""

    class Careless(cls):
        def move(self, view, legal):
            return self.rng.choice(legal) if self.rng.random() < 0.1 else super().move(view, legal)

    return Careless


def positions(game, games, seed, options=None, pack=None):
    """Yield (events, view, each seat's share of the win) from tables of mixed size and skill."""
    rng, own = Random(seed), OWN[game]
    players = [house(game, "expert"), own.CardCounter, own.Child, own.Spendthrift]
    players += [steady := house(game, "steady"), careless(steady)]
    for number in range(games):
        classes = rng.choices(players, k=rng.choice(rules_of(game).spec.seats))
        referee, _ = play(game, classes, f"{seed} {number}", options, pack)
        winners, steps = referee.public.result.winners, list(replay(referee.record()))
        won = [(seat in winners) / (len(winners) or 1) for seat in range(len(classes))]
        for at in rng.sample(range(len(steps) - 1), POSITIONS):
            yield [event for events, _ in steps[: at + 1] for event in events], steps[at][1], won


def banded(game, positions):
    """For each fifth of the scale: how many chances fell in it, their mean, and the share won."""
    bands = defaultdict(list)
    for events, view, won in positions:
        for chance, share in zip(analyst_of(game).chances(events, view), won, strict=True):
            bands[min(4, int(chance * 5))].append((chance, share))
    return {
        band: (len(pairs), *map(fmean, zip(*pairs, strict=True)))
        for band, pairs in sorted(bands.items())
    }


def report(game, games, seed):
    heading("Chance given", "Chances", "Mean given", "Won")
    for band, (count, given, won) in banded(game, positions(game, games, seed)).items():
        row(f"{20 * band} to {20 * band + 20}", count, round(100 * given), round(100 * won))


def fit(games, seed):
    """Print the Auction's `DOUBTS` under which the games' winners were likeliest."""
    seen = [(outlook(events, view), won) for events, view, won in positions("auction", games, seed)]

    def log_likelihood(point):
        doubts = point.tolist()
        pairs = (pair for at, won in seen for pair in zip(at.chances(doubts), won, strict=True))
        return sum(share * log(chance) for chance, share in pairs if share)

    print(maximise(lambda points, _: map(log_likelihood, points), [0.5, 0.5], 10, 0).round(2))
