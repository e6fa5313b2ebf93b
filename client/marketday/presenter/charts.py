"""The charts of a finished game. A screen draws any `Chart` in one way: a line for each seat."""

from math import ceil

from attrs import frozen

from marketday.language import _
from marketday.presenter.description import Round, description_of
from marketday.presenter.services import Replay
from marketday_protocol.analysis import Review

_JACKPOT = 20
"""A last round that multiplies the best worth by this would flatten all the others."""
_MOST_MARKS = 8


@frozen
class Chart:
    title: str
    figures: tuple[tuple[int, ...], ...]
    """The figures at each step along the axis, by seat."""
    marks: dict[int, str]
    """The axis: a round's mark, by the step at which that round begins. Long games skip some."""
    ceiling: int
    """The figure at the top edge. A line that would go higher is drawn along the edge."""
    floor: int = 0
    unit: str = ""


def worth_chart(replay: Replay) -> Chart:
    """Return each seat's worth as each round began, and at the end."""
    game, starts = description_of(replay.record.terms.game), round_starts(replay)
    figures = [game.worth(replay.steps[step][1]) for step in (*starts, -1)]
    # Opening rounds in which nobody's worth changes would only take up room.
    first = next((at for at, worths in enumerate(figures) if worths != figures[0]), 1) - 1
    figures, rounds = figures[first:], list(starts.values())[first:]
    *earlier, last = (max(1, *worths) for worths in figures)
    best = max(earlier)
    ceiling = ceil(best * 5 / 4) if last > _JACKPOT * best > _JACKPOT else max(best, last)
    title = _("{score}, round by round").format(score=game.score_name)
    floor = min(0, *map(min, figures))
    return Chart(title, tuple(figures), _marks(dict(enumerate(rounds))), ceiling, floor)


def chances_chart(review: Review, replay: Replay) -> Chart:
    """Return each seat's chance to win after each move."""
    percents = [tuple([round(100 * chance) for chance in step]) for step in review.chances]
    title = _("Chance to win in percent, round by round")
    return Chart(title, tuple(percents), _marks(round_starts(replay)), 100, unit="%")


def round_starts(replay: Replay) -> dict[int, Round]:
    """Return each round, by the step of the replay at which it began."""
    game, first_steps = description_of(replay.record.terms.game), dict[int, int]()
    for step, (_events, view) in enumerate(replay.steps):
        first_steps.setdefault(view.round, step)
    return {step: game.round(replay.steps[step][1]) for step in first_steps.values()}


def _marks(rounds: dict[int, Round]) -> dict[int, str]:
    steps = list(rounds)[:: ceil(len(rounds) / _MOST_MARKS)]
    return {step: rounds[step].mark for step in steps}
