"""Votes, alike in every game: on house rules, and the polls on undo, finish and abandon."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, TypeVar

from attrs import evolve

from marketday_protocol import model
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Event, Motion, Move, View, Vote, VoteClosed, changed
from marketday_protocol.notices import UndoStatus
from marketday_protocol.options import is_one_of, spell
from marketday_protocol.record import Turn
from marketday_protocol.text import listed
from marketday_server.engine.rules import AnyRules, Outcome, State

V = TypeVar("V", bound=View)
TableMove = model.Propose | Vote | model.HandOver | model.TakeBack | model.ForfeitSeat
Position = State[Any, Any]
_NO_UNDO = {
    "no_move": "You have made no move to take back.",
    "card_shown": "Something new has been shown since your last move, so it stands.",
}


def _play_table_move(
    spec: model.GameSpec, view: V, seat: int, move: TableMove
) -> tuple[V, tuple[Event, ...]]:
    """Make a move that changes the house rules' votes, or who has one. Raises Refusal."""
    event: Event
    match move:
        case model.ForfeitSeat():
            view = changed(view, forfeited=tuple(sorted({*view.forfeited, seat})))
            view, events = _play_table_move(spec, view, seat, model.HandOver())
            return view, (model.SeatForfeited(seat), *events)
        case model.HandOver():
            view = changed(view, people=tuple(s for s in view.people if s != seat))
            event = model.HandedOver(seat)
        case model.TakeBack():
            if move.person:
                view = changed(view, people=tuple(sorted({*view.people, seat})))
            event = model.TakenBack(seat)
        case _ if seat not in view.people:
            raise _bad_vote("Only seats that a person holds have a vote.")
        case model.Propose():
            view, event = (
                _propose(spec, view, seat, move),
                model.Proposed(seat, move.rule, move.value),
            )
        case Vote(rule, yes=False) if (motion := _open_motion(view, rule)).ayes[0] == seat:
            # The motion is forgotten, so the rule can be put to the vote again.
            view = changed(view, motions=tuple(m for m in view.motions if m is not motion))
            event = VoteClosed(rule, "withdrawn")
        case Vote():
            motion = _open_motion(view, move.rule)
            voted = _with_vote(motion, seat, move.yes)
            view = changed(view, motions=tuple(voted if m is motion else m for m in view.motions))
            event = model.Voted(seat, move.rule, move.yes)
    view, closed = _close_decided(view)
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
            events.append(model.RuleChanged(motion.rule, motion.value))
    return changed(view, round=view.round + 1, options=options, motions=tuple(motions))


def _with_vote(motion: Motion, seat: int, yes: bool) -> Motion:
    """Return the motion with a seat's vote added. Raises Refusal."""
    if seat in motion.ayes + motion.noes:
        raise _bad_vote("You have already voted.")
    if yes:
        return evolve(motion, ayes=(*motion.ayes, seat))
    return evolve(motion, noes=(*motion.noes, seat))


def _is_majority(seats: Iterable[int], view: View) -> bool:
    return 2 * len(set(seats) & set(view.people)) > len(view.people)


def _propose(spec: model.GameSpec, view: V, seat: int, move: model.Propose) -> V:
    if move.rule not in spec.votable:
        raise _bad_vote(f"The table can vote on {listed(spec.votable)}.")
    if any(motion.rule == move.rule for motion in view.motions):
        raise _bad_vote(f"{move.rule} has already been put to the vote.")
    current = getattr(view.options, move.rule)
    others = [value for value in spec.house_rules[move.rule] if value != current]
    if not is_one_of(move.value, others):
        raise _bad_vote(f"{move.rule} is {spell(current)}: propose {listed(map(spell, others))}.")
    return changed(
        view, motions=(*view.motions, Motion(move.rule, move.value, view.round, (seat,)))
    )


def _open_motion(view: View, rule: str) -> Motion:
    motion = next((m for m in view.motions if m.rule == rule and m.status == "open"), None)
    if motion is None:
        raise _bad_vote("No vote is open on that rule.")
    return motion


