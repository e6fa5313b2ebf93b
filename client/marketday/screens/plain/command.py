"""What a command is, and the arguments that several of them take."""

from collections.abc import Awaitable, Callable, Iterable
from enum import Enum, auto

from attrs import frozen

from marketday.language import _, one_of
from marketday.language.typed import InputError, Phrase, choose
from marketday.presenter.lobby.settings import Setting
from marketday.presenter.table import menu
from marketday.presenter.table.actions import Action
from marketday.presenter.table.state import TableState
from marketday.screens.plain.keywords import FOR_ACTION, NO, YES
from marketday.screens.plain.table import PlainTable
from marketday_protocol.model import Scalar
from marketday_protocol.options import parse_value, spell

Run = Callable[[PlainTable, str], Awaitable[None] | None]
"""Carries out a command with what follows it on the line. Raises MarketDayError."""


class Moment(Enum):
    """When a command makes sense. A script's line waits for a moment that is still to come."""

    ANY = auto()
    LOBBY = auto()
    GAME = auto()
    TURN = auto()
    END = auto()


class Quit(Exception):
    """The player goes, and keeps the seat unless they `give_up`."""

    def __init__(self, give_up: bool) -> None:
        self.give_up = give_up


@frozen
class Command:
    phrase: Phrase
    argument: str
    """How the help shows it. A command without one is only recognised alone on its line."""
    explanation: str
    run: Run
    moment: Moment = Moment.ANY
    listed: bool = True
    """False keeps it out of the help, where it is of no use to this player at this table."""

    def __str__(self) -> str:
        return f"{self.phrase} {self.argument}".rstrip()


def for_action(
    action: Callable[[TableState], Action], state: TableState, moment: Moment
) -> Command:
    """The command for one of the presenter's actions that takes no argument."""

    def run(table: PlainTable, _text: str) -> Awaitable[None] | None:
        now = action(table.state)
        question = f"{now.label}: {_in_lower_case(now.question)}" if now.question else ""
        return table.confirm(
            "" if now.off else question, lambda: table.presenter.perform(action(table.state))
        )

    now = action(state)
    listed = menu.is_of_use(state, now.kind)
    return Command(FOR_ACTION[now.kind], "", _in_lower_case(now.label), run, moment, listed)


def _in_lower_case(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def read_switch(text: str) -> bool:
    """A switch named alone is turned on."""
    if text and not YES.matches(text) and not NO.matches(text):
        raise InputError(_('Follow that with "on" or "off".'))
    return not NO.matches(text)


def read_seat(table: PlainTable, text: str) -> int:
    names = {seat: name for seat, name in enumerate(table.state.names) if name}
    exact = [seat for seat, name in names.items() if name == text]
    seat = exact[0] if exact else choose(text, {seat: [name] for seat, name in names.items()})
    if seat is None:
        raise InputError(
            _("Name one of the players: {names}.").format(names=one_of(names.values()))
        )
    return seat


def read_setting(text: str, among: Iterable[Setting]) -> tuple[Setting, str]:
    """The setting that `text` begins with, by its key or its name, and what follows."""
    by_key = {setting.key: setting for setting in among}
    names = {key: [key, setting.name] for key, setting in by_key.items()}
    words = text.replace("=", " ").replace(":", " ").split()
    for count in range(min(len(words), 6), 0, -1):
        if key := choose(" ".join(words[:count]), names):
            return by_key[key], " ".join(words[count:])
    raise none_of(f'"{setting.name}"' for setting in by_key.values())


def read_value(setting: Setting, text: str) -> Scalar:
    """A value by its spelling or its name. Whether a number will do is the server's to say."""
    if not isinstance(setting.current, bool | str):
        if not text:
            raise InputError(f"{setting.name}: {setting.explanation}")
        return None if NO.matches(text) else parse_value(text)
    switches = {True: YES.spellings, False: NO.spellings}
    names = {
        value: [spell(value), name, *(switches[value] if isinstance(value, bool) else ())]
        for value, name in setting.values.items()
    }
    if (value := choose(text, names)) is None:
        choices = one_of(f'"{name}"' for name in setting.values.values())
        raise InputError(_("{rule} can be {choices}.").format(rule=setting.name, choices=choices))
    return value


def none_of(choices: Iterable[str]) -> InputError:
    return InputError(_("Name one of these: {choices}.").format(choices=one_of(choices)))
