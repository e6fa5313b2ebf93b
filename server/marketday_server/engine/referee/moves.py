"""Passing a move to the rules that handle it."""

from typing import Any

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import ClockRanOut, Event, GameOver, changed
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
