"""Choosing a product to put face down, by regret matching against what is learned of the rivals.

A rule of thumb looks at one feature of the cheques and aims at a place in the sorted hand. A
thinker picks its best answer to what it expects of the others. Each such habit is weighed by how
well it explains the picks that have been revealed.

A mix that leans toward a rival's habit can itself be answered. So a seat starts from an
equilibrium, and leans only as far as that rival's earlier mistakes, its gifts, have paid for. This
follows safe opponent exploitation (Ganzfried and Sandholm, 2015).
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from math import ceil, log
from operator import mul
from typing import NamedTuple

from marketday_protocol.games.auction import AuctionPack, AuctionView, ChequesLaid, Revealed
from marketday_protocol.model import Event
from marketday_server.engine.analyst import count_distribution, normalised, posteriors, softmax
from marketday_server.games.auction.analysis.outlook import buyers_totals
from marketday_server.games.auction.analysis.position import expected_range

CURVE = 0.5
"""How much more a strong product gains than a weak one from waiting for the right cheques."""
LEVEL = 0.9
"""What a middling product is worth later, beside one that must be picked blindly."""
ITERATIONS = 96
"""The sellers share these, as an iteration takes longer with more of them."""
RARE = 0.03
"""Below this share of the likeliest pick's chance, a pick is left over from early iterations."""


Mixes = Mapping[int, Sequence[float]]
"""Each seat's chance of picking each product in its hand."""
FIXED_AIMS = {0.0: 0.06, 0.5: 0.02, 1.0: 0.06}
"""Places in the hand, each with its prior chance."""
FEATURES = (0.27, 0.15, 0.06)
"""The prior chance of going by the cheques' range, by the best of them, and by their mean."""
SLOPES = (1.0, 1.6, 3.0, 50.0)
OFFSETS = (-0.25, -0.12, 0.0, 0.12, 0.25)
BLURS = {0.02: 0.0, 0.12: 0.2, 0.3: 0.6}
"""How far a pick strays from its aim, as a share of the hand, and how cunning that may be."""
EXPECTATIONS = (0.08, 0.2, 9.0)
"""How closely a thinker expects the others to pick by the range: from closely to not at all."""
CARE = {0.04: 0.6, 0.15: 0.7}
"""How big a loss a thinker overlooks, in gaps between cheques, and how cunning that may be."""
THINKER, NO_HABIT = 0.2, 0.18
NO_HABIT_CUNNING = 0.8
LEAST_CUNNING = 0.03
SURPRISE = 0.03
MEMORY = 16
"""The number of rounds for which a rival's picks are remembered."""
FULL_TRUST = 0.5
"""The gifts, in gaps between cheques, after which a rival's habit is trusted in full."""
NO_GIFT = 0.03
"""A loss this small, in gaps between cheques, may be an error of the payoffs themselves."""
LUCKY_LEAD = 1.25
"""A lead from buying that luck alone may give, in ranges of a round's cheques."""
_RULES = [(f, slope, offset) for f in range(3) for slope in SLOPES for offset in OFFSETS]
_AIMS = [*FIXED_AIMS.values(), *(FEATURES[f] * len(FEATURES) / len(_RULES) for f, _, _ in _RULES)]
_THINKERS = len(EXPECTATIONS) * len(CARE)
_PRIOR = (
    [p / len(BLURS) for p in _AIMS for _ in BLURS] + [THINKER / _THINKERS] * _THINKERS + [NO_HABIT]
)


class LikelyPick(NamedTuple):
    """A forecast of a rival's pick."""

    chances: tuple[float, ...]
    """The chance of each place in its hand, if it follows its habit."""
    cunning: float
    """The chance that the rival picks whatever is best against this seat instead."""


Habits = tuple[tuple[int, LikelyPick], ...]
"""The seats whose habits are trusted, each with its forecast. The others play their best."""


class SellingRound(NamedTuple):
    """A round of selling, before the picks."""

    pack: AuctionPack
    cheques: tuple[int, ...]
    hands: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, view: AuctionView) -> "SellingRound":
        return cls(view.pack, view.cheques, tuple(map(view.hand, range(view.seats))))

    @property
    def sellers(self) -> dict[int, tuple[int, ...]]:
        return {seat: hand for seat, hand in enumerate(self.hands) if hand}

    @property
    def usual_gap(self) -> float:
        """The usual gap between two neighbouring cheques of a round, with this pack."""
        seats = len(self.hands)
        return expected_range(tuple(sorted(self.pack.cheques)), seats) / (seats - 1) or 1


