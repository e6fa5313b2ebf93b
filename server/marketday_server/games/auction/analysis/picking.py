"""Choosing a product to put face down, by regret matching.

Each rival follows its habit, or with some chance plays against this seat's own mix of picks. So
the answer exploits a rival that has been easy to read, and is hard to read for one that has not.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from marketday_protocol.analysis import Reason
from marketday_protocol.games.auction import AuctionView
from marketday_server.engine.probability import count_distribution, normalised
from marketday_server.games.auction.analysis.worth import expected_range

CURVE = 0.5
"""How much more a strong product gains than a weak one from waiting for the right cheques."""
LEVEL = 0.9
"""What a middling product is worth later, beside one that must be picked blindly."""
ITERATIONS = 12
RARE = 0.08
"""Below this share of the likeliest pick's chance, a pick is left over from early iterations."""


Mixes = Mapping[int, Sequence[float]]
"""By seat, the chance of picking each product in its hand."""


class LikelyPick(NamedTuple):
    """What a rival will pick."""

    chances: tuple[float, ...]
    """The chance of each place in its hand, if it follows its habit."""
    cunning: float
    """The chance that it picks whatever is best against this seat instead."""


class PickPayoffs:
    """What each pick earns in a round of selling, against given mixes of the others' picks."""

    def __init__(
        self, hands: Mapping[int, Sequence[int]], cheques: Sequence[int], gap: float
    ) -> None:
        """`hands` is by seller. `gap` is the usual step between two cheques of a later round."""
        self.hands, self._cheques = hands, cheques
        self._below: dict[int, dict[int, list[int]]] = {}
        """By seller and rival, how many of the rival's products each of its own beats."""
        self._meetings: dict[int, list[float]] = {}
        """By seller and rival, what a product earns in later rounds by being the better of two."""
        self._keeping: dict[int, list[float]] = {}
        for seat, hand in hands.items():
            others = {other: theirs for other, theirs in hands.items() if other != seat}
            self._below[seat] = {
                other: [bisect_left(theirs, product) for product in hand]
                for other, theirs in others.items()
            }
            sizes = list(map(len, others.values()))
            meetings = [gap / max(1, len(hand) - 1, size - 1) for size in sizes]
            choice = max(0.0, 1 - 2 / len(hand))
            self._meetings[seat] = meetings
            self._keeping[seat] = [
                sum(map(mul, beaten, meetings))
                * (1 + choice * (LEVEL - 1 + CURVE * (sum(beaten) / sum(sizes) - 0.5)))
                for beaten in zip(*self._below[seat].values(), strict=True)
            ] or [0.0] * len(hand)

    def beaten(self, seat: int, mixes: Mixes) -> list[tuple[float, ...]]:
        """Return, for each product in hand, each other seller's chance to pick a better one."""
        chances = []
        for other, places in self._below[seat].items():
            lower = [0.0, *accumulate(mixes[other])]
            chances.append([1 - lower[place] for place in places])
        return list(zip(*chances, strict=True)) or [()] * len(self._keeping[seat])

    def payoffs(self, seat: int, mixes: Mixes) -> list[float]:
        """Return, for each product in hand, its cheque now less what it would earn later."""
        cheques, meetings = self._cheques, self._meetings[seat]
        # A rival's product that loses now is one fewer for the rest of the hand to beat later.
        return [
            sum(map(mul, count_distribution(chances), cheques))
            - sum(map(mul, chances, meetings))
            - keeping
            for chances, keeping in zip(self.beaten(seat, mixes), self._keeping[seat], strict=True)
        ]


class Picker:
    """A picker weighs the picks of the seat whose view it is given."""

    def __init__(
        self,
        view: AuctionView,
        cheques_to_come: Sequence[int],
        rivals: Mapping[int, LikelyPick],
        iterations: int = ITERATIONS,
    ) -> None:
        self._view = view
        self._hands = {seat: view.hand(seat) for seat in (view.me, *rivals)}
        self.hand = self._hands[view.me]
        self._usual_range = expected_range(tuple(cheques_to_come), view.seats)
        self._reveal = PickPayoffs(self._hands, view.cheques, self._usual_range / (view.seats - 1))
        self._mixes = best_mixes(self._reveal, view.me, rivals, iterations)
        likeliest = max(self._mixes[view.me])
        self.mix = [p if p >= RARE * likeliest else 0.0 for p in self._mixes[view.me]]
        """The weight with which to pick each product in the hand."""
        self.values = self._reveal.payoffs(view.me, self._mixes)
        """What each pick earns, less what the product would have earned later."""

    def reason(self, product: int, instead: int | None = None) -> Reason:
        """Return why `product` is a good pick, or why it is better than the pick `instead`."""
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


def best_mixes(
    reveal: PickPayoffs, me: int, rivals: Mapping[int, LikelyPick], iterations: int = ITERATIONS
) -> Mixes:
    """Return every seller's mix, by regret matching+. Later iterations weigh more in the mean."""
    hands = {seat: reveal.hands[seat] for seat in (me, *rivals)}
    mixes: dict[int, Sequence[float]] = {seat: guess.chances for seat, guess in rivals.items()}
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
                habit, cunning = rivals[seat]
                mix = [h + cunning * (p - h) for h, p in zip(habit, mix, strict=True)]
            mixes[seat] = mix
            weight = iteration**2
            sums[seat] = [s + weight * p for s, p in zip(sums[seat], mix, strict=True)]
    return {seat: normalised(total) for seat, total in sums.items()}
