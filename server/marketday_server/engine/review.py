"""The review of a recorded game: each seat's chances, its mistakes, and its luck."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from random import Random
from statistics import fmean
from typing import Any

from attrs import define

from marketday_protocol.analysis import Mistake, Progress, Review, SeatReview
from marketday_protocol.model import Event, Move, Undone, View
from marketday_protocol.record import Record, Turn
from marketday_server.engine.analyst import Analyst, normalised
from marketday_server.engine.house_bots import analyst_of
from marketday_server.engine.referee import Referee
from marketday_server.engine.rules import rules_of
from marketday_server.engine.verify import replay

LEAST_LOSS = 0.005
"""A move is a mistake only if it loses this much under every assumption tried."""
MISTAKES_LISTED = 3
MOST_CHARTED, MOST_JUDGED = 800, 400
"""The most positions charted and choices judged, at an effort of 1. A longer game is sampled."""
MOST_IMAGINED, FEWEST_A_CARD = 1600, 4
"""The most positions with another card than the one that came, and the fewest for each card."""
EVENTS_AN_EFFORT = 4000
"""Reading this many events costs as much as looking at a position."""
PROGRESS_REPORTS = 100
DIGITS = 4


@define
class _Decision:
    seat: int
    mistake: Mistake | None


def review(record: Record) -> Iterator[Progress | Review]:
    """Report progress, and last of all the review.

    The record may be unfinished. Raises MarketDayError, naming a line that does not replay.
    """
    steps, analyst = list(replay(record)), analyst_of(record.terms.game)
    turns = [(record.line_of(at), t) for at, t in enumerate(record.log) if isinstance(t, Turn)]
    choices = _views_of_choices(record)
    effort = analyst.effort(steps[0][1]) + len(record.log) / EVENTS_AN_EFFORT
    judged = {step: choices[step] for step in _sample(list(choices), MOST_JUDGED / effort)}
    charted = set(_sample(range(len(turns), 0, -1), MOST_CHARTED / effort))
    reveals = rules_of(record.terms.game, record.terms.rules).reveals
    dealt = {at for at, (news, _) in enumerate(steps) if any(isinstance(e, reveals) for e in news)}
    imagined = int(MOST_IMAGINED / effort / max(1, len(dealt)))
    weighed = dealt if imagined >= FEWEST_A_CARD else set()
    charted |= weighed
    events = list(steps[0][0])
    chances = [_chances(analyst, events, steps[0][1])]
    luck = _Luck(chances[0])
    standing: list[_Decision] = []
    for step, (line, turn) in enumerate(turns, 1):
        if turn.move.prompted:
            seen = judged.get(step)
            mistake = _mistake(analyst, events, seen, turn.move, line, step) if seen else None
            standing.append(_Decision(turn.seat, mistake))
            luck.unexplained.append(standing[-1])
        news, view = steps[step]
        events += news
        for event in news:
            if isinstance(event, Undone):
                _take_back(standing, event)
        luck.card_shown |= step in dealt
        if step in charted:
            chances.append(_chances(analyst, events, view, chances[-1]))
            usual = _mean_chances(analyst, events, view, imagined) if step in weighed else []
            luck.move_to(chances[-1], usual)
        else:
            chances.append(chances[-1])
        if step % ceil(len(turns) / PROGRESS_REPORTS) == 0:
            yield Progress(step, len(turns))
    seats = [
        _seat_review(name, [d.mistake for d in standing if d.seat == seat], luck.totals[seat])
        for seat, name in enumerate(record.names)
    ]
    yield Review(tuple(seats), tuple(tuple(round(c, DIGITS) for c in row) for row in chances))


class _Luck:
    """The sum of how much better each seat stood after a card was shown than it could expect."""

    def __init__(self, chances: Sequence[float]) -> None:
        self._chances = chances
        self.totals = [0.0] * len(chances)
        self.card_shown = False
        self.unexplained: list[_Decision] = []
        """Decisions that have not moved the chances yet, as a face-down pick has not."""

    def move_to(self, chances: Sequence[float], usual: Sequence[float]) -> None:
        if self.card_shown:
            expected = usual or self._chances_less_mistakes()
            for seat, (now, before) in enumerate(zip(chances, expected, strict=True)):
                self.totals[seat] += now - before
        if self.card_shown or chances != self._chances:
            self.unexplained.clear()
        self._chances, self.card_shown = chances, False

    def _chances_less_mistakes(self) -> Sequence[float]:
        chances = self._chances
        for decision in self.unexplained:
            if decision.mistake:
                chances = _after_loss(chances, decision.seat, decision.mistake.loss)
        return chances


def _mean_chances(
    analyst: Analyst[Any], events: Sequence[Event], view: View, most: int
) -> list[float]:
    """Return the mean chances over the cards that could have come in place of the last.

    The chances before the card will not do: they assume fair play, so a weak player's fall at
    every card, and that is not luck.
    """
    others = analyst.other_cards(events, view)
    others = Random(len(events)).sample(others, min(most, len(others)))
    counts = Counter(card for card, _ in others)
    rows = [analyst.chances([*events[:-1], card], after) for card, after in dict(others).items()]
    return [fmean(seat, list(counts.values())) for seat in zip(*rows, strict=True)]


def _after_loss(chances: Sequence[float], seat: int, loss: float) -> list[float]:
    left = [max(0.0, c - loss) if other == seat else c for other, c in enumerate(chances)]
    lost = chances[seat] - left[seat]
    shares = normalised([(c + 1e-9) * (other != seat) for other, c in enumerate(chances)])
    return [chance + lost * share for chance, share in zip(left, shares, strict=True)]


def _chances(
    analyst: Analyst[Any], events: Sequence[Event], view: View, before: tuple[float, ...] = ()
) -> tuple[float, ...]:
    """Return each seat's chance. A game that ends without a winner keeps those that it had."""
    if view.result is None:
        return analyst.chances(events, view)
    winners = view.result.winners
    return (
        tuple((seat in winners) / len(winners) for seat in range(view.seats)) if winners else before
    )


