"""SHIM: this file goes once the screens call `actions.action`."""

from marketday.presenter.table.actions import Action, action
from marketday.presenter.table.state import TableState


def stand_in(state: TableState, seat: int) -> Action:
    return action(state, "stand_in", seat)


def nudge(state: TableState, seat: int) -> Action:
    return action(state, "nudge", seat)


def ask_seat(state: TableState, seat: int) -> Action:
    return action(state, "ask_seat", seat)


def answers_to_asker(state: TableState, seat: int, asker: str) -> tuple[Action, Action]:
    return action(state, "let_in", seat), action(state, "turn_down", seat)
