"""What each pick earns in a round of selling, against given mixes of the other sellers' picks."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import mul

from marketday_server.engine.probability import count_distribution

CURVE = 0.5
"""How much more a strong product gains than a weak one from waiting for the right cheques."""
LEVEL = 0.9
"""What a middling product is worth later, beside one that must be picked blindly."""

Mixes = Mapping[int, Sequence[float]]
"""By seat, the chance of picking each product in its hand."""


class Reveal:
    def __init__(
        self, hands: Mapping[int, Sequence[int]], cheques: Sequence[int], gap: float
    ) -> None:
        """`hands` is by seller. `gap` is the usual step between two cheques of a later round."""
        self.hands, self._cheques = hands, cheques
        self._below: dict[int, dict[int, list[int]]] = {}
        """By seller and rival, how many of the rival's products each of its own beats."""
        self._meetings: dict[int, list[float]] = {}
        """Likewise, what a product earns in later rounds by being the better of two."""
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
        """For each of the seat's products, the chance that each other seller picks a better one."""
        chances = []
        for other, places in self._below[seat].items():
            lower = [0.0, *accumulate(mixes[other])]
            chances.append([1 - lower[place] for place in places])
        return list(zip(*chances, strict=True)) or [()] * len(self._keeping[seat])

    def payoffs(self, seat: int, mixes: Mixes) -> list[float]:
        """For each of the seat's products, its cheque now less what it would have earned later."""
        cheques, meetings = self._cheques, self._meetings[seat]
        # A rival's product that loses now is one fewer for the rest of the hand to beat later.
        return [
            sum(map(mul, count_distribution(chances), cheques))
            - sum(map(mul, chances, meetings))
            - keeping
            for chances, keeping in zip(self.beaten(seat, mixes), self._keeping[seat], strict=True)
        ]