class PickPayoffs:
    """The earnings of each pick in a round of selling, against given mixes of the others' picks."""

    def __init__(
        self, hands: Mapping[int, Sequence[int]], cheques: Sequence[int], gap: float
    ) -> None:
        """`hands` is by seller. `gap` is the usual step between two cheques of a later round."""
        self._cheques = cheques
        self._below: dict[int, dict[int, list[int]]] = {}
        """The number of a rival's products that each of a seller's beats, by seller and rival."""
        self._meetings: dict[int, list[float]] = {}
        """A product's later earnings from being the better of two, by seller and rival."""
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
        habits: Habits,
        iterations: int = ITERATIONS,
    ) -> None:
        gap = expected_range(tuple(cheques_to_come), view.seats) / (view.seats - 1)
        reveal, mixes = best_mixes(SellingRound.of(view), gap, habits, iterations)
        self.hand, likeliest = view.hand(view.me), max(mixes[view.me])
        self.mix = [p if p >= RARE * likeliest else 0.0 for p in mixes[view.me]]
        """The weight with which to pick each product in the hand."""
        self.values = reveal.payoffs(view.me, mixes)
        """The earnings of each pick, less what the product would have earned later."""


@lru_cache(maxsize=32)
def best_mixes(
    now: SellingRound, gap: float, habits: Habits, iterations: int = ITERATIONS
) -> tuple[PickPayoffs, Mixes]:
    """Return the payoffs and each seller's mix, by regret matching+.

    R = max(0, R + payoff - mean payoff). An iteration's mix is in proportion to R, and iteration t
    has the weight t² in the result. Who asks plays no part, so all experts reach one equilibrium.
    """
    hands, rivals = now.sellers, dict(habits)
    reveal = PickPayoffs(hands, now.cheques, gap)
    free = {seat: [1 / len(hand)] * len(hand) for seat, hand in hands.items()}

    def played(seat: int) -> list[float]:
        habit, cunning = rivals.get(seat) or (free[seat], 1.0)
        return [h + cunning * (p - h) for h, p in zip(habit, free[seat], strict=True)]

    mixes = {seat: played(seat) for seat in hands}
    regrets = {seat: [0.0] * len(hand) for seat, hand in hands.items()}
    sums = dict(regrets)
    for iteration in range(1, ceil(iterations / len(hands)) + 1):
        for seat in hands:
            payoffs = reveal.payoffs(seat, mixes)
            mean = sum(map(mul, payoffs, free[seat]))
            regrets[seat] = [
                max(0.0, regret + payoff - mean)
                for regret, payoff in zip(regrets[seat], payoffs, strict=True)
            ]
            free[seat] = normalised(regrets[seat]) if any(regrets[seat]) else free[seat]
            mix = mixes[seat] = played(seat)
            weight = iteration**2
            sums[seat] = [s + weight * p for s, p in zip(sums[seat], mix, strict=True)]
    return reveal, {seat: normalised(total) for seat, total in sums.items()}


PastRounds = tuple[tuple[SellingRound, tuple[int, ...]], ...]
"""The rounds so far, each with the place in its hand that each seat picked."""


def _past_rounds(events: Sequence[Event], view: AuctionView) -> PastRounds:
    hands = [tuple(sorted([entry.product for entry in entries])) for entries in view.sheet]
    past, cheques = [], view.cheques
    for event in events:
        if type(event) is ChequesLaid:
            cheques = event.cheques
        elif type(event) is Revealed:
            before, places = SellingRound(view.pack, cheques, tuple(hands)), [0] * view.seats
            for sale in event.sales:
                place = places[sale.seat] = hands[sale.seat].index(sale.product)
                hands[sale.seat] = hands[sale.seat][:place] + hands[sale.seat][place + 1 :]
            past.append((before, tuple(places)))
    return tuple(past)


@lru_cache(maxsize=32)
def _habitual_picks(past: PastRounds, now: SellingRound, me: int) -> dict[int, LikelyPick]:
    """Return the pick of each rival that has a product, going by its habit alone."""
    rivals = [seat for seat, hand in enumerate(now.hands) if hand and seat != me]
    evidence = [
        [_log_likelihoods(before, seat, places[seat]) for before, places in past[-MEMORY:]]
        for seat in rivals
    ]
    beliefs = posteriors(_PRIOR, evidence)
    return {seat: _likely_pick(now, seat, b) for seat, b in zip(rivals, beliefs, strict=True)}


def _likely_pick(now: SellingRound, seat: int, beliefs: Sequence[float]) -> LikelyPick:
    """Return the posterior predictive pick: each habit's, weighted by the belief in it."""
    merged: dict[LikelyPick, float] = defaultdict(float)
    for habit, belief in zip(_habits(now)[seat], beliefs, strict=True):
        merged[habit] += belief
    chances, cunning = [0.0] * len(now.hands[seat]), 0.0
    for habit, belief in merged.items():
        cunning += belief * habit.cunning
        weight = belief * (1 - habit.cunning)
        chances = [chance + weight * p for chance, p in zip(chances, habit.chances, strict=True)]
    return LikelyPick(tuple(normalised(chances)), max(LEAST_CUNNING, cunning))


@lru_cache(maxsize=256)
def _log_likelihoods(past: SellingRound, seat: int, place: int) -> list[float]:
    return [log(habit.chances[place]) for habit in _habits(past)[seat]]


