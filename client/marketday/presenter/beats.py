"""The beats of a move: the scenes to show in turn, with their sentences, sound and seconds."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from marketday.language import _, all_of, money, ngettext
from marketday.presenter.description import Description, Table, description_of, scores
from marketday.presenter.scene import Scene
from marketday_protocol import model
from marketday_protocol.games.outside import authors_mistake
from marketday_protocol.model import POLLS, Event, View


@frozen
class Sentence:
    """An event in words."""

    text: str
    seat: int | None
    """The seat that the event is about."""


@frozen
class Beat:
    """One of the scenes that a move is shown in."""

    table: Table[Any]
    sentences: tuple[Sentence, ...] = ()
    """The events that this scene is the first to show."""
    seconds: float = 0
    """The time that the beat's pieces take to settle, at the usual pace."""
    sound: str = ""

    @property
    def holds(self) -> bool:
        """Return whether the game has gone on, and this scene must stay up for all its seconds."""
        return bool(self.table.happening)

    def scene(self) -> Scene:
        scene = description_of(self.table.view.tag.name).scene(self.table)
        caption = self.sentences[-1].text if self.sentences else ""
        return scene if scene.status else evolve(scene, status=caption)


def beats(before: View | None, events: Sequence[Event], after: Table[Any]) -> list[Beat]:
    """Return the beats of the events that led from `before` to `after`. The last shows `after`.

    With no view from before, as on joining, there is one beat, and it takes no time.
    """
    game, events = description_of(after.view.tag.name), tuple(events)

    def told(start: int, end: int) -> tuple[Sentence, ...]:
        said = ((_narrate_at(events, at, after), events[at]) for at in range(start, end))
        return tuple([Sentence(text, getattr(event, "seat", None)) for text, event in said if text])

    if before is None:
        return [Beat(after, told(0, len(events)))]
    shown, start = [], 0
    for end, event in enumerate(events, 1):
        cue = game.cue(event)
        if cue.holds and not (events[end:] and type(events[end]) is type(event)):
            so_far = after.events[: len(after.events) - len(events) + end]
            held = Table(before, after.names, so_far, happening=events[:end])
            shown.append(Beat(held, told(start, end), cue.seconds, cue.sound))
            start = end
    cues = [game.cue(event) for event in events[start:]]
    seconds = max((cue.seconds for cue in cues), default=0.3)
    sound = next((cue.sound for cue in cues if cue.sound), "")
    return [*shown, Beat(after, told(start, len(events)), seconds, sound)]


def _narrate_at(events: Sequence[Event], at: int, after: Table[Any]) -> str:
    """Return one of a step's events as a line. Only the history tells a withdrawal from a no."""
    event = events[at]
    if isinstance(event, model.Voted) and event.rule in POLLS and not event.yes:
        earlier = reversed(after.events[: len(after.events) - len(events) + at])
        asked = (e.seat for e in earlier if isinstance(e, model.Proposed) and e.rule == event.rule)
        if next(asked, None) == event.seat:
            return _("{name} withdraws the request.").format(name=after.names[event.seat])
    return narrate(event, after.view, after.names)


def narrate(event: Event, view: View, names: Sequence[str]) -> str:
    """Return an event as one line. `view` is the one after the event, or any later one."""
    game = description_of(view.tag.name)
    match event:
        case model.GameOver(winners):
            return _ending(winners, view, names)
        case model.ClockRanOut(seat):
            return _("{name} is out of time, so the clock moves.").format(name=names[seat])
        case model.SeatForfeited(seat):
            return _("{name} forfeits the game.").format(name=names[seat])
        case model.HandedOver(seat):
            return _("A bot now plays for {name}.").format(name=names[seat])
        case model.TakenBack(seat):
            return _("{name} takes over from the bot.").format(name=names[seat])
        case model.Undone(seat, moves):
            text = ngettext(
                "{name} takes back a move.", "{count} moves are taken back for {name}.", moves
            )
            return text.format(name=names[seat], count=moves)
        case model.PlayerChanged(seat, name):
            return _("{name} takes over seat {number}.").format(name=name, number=seat + 1)
        case model.Proposed(seat, rule) if rule in POLLS:
            return poll_question(rule, names[seat])
        case model.Voted(seat, rule, yes) if rule in POLLS:
            return (_("{name} agrees.") if yes else _("{name} says no.")).format(name=names[seat])
        case model.VoteClosed(rule, outcome) if rule in POLLS:
            return _poll_outcome(rule, carried=outcome == "carried")
        case model.Proposed() | model.Voted() | model.VoteClosed() | model.RuleChanged():
            return _vote(game, event, names)
    try:
        return game.tell(event, view, names)
    except Exception as error:
        return authors_mistake(error)


def poll_question(poll: str, name: str) -> str:
    """Return what `name` asks of the table in one of POLLS."""
    return {
        "undo": _("{name} asks to take back a move."),
        "finish": _("{name} asks to finish after this round."),
        "abandon": _("{name} asks to abandon the game."),
    }[poll].format(name=name)


def _poll_outcome(poll: str, *, carried: bool) -> str:
    if not carried:
        return _("The table plays on as before.")
    outcomes = {"finish": _("This is the last round."), "abandon": _("The game is abandoned.")}
    return outcomes.get(poll, _("The table agrees."))


def _vote(
    game: Description[Any],
    event: model.Proposed | model.Voted | model.VoteClosed | model.RuleChanged,
    names: Sequence[str],
) -> str:
    rule = game.house_rules[event.rule].name
    match event:
        case model.Proposed(seat, key, value):
            return _('{name} calls a vote on "{setting}".').format(
                name=names[seat], setting=game.setting(key, value)
            )
        case model.Voted(seat, yes=True):
            return _('{name} votes to change "{rule}".').format(name=names[seat], rule=rule)
        case model.Voted(seat):
            return _('{name} votes to keep "{rule}".').format(name=names[seat], rule=rule)
        case model.VoteClosed(outcome="carried"):
            return _('The vote is carried: "{rule}" changes next round.').format(rule=rule)
        case model.VoteClosed(outcome="rejected"):
            return _('The vote is lost: "{rule}" stays as it is.').format(rule=rule)
        case model.VoteClosed(outcome="withdrawn"):
            return _('The vote on "{rule}" is withdrawn.').format(rule=rule)
        case model.VoteClosed():
            return _('The vote on "{rule}" lapses without a majority.').format(rule=rule)
        case model.RuleChanged(key, value):
            return _('From now on the table plays with "{setting}".').format(
                setting=game.setting(key, value)
            )


def _ending(seats: Sequence[int], view: View, names: Sequence[str]) -> str:
    if not seats:
        return _("The game is over, and nobody has won.")
    winners = all_of(names[seat] for seat in seats)
    amount = money(view.pack, scores(view)[seats[0]])
    if len(seats) == 1:
        return _("The game is over: {name} wins with {amount}!").format(name=winners, amount=amount)
    return _("The game is over: {names} share the win with {amount} each!").format(
        names=winners, amount=amount
    )
