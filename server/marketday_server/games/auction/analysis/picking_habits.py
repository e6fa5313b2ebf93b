"""Learning which product each rival will put face down, from the picks so far.

A rule of thumb looks at one feature of the cheques and aims at a place in the sorted hand. A
thinker picks its best answer to what it expects of the others. Each such habit is weighed by how
well it explains the picks that have been revealed.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

from marketday_protocol.games.auction import AuctionPack, AuctionView, ChequesLaid, Revealed
from marketday_protocol.model import Event
from marketday_server.engine.probability import normalised, posteriors, softmax
from marketday_server.games.auction.analysis.reveal import Reveal
from marketday_server.games.auction.analysis.worth import expected_range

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
CARE = {0.04: 0.1, 0.15: 0.4}
"""How big a loss a thinker overlooks, in gaps between cheques, and how cunning that may be."""
THINKER, NO_HABIT = 0.2, 0.18
NO_HABIT_CUNNING = 0.6
LEAST_CUNNING = 0.03
SURPRISE = 0.03
MEMORY = 16
"""In rounds."""

_RULES = [(f, slope, offset) for f in range(3) for slope in SLOPES for offset in OFFSETS]
_AIMS = [*FIXED_AIMS.values(), *(FEATURES[f] * len(FEATURES) / len(_RULES) for f, _, _ in _RULES)]
_THINKERS = len(EXPECTATIONS) * len(CARE)
_PRIOR = (
    [p / len(BLURS) for p in _AIMS for _ in BLURS] + [THINKER / _THINKERS] * _THINKERS + [NO_HABIT]
)


class Guess(NamedTuple):
    """What a rival will pick."""

    chances: tuple[float, ...]
    """By place in its hand, if it follows its habit."""
    cunning: float
    """The chance that it picks whatever is best against this seat instead."""


class Round(NamedTuple):
    """A round of selling, before the picks."""

    pack: AuctionPack
    cheques: tuple[int, ...]
    hands: tuple[tuple[int, ...], ...]

    @property
    def sellers(self) -> dict[int, tuple[int, ...]]:
        return {seat: hand for seat, hand in enumerate(self.hands) if hand}

    @property
    def usual_gap(self) -> float:
        """Between two neighbouring cheques of a round, with this pack."""
        seats = len(self.hands)
        return expected_range(tuple(sorted(self.pack.cheques)), seats) / (seats - 1) or 1


Past = tuple[tuple[Round, tuple[int, ...]], ...]
"""The rounds so far, each with the place in its hand that each seat picked."""


def past_rounds(events: Sequence[Event], view: AuctionView) -> Past:
    hands = [tuple(sorted([entry.product for entry in entries])) for entries in view.sheet]
    past, cheques = [], view.cheques
    for event in events:
        if type(event) is ChequesLaid:
            cheques = event.cheques
        elif type(event) is Revealed:
            before, places = Round(view.pack, cheques, tuple(hands)), [0] * view.seats
            for sale in event.sales:
                place = places[sale.seat] = hands[sale.seat].index(sale.product)
                hands[sale.seat] = hands[sale.seat][:place] + hands[sale.seat][place + 1 :]
            past.append((before, tuple(places)))
    return tuple(past)


@lru_cache(maxsize=32)
def habitual_guesses(past: Past, now: Round, me: int) -> dict[int, Guess]:
    """By rival, among those with a product to sell."""
    rivals = [seat for seat, hand in enumerate(now.hands) if hand and seat != me]
    evidence = [
        [_log_likelihoods(before, seat, places[seat]) for before, places in past[-MEMORY:]]
        for seat in rivals
    ]
    beliefs = posteriors(_PRIOR, evidence)
    return {seat: _guess(now, seat, b) for seat, b in zip(rivals, beliefs, strict=True)}


def _guess(now: Round, seat: int, beliefs: Sequence[float]) -> Guess:
    merged: dict[Guess, float] = defaultdict(float)
    for habit, belief in zip(_habits(now)[seat], beliefs, strict=True):
        merged[habit] += belief
    chances, cunning = [0.0] * len(now.hands[seat]), 0.0
    for habit, belief in merged.items():
        cunning += belief * habit.cunning
        weight = belief * (1 - habit.cunning)
        chances = [chance + weight * p for chance, p in zip(chances, habit.chances, strict=True)]
    return Guess(tuple(normalised(chances)), max(LEAST_CUNNING, cunning))


@lru_cache(maxsize=256)
def _log_likelihoods(past: Round, seat: int, place: int) -> list[float]:
    return [log(habit.chances[place]) for habit in _habits(past)[seat]]


@lru_cache(maxsize=32)
def _habits(now: Round) -> dict[int, list[Guess]]:
    """By seller, what it would pick under each habit."""
    hands, features = now.sellers, _features(now.pack, now.cheques)
    aims = [*FIXED_AIMS, *(0.5 + slope * (features[f] + offset) for f, slope, offset in _RULES)]
    gap = now.usual_gap
    reveal, habits = Reveal(hands, now.cheques, gap), {}
    for seat, hand in hands.items():
        size = len(hand)
        habits[seat] = [habit for aim in aims for habit in _rules(_place(aim, size), size)]
    for blur in EXPECTATIONS:
        aim = 0.5 + 1.5 * features[0]
        expected = {s: _near(_place(aim, len(h)), blur, len(h)) for s, h in hands.items()}
        for seat in hands:
            payoffs = reveal.payoffs(seat, expected)
            habits[seat] += [
                Guess(with_surprise(softmax([p / (care * gap) for p in payoffs])), cunning)
                for care, cunning in CARE.items()
            ]
    for seat, hand in hands.items():
        habits[seat].append(Guess((1 / len(hand),) * len(hand), NO_HABIT_CUNNING))
    return habits


def _features(pack: AuctionPack, cheques: Sequence[int]) -> tuple[float, float, float]:
    """The range, the best and the mean, each as a share of the pack's range and 0 if usual."""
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
def _rules(place: int, size: int) -> list[Guess]:
    return [Guess(_near(place, blur, size), cunning) for blur, cunning in BLURS.items()]


@lru_cache(maxsize=1024)
def _near(place: int, blur: float, size: int) -> tuple[float, ...]:
    weights = [(1 + ((other - place) / (blur * size)) ** 2 / 2) ** -2 for other in range(size)]
    return with_surprise(normalised(weights))


def with_surprise(chances: Sequence[float]) -> tuple[float, ...]:
    return tuple([(1 - SURPRISE) * chance + SURPRISE / len(chances) for chance in chances])