@lru_cache(maxsize=32)
def _habits(now: SellingRound) -> dict[int, list[LikelyPick]]:
    """Return, by seller, what it would pick under each habit."""
    hands, features = now.sellers, _features(now.pack, now.cheques)
    aims = [*FIXED_AIMS, *(0.5 + slope * (features[f] + offset) for f, slope, offset in _RULES)]
    gap = now.usual_gap
    reveal, habits = PickPayoffs(hands, now.cheques, gap), {}
    for seat, hand in hands.items():
        size = len(hand)
        habits[seat] = [habit for aim in aims for habit in _rules(_place(aim, size), size)]
    for blur in EXPECTATIONS:
        aim = 0.5 + 1.5 * features[0]
        expected = {s: _near(_place(aim, len(h)), blur, len(h)) for s, h in hands.items()}
        for seat in hands:
            payoffs = reveal.payoffs(seat, expected)
            habits[seat] += [
                LikelyPick(_with_surprise(softmax([p / (care * gap) for p in payoffs])), cunning)
                for care, cunning in CARE.items()
            ]
    for seat, hand in hands.items():
        habits[seat].append(LikelyPick((1 / len(hand),) * len(hand), NO_HABIT_CUNNING))
    return habits


def _features(pack: AuctionPack, cheques: Sequence[int]) -> tuple[float, float, float]:
    """Return the cheques' range, best and mean, as shares of the pack's range and 0 if usual."""
    least, count = min(pack.cheques), len(cheques)
    widest = max(pack.cheques) - least or 1
    return (
        (cheques[0] - cheques[-1]) / widest - (count - 1) / (count + 1),
        (cheques[0] - least) / widest - count / (count + 1),
        (sum(cheques) / count - least) / widest - 0.5,
    )


def _place(aim: float, size: int) -> int:
    return 0 if aim < 0 else size - 1 if aim >= 1 else int(aim * size)


@lru_cache(maxsize=1024)
def _rules(place: int, size: int) -> list[LikelyPick]:
    return [LikelyPick(_near(place, blur, size), cunning) for blur, cunning in BLURS.items()]


@lru_cache(maxsize=1024)
def _near(place: int, blur: float, size: int) -> tuple[float, ...]:
    """Return the chance of each place: (1 + z² / 2)^-2, at z blurs from the one aimed at."""
    weights = [(1 + ((other - place) / (blur * size)) ** 2 / 2) ** -2 for other in range(size)]
    return _with_surprise(normalised(weights))


def _with_surprise(chances: Sequence[float]) -> tuple[float, ...]:
    """Return the chances mixed with a uniform pick, so that no pick rules a habit out."""
    return tuple([(1 - SURPRISE) * chance + SURPRISE / len(chances) for chance in chances])


def likely_picks(events: Sequence[Event], view: AuctionView) -> Habits:
    """Return the likely pick of each rival whose gifts pay for trusting its habit."""
    now, past = SellingRound.of(view), _past_rounds(events, view)
    # The first gifts are the lead that a rival gave away while buying.
    totals = buyers_totals(events, view)
    leads = [(totals[view.me] - total) / now.usual_gap for total in totals]
    gifts = tuple([max(0.0, lead - LUCKY_LEAD * (view.seats - 1)) for lead in leads])
    for count in range(1, len(past) + 1):
        gifts = _gifts(past[:count], view.me, gifts)
    return _trusted(past, now, view.me, gifts)


def _trusted(past: PastRounds, now: SellingRound, me: int, gifts: Sequence[float]) -> Habits:
    """Return the forecasts, with each habit's weight scaled by min(1, gifts / FULL_TRUST)."""
    habitual = _habitual_picks(past, now, me) if max(gifts) > 0 else {}
    return tuple(
        (seat, LikelyPick(chances, 1 - (1 - cunning) * min(1, gifts[seat] / FULL_TRUST)))
        for seat, (chances, cunning) in habitual.items()
        if gifts[seat] > 0
    )


@lru_cache(maxsize=512)
def _gifts(past: PastRounds, me: int, gifts: tuple[float, ...]) -> tuple[float, ...]:
    """Return, by rival, its gifts after the last of these rounds, in gaps between cheques.

    A pick's gift is the rival's payoff at the equilibrium, less the pick's against this seat's mix.
    It is negative if the pick took advantage of that mix.
    """
    (last, places), after = past[-1], list(gifts)
    gap = last.usual_gap
    reveal, fair = best_mixes(last, gap, ())
    mine = best_mixes(last, gap, _trusted(past[:-1], last, me, gifts))[1][me]
    for seat in last.sellers.keys() - {me}:
        due = sum(map(mul, reveal.payoffs(seat, fair), fair[seat]))
        taken = reveal.payoffs(seat, {**fair, me: mine})[places[seat]]
        after[seat] += (due - taken) / gap - NO_GIFT
    return tuple(after)
