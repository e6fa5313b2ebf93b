"""The rulings at a family's table: undo, finish and abandon, their polls, and new players."""

from collections.abc import Sequence

from attrs import Factory, define, evolve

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
from marketday_server.engine.referee.history import History, Position
from marketday_server.engine.referee.moves import apply
from marketday_server.engine.rules import AnyRules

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


def needs_rulings(move: Move) -> bool:
    is_poll_vote = isinstance(move, Vote) and move.rule in POLLS
    return is_poll_vote or isinstance(move, Undo | Finish | Abandon | ChangePlayer)


class Rulings:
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
        elif not needs_rulings(move):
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
