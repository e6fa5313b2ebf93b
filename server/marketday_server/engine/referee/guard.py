"""Keeps a fault in the rules of a game from outside within its own table.

A move is refused if its rules raise, or if it leads to a position that cannot be played on or sent.
So no such position is ever journalled, or reaches the outbox that all tables share.
"""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve

from marketday_protocol import codec
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import OWN_GAMES
from marketday_protocol.games.outside import authors_frames
from marketday_protocol.model import Event, Move, View
from marketday_server.engine.rules import AnyRules, Outcome

log = logging.getLogger(__name__)


def guarded(rules: AnyRules) -> AnyRules:
    """Return rules that log any fault and raise Refusal. Our own games are spared this."""
    if rules.spec in OWN_GAMES:
        return rules
    steps: dict[str, Any] = {
        name: partial(_step, rules, getattr(rules, name)) for name in ("start", "play", "abandon")
    }
    return evolve(rules, **steps)


def _step(
    rules: AnyRules, step: Callable[..., Outcome[Any, Any]], *arguments: object
) -> Outcome[Any, Any]:
    try:
        outcome = step(*arguments)
        _try_out(rules, outcome)
    except Refusal:
        raise
    except (Exception, SystemExit) as error:
        game = rules.spec.name
        log.exception("The rules of %s failed. `marketday check-game` may say more.", game)
        # The exception's own text could give a card away.
        places = [f"{Path(at.filename).name}, line {at.lineno}" for at in authors_frames(error)]
        where = f" ({type(error).__name__} in {places[-1]})" if places else ""
        text = f"The rules of {game} have a fault{where}. The host's log has the details."
        raise Refusal(Code.RULES_FAILED, text) from error
    return outcome


def _try_out(rules: AnyRules, outcome: Outcome[Any, Any]) -> None:
    """Do with a position all that a table will."""
    state, events = outcome
    seats = range(state.public.seats)
    sent: list[tuple[object, type]] = [(event, Event) for event in events]
    sent += [(rules.view(state, seat), View) for seat in (None, *seats)]
    for seat in state.public.to_move:
        if seat not in seats or not (legal := rules.legal(state, seat)):
            raise ValueError(f"Seat {seat} is to move, and has no legal move.")
        sent += [(move, Move) for move in legal]
    for value, family in sent:
        text = codec.to_json(value).encode().decode()  # Not every str can be encoded.
        codec.from_json(text, family, rules.spec.name)
