"""Votes on house rules, and who has one. They work alike in every game."""

from collections.abc import Iterable
from typing import Literal, TypeVar

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import (
    Event,
    ForfeitSeat,
    GameSpec,
    HandedOver,
    HandOver,
    Motion,
    Propose,
    Proposed,
    RuleChanged,
    SeatForfeited,
    TakeBack,
    TakenBack,
    View,
    Vote,
    VoteClosed,
    Voted,
    changed,
)
from marketday_protocol.options import is_one_of, spell
from marketday_protocol.text import listed

V = TypeVar("V", bound=View)
TableMove = Propose | Vote | HandOver | TakeBack | ForfeitSeat


def play(spec: GameSpec, view: V, seat: int, move: TableMove) -> tuple[V, tuple[Event, ...]]:
    """Raises Refusal."""
    event: Event
    match move:
        case ForfeitSeat():
            view = changed(view, forfeited=tuple(sorted({*view.forfeited, seat})))
            view, events = play(spec, view, seat, HandOver())
            return view, (SeatForfeited(seat), *events)
        case HandOver():
            view = changed(view, people=tuple(s for s in view.people if s != seat))
            event = HandedOver(seat)
        case TakeBack():
            if move.person:
                view = changed(view, people=tuple(sorted({*view.people, seat})))
            event = TakenBack(seat)
        case _ if seat not in view.people:
            raise _refusal("Only seats that a person holds have a vote.")
        case Propose():
            view, event = _propose(spec, view, seat, move), Proposed(seat, move.rule, move.value)
        case Vote(rule, yes=False) if (motion := _open_motion(view, rule)).ayes[0] == seat:
            # The motion is forgotten, so the rule can be put to the vote again.
            view = changed(view, motions=tuple(m for m in view.motions if m is not motion))
            event = VoteClosed(rule, "withdrawn")
        case Vote():
            view, event = _vote(view, seat, move), Voted(seat, move.rule, move.yes)
    view, closed = _count(view)
    return view, (event, *closed)


def next_round(view: V, events: list[Event]) -> V:
    """Begin a round: carried votes take effect, and old open ones lapse. Adds to `events`."""
    options, motions = view.options, []
    for motion in view.motions:
        if motion.status == "open" and motion.round < view.round:
            events.append(VoteClosed(motion.rule, "lapsed"))
            continue
        motions.append(motion)
        if motion.status == "carried" and getattr(options, motion.rule) != motion.value:
            options = evolve(options, **{motion.rule: motion.value})  # type: ignore[arg-type]
            events.append(RuleChanged(motion.rule, motion.value))
    return changed(view, round=view.round + 1, options=options, motions=tuple(motions))


def cast(motion: Motion, seat: int, yes: bool) -> Motion:
    """Add a seat's vote. Raises Refusal."""
    if seat in motion.ayes + motion.noes:
        raise _refusal("You have already voted.")
    if yes:
        return evolve(motion, ayes=(*motion.ayes, seat))
    return evolve(motion, noes=(*motion.noes, seat))


def is_majority(seats: Iterable[int], view: View) -> bool:
    return 2 * len(set(seats) & set(view.people)) > len(view.people)


def _propose(spec: GameSpec, view: V, seat: int, move: Propose) -> V:
    if move.rule not in spec.votable:
        raise _refusal(f"The table can vote on {listed(spec.votable)}.")
    if any(motion.rule == move.rule for motion in view.motions):
        raise _refusal(f"{move.rule} has already been put to the vote.")
    current = getattr(view.options, move.rule)
    others = [value for value in spec.house_rules[move.rule] if value != current]
    if not is_one_of(move.value, others):
        raise _refusal(f"{move.rule} is {spell(current)}: propose {listed(map(spell, others))}.")
    return changed(
        view, motions=(*view.motions, Motion(move.rule, move.value, view.round, (seat,)))
    )


def _open_motion(view: View, rule: str) -> Motion:
    motion = next((m for m in view.motions if m.rule == rule and m.status == "open"), None)
    if motion is None:
        raise _refusal("No vote is open on that rule.")
    return motion


def _vote(view: V, seat: int, move: Vote) -> V:
    motion = _open_motion(view, move.rule)
    voted = cast(motion, seat, move.yes)
    return changed(view, motions=tuple(voted if m is motion else m for m in view.motions))


def _count(view: V) -> tuple[V, list[Event]]:
    motions: list[Motion] = []
    events: list[Event] = []
    for motion in view.motions:
        if motion.status == "open" and (
            is_majority(motion.ayes, view) or is_majority(motion.noes, view)
        ):
            outcome: Literal["carried", "rejected"]
            outcome = "carried" if is_majority(motion.ayes, view) else "rejected"
            motion = evolve(motion, status=outcome)
            events.append(VoteClosed(motion.rule, outcome))
        motions.append(motion)
    return changed(view, motions=tuple(motions)), events


def _refusal(text: str) -> Refusal:
    return Refusal(Code.BAD_VOTE, text)
