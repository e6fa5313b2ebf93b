"""The commands that can be typed besides a move: the presenter's actions, forms and views."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

from attrs import frozen

from marketday.language import N_, _, one_of
from marketday.language.typed import NO, QUIT, YES, InputError, Phrase, choose, read_amount
from marketday.presenter import editions
from marketday.presenter.description import SheetPage, description_of
from marketday.presenter.forms import Cancelled, Setting, changed, preferences_form, typed_path
from marketday.presenter.joining import leaving
from marketday.presenter.scene import Zone
from marketday.presenter.table.actions import KINDS, action
from marketday.presenter.table.menu import lobby_form
from marketday.presenter.table.permissions import is_listed
from marketday.presenter.table.state import TableState
from marketday.screens.plain import telling
from marketday.screens.plain.moves import read_rearrangement
from marketday.screens.plain.table import SUM, PlainTable
from marketday_protocol.analysis import Review
from marketday_protocol.games import GAMES
from marketday_protocol.model import POLLS, Scalar
from marketday_protocol.options import parse_value, spell

T = TypeVar("T")
Run = Callable[[PlainTable, str], Awaitable[None] | None]
"""Carries out a command with what follows it on the line. Raises MarketDayError."""


class Quit(Exception):
    """The player goes, and keeps the seat unless they `give_up`."""

    def __init__(self, give_up: bool) -> None:
        self.give_up = give_up


@frozen
class Command:
    """A command at one table. Its texts are in English, and are translated in the help."""

    phrase: Phrase
    run: Run
    explanation: str
    argument: str = ""
    """The argument's name in the help. A command without one must be alone on its line."""
    when: str = "any"
    """The time for it, as in `Kind.when`."""
    listed: bool = True
    """True if the help lists the command, as it does where this player has a use for it."""


def commands(table: PlainTable) -> Iterator[Command]:
    state = table.state
    listed = {
        "auto_off": state.on_auto,
        "invite": bool(table.presenter.page_link and table.console.has_qr),
        **dict.fromkeys(("rules", "review", "leave"), True),
    }
    for kind, row in KINDS.items():
        if row.typed:
            run = _RUN.get(kind) or partial(_perform, kind)
            explanation, argument = _HELP.get(kind, (row.label, ""))
            of_use = listed.get(kind, is_listed(state, kind))
            yield Command(row.typed, run, explanation, argument, row.when, of_use)
    for page in state.game.pages:
        yield Command(page.typed, partial(_read_page, page), page.title, N_("[NAME]"), "game")
    arranges = bool(state.view and any(zone.rearrange for zone in table.scene.zones))
    yield Command(_BOARD, _tells(_board), N_("the fields of your board"), "", "game", arranges)
    to_field = N_("PIECE to FIELD")
    yield Command(_MOVE, _rearrange, N_("rearrange your board"), to_field, "game", arranges)
    sums = bool(state.table.options.get("sums"))
    yield Command(SUM, PlainTable.answer_sum, N_("answer your sum"), N_("NUMBER"), "any", sums)
    yield from _OWN_COMMANDS


def find_command(table: PlainTable, line: str) -> tuple[Command | None, str]:
    """Return the command whose phrase covers the most of `line`, and what follows the phrase."""
    found = [
        (command, rest)
        for command in commands(table)
        if (rest := command.phrase.rest(line)) is not None and (command.argument or not rest)
    ]
    command, rest = min(found, key=lambda pair: len(pair[1]), default=(None, ""))
    if command and (moves := table.moves).is_named(line):
        # A game may have a command's word for one of its moves, such as "take" or "finish".
        too_late = command.when == "lobby" and not table.state.in_lobby
        if too_late or not command.listed or moves.is_spelling(line):
            return None, ""
    return command, rest


def _help(table: PlainTable, _text: str) -> None:
    state = table.state
    lobby = ("lobby",) if is_listed(state, "start") else ()
    times = ("any", *(("end",) if state.finished else ("game", "turn") if state.view else lobby))
    table.say(table.moves.help())
    for each in sorted(commands(table), key=lambda command: command.when == "any"):
        if each.listed and each.when in times:
            typed = f"{each.phrase} {_(each.argument)}" if each.argument else each.phrase
            table.say(f"{typed}: {telling.lower_first(_(each.explanation))}.")
    table.say(*table.what_now())


