"""Analysis for any game: guess what a seat cannot see, play on from there, and count the wins.

The work is bounded by counts of moves and never by the clock, so a seed decides the answer.
"""

from collections.abc import Sequence
from math import ceil, log2, sqrt
from random import Random
from typing import Any, NamedTuple

from marketday_protocol.analysis import PLAYOUTS_LED, PLAYOUTS_WON, Advice, Reason
from marketday_protocol.bot import ask_new_bot
from marketday_protocol.games import GAMES
from marketday_protocol.model import Event, Move, Prompt, View
from marketday_server.engine.analyst import QUICK_BOTS, Analyst, Verdict, normalised
from marketday_server.engine.rules import State, game_over, rules_of

STEADY_MOVES, EXPERT_MOVES, REVIEW_MOVES = 2_000, 24_000, 2_500
"""About how many moves are played to choose a move, and at a time in a review."""
SHORT_HORIZON, LONG_HORIZON = 50, 400
"""A playout stops after so many moves, and its leader has won. The long one needs base bots."""
SHORTEST = 12
"""A playout counts as at least so many moves, because its guess is work too."""
PLAYOUTS_A_MOVE = 4
"""The fewest playouts that a move gets. If the budget is too small, only some moves are tried."""
MORE_TRIALS = 7
"""A review tries two moves again up to so many times, while one leads by a standard error."""
LEAD = 0.2
"""The worth of the largest lead beside a win. It tells moves apart that win equally often."""


class Playout(NamedTuple):
    shares: tuple[float, ...]
    """Each seat's share of the win."""
    merit: float
    """The viewer's share, and a little for its lead over the best rival."""
    moves: int
    finished: bool


def base_bots_move(level: str, view: View, legal: list[Move], rng: Random) -> Move | None:
    """Return the move of a variant's base game's quick bot, if the variant allows it."""
    base = GAMES[view.tag.name].folder
    bots = base and QUICK_BOTS.of(base)
    move = ask_new_bot(bots[level], rng, (), view, legal) if bots else None
    return move if move in legal else None


