"""Everything that a player can do at a table besides the game's moves, in one table: `KINDS`.

A screen draws any `Action` in one way, from its label, detail, icon, key or typed phrase. It gets
them from a `menu`, from a status's offers, or from `action` and `every`. When one is chosen:

1. If it is `off`, show that reason.
2. If it has a `question`, ask `confirmation(action.label, action.question)`.
3. If it `sends` something, call `presenter.perform(action)`.
4. If not, it opens something: the menu that `menu.opened_by` returns, or else the screen's own
   view for that `kind`.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal

from attrs import frozen

from marketday.language import N_, _, all_of, current, ngettext
from marketday.language.typed import Phrase
from marketday.presenter.forms import seconds_on_offer
from marketday.presenter.names import bot_levels
from marketday.presenter.table import permissions
from marketday.presenter.table.state import TableState
from marketday_protocol import model, requests
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES
from marketday_protocol.model import POLLS, Move, changed
from marketday_protocol.requests import Request
from marketday_protocol.room import Gather, Vouch, VouchRequest


class NotAllowed(MarketDayError):
    """The player may not do that now. The text says why."""


@frozen(slots=False)
class Action:
    """One thing that a player can do, in the player's language."""

    kind: str
    label: str
    sends: Request | Move | None = None
    """The request or move. An action that only opens something has none."""
    off: str = ""
    """The reason why the action cannot be done now. It is empty if it can."""
    target: str = ""
    """Whom or what it is about, where there can be several of its kind. It follows `typed`."""
    detail: str = ""
    question: str = ""
    """The question to ask before doing the action, if any."""
    icon: str = "next"
    key: str = ""
    """The terminal's key for it."""
    brief: str = ""
    """The label in a word or two, for a key bar."""
    typed: Phrase | None = None
    seat: int | None = None
    """The seat whose action this is, on a device that several share."""

    @property
    def id(self) -> str:
        return f"{self.kind} {self.target}".rstrip()


Subjects = Callable[[TableState], dict[Any, str]]
"""Returns all that one kind of action can be about, each with its name."""


@frozen
class Kind:
    """A row of `KINDS`. Its texts are in English, and {name} in them is the subject's name."""

    label: str
    icon: str
    typed: Phrase | None = None
    when: Literal["any", "lobby", "game", "turn", "end"] = "any"
    """The time for it. A script's line waits for a time that is still to come."""
    key: str = ""
    brief: str = ""
    subjects: Subjects | None = None
    detail: str = ""
    question: str = ""


def _players(state: TableState) -> dict[int, str]:
    return {seat: name for seat, name in enumerate(state.names) if name}


def _seats_to_ask_for(state: TableState) -> dict[int, str]:
    """Return the seats to ask for, the bots' first."""
    bots = [seat for seat, who in enumerate(state.table.seats) if who and who.kind == "house"]
    return dict(sorted(_players(state).items(), key=lambda each: each[0] not in bots))


def _askers(state: TableState) -> dict[int | VouchRequest, str]:
    """Return those who want to be let in: on a new device, or in the seat with this number."""
    seats = enumerate(state.table.seats)
    askers: dict[int | VouchRequest, str] = {each: each.name for each in state.vouch_requests}
    return askers | {at: who.asked_by for at, who in seats if who and who.asked_by}


def _bots(_state: TableState) -> dict[str, str]:
    levels = bot_levels()
    return {bot: levels[bot][0] for bot in (requests.AddBot().bot, *levels)}  # The usual is first.


def _clocks(state: TableState) -> dict[Any, str]:
    return seconds_on_offer("clock", state.table.options.get("clock"))


def _rule_changes(state: TableState) -> dict[tuple[str, Any], str]:
    spec = GAMES[state.table.game]
    changes = ((rule, value) for rule in spec.votable for value in spec.house_rules[rule])
    return {change: state.game.setting(*change) for change in changes}