def _close_decided(view: V) -> tuple[V, list[Event]]:
    """Close each open motion that has a majority, and return the view with the events."""
    motions: list[Motion] = []
    events: list[Event] = []
    for motion in view.motions:
        carried = _is_majority(motion.ayes, view)
        if motion.status == "open" and (carried or _is_majority(motion.noes, view)):
            outcome: Literal["carried", "rejected"] = "carried" if carried else "rejected"
            motion = evolve(motion, status=outcome)
            events.append(VoteClosed(motion.rule, outcome))
        motions.append(motion)
    return changed(view, motions=tuple(motions)), events


def _bad_vote(text: str) -> Refusal:
    return Refusal(Code.BAD_VOTE, text)


# Polls


def apply(rules: AnyRules, state: Position, turn: Turn) -> Outcome[Any, Any]:
    """Make a move that is no part of a poll. A prompted one must be legal. Raises Refusal."""
    seat, move = turn.seat, turn.move
    if move.prompted or type(move) in rules.spec.types:
        state, events = rules.play(state, seat, move)
    elif isinstance(move, TableMove):
        public, events = _play_table_move(rules.spec, state.public, seat, move)
        state = State(public, state.hidden)
    elif isinstance(move, model.ChangePlayer):
        state, events = apply(rules, state, Turn(seat, model.TakeBack(person=True)))
        return state, (model.PlayerChanged(seat, move.name), *events[1:])
    else:
        raise Refusal(Code.ILLEGAL_MOVE, "That move is not part of this game.")
    return state, (model.ClockRanOut(seat), *events) if turn.timed_out else events


def is_poll_move(move: Move) -> bool:
    is_poll_vote = isinstance(move, Vote) and move.rule in model.POLLS
    return is_poll_vote or isinstance(move, model.Undo | model.Finish | model.Abandon)


class _Step(NamedTuple):
    before: Position
    turn: Turn
    events: tuple[Event, ...]


