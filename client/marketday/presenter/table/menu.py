"""The actions that the screens list at a table, and their order.

A screen draws any `Menu` in one way: its title, its text, and its groups with a gap between them.
It leaves out the kinds that open a view which it lacks, such as "record" in a terminal.
Where a function takes `host`, that is the host's state, if the host shares the player's device.
"""

from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from marketday.language import _
from marketday.presenter.forms import Form, LobbySetup, table_form
from marketday.presenter.table import permissions, status
from marketday.presenter.table.actions import Action, action, allowed, every
from marketday.presenter.table.state import TableState


@frozen
class Group:
    """Actions that belong together."""

    actions: tuple[Action, ...]
    text: str = ""
    """The question that they answer, if they answer one."""


@frozen
class Menu:
    title: str
    groups: tuple[Group, ...]
    text: str = ""

    def __iter__(self) -> Iterator[Action]:
        return (each for group in self.groups for each in group.actions)


def opened_by(state: TableState, kind: str, host: TableState | None = None) -> Menu | None:
    """Return the menu that this kind of action opens, or None if it opens none."""
    host, title = host or state, action(state, kind).label if kind in _MENUS else ""
    match kind:
        case "menu":
            return _menu(title, *_main_groups(state, host))
        case "bots":
            return _menu(title, _possible(host, "add_bot"))
        case "autoplay":
            return _menu(title, _listed(state, *_autoplay_kinds(state)))
        case "changes":
            votes = _submenus(state, host, "votes") if _possible(state, "propose") else []
            endings = (*_possible(state, "finish", "abandon"), *_possible(host, "adjourn"))
            return _menu(title, [*votes, *_submenus(state, host, "clocks")], endings)
        case "clocks":
            return _menu(title, _possible(host, "clock"))
        case "votes":
            return _votes_menu(title, state, host)
    return None


_MENUS = ("menu", "bots", "autoplay", "changes", "votes", "clocks")


def results_menu(state: TableState, host: TableState | None = None) -> Menu:
    """Return what there is to do after a game."""
    again = (*_possible(state, "rematch", "sit"), *_possible(host or state, "change_game"))
    looks = () if state.lesson else ("review", "replay", "record")
    views = (action(state, kind) for kind in (*looks, "leave"))
    return _menu("", [action(state, "sheet", 0)], again, views)


def lobby_form(state: TableState, setup: LobbySetup | None = None) -> Form:
    """Return the table's settings. `setup` is `presenter.setup`, which has the latest changes."""
    off = permissions.why_not(state, "configure")
    setup = setup or state.setup
    setup = evolve(setup, pack=setup.pack or state.pack)
    return table_form(setup, status.seat_names(state), state.table.pack, off)


def shortcuts(state: TableState) -> list[Action]:
    """Return the actions that have a key now, the most useful first. A key says why one is off."""
    pause = "resume" if state.table.paused else "pause"
    forced, auto = _autoplay_kinds(state)
    if state.playing:
        kinds = ["votes", "undo", forced, "hint", "chat", "sheet", auto, pause, "log", "menu"]
        kinds.sort(key=lambda kind: kind != "auto_off")
    else:
        kinds = ["chat", "log", "menu"] if state.view else ["chat"]
        kinds[:0] = ["votes"] * any(each.calls for each in status.open_questions(state))
    kinds += ["invite", "leave", "rules"]
    if state.solo:
        useless = ("chat", "invite", "" if _listed(state, "propose") else "votes")
        kinds = [kind for kind in kinds if kind not in useless]
    return [each for kind in kinds for each in every(state, kind) if each.key]


def key_bar(state: TableState) -> list[Action]:
    """Return the shortcuts that are worth room on a key bar just now."""
    forced = state.decision is not None and len(state.decision.moves()) == 1
    worth_showing = {
        "votes": any(question.offers for question in status.open_questions(state)),
        "undo": not state.on_auto,
        "hint": not state.on_auto,
        "sheet": not state.on_auto,
        "forced": (state.game.often_forced or forced) and not state.on_auto,
        "invite": state.in_lobby,
    }
    return [each for each in allowed(*shortcuts(state)) if worth_showing.get(each.kind, True)]


def _main_groups(state: TableState, host: TableState) -> Iterator[Iterable[Action]]:
    yield (
        *_possible(host, "stand_in"),
        *_possible(state, "nudge", "sit", "ask_seat", "second_table"),
    )
    if state.playing:
        # These stay listed when they are off, so that choosing one says why.
        own = _listed(state, "undo", "hint", "resume" if state.table.paused else "pause")
        yield *own, *_submenus(state, host, "autoplay", "changes")
    looks = ("review", "record") if state.record else ()
    views = ("sheet", "log", "rules") if state.view else (*looks, "rules")
    yield [each for kind in views for each in every(state, kind)]
    invite = () if state.solo else ("invite",)
    yield [action(state, kind) for kind in (*invite, "preferences", "leave")]


def _votes_menu(title: str, state: TableState, host: TableState) -> Menu:
    """Return the menu of open questions. A player who owes no answer may propose a change."""
    questions = status.open_questions(state, host)
    asked = [Group(each.offers, each.text) for each in questions]
    if any(each.calls for each in questions):
        return Menu(_("The table asks"), tuple(asked))
    if proposals := _possible(state, "propose"):
        text = _("More than half of the people decide. The result holds from the next round.")
        return Menu(title, (*asked, Group(proposals)), text)
    return Menu(title, tuple(asked), "" if asked else _("There is nothing for you to vote on."))


def _autoplay_kinds(state: TableState) -> tuple[str, str]:
    forced = "forced_off" if state.autoplay == "forced" else "forced"
    return forced, "auto_off" if state.on_auto else "auto"


def _menu(title: str, *groups: Iterable[Action]) -> Menu:
    return Menu(title, tuple([Group(actions) for group in groups if (actions := tuple(group))]))


def _submenus(state: TableState, host: TableState, *kinds: str) -> list[Action]:
    """Return the actions that open these menus, but not for a menu with nothing in it."""
    return [action(state, kind) for kind in kinds if any(opened_by(state, kind, host) or ())]


def _listed(state: TableState, *kinds: str) -> list[Action]:
    kept = (kind for kind in kinds if permissions.is_listed(state, kind))
    return [each for kind in kept for each in every(state, kind)]


def _possible(state: TableState, *kinds: str) -> tuple[Action, ...]:
    return allowed(*_listed(state, *kinds))