def _votes(state: TableState) -> dict[str, str]:
    return {rule: rule for rule in state.open_votes}


def _sheets(state: TableState) -> dict[int, str]:
    return {at: page.title for at, page in enumerate(state.game.pages)}


KINDS = {
    # Before a game
    "start": Kind(N_("Start the game"), "play", Phrase("start,begin"), "lobby"),
    "configure": Kind(N_("Settings"), "settings", Phrase("set,option"), "lobby"),
    "add_bot": Kind("{name}", "plus", Phrase("add bot,add a bot,add,bot"), "lobby", subjects=_bots),
    "remove": Kind(
        N_("Remove {name}"),
        "close",
        Phrase("remove,kick"),
        "lobby",
        subjects=_players,
        question=N_("{name} will have to join again."),
    ),
    # The player's own moves
    "hint": Kind(N_("Get a hint"), "hint", Phrase("hint"), "turn", "h", N_("hint")),
    "undo": Kind(
        N_("Take back my move"), "undo", Phrase("undo,take back,oops"), "turn", "u", N_("undo")
    ),
    "forced": Kind(
        N_("Make my forced moves for me"),
        "next",
        Phrase("forced,auto forced"),
        key="f",
        brief=N_("forced moves"),
    ),
    "forced_off": Kind(N_("Let me make my forced moves"), "play", key="f", brief=N_("forced off")),
    "auto": Kind(
        N_("Let a bot play for me"),
        "next",
        Phrase("auto,auto on,autoplay"),
        key="a",
        brief=N_("auto"),
        question=N_("A bot will make all your moves, until you take over again."),
    ),
    "auto_off": Kind(
        N_("Play for myself"),
        "play",
        Phrase("auto off,stop,manual"),
        key="a",
        brief=N_("play yourself"),
    ),
    # The whole table
    "pause": Kind(N_("Pause the game"), "pause", Phrase("pause"), "game", "p", N_("pause")),
    "resume": Kind(N_("Play on"), "play", Phrase("resume,continue"), "game", "p", N_("resume")),
    "clock": Kind(N_("Clock: {name}"), "clock", Phrase("clock"), "game", subjects=_clocks),
    "propose": Kind(
        N_("Propose “{name}”"), "vote", Phrase("propose"), "game", subjects=_rule_changes
    ),
    "vote_yes": Kind(N_("Change it"), "check", Phrase("vote yes"), "game", subjects=_votes),
    "vote_no": Kind(N_("Keep it"), "close", Phrase("vote no"), "game", subjects=_votes),
    "withdraw": Kind(
        N_("Withdraw my request"), "undo", Phrase("withdraw"), "game", subjects=_votes
    ),
    "finish": Kind(
        N_("Finish after this round"),
        "flag",
        Phrase("finish,last round"),
        "turn",
        question=N_("Whoever leads when this round ends wins, unless someone wins outright first."),
    ),
    "abandon": Kind(
        N_("Abandon the game"),
        "close",
        Phrase("abandon"),
        "turn",
        question=N_("The game ends at once, and nobody wins."),
    ),
    "adjourn": Kind(
        N_("Close for the night"),
        "moon",
        Phrase("goodnight,good night,adjourn"),
        "game",
        detail=N_("The game is saved, and waits until someone plays on."),
    ),
    "chat": Kind(N_("Chat"), "chat", Phrase("say,chat"), key="c", brief=N_("chat")),
    # Other people's seats
    "nudge": Kind(N_("Nudge {name}"), "bell", Phrase("nudge,poke"), "game", subjects=_players),
    "stand_in": Kind(
        N_("Let a bot play for {name}"),
        "next",
        Phrase("replace,stand in"),
        "game",
        subjects=_players,
    ),
    "sit": Kind(N_("Sit down"), "plus", Phrase("sit,sit down"), brief=N_("Sit down")),
    "second_table": Kind(N_("Go to a second table"), "swap", Phrase("second table")),
    "ask_seat": Kind(
        N_("Ask for {name}'s seat"),
        "swap",
        Phrase("take,take seat"),
        "game",
        subjects=_seats_to_ask_for,
    ),
    "let_in": Kind(N_("Let {name} have it"), "check", Phrase("let in,allow"), subjects=_askers),
    "turn_down": Kind(N_("No"), "close", Phrase("turn down,refuse"), subjects=_askers),
    # After a game
    "rematch": Kind(
        N_("Play again"), "again", Phrase("rematch,again,play again"), "end", brief=N_("Rematch")
    ),
    "change_game": Kind(
        N_("Play something else"),
        "swap",
        Phrase("new game,something else"),
        "end",
        brief=N_("Other game"),
    ),
    # These open a menu.
    "menu": Kind(N_("Menu"), "menu", key="m", brief=N_("menu")),
    "bots": Kind(N_("Seat a bot"), "plus"),
    "autoplay": Kind(N_("Automatic moves"), "next"),
    "changes": Kind(N_("Change or end the game"), "flag"),
    "votes": Kind(N_("Vote on a house rule"), "vote", key="v", brief=N_("vote")),
    "clocks": Kind(N_("Change the clock"), "clock"),
    # These open a view of the screen's own.
    "sheet": Kind("{name}", "sheet", when="game", subjects=_sheets),
    "log": Kind(N_("Log"), "log", key="l", brief=N_("log")),
    "rules": Kind(N_("Rules"), "help", Phrase("rules"), key="?", brief=N_("help")),
    "invite": Kind(N_("Invite"), "tv", Phrase("qr,qr code"), key="i", brief=N_("QR code")),
    "preferences": Kind(N_("Settings"), "settings"),
    "review": Kind(N_("Review"), "chart", Phrase("review"), "end"),
    "replay": Kind(N_("Replay"), "eye", when="end"),
    "record": Kind(N_("Save the record"), "download", when="end"),
    "leave": Kind(N_("Leave the table"), "leave", Phrase("leave"), key="q", brief=N_("leave")),
}


