"""Choosing a product to put face down, by regret matching.

Each rival follows its habit, or with some chance plays against this seat's own mix of picks. So
the answer exploits a rival that has been easy to read, and is hard to read for one that has not.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import mul

from marketday_protocol.analysis import Reason
from marketday_protocol.games.auction import AuctionView
from marketday_server.engine.probability import count_distribution, normalised
from marketday_server.games.auction.analysis.picking_habits import Guess
from marketday_server.games.auction.analysis.reveal import Mixes, Reveal
from marketday_server.games.auction.analysis.worth import expected_range

ITERATIONS = 12
RARE = 0.08
"""Below this share of the likeliest pick's chance, a pick is left over from early iterations."""


class Picker:
    """Weighs the picks of the seat whose view it is given."""

    def __init__(
        self,
        view: AuctionView,
        cheques_to_come: Sequence[int],
        guesses: Mapping[int, Guess],
        iterations: int = ITERATIONS,
    ) -> None:
        self._view = view
        self._hands = {seat: view.hand(seat) for seat in (view.me, *guesses)}
        self.hand = self._hands[view.me]
        self._usual_range = expected_range(tuple(cheques_to_come), view.seats)
        self._reveal = Reveal(self._hands, view.cheques, self._usual_range / (view.seats - 1))
        self._mixes = solve(self._reveal, view.me, guesses, iterations)
        likeliest = max(self._mixes[view.me])
        self.mix = [p if p >= RARE * likeliest else 0.0 for p in self._mixes[view.me]]
        """The weight with which to pick each product in the hand."""
        self.values = self._reveal.payoffs(view.me, self._mixes)
        """What each pick earns, less what the product would have earned later."""

    def reason(self, product: int, instead: int | None = None) -> Reason:
        """Why `product` is a good pick, or why it is better than the pick `instead`."""
        view, place = self._view, self.hand.index(product)
        ranks = count_distribution(self._reveal.beaten(view.me, self._mixes)[place])
        stronger = [hand for s, hand in self._hands.items() if s != view.me and hand[-1] > product]
        if not stronger:
            return Reason("sure_cheque", {"cheque": view.cheques[0]})
        stakes = {"high": view.cheques[0], "low": view.cheques[-1]}
        high_stakes = view.cheques[0] - view.cheques[len(ranks) - 1] > self._usual_range
        strong = 2 * place >= len(self.hand) if instead is None else product > instead
        if strong and high_stakes:
            return Reason("high_stakes", stakes)
        if not strong and view.cheques[0] - view.cheques[-1] < self._usual_range:
            return Reason("low_stakes", stakes)
        likely = next(rank for rank, chance in enumerate(accumulate(ranks)) if chance >= 0.5)
        if likely and not strong:
            return Reason("outmatched")
        if instead is None and likely and sum(map(bool, self.mix)) > 1:
            return Reason("keep_them_guessing")
        return Reason("likely_cheque", {"cheque": view.cheques[likely]})


def solve(
    reveal: Reveal, me: int, guesses: Mapping[int, Guess], iterations: int = ITERATIONS
) -> Mixes:
    """Regret matching+, with later iterations weighing more in the mean."""
    hands = {seat: reveal.hands[seat] for seat in (me, *guesses)}
    mixes: dict[int, Sequence[float]] = {seat: guess.chances for seat, guess in guesses.items()}
    free = {seat: [1 / len(hand)] * len(hand) for seat, hand in hands.items()}
    regrets = {seat: [0.0] * len(hand) for seat, hand in hands.items()}
    sums = dict(regrets)
    for iteration in range(1, iterations + 1):
        for seat in hands:
            payoffs = reveal.payoffs(seat, mixes)
            mean = sum(map(mul, payoffs, free[seat]))
            regrets[seat] = [
                max(0.0, regret + payoff - mean)
                for regret, payoff in zip(regrets[seat], payoffs, strict=True)
            ]
            mix = free[seat] = normalised(regrets[seat]) if any(regrets[seat]) else free[seat]
            if seat != me:
                habit, cunning = guesses[seat]
                mix = [h + cunning * (p - h) for h, p in zip(habit, mix, strict=True)]
            mixes[seat] = mix
            weight = iteration**2
            sums[seat] = [s + weight * p for s, p in zip(sums[seat], mix, strict=True)]
    return {seat: normalised(total) for seat, total in sums.items()}
