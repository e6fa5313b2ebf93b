"""The moves that stand, and taking some of them back."""

from contextlib import suppress
from typing import Any

from attrs import frozen

from marketday_protocol.errors import Refusal
from marketday_protocol.model import Event
from marketday_protocol.record import Turn
from marketday_server.engine.referee.moves import apply
from marketday_server.engine.rules import AnyRules, State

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
