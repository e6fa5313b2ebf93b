"""The review of a recorded game: each seat's chances, and the decisions that mattered."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from math import ceil
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from marketday_protocol.analysis import Moment, Progress, Reason, Review, SeatReview
from marketday_protocol.model import Event, Move, Undone, View
from marketday_protocol.record import Record, Turn
from marketday_server.engine.analyst import Analyst
from marketday_server.engine.house_bots import analyst_of
from marketday_server.engine.referee import Referee
from marketday_server.engine.rules import rules_of
from marketday_server.engine.verify import Step, replay

LEAST_LOSS = 0.005
"""A move is a mistake only if it loses this much under every assumption tried."""
LEAST_DOUBTFUL = 0.002
"""A move is doubtful if it loses this much on average, and the assumptions mostly agree."""
MOMENTS = 3
AFTERMATH = 0.25
"""What followed a mistake is looked for in this share of the game."""
MOST_CHARTED, MOST_JUDGED = 800, 640
"""The most positions charted and choices judged, at an effort of 1. A longer game is sampled."""
MOST_IMAGINED, FEWEST_A_CARD = 1600, 4
"""The most positions with another card than the one that came, and the fewest for each card."""
EVENTS_AN_EFFORT = 4000
"""Reading this many events costs as much as looking at a position."""
PROGRESS_REPORTS = 100
DIGITS = 4


class _Choice(NamedTuple):
    line: int
    step: int
    view: View
    played: Move
    alternative: Move
    """The move beside which `played` has to stand out, to be called good."""


def review(record: Record) -> Iterator[Progress | Review]:
    """Report progress, and last of all the review.

    The record may be unfinished. Raises MarketDayError, naming a line that does not replay.
    """
    steps, analyst = list(replay(record)), analyst_of(record.terms.game)
    effort, moves = _effort(analyst, record, steps), len(steps) - 1
    choices = _choices(record)
    judged = set(_sample(list(choices), MOST_JUDGED / effort))
    charted = {0, *_sample(range(moves, 0, -1), MOST_CHARTED / effort)}
    events: list[Event] = []
    chances: list[tuple[float, ...]] = []
    moments: list[Moment] = []
    for step, (news, view) in enumerate(steps):
        if step in judged and (moment := _judged(analyst, events, choices[step])):
            moments.append(moment)
        events += news
        now = _chances(analyst, events, view) if step in charted else ()
        chances.append(tuple([round(chance, DIGITS) for chance in now]) or chances[-1])
        if step and step % ceil(moves / PROGRESS_REPORTS) == 0:
            yield Progress(step, moves)
    round_ends = {view.round: step + 1 for step, (_, view) in enumerate(steps)}
    seats = []
    for seat, line in enumerate(zip(*chances, strict=True)):
        own = sorted((m for m in moments if m.view.seat == seat), key=lambda m: -m.margin)
        mistakes = [moment for moment in own if moment.verdict == "mistake"]
        loss = round(sum((moment.margin for moment in mistakes), 0.0), DIGITS)
        count = sum(choices[step].view.seat == seat for step in judged)
        shown = sorted(_worth_showing(own, line, round_ends), key=lambda moment: moment.step)
        seats.append(SeatReview(count, loss, tuple(mistakes[:MOMENTS]), tuple(shown)))
    yield Review(tuple(seats), tuple(chances))


def _effort(analyst: Analyst[Any], record: Record, steps: Sequence[Step]) -> float:
    return analyst.effort(steps[0][1]) + len(record.log) / EVENTS_AN_EFFORT


def _sample(steps: Sequence[int], most: float) -> list[int]:
    count = min(len(steps), ceil(most))
    return [steps[at * len(steps) // count] for at in range(count)]


def _chances(analyst: Analyst[Any], events: Sequence[Event], view: View) -> tuple[float, ...]:
    """Return each seat's chance, or nothing if the game has ended without a winner."""
    if view.result is None:
        return analyst.chances(events, view)
    winners = view.result.winners
    return tuple([(seat in winners) / len(winners) for seat in range(view.seats) if winners])


def _choices(record: Record) -> dict[int, _Choice]:
    """Return, by step, each move that was not forced, made by a bot or taken back."""
    referee = Referee(record.terms, record.proof)
    standing: list[tuple[int, _Choice | None]] = []
    turns = ((at, item) for at, item in enumerate(record.log) if isinstance(item, Turn))
    for step, (at, turn) in enumerate(turns, 1):
        if turn.move.prompted:
            legal, choice = referee.legal(turn.seat), None
            if len(legal) > 1 and not turn.timed_out and not turn.by:
                view, other = referee.view(turn.seat), _alternative(turn.move, legal)
                choice = _Choice(record.line_of(at), step, view, turn.move, other)
            standing.append((turn.seat, choice))
        for event in referee.play(turn):
            if isinstance(event, Undone):
                last = max(at for at, (seat, _) in enumerate(standing) if seat == event.seat)
                del standing[last : last + 1 if event.moves == 1 else None]
    return {choice.step: choice for _, choice in standing if choice}