class Playouts:
    """The games that could follow from what one view and the events show."""

    def __init__(self, events: Sequence[Event], view: View, rng: Random, horizon: int = 0) -> None:
        self._events, self._view, self._rng = events, view, rng
        self._rules = rules_of(view.tag.name)
        self._guided = bool(self._rules.spec.folder)
        self._horizon = horizon or (LONG_HORIZON if self._guided else SHORT_HORIZON)

    def chances(self, budget: int) -> tuple[float, ...]:
        """Return each seat's mean share of the win."""
        [games] = self._try([None], budget)
        return tuple(normalised([*map(sum, zip(*(game.shares for game in games), strict=True))]))

    def advise(self, budget: int) -> Advice:
        """Return the best move found. In a variant it must clearly beat the base game's move."""
        state, legal, usual = self._choices()
        if usual is None:
            best, games = self._search(state, legal, budget)
        else:
            best, _ = self._search(state, [m for m in legal if m != usual] or legal, budget // 2)
            games, usual_games = self._try([best, usual], budget // 2)
            if min(self._gain(games, usual_games)) <= 0:
                best, games = usual, usual_games
        return Advice(best, self._reason(games))

    def judge(self, played: Move, budget: int) -> Verdict | None:
        """Compare `played` with the best move on new guesses, as that was partly the luckiest."""
        state, legal, usual = self._choices()
        better = usual or self._search(state, legal, budget)[0]
        if better == played:
            return None
        games, played_games = self._try([better, played], budget)
        for _ in range(MORE_TRIALS):
            low, high = self._gain(games, played_games)
            if low > 0 or low + high < (high - low) / 2:  # It is proved, or it is not promising.
                break
            more, more_played = self._try([better, played], budget)
            games, played_games = games + more, played_games + more_played
        reason = self._reason(games)
        reason.numbers["worse"] = self._reason(played_games).numbers["won"]
        return Verdict(better, reason, self._gain(games, played_games))

    def _choices(self) -> tuple[State[Any, Any], list[Move], Move | None]:
        """Return a guess, the viewer's legal moves, and in a variant the base game's move."""
        state = self._rules.guess(self._view, self._events, self._rng)
        legal = Prompt(0, self._rules.legal(state, self._view.me)).moves()
        return state, legal, base_bots_move("steady", self._view, legal, self._rng)

    def _search(
        self, state: State[Any, Any], legal: list[Move], budget: int
    ) -> tuple[Move, list[Playout]]:
        """Return the best move and its playouts, by dropping the worse half again and again."""
        me = self._view.me
        [[sample]] = self._try([None], 0)
        most = max(2, budget // (sample.moves * PLAYOUTS_A_MOVE))
        if len(legal) > most:
            results = ((m, self._rules.play(state, me, m)[0].public.result) for m in legal)
            winning = [move for move, result in results if result and me in result.winners]
            spread = [legal[step * (len(legal) - 1) // (most - 1)] for step in range(most)]
            legal = winning[:most] + spread
        games: dict[Move, list[Playout]] = {move: [] for move in legal}
        # Shuffled, so that a tie does not always go to the first move.
        left, halvings = self._rng.sample([*games], len(games)), max(1, ceil(log2(len(games))))
        for _ in range(halvings):
            for move, more in zip(left, self._try(left, budget // halvings), strict=True):
                games[move] += more
            left.sort(key=lambda move: -sum(game.merit for game in games[move]))
            del left[ceil(len(left) / 2) :]
        return left[0], games[left[0]]

    def _try(self, moves: Sequence[Move | None], budget: int) -> list[list[Playout]]:
        """Return playouts for each move. All get the same guesses, so luck favours none of them."""
        games: list[list[Playout]] = [[] for _ in moves]
        while budget > 0 or not games[0]:
            guess = self._rules.guess(self._view, self._events, self._rng)
            seed = self._rng.getrandbits(32)
            for move, so_far in zip(moves, games, strict=True):
                state = guess if move is None else self._rules.play(guess, self._view.me, move)[0]
                so_far.append(self._play_out(state, Random(seed)))
                budget -= so_far[-1].moves
        return games

    def _play_out(self, state: State[Any, Any], rng: Random) -> Playout:
        rules, moves = self._rules, 0
        while state.public.result is None and moves < self._horizon:
            seat = state.public.to_move[0]
            legal, move = Prompt(0, rules.legal(state, seat)).moves(), None
            if self._guided and len(legal) > 1:
                move = base_bots_move("steady", rules.view(state, seat), legal, rng)
            state, _ = rules.play(state, seat, move or legal[int(rng.random() * len(legal))])
            moves += 1
        end, by_score = state.public.result, game_over(state.public)
        winners, sign = (end or by_score).winners, -1 if rules.spec.lowest_wins else 1
        shares = tuple([(s in winners) / (len(winners) or 1) for s in range(self._view.seats)])
        me, rivals = self._view.seat or 0, [sign * score for score in by_score.totals]
        mine, best = rivals.pop(me), max(rivals)
        lead = (mine - best) / (abs(mine) + abs(best) or 1)
        return Playout(shares, shares[me] + LEAD * lead, max(moves, SHORTEST), end is not None)

    def _gain(self, games: list[Playout], others: list[Playout]) -> tuple[float, float]:
        """Return how much more `games` won than `others`, less and plus two standard errors."""
        me, count = self._view.me, len(games)
        gains = [a.shares[me] - b.shares[me] for a, b in zip(games, others, strict=True)]
        mean = sum(gains) / count
        # The 1 is doubt to begin with, so that a few lucky playouts prove nothing.
        doubt = 2 * sqrt(1 + sum((gain - mean) ** 2 for gain in gains)) / count
        return mean - doubt, mean + doubt

    def _reason(self, games: list[Playout]) -> Reason:
        code = PLAYOUTS_WON if all(game.finished for game in games) else PLAYOUTS_LED
        won = sum(game.shares[self._view.me] > 0 for game in games)
        return Reason(code, {"won": won, "tried": len(games)})


def _effort(view: View) -> float:
    """Return the work of judging a position. A base game's bot takes as long as 3 random moves."""
    return 48 if GAMES[view.tag.name].folder else 16


ANALYST = Analyst[View](
    # One seed for every position, so that the chart does not wobble between two alike.
    chances=lambda events, view: Playouts(events, view, Random(0)).chances(2 * REVIEW_MOVES),
    advise=lambda events, view, rng: Playouts(events, view, rng).advise(EXPERT_MOVES),
    judge=lambda events, view, move: Playouts(events, view, Random(0)).judge(move, REVIEW_MOVES),
    effort=_effort,
)
