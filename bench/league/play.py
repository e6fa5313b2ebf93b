"""Seeded games of one bot against copies of another, and the rows that report them."""

import time
from math import sqrt
from random import Random
from typing import NamedTuple

from marketday_protocol.bot import new_bot, remembers
from marketday_protocol.record import Turn
from marketday_server.engine.referee import deal_offline


class Score(NamedTuple):
    games: int
    wins: float
    ms_a_move: float
    """CPU time, over the moves that were not forced."""

    @property
    def rate(self):
        return self.wins / self.games

    def __str__(self):
        """The rate in percent, with Wilson's 95% interval."""
        doubt, rate = 1.96**2 / self.games, self.rate
        middle, reach = rate + doubt / 2, sqrt(doubt * rate * (1 - rate) + doubt**2 / 4)
        low, high = (100 * (middle + side * reach) / (1 + doubt) for side in (-1, 1))
        return f"{100 * rate:.1f} ({abs(low):.0f}-{high:.0f})"


def play(game, classes, seed, options=None, pack=None, timed=None):
    """Return the referee of a finished game, and how long the seat `timed` took for each choice.

    Where all move at once, the lowest seat goes first, as in the arena.
    """
    referee = deal_offline(game, [f"seat {n}" for n in range(len(classes))], seed, options, pack)
    bots = [new_bot(cls, Random(f"{seed} {seat}")) for seat, cls in enumerate(classes)]
    listeners = [bot.saw for bot in bots if remembers(type(bot))]
    events, seconds = list(referee.events()), []
    while referee.public.result is None:
        for event in events:
            for saw in listeners:
                saw(event)
        seat = referee.public.to_move[0]
        legal = referee.legal(seat)
        if len(legal) == 1:
            move = legal[0]
        elif seat == timed:
            started = time.process_time()
            move = bots[seat].move(referee.view(seat), legal)
            seconds.append(time.process_time() - started)
        else:
            move = bots[seat].move(referee.view(seat), legal)
        events = referee.play(Turn(seat, move))
    return referee, seconds


def score(game, bot, rival, seats, games, seed, options=None, pack=None):
    """`bot` takes each seat in turn. Each game has a deal of its own, and a shared win is split."""
    wins, seconds = 0.0, []
    for number in range(games):
        seat = number % seats
        classes = [bot if other == seat else rival for other in range(seats)]
        referee, taken = play(game, classes, f"{seed} {number}", options, pack, seat)
        winners = referee.public.result.winners
        wins += (seat in winners) / (len(winners) or 1)
        seconds += taken
    return Score(games, wins, 1000 * sum(seconds) / (len(seconds) or 1))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