def _views_of_choices(record: Record) -> dict[int, View]:
    """Return, by step, the view before each move that was neither forced nor made by a bot."""
    referee, views = Referee(record.terms, record.proof), {}
    for step, turn in enumerate(record.turns(), 1):
        own = turn.move.prompted and not turn.timed_out and not turn.by
        if own and len(referee.legal(turn.seat)) > 1:
            views[step] = referee.view(turn.seat)
        referee.play(turn)
    return views


def _sample(steps: Sequence[int], most: float) -> Sequence[int]:
    return steps[:: ceil(len(steps) / most) or 1]


def _mistake(
    analyst: Analyst[Any], events: Sequence[Event], view: View, played: Move, line: int, step: int
) -> Mistake | None:
    verdict = analyst.judge(events, view, played)
    if verdict is None or min(verdict.losses) < LEAST_LOSS:
        return None
    loss = round(min(1.0, fmean(verdict.losses)), DIGITS)
    return Mistake(line, step, view.round, played, verdict.better, loss, verdict.reason)


def _take_back(standing: list[_Decision], undone: Undone) -> None:
    """Forget the seat's last decision, and any that were taken back with it."""
    last = max(at for at, decision in enumerate(standing) if decision.seat == undone.seat)
    taken = slice(last, last + 1 if undone.moves == 1 else None)
    for decision in standing[taken]:
        decision.mistake = None
    del standing[taken]


def _seat_review(name: str, judged: Sequence[Mistake | None], luck: float) -> SeatReview:
    mistakes = sorted(filter(None, judged), key=lambda mistake: -mistake.loss)
    loss = sum((mistake.loss for mistake in mistakes), 0.0)
    return SeatReview(
        name, round(loss, DIGITS), round(luck, DIGITS), tuple(mistakes[:MISTAKES_LISTED])
    )