# The presenter's actions


def _perform(kind: str, table: PlainTable, text: str) -> Awaitable[None] | None:
    subject = _subject(table.state, kind, text) if KINDS[kind].subjects else None
    now = action(table.state, kind, subject)
    if kind == "start" and not now.off:
        return table.confirm(now.question, partial(table.perform, kind))
    if KINDS[kind].when == "turn" and now.question and not now.off:
        question = f"{now.label}: {telling.lower_first(now.question)}"
        return table.confirm(question, partial(table.perform, kind))
    table.perform(kind, subject)
    return None


def _subject(state: TableState, kind: str, text: str) -> Any:
    """Return whom or what an action is about. Where only one will do, it need not be named."""
    row = KINDS[kind]
    subjects = row.subjects(state) if row.subjects else {}
    possible = [each for each in subjects if not action(state, kind, each).off]
    # A poll holds up the game, so it is the vote that is meant.
    if not text and possible and (len(possible) == 1 or possible[0] in POLLS) and not row.question:
        return possible[0]
    if not subjects:
        raise InputError(_("Nobody has asked for that."))
    names = {each: [name, *_other_names(state, each)] for each, name in subjects.items()}
    return _one_of(text, names)


def _other_names(state: TableState, subject: object) -> list[str]:
    """Return the subject's other names: a house bot's English one, or a vote's house rule."""
    if isinstance(subject, int):
        return [who.name] if (who := state.table.seats[subject]) else []
    rule = state.game.house_rules.get(str(subject))
    return [rule.name if rule else str(subject)]


def _one_of(text: str, names: Mapping[T, list[str]]) -> T:
    exact = [choice for choice in names if names[choice][0] == text]
    if (chosen := exact[0] if exact else choose(text, names)) is None:
        raise _none_of(each[0] for each in names.values())
    return chosen


def _none_of(choices: Iterable[str]) -> InputError:
    return InputError(_("Name one of these: {choices}.").format(choices=one_of(choices)))


def _add_bot(table: PlainTable, text: str) -> None:
    kind = text.removesuffix(" bot") or table.presenter.setup.bot
    table.perform("add_bot", _subject(table.state, "add_bot", kind))


def _remove(table: PlainTable, text: str) -> None:
    bots = [at for at, who in enumerate(table.state.table.seats) if who and who.kind == "house"]
    any_bot = bots and Phrase("bot,a bot").matches(text)
    table.perform("remove", bots[-1] if any_bot else _subject(table.state, "remove", text))


def _clock(table: PlainTable, text: str) -> None:
    if (seconds := 0 if NO.matches(text) else read_amount(text, {})) is None:
        raise InputError(_("The seconds for each decision. 0 is no limit."))
    table.perform("clock", seconds)


def _auto(table: PlainTable, _text: str) -> None:
    table.perform("auto")
    table.say(_("A bot plays for you until you type again."))


def _forced(table: PlainTable, text: str) -> None:
    table.perform("forced" if (on := _is_on(text)) else "forced_off")
    made = _("When you have only one move, it is made for you.")
    table.say(made if on else _("You make every move yourself."))


def _propose(table: PlainTable, text: str) -> None:
    votable = GAMES[table.state.table.game].votable
    if not votable:
        raise InputError(_("There is nothing for you to vote on."))
    rule, named = _setting(text, [each for each in _settings(table) if each.key in votable])
    other = next(value for value in rule.values if value != rule.current)
    table.perform("propose", (rule.key, _value(table, rule, named) if named else other))


async def _quit(table: PlainTable, _text: str, *, give_up: bool = False) -> None:
    """Quit. A host is asked about the server while still seated, so that they can adjourn."""
    if not table.console.scripted:
        try:
            table.stops_server = await leaving.stops_server(table.joiner, table.state)
        except Cancelled:
            table.say(*table.what_now())
            return
        if table.stops_server:
            await leaving.say_good_night(table.joiner, None if give_up else table.presenter)
    raise Quit(give_up)


def _leave(table: PlainTable, text: str) -> Awaitable[None] | None:
    careful = table.state.playing and table.state.me and table.presenter.store.preferences.careful
    question = _("A bot takes your seat for the rest of the game.") if careful else ""
    return table.confirm(question, partial(_quit, table, text, give_up=True))


