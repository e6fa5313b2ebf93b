"""Undo, finish and abandon: the polls on them, and the history that an undo needs."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import (
    POLLS,
    Abandon,
    ChangePlayer,
    ClockRanOut,
    Event,
    Finish,
    Motion,
    Move,
    PlayerChanged,
    Proposed,
    TakeBack,
    Undo,
    Undone,
    Vote,
    VoteClosed,
    Voted,
)
from marketday_protocol.notices import UndoStatus
from marketday_protocol.record import Turn
from marketday_server.engine import votes
from marketday_server.engine.rules import AnyRules, Outcome, State

Position = State[Any, Any]
_NO_UNDO = {
    "no_move": "You have made no move to take back.",
    "card_shown": "A card has been shown since your last move, so it stands.",
}


def apply(rules: AnyRules, state: Position, turn: Turn) -> Outcome[Any, Any]:
    """Make a move that is no part of a poll. A prompted one must be legal. Raises Refusal."""
    seat, move = turn.seat, turn.move
    if move.prompted or type(move) in rules.spec.types:
        state, events = rules.play(state, seat, move)
    elif isinstance(move, votes.TableMove):
        public, events = votes.play(rules.spec, state.public, seat, move)
        state = State(public, state.hidden)
    elif isinstance(move, ChangePlayer):
        state, events = apply(rules, state, Turn(seat, TakeBack(person=True)))
        return state, (PlayerChanged(seat, move.name), *events[1:])
    else:
        raise Refusal(Code.ILLEGAL_MOVE, "That move is not part of this game.")
    return state, (ClockRanOut(seat), *events) if turn.timed_out else events


def is_poll_move(move: Move) -> bool:
    is_poll_vote = isinstance(move, Vote) and move.rule in POLLS
    return is_poll_vote or isinstance(move, Undo | Finish | Abandon)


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
        self._finishing = False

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
        return next((event for event in events if type(event) is not ClockRanOut), None)

    def play(self, state: Position, turn: Turn) -> Outcome[Any, Any]:
        """Make any move. A prompted one must be legal. Raises Refusal, and then changes nothing."""
        seat, move = turn.seat, turn.move
        self._state, self._events, self.reopened = state, [], ()
        if not is_poll_move(move):
            self._events += self._apply(turn)
        elif seat not in self._state.public.people:
            raise Refusal(Code.BAD_VOTE, "Only seats that a person holds have a vote.")
        elif isinstance(move, Vote):
            self._vote(seat, move.rule, move.yes)
        elif isinstance(move, Undo):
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
            raise Refusal(Code.BAD_VOTE, "The table is already voting on an undo.")
        else:
            self._open(seat, "undo")

    def _ask_to_end(self, seat: int, name: str) -> None:
        if name == "finish" and self._rules.finish is None:
            raise Refusal(Code.ILLEGAL_MOVE, "This game cannot be finished early.")
        if name == "finish" and self._finishing:
            raise Refusal(Code.BAD_VOTE, "This is already the last round.")
        if name in self.open:
            self._vote(seat, name, yes=True)
        else:
            self._open(seat, name)

    def _open(self, seat: int, name: str) -> None:
        self.open[name] = Motion(name, True, self._state.public.round, (seat,))
        self._events.append(Proposed(seat, name, True))

    def _vote(self, seat: int, name: str, yes: bool) -> None:
        if (poll := self.open.get(name)) is None:
            raise Refusal(Code.BAD_VOTE, "No vote is open on that.")
        withdraws = seat == poll.ayes[0] and not yes
        self.open[name] = evolve(poll, noes=(seat,)) if withdraws else votes.cast(poll, seat, yes)
        self._events.append(Voted(seat, name, yes))

    def _settle(self, poll: Motion, turn: Turn) -> None:
        """Close the poll if `turn` has decided it, and carry it out."""
        view, name, asker = self._state.public, poll.rule, poll.ayes[0]
        possible = [seat for seat in view.people if seat not in poll.noes]
        asker_moved = turn.move.prompted and turn.seat == asker
        too_late = name == "undo" and (asker_moved or self.undo_status(asker) in _NO_UNDO)
        if too_late or view.round > poll.round + 1:
            closed = VoteClosed(name, "lapsed")
        elif asker in poll.noes or not votes.is_majority(possible, view):
            closed = VoteClosed(name, "rejected")
        elif votes.is_majority(poll.ayes, view):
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
            self._finishing = True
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
        self._events.append(Undone(seat, removed))
        self._mark_last_round()

    def _mark_last_round(self) -> None:
        if self._finishing and self._rules.finish:
            self._state = self._rules.finish(self._state)
