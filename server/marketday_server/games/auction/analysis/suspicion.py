"""Noticing that a rival reads this seat's picks.

A mix that leans toward a rival's habit can itself be answered. So each revealed pick is also
weighed as an answer to the mix that this seat then had. The better that explains a rival's picks,
the less its habit is trusted, and the nearer the mix comes to one that has no good answer.
"""

from collections.abc import Sequence
from functools import lru_cache

from marketday_protocol.games.auction import AuctionView
from marketday_protocol.model import Event
from marketday_server.engine.probability import softmax
from marketday_server.games.auction.analysis.picking import solve
from marketday_server.games.auction.analysis.picking_habits import (
    Guess,
    Past,
    Round,
    habitual_guesses,
    past_rounds,
    with_surprise,
)
from marketday_server.games.auction.analysis.reveal import Reveal

AT_FIRST = 0.3
"""The chance that a rival reads this seat, before any pick has been seen."""
STARTS = 0.03
"""The chance that it starts to in any round, having shown a habit as bait."""
CARE = 0.03
"""How big a loss such a rival overlooks, in gaps between cheques."""


def guesses(events: Sequence[Event], view: AuctionView) -> dict[int, Guess]:
    """By rival, among those with a product to sell."""
    now = Round(view.pack, view.cheques, tuple(map(view.hand, range(view.seats))))
    past, suspicions = past_rounds(events, view), (AT_FIRST,) * view.seats
    for count in range(1, len(past) + 1):
        suspicions = _after_last_round(past[:count], view.me, suspicions)
    return _wary(habitual_guesses(past, now, view.me), suspicions)


def _wary(habitual: dict[int, Guess], suspicions: Sequence[float]) -> dict[int, Guess]:
    return {
        seat: Guess(chances, cunning + suspicions[seat] * (1 - cunning))
        for seat, (chances, cunning) in habitual.items()
    }


@lru_cache(maxsize=512)
def _after_last_round(past: Past, me: int, suspicions: tuple[float, ...]) -> tuple[float, ...]:
    """By seat, the chance that it reads this one, by Bayes' rule."""
    last, places = past[-1]
    habitual, gap = habitual_guesses(past[:-1], last, me), last.usual_gap
    reveal = Reveal(last.sellers, last.cheques, gap)
    mixes, after = solve(reveal, me, _wary(habitual, suspicions)), list(suspicions)
    for seat, (chances, cunning) in habitual.items():
        answers = softmax([payoff / (CARE * gap) for payoff in reveal.payoffs(seat, mixes)])
        reads = suspicions[seat] * with_surprise(answers)[places[seat]]
        usual = (1 - cunning) * chances[places[seat]] + cunning / len(chances)
        share = reads / (reads + (1 - suspicions[seat]) * usual)
        after[seat] = share + STARTS * (1 - share)
    return tuple(after)
