"""SHIM: this file goes once the screens use `actions.action`, `menu` and `status`."""

from marketday.language import _
from marketday.presenter.table.actions import Action, action, allowed, every
from marketday.presenter.table.state import TableState
from marketday.presenter.table.status import brief_tally as brief_tally
from marketday.presenter.table.status import tally as tally
from marketday_protocol.model import Motion


def open_motions(state: TableState) -> list[Motion]:
    return list(state.open_votes.values())


def how_it_works() -> str:
    return _("More than half of the people decide. The result holds from the next round.")


def answers(state: TableState, motion: Motion) -> tuple[Action, ...]:
    return allowed(action(state, "vote_yes", motion.rule), action(state, "vote_no", motion.rule))


def propose(state: TableState, rule: str, value: bool | str) -> Action:
    return action(state, "propose", (rule, value))


def proposals(state: TableState) -> list[Action]:
    return list(allowed(*every(state, "propose")))


def undo(state: TableState) -> Action:
    return action(state, "undo")


def finish(state: TableState) -> Action:
    return action(state, "finish")


def abandon(state: TableState) -> Action:
    return action(state, "abandon")