# The presenter's forms


def _settings(table: PlainTable) -> list[Setting]:
    return list(lobby_form(table.state, table.presenter.setup).settings)


def _set(key: str, table: PlainTable, text: str) -> None:
    """Change the setting with this key, or with no key the one that `text` begins with."""
    setting, rest = _setting(key or text, _settings(table))
    value = _value(table, setting, text if key else rest)
    table.perform("configure", changed(table.presenter.setup, setting.key, value))


async def _load_pack(table: PlainTable, text: str) -> None:
    """Choose an edition by its title, or read a file. With no text, list the editions."""
    services = table.joiner.services
    offers = await editions.at_table(services, table.presenter)
    titles = {number: [each.title, str(number)] for number, each in enumerate(offers, 1)}
    if not text:
        table.say(*(f"{n}. {each.title}. {each.detail}" for n, each in enumerate(offers, 1)))
        raise InputError(_("Follow that with an edition's number or title, or a file's name."))
    if number := choose(text, titles):
        pack = await offers[number - 1].pack()
    else:
        pack = services.load_pack(typed_path(text))
        table.say(_("The pack has been read, and is sound."))
    table.perform("configure", table.presenter.setup.with_pack(pack))


def _setting(text: str, among: Iterable[Setting]) -> tuple[Setting, str]:
    """Return the setting that `text` begins with, by its key or its name, and what follows."""
    by_key = {setting.key: setting for setting in among if setting.key != "pack"}
    names = {key: [key, setting.name] for key, setting in by_key.items()}
    words = text.replace("=", " ").replace(":", " ").split()
    for count in range(min(len(words), 6), 0, -1):
        if key := choose(" ".join(words[:count]), names):
            return by_key[key], " ".join(words[count:])
    raise _none_of(f'"{setting.name}"' for setting in by_key.values())


def _value(table: PlainTable, setting: Setting, text: str) -> Scalar:
    """Read a value by its name or its spelling. Whether seconds will do is the server's to say."""
    if setting.key in ("pace", "clock") and text:
        return None if NO.matches(text) else parse_value(text)
    values = list(setting.values.items())
    names = {at: [name, spell(value)] for at, (value, name) in enumerate(values)}
    for at, (value, _name) in enumerate(values):
        if isinstance(value, bool):
            names[at] += (YES if value else NO).spellings
        elif value is None:
            names[at] += Phrase("anyone,random,drawn,none").spellings + NO.spellings
        elif setting.key == "game":
            names[at] += description_of(str(value)).aliases(str(value))
        elif setting.key == "first" and value == table.state.seat:
            names[at] += Phrase("me").spellings
    if (chosen := choose(text, names)) is None:
        choices = one_of(f'"{name}"' for name in setting.values.values())
        raise InputError(_("{rule} can be {choices}.").format(rule=setting.name, choices=choices))
    return values[chosen][0]


def _tell_settings(table: PlainTable, _text: str) -> None:
    for each in _settings(table):
        if each.key not in ("game", "seats", "pack"):
            choices = _("The choices are {choices}.").format(choices=one_of(each.values.values()))
            table.say(f"{each}. {each.explanation} {choices}")


def _prefer(key: str, table: PlainTable, text: str) -> None:
    table.presenter.store.remember(**{key: _is_on(text)})
    table.say(f"{preferences_form(table.presenter.store.preferences, key).settings[0]}.")


def _is_on(text: str) -> bool:
    """Return whether the text turns a switch on, as no text at all does."""
    if text and not YES.matches(text) and not NO.matches(text):
        raise InputError(_('Follow that with "on" or "off".'))
    return not NO.matches(text)


# What other screens show in a view of their own


def _read_page(page: SheetPage[Any], table: PlainTable, name: str) -> None:
    table.say(*telling.sheet_lines(page.shown(table.presenter.known), name))


def _boards(table: PlainTable) -> list[Zone]:
    if boards := [zone for zone in table.scene.zones if zone.rearrange]:
        return boards
    raise InputError(_("You have no board to arrange."))


def _board(table: PlainTable) -> Iterable[str]:
    return map(telling.places_line, _boards(table))


