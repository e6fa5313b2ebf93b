"""The one interface through which tables, the journal and the arena know a game."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any, Generic, TypeVar

from attrs import frozen

from marketday_protocol.deal import Terms
from marketday_protocol.model import Event, GameSpec, Move, View, changed

V = TypeVar("V", bound=View)
H = TypeVar("H")


@frozen
class State(Generic[V, H]):
    """A position: what lies open on the table, and what does not."""

    public: V
    """A spectator's view. No other part of a state is ever encoded."""
    hidden: H


Outcome = tuple[State[V, H], tuple[Event, ...]]


@frozen
class Game(Generic[V, H]):
    """A game's rules, as pure functions."""

    spec: GameSpec
    version: int
    """Records and journals name it. Raise it when the rules change, and add to `earlier`."""
    start: Callable[[bytes, Terms], Outcome[V, H]]
    legal: Callable[[State[V, H], int], tuple[Move, ...]]
    """The choices of a seat in `to_move`. Other seats' moves never change them."""
    play: Callable[[State[V, H], int, Move], Outcome[V, H]]
    """Make a legal move, or one that needs no prompt, which may raise Refusal."""
    secrets: Callable[[State[V, H], int], Mapping[str, Any]]
    """The fields of a seat's view that only it knows. They change only when `hidden` does."""
    imagine: Callable[[V, Sequence[Event], Random], State[V, H]]
    """Draw a position that agrees with all that a seat has seen."""
    card_events: tuple[type[Event], ...]
    """The events that show a card. No undo crosses one."""
    is_simultaneous: Callable[[V, Move], bool]
    """Whether all seats make this move at once, so that the others' moves do not act on it."""
    abandon: Callable[[State[V, H]], Outcome[V, H]]
    """End the game now, with no winner."""
    finish: Callable[[State[V, H]], State[V, H]] | None = None
    """Make this round the last, in a game that allows it."""
    earlier: "tuple[Game[V, H], ...]" = ()
    """The rules of every earlier released version, by which stored games still replay."""

    def view(self, state: State[V, H], seat: int | None) -> V:
        """What `seat` may know: what is public, and its own secrets."""
        if seat is None:
            return state.public
        return changed(state.public, seat=seat, **self.secrets(state, seat))


def replaced(items: tuple[Any, ...], index: int, item: object) -> tuple[Any, ...]:
    copy = list(items)
    copy[index] = item
    return tuple(copy)


@lru_cache(maxsize=256)
def clockwise(seat: int, seats: int) -> tuple[int, ...]:
    """Every seat, beginning with `seat`."""
    return (*range(seat % seats, seats), *range(seat % seats))
