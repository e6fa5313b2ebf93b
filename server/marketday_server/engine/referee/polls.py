"""The rulings at a family's table: undo, finish and abandon, their polls, and new players."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from attrs import Factory, define, evolve, frozen

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import (
    POLLS,
    Abandon,
    ChangePlayer,
    ClockRanOut,
    Event,
    Finish,
    GameOver,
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
    changed,
)
from marketday_protocol.notices import UndoStatus
from marketday_protocol.record import Turn
from marketday_protocol.result import result_of
from marketday_server.engine import votes
from marketday_server.engine.rules import AnyRules, Outcome, State


def apply(game: AnyRules, state: State[Any, Any], turn: Turn) -> Outcome[Any, Any]:
    """Make a move, which must be legal if it answers a prompt. Raises Refusal."""
    seat, move = turn.seat, turn.move
    if move.prompted or type(move) in game.spec.types:
        state, events = game.play(state, seat, move)
    elif isinstance(move, votes.TableMove):
        public, events = votes.play(game.spec, state.public, seat, move)
        state = State(public, state.hidden)
    else:
        raise Refusal(Code.ILLEGAL_MOVE, "That move is not part of this game.")
    return state, (ClockRanOut(seat), *events) if turn.timed_out else events


def without_forfeited_winners(
    state: State[Any, Any], events: tuple[Event, ...]
) -> Outcome[Any, Any]:
    """Correct the winners of a game that has just ended, as the rules know nothing of forfeits."""
    end = GameOver(result_of(state.public).winners, state.public.result.totals)
    corrected = tuple(end if isinstance(event, GameOver) else event for event in events)
    return State(changed(state.public, result=end), state.hidden), corrected


Position = State[Any, Any]


@frozen
class Undoable:
    """A move that answered a prompt, and after which no card has been shown."""

    turn: Turn
    events: tuple[Event, ...]
    before: Position
    at: int
    """Its place among the moves that stand."""
    simultaneous: bool


class History:
    def __init__(self, game: AnyRules) -> None:
        self._turns: list[Turn] = []
        """The moves that stand: none that was taken back, and none of a poll."""
        self._game = game
        self._undoable: list[Undoable] = []
        self._closed_by_card: set[int] = set()
        """The seats that have moved before the last card was shown."""

    def add(self, before: Position, turn: Turn, events: tuple[Event, ...]) -> None:
        if turn.move.prompted:
            simultaneous = self._game.is_simultaneous(before.public, turn.move)
            self._undoable.append(Undoable(turn, events, before, len(self._turns), simultaneous))
        self._turns.append(turn)
        if any(isinstance(event, self._game.reveals) for event in events):
            self._closed_by_card.update(made.turn.seat for made in self._undoable)
            self._undoable.clear()

    def last_move(self, seat: int) -> Undoable | None:
        """The move that an undo would go back to. Automatic forced moves do not count."""
        own = (made for made in reversed(self._undoable) if made.turn.seat == seat)
        return next((made for made in own if made.turn.by != "forced"), None)

    def moved_before_card(self, seat: int) -> bool:
        return seat in self._closed_by_card

    def is_acted_on(self, move: Undoable) -> bool:
        later = (made for made in self._undoable if made.at > move.at)
        return not move.simultaneous and any(made.turn.seat != move.turn.seat for made in later)

    def take_back(self, move: Undoable) -> tuple[Position, int]:
        """Remove `move` and those that depend on it. Return the position, and how many went."""
        turns = self._turns[move.at :]
        del self._turns[move.at :]
        self._undoable = [made for made in self._undoable if made.at < move.at]
        state, removed = move.before, 0
        for turn in turns:
            if turn.move.prompted and (turn.seat == move.turn.seat or not move.simultaneous):
                removed += 1
                continue
            # A move without a prompt may no longer fit, such as moving a tile that has gone back.
            with suppress(Refusal):
                after, events = apply(self._game, state, turn)
                self.add(state, turn, events)
                state = after
        return state, removed


_NO_UNDO = {
    "no_move": "You have made no move to take back.",
    "card_shown": "A card has been shown since your last move, so it stands.",
}


@define
class Effect:
    """What a move has led to so far."""

    state: Position
    events: list[Event] = Factory(list)
    reopened: Sequence[int] = ()
    """The seats whose open decision, if they had one, an undo has replaced."""


def is_poll_move(move: Move) -> bool:
    is_poll_vote = isinstance(move, Vote) and move.rule in POLLS
    return is_poll_vote or isinstance(move, Undo | Finish | Abandon | ChangePlayer)


class PollKeeper:
    """Plays every move of a game in which these rulings are used."""

    def __init__(self, game: AnyRules) -> None:
        self.history = History(game)
        self.polls: dict[str, Motion] = {}
        """The open ones, by name."""
        self._game = game
        self._finishing = False

    def undo_status(self, state: Position, seat: int) -> UndoStatus:
        people, move = state.public.people, self.history.last_move(seat)
        if seat not in people or state.public.result:
            return "no_move"
        if move is None:
            return "card_shown" if self.history.moved_before_card(seat) else "no_move"
        return "vote" if len(people) > 1 and self.history.is_acted_on(move) else "free"

    def undoing(self) -> Event | None:
        """Return the first event of the move that the open poll on an undo would take back."""
        poll = self.polls.get("undo")
        move = self.history.last_move(poll.ayes[0]) if poll else None
        own = (event for event in (move.events if move else ()) if type(event) is not ClockRanOut)
        return next(own, None)

    def play(self, state: Position, turn: Turn) -> Effect:
        """Make a move, which must be legal if it answers a prompt.

        Raises Refusal, and then nothing has changed.
        """
        effect, seat, move = Effect(state), turn.seat, turn.move
        if isinstance(move, ChangePlayer):
            self._play_standing(effect, Turn(seat, TakeBack(person=True)))
            effect.events[0] = PlayerChanged(seat, move.name)
        elif not is_poll_move(move):
            self._play_standing(effect, turn)
        elif seat not in state.public.people:
            raise Refusal(Code.BAD_VOTE, "Only seats that a person holds have a vote.")
        elif isinstance(move, Vote):
            self._vote(effect, seat, move.rule, move.yes)
        elif isinstance(move, Undo):
            self._ask_to_undo(effect, seat)
        else:
            self._ask_to_end(effect, seat, move.tag.name)
        for name in list(self.polls):
            if effect.state.public.result is None:
                self._settle(effect, self.polls[name], turn)
        if effect.state.public.result:
            self.polls.clear()
        return effect

    def _play_standing(self, effect: Effect, turn: Turn) -> None:
        before = effect.state
        effect.state, events = apply(self._game, before, turn)
        self.history.add(before, turn, events)
        effect.events += events

    def _ask_to_undo(self, effect: Effect, seat: int) -> None:
        status = self.undo_status(effect.state, seat)
        if status in _NO_UNDO:
            raise Refusal(Code.NO_UNDO, _NO_UNDO[status])
        if status == "free":
            if self.polls.pop("undo", None):
                effect.events.append(VoteClosed("undo", "lapsed"))
            self._undo(effect, seat)
        elif "undo" in self.polls:
            raise Refusal(Code.BAD_VOTE, "The table is already voting on an undo.")
        else:
            self._open(effect, seat, "undo")

    def _ask_to_end(self, effect: Effect, seat: int, name: str) -> None:
        if name == "finish" and self._game.finish is None:
            raise Refusal(Code.ILLEGAL_MOVE, "This game cannot be finished early.")
        if name == "finish" and self._finishing:
            raise Refusal(Code.BAD_VOTE, "This is already the last round.")
        if name in self.polls:
            self._vote(effect, seat, name, yes=True)
        else:
            self._open(effect, seat, name)

    def _open(self, effect: Effect, seat: int, name: str) -> None:
        self.polls[name] = Motion(name, True, effect.state.public.round, (seat,))
        effect.events.append(Proposed(seat, name, True))

    def _vote(self, effect: Effect, seat: int, name: str, yes: bool) -> None:
        poll = self.polls.get(name)
        if poll is None:
            raise Refusal(Code.BAD_VOTE, "No vote is open on that.")
        withdraws = seat == poll.ayes[0] and not yes
        self.polls[name] = evolve(poll, noes=(seat,)) if withdraws else votes.cast(poll, seat, yes)
        effect.events.append(Voted(seat, name, yes))

    def _settle(self, effect: Effect, poll: Motion, turn: Turn) -> None:
        """Close the poll if `turn` has decided it, and carry it out."""
        view, name, asker = effect.state.public, poll.rule, poll.ayes[0]
        possible = [seat for seat in view.people if seat not in poll.noes]
        asker_moved = turn.move.prompted and turn.seat == asker
        if view.round > poll.round + 1 or (
            name == "undo" and (asker_moved or self.undo_status(effect.state, asker) in _NO_UNDO)
        ):
            closed = VoteClosed(name, "lapsed")
        elif asker in poll.noes or not votes.is_majority(possible, view):
            closed = VoteClosed(name, "rejected")
        elif votes.is_majority(poll.ayes, view):
            closed = VoteClosed(name, "carried")
        else:
            return
        del self.polls[name]
        effect.events.append(closed)
        if closed.outcome == "carried":
            self._carry_out(effect, name, asker)

    def _carry_out(self, effect: Effect, name: str, asker: int) -> None:
        if name == "undo":
            self._undo(effect, asker)
        elif name == "finish":
            self._finishing = True
            self._mark_last_round(effect)
        else:
            effect.state, events = self._game.abandon(effect.state)
            effect.events += events

    def _undo(self, effect: Effect, seat: int) -> None:
        move = self.history.last_move(seat)
        assert move is not None
        effect.state, count = self.history.take_back(move)
        effect.reopened = (seat,) if move.simultaneous else range(effect.state.public.seats)
        effect.events.append(Undone(seat, count))
        self._mark_last_round(effect)

    def _mark_last_round(self, effect: Effect) -> None:
        if self._finishing and self._game.finish:
            effect.state = self._game.finish(effect.state)
