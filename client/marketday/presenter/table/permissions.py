"""What the server has said that the player may do, put into words. Nothing is worked out here."""

from typing import Any

from marketday.language import _
from marketday.presenter.table.state import TableState
from marketday_protocol.options import spell
from marketday_protocol.rights import REASONS

_RIGHTS = {
    "move": "play",
    "resume": "pause",
    "auto_off": "auto",
    "forced": "auto",
    "forced_off": "auto",
    "clock": "set_clock",
    "vote_yes": "vote",
    "vote_no": "vote",
    "let_in": "answer_seat",
    "turn_down": "answer_seat",
    "change_game": "hold_rematch",
    "sit": "join",
    "second_table": "gather",
}
"""The server's name for each kind of action that it calls otherwise."""
_LASTING = (
    *("option", "quick_match", "tournament", "lesson", "game", "no_chat"),
    *("no_seat", "has_seat", "not_host"),
)
"""An action that is off for one of these reasons is not worth listing."""


def reason(state: TableState, kind: str, subject: Any = None) -> str:
    """Return the key of the server's reason against an action, or "" if it is allowed."""
    name = _RIGHTS.get(kind, kind)
    target = f"{subject[0]} {spell(subject[1])}" if isinstance(subject, tuple) else subject
    return state.rights.get(name) or state.rights.get(f"{name} {target}", "")


def is_listed(state: TableState, kind: str) -> bool:
    """Return whether the player may come to need this kind of action at this table."""
    return reason(state, kind) not in _LASTING


def why_not(state: TableState, kind: str, subject: Any = None) -> str:
    """Return why the player cannot do this now, or nothing. The kind "move" is any game's move."""
    key = reason(state, kind, subject)
    return key and _(REASONS[key][1] if key in REASONS else "The server said no.")


def why_not_move(state: TableState) -> str:
    """Return why the player cannot answer a prompt now, or nothing."""
    if general := why_not(state, "move"):
        return general
    if state.table.paused:
        return _("The game is paused, so that move was not made.")
    if state.prompt is None:
        return _("It is not your turn.")
    return _("Your last move is still on its way.") if state.answered else ""