def _alternative(played: Move, legal: list[Move]) -> Move:
    """Return the first move of another kind, or else the next of its own.

    That is a move which the player might well have made. Any move looks good beside the worst.
    """
    others = (move for move in legal if type(move) is not type(played))
    at = legal.index(played)
    return next(others, legal[at - 1 if at else 1])


def _judged(analyst: Analyst[Any], events: Sequence[Event], choice: _Choice) -> Moment | None:
    """Return the choice as a moment, if a better move was found or it was clearly good."""
    line, step, view, played, alternative = choice
    fault = analyst.judge(events, view, played)
    found = fault or analyst.judge(events, view, alternative)
    if found is None:
        return None
    least, margin = min(found.losses), round(min(1.0, fmean(found.losses)), DIGITS)
    moment = partial(Moment, line, step, view, played, margin=margin)
    if not fault:
        # Several moves may be equally good, and the reason speaks of only one.
        reason = found.reason if found.better == played else Reason("")
        return moment(alternative, "good", reason=reason) if least > 0 else None
    if least >= LEAST_LOSS:
        return moment(found.better, "mistake", reason=found.reason)
    likely = margin >= max(LEAST_DOUBTFUL, (max(found.losses) - least) / 4)
    return moment(found.better, "doubtful", reason=found.reason) if likely else None


def _worth_showing(
    moments: Sequence[Moment], chances: Sequence[float], round_ends: Mapping[int, int]
) -> list[Moment]:
    """Choose among one seat's moments, which come with the largest margin first.

    They are the worst mistakes of its two costliest rounds, the fault after which it fell furthest,
    and a good move. Rounds are compared, because many small raises can cost as much as a wild bid.
    """

    def rise(moment: Moment, until: int) -> float:
        return chances[min(until, len(chances) - 1)] - chances[moment.step - 1]

    def fall(moment: Moment) -> float:
        return -rise(moment, moment.step + ceil(len(chances) * AFTERMATH))

    def rounds_loss(moment: Moment) -> float:
        return sum(each.margin for each in mistakes if each.view.round == moment.view.round)

    mistakes, doubtful, good = (
        [each for each in moments if each.verdict == verdict]
        for verdict in ("mistake", "doubtful", "good")
    )
    costliest = _varied(sorted(mistakes, key=rounds_loss, reverse=True))[: MOMENTS - 1]
    rest = [*mistakes, *(moment for moment in doubtful if fall(moment) > 0)]
    faults = _varied([*costliest, *sorted(rest, key=fall, reverse=True)])[: len(costliest) + 1]
    # A good move that has a reason and came off is the easiest to believe.
    good.sort(key=lambda m: (not m.reason.code, rise(m, round_ends[m.view.round]) <= 0))
    with_praise = _varied([*faults, *good])[: len(faults) + 1]
    more = (moment for moment in (*good, *doubtful) if moment.margin >= LEAST_DOUBTFUL)
    return _varied([*with_praise, *more])[: max(MOMENTS, len(with_praise))]


def _varied(moments: Iterable[Moment]) -> list[Moment]:
    """Return the moments without any that repeats an earlier one's round, or its two moves."""
    kept: list[Moment] = []
    for new in moments:
        moves = new.played, new.other
        if all(new.view.round != m.view.round and moves != (m.played, m.other) for m in kept):
            kept.append(new)
    return kept


def luck(record: Record) -> list[float]:
    """Return the chance to win that the cards gave each seat, or took away if it is negative.

    A card is compared with those that could have come in its place. The chances before it assume
    fair play, so a weak player's fall at every card, and they serve only where there are no others.
    """
    steps, analyst = list(replay(record)), analyst_of(record.terms.game)
    reveals = rules_of(record.terms.game, record.terms.rules).reveals
    dealt = [at for at, (news, _) in enumerate(steps) if any(isinstance(e, reveals) for e in news)]
    most = MOST_IMAGINED / _effort(analyst, record, steps)
    weighed = _sample([step for step in dealt if step], most / FEWEST_A_CARD)
    totals = [0.0] * len(record.terms.seats)
    for step in weighed:
        earlier = list(chain.from_iterable(news for news, _ in steps[:step]))
        events, view = [*earlier, *steps[step][0]], steps[step][1]
        others = analyst.other_cards(events, view)
        others = Random(step).sample(others, min(ceil(most / len(weighed)), len(others)))
        counts = Counter(card for card, _ in others)
        rows = [analyst.chances([*events[:-1], c], after) for c, after in dict(others).items()]
        usual = [fmean(seat, list(counts.values())) for seat in zip(*rows, strict=True)]
        usual = usual or list(analyst.chances(earlier, steps[step - 1][1]))
        for seat, chance in enumerate(_chances(analyst, events, view)):
            totals[seat] += chance - usual[seat]
    return [round(total, DIGITS) for total in totals]
