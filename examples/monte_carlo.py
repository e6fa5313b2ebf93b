"""A bot for either game that knows no strategy: it tries a few moves in games that it imagines.

marketday arena auction examples/monte_carlo.py steady steady steady

It beats steady at the Auction. At the Pet Shop it is slow and no better than steady: one purchase
moves the result so little that eight games cannot tell it from luck.
"""

from statistics import fmean

from marketday import Bot, Event, Move, Simulation, View

GAMES = 8
"""Imagined for each decision. More play better, and take longer."""


class MonteCarlo(Bot):
    def __init__(self) -> None:
        self.events: list[Event] = []

    def saw(self, event: Event) -> None:
        self.events.append(event)

    def move(self, view: View, legal: list[Move]) -> Move:
        if len(legal) == 1:
            return legal[0]
        games = [Simulation(view, self.events, self.rng) for _ in range(GAMES)]
        # There may be sixty bids. Try what the house bot might do, and the moves at either end.
        hints = [game.hint(view.me) for game in games]
        moves = legal if len(legal) <= 6 else list(dict.fromkeys([*hints, legal[0], legal[-1]]))
        # Each move meets the same imagined cards, so that luck does not decide between them.
        return max(moves, key=lambda move: fmean(lead(g.copy(), view.me, move) for g in games))


def lead(game: Simulation, me: int, move: Move) -> float:
    """How far ahead we end, if we make `move` and then everyone plays like the house bot."""
    game.play(me, move)
    while game.result is None:
        seat = game.to_move[0]
        game.play(seat, game.hint(seat))
    return game.result.totals[me] - fmean(game.result.totals)