def _rearrange(table: PlainTable, text: str) -> None:
    table.presenter.play(read_rearrangement(text, _boards(table)))


def _qr(table: PlainTable, _text: str) -> None:
    if not (link := table.presenter.page_link):
        raise InputError(_("Phones cannot join this table."))
    table.console.draw_qr(link)
    table.say(_("Phones open {link}").format(link=link))


async def _review(table: PlainTable, _text: str) -> None:
    if not (record := table.state.record):
        raise InputError(_("The game is not over yet."))
    table.say(_("Reviewing the game…"))
    services = table.joiner.services
    async for step in services.review(record):
        if isinstance(step, Review):
            table.say(*telling.review_lines(step, services.replay(record), table.state.seat))


def _tells(lines: Callable[[PlainTable], Iterable[str]]) -> Run:
    return lambda table, _text: table.say(*lines(table))


_RUN: dict[str, Run] = {
    "configure": partial(_set, ""),
    "add_bot": _add_bot,
    "remove": _remove,
    "forced": _forced,
    "auto": _auto,
    "auto_off": _tells(PlainTable.what_now),  # Any line has ended it already.
    "clock": _clock,
    "propose": _propose,
    "chat": lambda table, text: table.perform("chat", text),
    "rules": _tells(lambda table: telling.rules_lines(table.pack, table.state.setup.options)),
    "invite": _qr,
    "review": _review,
    "leave": _leave,
}
"""The function that runs each kind of action that takes more than `_perform`."""

_NAME, _SWITCH = N_("NAME"), N_("on/off")
_HELP = {
    "configure": (N_("change one of the settings"), N_("RULE VALUE")),
    "add_bot": (N_("seat a house bot"), N_("[KIND]")),
    "remove": (N_("free a player's or a bot's seat"), _NAME),
    "forced": (KINDS["forced"].label, _SWITCH),
    "clock": (N_("set the seconds for a decision"), N_("NUMBER")),
    "propose": (N_("put a house rule to the vote"), N_("RULE")),
    "vote_yes": (N_("answer an open vote"), N_("[RULE]")),
    "vote_no": (N_("answer an open vote"), N_("[RULE]")),
    "withdraw": (KINDS["withdraw"].label, N_("[RULE]")),
    "chat": (N_("talk to the table"), N_("TEXT")),
    "nudge": (N_("remind a player to move"), _NAME),
    "stand_in": (N_("let a bot play for someone who is away or idle"), _NAME),
    "ask_seat": (N_("ask the host for that seat"), _NAME),
    "let_in": (N_("give a seat to whoever asks"), _NAME),
    "turn_down": (N_("refuse a seat to whoever asks"), _NAME),
    "rules": (N_("the rules of the game"), ""),
    "invite": (N_("show the QR code that phones scan to join"), ""),
    "review": (N_("what each player could have done better"), ""),
    "leave": (N_("give up your seat for good"), ""),
}
"""The help's explanation and argument, for the kinds of action whose label will not do."""

_BOARD, _MOVE = Phrase("board,shop"), Phrase("move,rearrange")
_OWN_COMMANDS = (
    Command(Phrase("game"), partial(_set, "game"), N_("change the game"), _NAME, "lobby"),
    Command(Phrase("seats"), partial(_set, "seats"), N_("change the seats"), N_("NUMBER"), "lobby"),
    Command(Phrase("first"), partial(_set, "first"), N_("say who starts"), _NAME, "lobby"),
    Command(
        Phrase("pack,edition"), _load_pack, N_("choose an edition or a file"), N_("NAME"), "lobby"
    ),
    Command(Phrase("look,l,status"), _tells(PlainTable.look), N_("how things stand")),
    Command(Phrase("who,players"), _tells(PlainTable.company), N_("who is at the table")),
    Command(Phrase("settings,options,house rules"), _tell_settings, N_("the house rules")),
    Command(Phrase("bell"), partial(_prefer, "bell"), N_("ring when it is your turn"), _SWITCH),
    Command(
        Phrase("careful,questions"),
        partial(_prefer, "careful"),
        N_("ask before a likely slip"),
        _SWITCH,
    ),
    Command(Phrase("help,h,?"), _help, N_("this list")),
    Command(QUIT, _quit, N_("go, and keep your seat in a running game")),
)