class PollKeeper:
    """Plays every move of a game that allows polls, and keeps those that can be taken back."""

    def __init__(self, rules: AnyRules, state: Position) -> None:
        self.open: dict[str, Motion] = {}
        """The open polls, by name."""
        self.reopened: Sequence[int] = ()
        """The seats whose open decision, if they had one, the last move has replaced by an undo."""
        self._rules, self._state = rules, state
        self._events: list[Event] = []
        self._steps: list[_Step] = []
        """The moves since a card was last shown, without those that were taken back."""
        self._moved_before_card: set[int] = set()
        self.finishing = False

    def undo_status(self, seat: int) -> UndoStatus:
        people, at = self._state.public.people, self._last_move(seat)
        if seat not in people or self._state.public.result:
            return "no_move"
        if at is None:
            return "card_shown" if seat in self._moved_before_card else "no_move"
        movers = {step.turn.seat for step in self._steps[at:] if step.turn.move.prompted}
        acted_on = len(movers) > 1 and not self._is_simultaneous(at)
        return "vote" if acted_on and len(people) > 1 else "free"

    def event_to_undo(self) -> Event | None:
        """Return the first event of the move that the open poll on an undo would take back."""
        at = self._last_move(self.open["undo"].ayes[0]) if "undo" in self.open else None
        events = () if at is None else self._steps[at].events
        return next((event for event in events if type(event) is not model.ClockRanOut), None)

    def play(self, state: Position, turn: Turn) -> Outcome[Any, Any]:
        """Make any move. A prompted one must be legal. Raises Refusal, and then changes nothing."""
        seat, move = turn.seat, turn.move
        self._state, self._events, self.reopened = state, [], ()
        if not is_poll_move(move):
            self._events += self._apply(turn)
        elif seat not in self._state.public.people:
            raise _bad_vote("Only seats that a person holds have a vote.")
        elif isinstance(move, Vote):
            self._vote(seat, move.rule, move.yes)
        elif isinstance(move, model.Undo):
            self._ask_to_undo(seat)
        else:
            self._ask_to_end(seat, move.tag.name)
        for poll in list(self.open.values()):
            if self._state.public.result is None:
                self._settle(poll, turn)
        if self._state.public.result:
            self.open.clear()
        return self._state, tuple(self._events)

    def _apply(self, turn: Turn) -> tuple[Event, ...]:
        before = self._state
        self._state, events = apply(self._rules, before, turn)
        self._steps.append(_Step(before, turn, events))
        if any(isinstance(event, self._rules.reveals) for event in events):
            self._moved_before_card |= {s.turn.seat for s in self._steps if s.turn.move.prompted}
            self._steps.clear()
        return events

    def _last_move(self, seat: int) -> int | None:
        """Return the step that an undo would go back to. Automatic forced moves do not count."""
        for at in reversed(range(len(self._steps))):
            turn = self._steps[at].turn
            if turn.seat == seat and turn.move.prompted and turn.by != "forced":
                return at
        return None

    def _is_simultaneous(self, at: int) -> bool:
        return self._rules.is_simultaneous(self._steps[at].before.public, self._steps[at].turn.move)

    def _ask_to_undo(self, seat: int) -> None:
        status = self.undo_status(seat)
        if status in _NO_UNDO:
            raise Refusal(Code.NO_UNDO, _NO_UNDO[status])
        if status == "free":
            if self.open.pop("undo", None):
                self._events.append(VoteClosed("undo", "lapsed"))
            self._undo(seat)
        elif "undo" in self.open:
            raise _bad_vote("The table is already voting on an undo.")
        else:
            self._open(seat, "undo")

    def _ask_to_end(self, seat: int, name: str) -> None:
        if name == "finish" and self._rules.finish is None:
            raise Refusal(Code.ILLEGAL_MOVE, "This game cannot be finished early.")
        if name == "finish" and self.finishing:
            raise _bad_vote("This is already the last round.")
        if name in self.open:
            self._vote(seat, name, yes=True)
        else:
            self._open(seat, name)

    def _open(self, seat: int, name: str) -> None:
        self.open[name] = Motion(name, True, self._state.public.round, (seat,))
        self._events.append(model.Proposed(seat, name, True))

    def _vote(self, seat: int, name: str, yes: bool) -> None:
        if (poll := self.open.get(name)) is None:
            raise _bad_vote("No vote is open on that.")
        withdraws = seat == poll.ayes[0] and not yes
        self.open[name] = evolve(poll, noes=(seat,)) if withdraws else _with_vote(poll, seat, yes)
        self._events.append(model.Voted(seat, name, yes))

    def _settle(self, poll: Motion, turn: Turn) -> None:
        """Close the poll if `turn` has decided it, and carry it out."""
        view, name, asker = self._state.public, poll.rule, poll.ayes[0]
        possible = [seat for seat in view.people if seat not in poll.noes]
        asker_moved = turn.move.prompted and turn.seat == asker
        too_late = name == "undo" and (asker_moved or self.undo_status(asker) in _NO_UNDO)
        if too_late or view.round > poll.round + 1:
            closed = VoteClosed(name, "lapsed")
        elif asker in poll.noes or not _is_majority(possible, view):
            closed = VoteClosed(name, "rejected")
        elif _is_majority(poll.ayes, view):
            closed = VoteClosed(name, "carried")
        else:
            return
        del self.open[name]
        self._events.append(closed)
        if closed.outcome == "carried":
            self._carry_out(name, asker)

    def _carry_out(self, name: str, asker: int) -> None:
        if name == "undo":
            self._undo(asker)
        elif name == "finish":
            self.finishing = True
            self._mark_last_round()
        else:
            self._state, events = self._rules.abandon(self._state)
            self._events += events

    def _undo(self, seat: int) -> None:
        """Take back the seat's last move and those that depend on it, and play the rest again."""
        at = self._last_move(seat)
        assert at is not None
        simultaneous, steps, removed = self._is_simultaneous(at), self._steps[at:], 0
        self._state, self._steps = steps[0].before, self._steps[:at]
        for _, turn, _ in steps:
            if turn.move.prompted and (turn.seat == seat or not simultaneous):
                removed += 1
                continue
            # A move without a prompt may no longer fit, such as moving a tile that has gone back.
            with suppress(Refusal):
                self._apply(turn)
        self.reopened = (seat,) if simultaneous else range(self._state.public.seats)
        self._events.append(model.Undone(seat, removed))
        self._mark_last_round()

    def _mark_last_round(self) -> None:
        if self.finishing and self._rules.finish:
            self._state = self._rules.finish(self._state)