def action(state: TableState, kind: str, subject: Any = None) -> Action:
    """Return the player's action of one of the `KINDS`, whether or not it can be done now.

    The subject is one of the kind's `subjects`, any seconds for "clock", a `LobbySetup` for
    "configure", or the text for "chat". Without a text, "chat" opens the screen's field for one.
    """
    row = KINDS[kind]
    name = row.subjects(state).get(subject, str(subject)) if row.subjects else ""
    sends = _request(state, kind, subject)
    right = "cover" if isinstance(sends, requests.StandInForIdle) else kind
    is_table_matter = kind == "chat" or (sends and not isinstance(sends, Vouch))
    off = permissions.why_not(state, right, subject) if is_table_matter else ""
    own = {"sends": sends, "off": off, "seat": state.seat} | _differences(state, kind, subject)
    return changed(_usual(kind, name, current()), **own)


@lru_cache(maxsize=1024)
def _usual(kind: str, name: str, _language: str) -> Action:
    row = KINDS[kind]
    label, detail, question, brief = (
        text and _(text).format(name=name)
        for text in (row.label, row.detail, row.question, row.brief)
    )
    return Action(
        kind, label, None, "", name, detail, question, row.icon, row.key, brief, row.typed
    )


def every(state: TableState, kind: str) -> list[Action]:
    """Return an action for each subject of this kind, or the only one if it has no subjects."""
    subjects = KINDS[kind].subjects
    return [action(state, kind, subject) for subject in (subjects(state) if subjects else [None])]


def find(state: TableState, id: str) -> Action | None:
    """Return the action with this id as things stand now, or None if it is gone."""
    kind = id.partition(" ")[0]
    offered = every(state, kind) if kind in KINDS else []
    return next((each for each in offered if each.id == id), None)


def allowed(*actions: Action) -> tuple[Action, ...]:
    """Return the actions that can be done now."""
    return tuple([each for each in actions if not each.off])


