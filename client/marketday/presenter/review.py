"""A finished game's charts, and its review: the moments that mattered to each player.

A screen draws any `Chart` in one way: a line for each seat.
"""

from math import ceil
from string import ascii_uppercase
from typing import Any

from attrs import evolve, frozen

from marketday.language import _, all_of, money, ngettext, percent
from marketday.presenter.beats import Beat, beats
from marketday.presenter.description import Round, Table, description_of, scores
from marketday.presenter.replay import table_at
from marketday.presenter.scene import Scene
from marketday.presenter.services import Replay
from marketday.presenter.table.result import bot_note
from marketday_protocol.analysis import Moment, Review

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


_ROUNDS_TOLD = 6
_SWING = 0.05
"""A round went well or badly for a player whose chance to win moved by this much."""


@frozen
class _Position(Beat):
    """A table that is only to be looked at, so its player cannot arrange it."""

    def scene(self) -> Scene:
        scene = super().scene()
        return evolve(scene, zones=tuple([evolve(zone, rearrange=None) for zone in scene.zones]))


@frozen
class ShownMoment:
    mark: str
    """Its letter among the player's moments, which marks it on the chart too."""
    step: int
    """Its place along the chart of chances."""
    good: bool
    round: str
    played: str
    """The move, as a sentence that calls it good if it was."""
    why: str
    """The move that was better, or worse, and the reason."""
    then: str
    """The sentences on what came of it."""
    position: Beat
    """The table before the move, as the player saw it."""


@frozen
class PlayerReview:
    seat: int
    name: str
    remarks: tuple[str, ...]
    """Sentences on the player's whole game, such as the facts of their luck."""
    moments: tuple[ShownMoment, ...]
    """The moments in the order of play."""


def player_reviews(review: Review, replay: Replay, first: int | None = None) -> list[PlayerReview]:
    """Return each seat's review in order, but with the reader's own seat `first`."""
    game, end = description_of(replay.record.terms.game), table_at(replay, len(replay.steps) - 1)
    reviews = []
    for seat, each in enumerate(review.seats):
        remarks = []
        if each.judged and not each.mistakes:
            text = ngettext(
                "No clear mistake in the {count} move that was judged.",
                "No clear mistake in the {count} moves that were judged.",
                each.judged,
            )
            remarks.append(text.format(count=each.judged))
        if note := bot_note(replay.record.bot_share(seat)):
            remarks.append(_("Only their own moves are judged: {note}.").format(note=note))
        remarks += game.luck(end, seat)
        marked = zip(ascii_uppercase, each.moments, strict=False)
        shown = [_shown(mark, moment, review, replay, end) for mark, moment in marked]
        reviews.append(PlayerReview(seat, end.names[seat], tuple(remarks), tuple(shown)))
    return sorted(reviews, key=lambda each: each.seat != first)


def chances_in_words(review: Review, replay: Replay, seat: int) -> str:
    """Return a seat's line on the chart in words, for those who cannot see one."""
    starts = list(round_starts(replay).items())
    chances = [
        # Nothing is certain before the end, however a chance is rounded.
        f"{percent(min(max(review.chances[step][seat], 0.01), 0.99))} ({round.name})"
        for step, round in starts[:: ceil(len(starts) / _ROUNDS_TOLD)]
    ]
    chances.append(_("{chance} at the end").format(chance=percent(review.chances[-1][seat])))
    return _("Chance to win: {chances}.").format(chances=all_of(chances))


def how_it_judges() -> str:
    return _("A move is judged by what its player could know, and not by how things turned out.")


def _shown(
    mark: str, moment: Moment, review: Review, replay: Replay, end: Table[Any]
) -> ShownMoment:
    view, game = moment.view, description_of(moment.view.tag.name)
    table = evolve(table_at(replay, moment.step - 1), view=view)
    good = moment.verdict == "good"
    played = _("{name} chose well: “{move}”.") if good else _("{name} chose “{move}”.")
    other = {
        "mistake": _("“{move}” was better."),
        "doubtful": _("“{move}” was probably a little better."),
        "good": _("That was better than “{move}”."),
    }[moment.verdict].format(move=game.name_move(moment.other, view))
    told = game.aftermath(moment, table, end) if game.aftermath else None
    return ShownMoment(
        mark,
        moment.step - 1,
        good,
        game.round(view).name,
        played.format(name=table.names[view.me], move=game.name_move(moment.played, view)),
        f"{other} {game.explain(moment.reason, view)}".rstrip(),
        " ".join(told or _end_of_round(moment, review, replay)),
        _Position(table),
    )


def _end_of_round(moment: Moment, review: Review, replay: Replay) -> list[str]:
    """Return how a moment's round ended, in any game, and whether that belied the verdict."""
    view, steps, seat = moment.view, replay.steps, moment.view.me
    later = range(moment.step, len(steps))
    last = next((step for step in later if steps[step][1].round != view.round), later[-1])
    table = table_at(replay, last)
    if table.view.round == view.round and not table.view.result:
        return [_("The record ends here, before the game does.")]
    own, closing = (beats(None, steps[at][0], table)[0].sentences for at in (moment.step, last))
    # The first sentence of a step tells its move, and the second what that brought about.
    ending = [each.text for each in closing[-1:] if table.view.result]
    told = [each.text for each in own[: 2 if last == moment.step else 1]]
    if last != moment.step and closing[1:] and closing[1].text not in ending:
        told.append(_("Later: {sentence}").format(sentence=closing[1].text))
    told = [text for text in told if text not in ending]
    before, after = (money(view.pack, scores(each)[seat]) for each in (view, table.view))
    text = (
        _("When the round ended, {name}'s score was still {after}.")
        if before == after
        else _("When the round ended, {name}'s score had gone from {before} to {after}.")
    )
    name = table.names[seat]
    told.append(text.format(name=name, before=before, after=after))
    swing = review.chances[last][seat] - review.chances[moment.step - 1][seat]
    if swing > _SWING and moment.verdict != "good":
        told.append(_("The round went well for {name} all the same.").format(name=name))
    elif swing < -_SWING and moment.verdict == "good":
        told.append(_("The round went badly for {name} all the same.").format(name=name))
    return told + ending
