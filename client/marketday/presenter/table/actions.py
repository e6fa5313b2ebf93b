"""What a player may do at a table besides the game's moves, and why not if not.

These reasons only explain. The server decides, and may still refuse.
"""

from attrs import frozen

from marketday.language import _
from marketday.presenter.lobby.settings import bot_levels, seconds_on_offer
from marketday.presenter.lobby.setup import LobbySetup
from marketday.presenter.table.state import TableState
from marketday_protocol import requests
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Move
from marketday_protocol.requests import Request


class NotAllowed(MarketDayError):
    """The player may not do that now. The text says why."""


@frozen
class Action:
    kind: str
    """Screens choose a key, a word or a picture by it."""
    label: str
    sends: Request | Move
    off: str = ""
    """Why it cannot be done now. Empty if it can."""
    target: str = ""
    """Whom or what it is about, where there can be several of its kind."""
    detail: str = ""
    question: str = ""
    """What to ask before doing it, if anything."""

    @property
    def id(self) -> str:
        return f"{self.kind} {self.target}".rstrip()


# Why not. Each gives a sentence, or nothing if all is well.


def unless_seated(state: TableState) -> str:
    return _("Only a player at the table can do that.") if state.seat is None else ""


def unless_started(state: TableState) -> str:
    return _("The game has not started yet.") if state.view is None else ""


def unless_playing(state: TableState) -> str:
    over = _("The game is over.") if state.view and state.view.result else ""
    return unless_seated(state) or unless_started(state) or over


def unless_my_turn(state: TableState) -> str:
    if reason := unless_playing(state):
        return reason
    if state.table.paused:
        return _("The game is paused, so that move was not made.")
    if state.prompt is None:
        return _("It is not your turn.")
    return _("Your last move is still on its way.") if state.answered else ""


def unless_switched_on(state: TableState, feature: str) -> str:
    return {
        "": "",
        "option": _("This table was set up not to be forgiving."),
        "quick_match": _("That cannot be done in a quick match."),
        "tournament": _("That cannot be done in a tournament."),
        "lesson": _("Follow the lesson for now."),
        "game": _("This game cannot be finished early, but it can be abandoned."),
    }.get(state.table.off.get(feature, ""), _("That is switched off at this table."))


def unless_host(state: TableState) -> str:
    return "" if state.hosting else _("Only the host can do that.")


def unless_setting_up(state: TableState) -> str:
    return unless_host(state) if state.in_lobby else _("The game has already started.")


# Before the game


def start(state: TableState) -> Action:
    return Action("start", _("Start the game"), requests.Start(), unless_setting_up(state))


def configure(state: TableState, setup: LobbySetup) -> Action:
    off = unless_setting_up(state) or unless_switched_on(state, "configure")
    return Action("configure", _("Settings"), setup.request(), off)


def add_bot(state: TableState, bot: str = requests.AddBot().bot) -> Action:
    name, feel = bot_levels().get(bot, (bot, ""))
    off = unless_setting_up(state) or (_("The table is full.") if state.full else "")
    return Action("add_bot", name, requests.AddBot(bot), off, bot, feel)


def remove(state: TableState, seat: int) -> Action:
    name, occupant = state.names[seat], state.table.seats[seat]
    own = _("The host cannot be removed, but can leave.") if seat == state.seat else ""
    is_bot = occupant is not None and occupant.kind == "house"
    return Action(
        "remove",
        _("Remove {name}").format(name=name),
        requests.Remove(seat),
        unless_setting_up(state) or own,
        name,
        question="" if is_bot else _("{name} will have to join again.").format(name=name),
    )


# During it


def hint(state: TableState) -> Action:
    off = unless_switched_on(state, "hint") or unless_my_turn(state)
    return Action("hint", _("Get a hint"), requests.Hint(), off)


def pause(state: TableState) -> Action:
    already = _("The game is paused.") if state.table.paused else ""
    off = unless_playing(state) or unless_switched_on(state, "pause") or already
    return Action("pause", _("Pause the game"), requests.Pause(True), off)


def resume(state: TableState) -> Action:
    table = state.table
    off = unless_playing(state) or unless_switched_on(state, "pause")
    if not table.paused:
        off = off or _("The game is not paused.")
    elif table.adjourned and state.me and table.paused_by != state.me.name:
        off = off or _("Only the host can do that.")
    return Action("resume", _("Play on"), requests.Pause(False), off)


def auto(state: TableState, on: bool) -> Action:
    over = _("The game is over.") if state.finished else ""
    off = unless_seated(state) or unless_switched_on(state, "auto") or over
    if not on:
        return Action("auto_off", _("Play for myself"), requests.Auto(state.autoplay_after), off)
    question = _("A bot will make all your moves, and may spend your money.")
    label = _("Let a bot play for me")
    return Action("auto", label, requests.Auto("all"), off, question=question)


def forced(state: TableState, on: bool) -> Action:
    off = unless_seated(state) or unless_switched_on(state, "auto")
    if on:
        label = _("Make my forced moves for me")
        return Action("forced", label, requests.Auto("forced"), off)
    label = _("Let me make my forced moves")
    return Action("forced_off", label, requests.Auto("off"), off)


def set_clock(state: TableState, seconds: float) -> Action:
    off = unless_playing(state) or unless_host(state) or unless_switched_on(state, "set_clock")
    name = seconds_on_offer("clock", seconds)[seconds]
    return Action("clock", f"{_('Clock')}: {name}", requests.SetClock(seconds), off, f"{seconds:g}")


def clock_choices(state: TableState) -> list[Action]:
    """Empty unless the player may change the clock."""
    offered = seconds_on_offer("clock", state.table.options.get("clock"))
    every = (set_clock(state, seconds) for seconds in offered if isinstance(seconds, int | float))
    return [action for action in every if not action.off]


def adjourn(state: TableState) -> Action:
    off = unless_playing(state) or unless_host(state) or unless_switched_on(state, "adjourn")
    if state.solo or state.table.adjourned:
        off = off or _("The game is saved already.")
    detail = _("The game is saved, and waits until you are back.")
    return Action("adjourn", _("Close for the night"), requests.Adjourn(), off, detail=detail)


def chat(text: str) -> Action:
    off = "" if text.strip() else _("Follow that with what you want to say.")
    return Action("chat", _("Chat"), requests.Chat(text), off)


# After it


def rematch(state: TableState) -> Action:
    too_soon = "" if state.finished else _("The game is not over yet.")
    off = unless_seated(state) or unless_switched_on(state, "rematch") or too_soon
    player = requests.Player(state.me.name if state.me else "", person=True)
    return Action("rematch", _("Play again"), requests.Rematch(player), off)


def rematch_with_changes(state: TableState) -> Action:
    off = rematch(state).off or unless_host(state) or unless_switched_on(state, "hold_rematch")
    return Action("change_game", _("Play something else"), requests.HoldRematch(), off)
