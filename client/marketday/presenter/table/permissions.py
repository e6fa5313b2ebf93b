"""The kinds of action that a player has at a table, and why one cannot be done just now.

These reasons only explain: the server decides, and may still refuse. No other module works out who
may do what, so these three functions can be answered from what a server says instead.
"""

from collections.abc import Iterator
from typing import Any

from marketday.language import _
from marketday.presenter.table.state import TableState
from marketday_protocol.games import GAMES

_FEATURES = {
    "propose": "vote",
    "resume": "pause",
    "auto_off": "auto",
    "forced": "auto",
    "forced_off": "auto",
    "clock": "set_clock",
    "let_in": "ask_seat",
    "turn_down": "ask_seat",
    "change_game": "hold_rematch",
}
"""The feature that a table can switch off, for the kinds of action that are named otherwise."""
_IN_LOBBY = ("start", "configure", "add_bot", "remove")
_VOTING = ("propose", "vote_yes", "vote_no", "withdraw", "undo", "finish", "abandon")
_IN_GAME = ("move", "hint", "pause", "resume", "stand_in", "clock", "adjourn", *_VOTING)
_FOR_HOST = (*_IN_LOBBY, "clock", "let_in", "turn_down", "adjourn", "change_game")
_FOR_WATCHERS = ("ask_seat", "chat")
_IN_COMPANY = ("nudge", "stand_in", "let_in", "turn_down", "adjourn", "withdraw", "chat")


def is_listed(state: TableState, kind: str) -> bool:
    """Return whether the player may come to need this kind of action at this table."""
    if state.seat is None:
        has_it = kind in _FOR_WATCHERS
    else:
        has_it = kind != "ask_seat" and (state.hosting or kind not in _FOR_HOST)
    if kind == "propose" and not GAMES[state.table.game].votable:
        return False
    return has_it and not (state.solo and kind in _IN_COMPANY) and not _switched_off(state, kind)


def why_not(state: TableState, kind: str, subject: Any = None) -> str:
    """Return why the player cannot do this now, or nothing. The kind "move" is any game's move."""
    if kind == "stand_in" and state.hosting and subject in state.idle_seats:
        return _first_reason(_in_general(state, "move")) or _switched_off(state, "cover")
    return _first_reason(_in_general(state, kind)) or _first_reason(
        _in_particular(state, kind, subject)
    )


def why_not_move(state: TableState) -> str:
    """Return why the player cannot answer a prompt now, or nothing."""
    return why_not(state, "move") or _first_reason(_out_of_turn(state))


Checks = Iterator[tuple[object, str]]
"""Each is a condition, and the reason to give if it holds. The first that holds ends the search."""


def _first_reason(checks: Checks) -> str:
    return next((reason for holds, reason in checks if holds), "")


def _in_general(state: TableState, kind: str) -> Checks:
    if kind not in _FOR_WATCHERS:
        yield state.seat is None, _("Only a player at the table can do that.")
    if kind in _IN_LOBBY:
        yield not state.in_lobby, _("The game has already started.")
    if kind in _IN_GAME:
        yield state.view is None, _("The game has not started yet.")
        yield not state.playing, _("The game is over.")
    yield (reason := _switched_off(state, kind)), reason
    yield kind in _FOR_HOST and not state.hosting, _("Only the host can do that.")


def _in_particular(state: TableState, kind: str, subject: Any) -> Checks:
    table, view = state.table, state.view
    match kind:
        case "add_bot":
            yield state.full, _("The table is full.")
        case "remove":
            yield subject == state.seat, _("The host cannot be removed, but can leave.")
        case "hint":
            yield from _out_of_turn(state)
        case "undo":
            yield state.undo == "no_move", _("You have no move to take back.")
            shown = _("Something new has been shown since your last move, so it stands.")
            yield state.undo == "card_shown", shown
        case "pause":
            yield table.paused, _("The game is paused.")
        case "resume":
            yield not table.paused, _("The game is not paused.")
            by_another = table.adjourned and state.me and table.paused_by != state.me.name
            yield by_another, _("Only the host can do that.")
        case "auto" | "auto_off":
            yield state.finished, _("The game is over.")
        case "propose" if view:
            rule, value = subject
            once = _("Each person has one vote, and a house rule is voted on only once.")
            yield any(motion.rule == rule for motion in view.motions), once
            yield getattr(view.options, rule) == value, _("The table already plays that way.")
        case "vote_yes" | "vote_no" if view:
            motion = state.open_votes.get(subject)
            due = motion and state.seat in set(view.people) - {*motion.ayes, *motion.noes}
            yield not due, _("There is nothing for you to vote on.")
        case "withdraw":
            motion = state.open_votes.get(subject)
            own = motion and motion.ayes[0] == state.seat
            yield not own, _("Only whoever asked for a vote can withdraw it.")
        case "finish":
            yield state.last_round, _("This is the last round.")
        case "adjourn":
            yield state.solo or table.adjourned, _("The game is saved already.")
        case "stand_in":
            yield subject not in state.absent_seats, _("That player is not away.")
        case "nudge":
            yield subject not in state.idle_seats, _("The table is not waiting for that player.")
        case "ask_seat":
            yield state.seat is not None, _("You already have a seat.")
            yield table.phase == "over", _("The game is over.")
            who = table.seats[subject]
            held = who and who.kind != "house" and who.connected and not who.stand_in
            yield not who or (held and who.name != state.own_name), _("That player is not away.")
        case "chat":
            empty = subject is not None and not subject.strip()
            yield empty, _("Follow that with what you want to say.")
        case "rematch" | "change_game":
            yield (reason := _switched_off(state, "rematch")), reason
            yield not state.finished, _("The game is not over yet.")


def _out_of_turn(state: TableState) -> Checks:
    yield state.table.paused, _("The game is paused, so that move was not made.")
    yield state.prompt is None, _("It is not your turn.")
    yield state.answered, _("Your last move is still on its way.")


def _switched_off(state: TableState, kind: str) -> str:
    cause = state.table.off.get(_FEATURES.get(kind, kind))
    if cause is None:
        return ""
    return {
        "option": _("This table was set up not to be forgiving."),
        "quick_match": _("That cannot be done in a quick match."),
        "tournament": _("That cannot be done in a tournament."),
        "lesson": _("Follow the lesson for now."),
        "game": _("This game cannot be finished early, but it can be abandoned."),
    }.get(cause, _("That is switched off at this table."))