def _request(state: TableState, kind: str, subject: Any) -> Request | Move | None:
    player = requests.Player(state.own_name, person=True)
    match kind:
        case "configure":
            return (subject or state.setup).request()
        case "add_bot":
            return requests.AddBot(subject)
        case "remove":
            return requests.Remove(subject)
        case "auto_off":
            return requests.Auto(state.autoplay_after)
        case "clock":
            return requests.SetClock(subject)
        case "propose":
            return model.Propose(*subject)
        case "vote_yes" | "vote_no" | "withdraw":
            return model.Vote(subject, kind == "vote_yes")
        case "chat" if subject is not None:
            return requests.Chat(subject)
        case "nudge":
            return requests.Nudge(subject)
        case "stand_in":
            is_here = subject not in state.absent_seats and permissions.is_listed(state, "cover")
            return requests.StandInForIdle(subject) if is_here else requests.StandIn(subject)
        case "ask_seat":
            return requests.AskSeat(player, state.table.table, subject)
        case "sit":
            return requests.Join(player, state.table.table)
        case "second_table":
            return Gather(player, state.table.game, pack=state.pack, needs_seat=True)
        case "let_in" | "turn_down" if isinstance(subject, VouchRequest):
            return Vouch(subject.id, kind == "let_in")
        case "let_in" | "turn_down":
            return requests.AnswerSeat(subject, _askers(state)[subject], kind == "let_in")
        case "rematch":
            return requests.Rematch(player)
    return _FIXED_REQUESTS.get(kind)


_FIXED_REQUESTS: dict[str, Request | Move] = {
    "start": requests.Start(),
    "hint": requests.Hint(),
    "undo": model.Undo(),
    "forced": requests.Auto("forced"),
    "forced_off": requests.Auto("off"),
    "auto": requests.Auto("all"),
    "pause": requests.Pause(True),
    "resume": requests.Pause(False),
    "finish": model.Finish(),
    "abandon": model.Abandon(),
    "adjourn": requests.Adjourn(),
    "change_game": requests.HoldRematch(),
}


def _differences(state: TableState, kind: str, subject: Any) -> dict[str, Any]:
    """Return the fields in which this one action differs from its row of `KINDS`."""
    match kind:
        case "add_bot":
            return {"target": subject, "detail": bot_levels().get(subject, ("", ""))[1]}
        case "remove" if (who := state.table.seats[subject]) and who.kind == "house":
            return {"question": ""}
        case "clock":
            return {"target": f"{subject:g}"}
        case "propose":
            return {"target": "{} {}".format(*subject), "detail": state.game.meaning(*subject)}
        case "vote_yes" | "vote_no" if subject in POLLS:
            return {"label": _("Agree") if kind == "vote_yes" else _("No")}
        case "undo" | "finish" | "abandon" if state.view and len(state.view.people) > 1:
            asks = kind != "undo" or state.undo == "vote"
            return {"detail": _("The others are asked.") if asks else ""}
        case "stand_in" if subject not in state.absent_seats:
            return {"detail": _("Until {name} does something.").format(name=state.names[subject])}
        case "let_in" if isinstance(subject, VouchRequest):
            return {"label": _("Yes, that is {name}").format(name=subject.name)}
        case "start" if names := state.table.not_ready:
            text = ngettext("{names} is not ready yet.", "{names} are not ready yet.", len(names))
            return {"question": text.format(names=all_of(names))}
        case "bots":
            return {"off": permissions.why_not(state, "add_bot")}
        case "votes" if state.vouch_requests or not state.playing:
            return {"brief": _("answer")}
        case "votes" if state.seat is None:
            return {"brief": _("choices")}
        case "sheet":
            page = state.game.pages[subject]
            words = {"typed": page.typed, "brief": page.title.lower(), "target": str(subject)}
            return {"key": page.key, "icon": page.icon, **words}
    return {}
