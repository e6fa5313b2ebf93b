"""The keys for the presenter's actions, and the key bar of a game in progress."""

from collections.abc import Sequence

from textual.content import Content

from marketday.language import _
from marketday.presenter.table import actions, votes
from marketday.presenter.table.menu import is_of_use
from marketday.presenter.table.state import TableState
from marketday.presenter.table.status import Status, open_questions
from marketday.screens.tui.widgets.bars import NOTHING, Key, badge, text
from marketday_protocol.model import POLLS

KEYS = {
    "hint": "h",
    "undo": "u",
    "pause": "p",
    "resume": "p",
    "forced": "f",
    "forced_off": "f",
    "auto": "a",
    "auto_off": "a",
    "vote_yes": "v",
    "vote_no": "v",
    "let_in": "v",
    "turn_down": "v",
    "rematch": "Enter",
}
"""By the action's kind. The others are in the menu."""


def with_key(status: Status) -> str:
    """The status, and the key for the likeliest thing to do about it."""
    if not status.offers:
        return status.text
    action = status.offers[0]
    how = _("{action}: press {key}.").format(action=action.label, key=KEYS.get(action.kind, "m"))
    return f"{status.text} {how}"


def question_line(state: TableState) -> tuple[Content, Content]:
    """What the table is being asked and how to answer it, or else a request that is waiting."""
    questions = open_questions(state)
    for question in questions:
        if question.calls:
            how = _("v asks for a seat") if state.seat is None else _("v answers")
            return text(question.text, "bold $gold"), badge(how)
    # A vote on a house rule may stay open for long, and the title bar shows it.
    in_title = {votes.tally(state, m) for m in votes.open_motions(state) if m.rule not in POLLS}
    waiting = (question.text for question in questions if question.text not in in_title)
    return text(next(waiting, ""), "$gold"), NOTHING


def table_keys(
    state: TableState, board: Sequence[Key], side: Sequence[Key], *, my_turn: bool
) -> list[Key]:
    """The most useful first. `board` are the keys for a move, and `side` the board's others."""
    playing = state.playing and state.me is not None
    on_auto = playing and (state.autoplay == "all" or state.covered)
    keys = [Key("a", _("play yourself"))] if on_auto else list(board)
    if not (on_auto or votes.undo(state).off):
        keys.insert(2, Key("u", _("undo")))
    if any(question.offers for question in open_questions(state)):
        keys.insert(0, Key("v", _("answer") if state.me else _("ask for a seat")))
    keys += [] if on_auto else side[:1]
    if playing and not on_auto and state.autoplay == "off" and is_of_use(state, "forced"):
        keys.append(Key("f", _("forced moves")))
    if my_turn and not on_auto and is_of_use(state, "hint"):
        keys.append(Key("h", _("hint")))
    if not state.solo:
        keys.append(Key("c", _("chat")))
    if playing and not on_auto and is_of_use(state, "auto"):
        keys.append(Key("a", _("auto")))
    if not actions.pause(state).off:
        keys.append(Key("p", _("pause")))
    if not actions.resume(state).off:
        keys.append(Key("p", _("resume")))
    return [*keys, *side[1:], Key("l", _("log")), Key("q", _("quit"))]
