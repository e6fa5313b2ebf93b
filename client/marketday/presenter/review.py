"""A finished game's charts, and its review: each player's costliest moves, and their luck.

A screen draws any `Chart` in one way: a line for each seat.
"""

from math import ceil

from attrs import frozen

from marketday.language import _, all_of, ngettext, percent
from marketday.presenter.description import Round, description_of
from marketday.presenter.names import names_in
from marketday.presenter.services import Replay
from marketday.presenter.table.result import bot_note
from marketday_protocol.analysis import Mistake, Review, SeatReview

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


_NOTABLE = 0.05
"""Less luck than this, as a chance to win, is not worth a word."""
_ROUNDS_TOLD = 6


@frozen
class PlayerReview:
    seat: int
    name: str
    summary: str
    mistakes: tuple[tuple[str, str], ...]
    """Pairs of a move with its cost, and the better move with its reason, the costliest first."""


def player_reviews(review: Review, replay: Replay, first: int | None = None) -> list[PlayerReview]:
    """Return each seat's review in order, but with the reader's own seat `first`."""
    reviews, names = [], names_in(replay.record)
    for seat, each in enumerate(review.seats):
        change = review.chances[-1][seat] - review.chances[0][seat]
        summary = f"{_summary(each)} {_unexplained(change + each.loss - each.luck)}".rstrip()
        if note := bot_note(replay.record.bot_share(seat)):
            summary += " " + _("Only their own moves are judged: {note}.").format(note=note)
        mistakes = tuple(_mistake_lines(mistake, replay) for mistake in each.mistakes)
        reviews.append(PlayerReview(seat, names[seat], summary, mistakes))
    return sorted(reviews, key=lambda each: each.seat != first)


def chances_in_words(review: Review, replay: Replay, seat: int) -> str:
    """Return a seat's line on the chart in words, for those who cannot see one."""
    starts = list(round_starts(replay).items())
    chances = [
        f"{percent(review.chances[step][seat])} ({round.name})"
        for step, round in starts[:: ceil(len(starts) / _ROUNDS_TOLD)]
    ]
    chances.append(_("{chance} at the end").format(chance=percent(review.chances[-1][seat])))
    return _("Chance to win: {chances}.").format(chances=all_of(chances))


def how_it_judges() -> str:
    return _(
        "A move is judged by what its player could know, and not by how things turned out. "
        "A point is one percent of the chance to win."
    )


def _summary(seat: SeatReview) -> str:
    lost = _points(seat.loss)
    text = ngettext(
        "Mistakes cost {points} point in all.", "Mistakes cost {points} points in all.", lost
    )
    mistakes = text.format(points=lost) if seat.mistakes else _("No clear mistakes.")
    if abs(seat.luck) < _NOTABLE:
        return f"{mistakes} {_('Luck made little difference.')}"
    luck = (
        _("Good luck gave {points} points.")
        if seat.luck > 0
        else _("Bad luck took {points} points.")
    )
    return f"{mistakes} {luck.format(points=_points(abs(seat.luck)))}"


def _unexplained(change: float) -> str:
    """Return a sentence on the rest of the chart's rise or fall, as from many small raises."""
    if abs(change) < 2 * _NOTABLE:
        return ""
    text = (
        _("Smaller choices and the others' play gave {points} points.")
        if change > 0
        else _("Smaller choices and the others' play took {points} points.")
    )
    return text.format(points=_points(abs(change)))


def _mistake_lines(mistake: Mistake, replay: Replay) -> tuple[str, str]:
    view = replay.steps[mistake.step - 1][1]
    game = description_of(view.tag.name)
    lost, move = _points(mistake.loss), game.name_move(mistake.played, view)
    text = ngettext(
        "{round}: “{move}” cost {points} point.", "{round}: “{move}” cost {points} points.", lost
    )
    played = text.format(round=game.round(view).name, move=move, points=lost)
    better = _("Better: “{move}”.").format(move=game.name_move(mistake.better, view))
    return played, f"{better} {game.explain(mistake.reason, view)}".rstrip()


def _points(chance: float) -> int:
    return max(1, round(100 * chance))
