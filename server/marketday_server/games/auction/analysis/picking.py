"""Choosing a product to put face down, by regret matching against what is learned of the rivals.

A rule of thumb looks at one feature of the cheques and aims at a place in the sorted hand. A
thinker picks its best answer to what it expects of the others. Each such habit is weighed by how
well it explains the picks that have been revealed.

A mix that leans toward a rival's habit can itself be answered. So each revealed pick is also
weighed as an answer to the mix that this seat then had. The better that explains a rival's picks,
the less its habit is trusted, and the nearer the mix comes to one that has no good answer.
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
from marketday_server.games.auction.analysis.position import expected_range

CURVE = 0.5
"""How much more a strong product gains than a weak one from waiting for the right cheques."""
LEVEL = 0.9
"""What a middling product is worth later, beside one that must be picked blindly."""
ITERATIONS = 48
"""The iterations against one rival. Several share them, as a mix is then harder to answer."""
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
READS_AT_FIRST = 0.8
"""The chance that a lone rival reads this seat, before any pick. Several rivals share it."""
STARTS_READING = 0.05
"""The chance that a rival starts to read this seat in any round, having shown a habit as bait."""
READER_CARE = 0.08
"""How big a loss such a rival overlooks, in gaps between cheques."""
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


class PickPayoffs:
    """The earnings of each pick in a round of selling, against given mixes of the others' picks."""

    def __init__(
        self, hands: Mapping[int, Sequence[int]], cheques: Sequence[int], gap: float
    ) -> None:
        """`hands` is by seller. `gap` is the usual step between two cheques of a later round."""
        self.hands, self._cheques = hands, cheques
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
        rivals: Mapping[int, LikelyPick],
        iterations: int = ITERATIONS,
    ) -> None:
        hands = {seat: view.hand(seat) for seat in (view.me, *rivals)}
        gap = expected_range(tuple(cheques_to_come), view.seats) / (view.seats - 1)
        reveal = PickPayoffs(hands, view.cheques, gap)
        mixes = best_mixes(reveal, view.me, rivals, iterations)
        self.hand, likeliest = hands[view.me], max(mixes[view.me])
        self.mix = [p if p >= RARE * likeliest else 0.0 for p in mixes[view.me]]
        """The weight with which to pick each product in the hand."""
        self.values = reveal.payoffs(view.me, mixes)
        """The earnings of each pick, less what the product would have earned later."""


def best_mixes(
    reveal: PickPayoffs, me: int, rivals: Mapping[int, LikelyPick], iterations: int = ITERATIONS
) -> Mixes:
    """Return every seller's mix, by regret matching+: R = max(0, R + payoff - mean payoff).

    An iteration's mix is in proportion to R, and iteration t has the weight t² in the result.
    """
    hands = {seat: reveal.hands[seat] for seat in (me, *rivals)}
    mixes: dict[int, Sequence[float]] = {seat: guess.chances for seat, guess in rivals.items()}
    free = {seat: [1 / len(hand)] * len(hand) for seat, hand in hands.items()}
    regrets = {seat: [0.0] * len(hand) for seat, hand in hands.items()}
    sums = dict(regrets)
    for iteration in range(1, ceil(iterations / max(1, len(rivals))) + 1):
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


class SellingRound(NamedTuple):
    """A round of selling, before the picks."""

    pack: AuctionPack
    cheques: tuple[int, ...]
    hands: tuple[tuple[int, ...], ...]

    @property
    def sellers(self) -> dict[int, tuple[int, ...]]:
        return {seat: hand for seat, hand in enumerate(self.hands) if hand}

    @property
    def usual_gap(self) -> float:
        """The usual gap between two neighbouring cheques of a round, with this pack."""
        seats = len(self.hands)
        return expected_range(tuple(sorted(self.pack.cheques)), seats) / (seats - 1) or 1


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


def likely_picks(events: Sequence[Event], view: AuctionView) -> dict[int, LikelyPick]:
    """Return the likely pick of each rival that has a product."""
    now = SellingRound(view.pack, view.cheques, tuple(map(view.hand, range(view.seats))))
    past, suspicions = _past_rounds(events, view), (READS_AT_FIRST / (view.seats - 1),) * view.seats
    for count in range(1, len(past) + 1):
        suspicions = _chances_of_being_read(past[:count], view.me, suspicions)
    return _with_suspicions(_habitual_picks(past, now, view.me), suspicions)


def _with_suspicions(
    habitual: dict[int, LikelyPick], suspicions: Sequence[float]
) -> dict[int, LikelyPick]:
    return {
        seat: LikelyPick(chances, cunning + suspicions[seat] * (1 - cunning))
        for seat, (chances, cunning) in habitual.items()
    }


@lru_cache(maxsize=512)
def _chances_of_being_read(
    past: PastRounds, me: int, suspicions: tuple[float, ...]
) -> tuple[float, ...]:
    """Return, by rival, the chance that it reads this seat, by Bayes' rule.

    A reader's pick has the likelihood softmax(payoff / care), against this seat's mix.
    """
    last, places = past[-1]
    habitual, gap = _habitual_picks(past[:-1], last, me), last.usual_gap
    reveal = PickPayoffs(last.sellers, last.cheques, gap)
    mixes, after = best_mixes(reveal, me, _with_suspicions(habitual, suspicions)), list(suspicions)
    for seat, (chances, cunning) in habitual.items():
        answers = softmax([payoff / (READER_CARE * gap) for payoff in reveal.payoffs(seat, mixes)])
        reads = suspicions[seat] * _with_surprise(answers)[places[seat]]
        usual = (1 - cunning) * chances[places[seat]] + cunning / len(chances)
        share = reads / (reads + (1 - suspicions[seat]) * usual)
        after[seat] = share + STARTS_READING * (1 - share)
    return tuple(after)
