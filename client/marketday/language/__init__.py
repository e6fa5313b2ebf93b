"""The player's language: its texts, its numbers and its refusals.

English is the key of every text: write `_("{name} passes.").format(name=name)`. Each task can have
its own language, so nothing is translated at import time; `N_` only marks a text.
"""

import os
import sys
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache, wraps
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Self, TypeVar, cast

from marketday_protocol import translation
from marketday_protocol.errors import Code, MarketDayError, Refusal, ServerRefusal
from marketday_protocol.model import Pack
from marketday_protocol.text import clean, fold, label, listed, quoted
from marketday_protocol.translation import N_, _, ngettext, pgettext

__all__ = [
    "LANGUAGES",
    "N_",
    "Money",
    "_",
    "all_of",
    "best_of",
    "current",
    "error_text",
    "label",
    "money",
    "ngettext",
    "number",
    "one_of",
    "percent",
    "pgettext",
    "refusal_text",
    "switch",
    "use",
    "written",
]

F = TypeVar("F", bound=Callable[..., object])
LANGUAGES = {"en": "English", "da": "Dansk", "es": "Español"}
"""Each language's own name stands under its code."""
_NAMES = {fold(name): code for code, name in LANGUAGES.items()} | {"danish": "da", "spanish": "es"}
_CHECKED_HERE = (
    Code.UNKNOWN_GAME,
    Code.UNKNOWN_BOT,
    Code.BAD_SEATS,
    Code.BAD_OPTION,
    Code.BAD_PACK,
)
"""A client makes these checks too, and its own refusals are in the player's language already."""


class _PlayersLanguage(NullTranslations):
    """One player's language. The player's tasks share it, so `switch` reaches them all."""

    def __init__(self, code: str) -> None:
        super().__init__()
        self.code = code

    def gettext(self, message: str) -> str:
        return _catalogue(self.code).gettext(message)

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        return _catalogue(self.code).ngettext(msgid1, msgid2, n)

    def pgettext(self, context: str, message: str) -> str:
        return _catalogue(self.code).pgettext(context, message)


def use(language: str) -> None:
    """Speak `language` in this task and those that it starts. Raises MarketDayError."""
    if not (code := _code(language)):
        raise MarketDayError(
            f"Market Day does not speak {quoted(language)}: choose {listed(LANGUAGES)}."
        )
    translation.current.set(_PlayersLanguage(code))


def switch(code: str) -> None:
    """Change the language for every task that shares the last `use`."""
    spoken = translation.current.get()
    assert isinstance(spoken, _PlayersLanguage), "use() comes first"
    spoken.code = code


def current() -> str:
    return translation.language()


def pack_text_in(code: str, text: str) -> str:
    """Translate a name from our own packs into the language with this code."""
    return _catalogue(code).pgettext("pack", text)


def best_of(wanted: Iterable[str]) -> str:
    """Return the code of the first of these languages that we speak, or else English."""
    return next(filter(None, map(_code, wanted)), "en")


def _code(language: str) -> str:
    """Read "da", "da_DK.UTF-8", "es-419", "Danish" or "dansk". Empty if we do not speak it."""
    code = language.strip().lower().replace("-", "_").replace(".", "_").partition("_")[0]
    return code if code in LANGUAGES else _NAMES.get(fold(code), "")


@cache
def _catalogue(code: str) -> NullTranslations:
    """Compile a language's .po files on first use, so that no build step or stale .mo is needed."""
    if code == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    folder = Path(__file__).with_name(code)
    paths = [*sorted(folder.glob("*.po")), *folder.parents[1].glob(f"games/*/{code}.po")]
    # The first file's header says which plural forms there are. Babel's own rule may have more.
    catalogue, *others = (read_po(BytesIO(path.read_bytes())) for path in paths)
    for message in chain.from_iterable(others):
        if message.id:
            catalogue.add(message.id, message.string, context=message.context)
    compiled = BytesIO()
    write_mo(compiled, catalogue)
    return GNUTranslations(BytesIO(compiled.getvalue()))


def system_locales() -> list[str]:
    """Return the user's locales, such as "da_DK.UTF-8" or "es-419", the most wanted first."""
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return value.split(":")
    return _from_macos() if sys.platform == "darwin" else _from_windows()


def _from_windows() -> list[str]:
    if sys.platform != "win32":
        return []
    import ctypes
    import locale

    return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]


def _from_macos() -> list[str]:
    import plistlib

    with suppress(OSError, ValueError, KeyError, RuntimeError):
        settings = (Path.home() / "Library/Preferences/.GlobalPreferences.plist").read_bytes()
        return [str(name) for name in plistlib.loads(settings)["AppleLanguages"]]
    return []


def cached(function: F) -> F:
    """Cache a function of a pack and other hashable values, in each language.

    What a move leaves alone is then the same object in every scene, for all who see it alike.
    With the pack's identity in the key, the cache never has to compare two equal packs.
    """

    @lru_cache(maxsize=1024)
    def by_language(_language: str, _identity: int, *arguments: object) -> object:
        return function(*arguments)

    @wraps(function)
    def looked_up(pack: Pack, *arguments: object) -> object:
        return by_language(current(), id(pack), pack, *arguments)

    return cast(F, looked_up)


def number(value: float) -> str:
    if current() == "en":
        return f"{int(value) if value == int(value) else value:,}"
    return _local_number(value, current())


@lru_cache(maxsize=1024)
def _local_number(value: float, language: str) -> str:
    from babel.numbers import format_decimal

    return format_decimal(value, locale=language)


def percent(share: float) -> str:
    """Write a share from 0 to 1 as a whole percentage."""
    return _("{number}%").format(number=round(100 * share))


class Money(int):
    """An amount that knows its currency, so that a screen can write it in full or in short."""

    pack: Pack

    def __new__(cls, pack: Pack, amount: int) -> Self:
        self = super().__new__(cls, amount)
        self.pack = pack
        return self


def written(value: int | str | None) -> str:
    """Return a figure as text, with its currency if it is `Money`."""
    if isinstance(value, Money):
        return money(value.pack, value)
    return number(value) if isinstance(value, int) else value or ""


def money(pack: Pack, amount: int) -> str:
    """Write an amount. Its currency comes after it, except for a sign such as $ in English."""
    return _money(pack, amount)


@cached
def _money(pack: Pack, amount: int) -> str:
    currency = label(pack.currency)
    if current() != "en" or not any(unicodedata.category(c) == "Sc" for c in currency):
        return f"{number(amount)} {currency}".rstrip()
    minus, gap = "-" if amount < 0 else "", " " if len(currency) > 1 else ""
    return f"{minus}{currency}{gap}{number(abs(amount))}"


def all_of(items: Iterable[object]) -> str:
    """Join as "a, b and c". Nothing gives ""."""
    return listed(list(items) or [""], _("and"))


def one_of(items: Iterable[object]) -> str:
    """Join as "a, b or c". Nothing gives ""."""
    return listed(list(items) or [""])


# The server refuses in English, with a code. The other languages go by the code.
_BY_CODE = {
    Code.WRONG_PASSWORD: N_("The password is wrong or missing: ask the host for it."),
    Code.UNKNOWN_TABLE: N_("There is no such table here: check its code."),
    Code.BAD_TOKEN: N_("That seat is no longer yours."),
    Code.TABLE_FULL: N_("The table is full."),
    Code.ALREADY_STARTED: N_("The game has already started."),
    Code.ALREADY_SEATED: N_("You already have a seat."),
    Code.NOT_STARTED: N_("The game has not started yet."),
    Code.NOT_FINISHED: N_("The game is not over yet."),
    Code.NOT_SEATED: N_("Only a player at the table can do that."),
    Code.NOT_HOST: N_("Only the host can do that."),
    Code.NOT_ABSENT: N_("That player is not away."),
    Code.NOT_YOUR_TURN: N_("It is not your turn."),
    Code.STALE_PROMPT: N_("The game has moved on, so that move was not made."),
    Code.ALREADY_MOVED: N_("You have already made your move."),
    Code.TOO_LATE: N_("Your time ran out, so a move was made for you."),
    Code.ILLEGAL_MOVE: N_("You cannot make that move now."),
    Code.BAD_VOTE: N_("Each person has one vote, and a house rule is voted on only once."),
    Code.PAUSED: N_("The game is paused."),
    Code.GAME_OVER: N_("The game is over."),
    Code.REMOVED: N_("The host has removed you from the table."),
    Code.REPLACED: N_("Your seat has been opened in another window."),
    Code.SWITCHED_OFF: N_("That is switched off at this table."),
    Code.NO_UNDO: N_("There is no move that you can take back."),
    Code.DECLINED: N_("The answer was no."),
    Code.NAME_TAKEN: N_("Someone here already has that name."),
    Code.NOT_VOUCHED: N_("Only your earlier device or the host can give you your place back."),
    Code.UNKNOWN_EDITION: N_("That edition is not here. It may have been deleted."),
    Code.NOT_MAKER: N_("Only its makers can change that edition. Ask one for its link."),
    Code.MALFORMED: N_("The server could not read that."),
    Code.HELLO_FIRST: N_("The server could not read that."),
    Code.BAD_REVEAL: N_("The server could not read that."),
    Code.LIMIT: N_("That is too much or too often for the server. Try again later, or with less."),
    Code.UNKNOWN_GAME: N_("There is no such game."),
    Code.UNKNOWN_BOT: N_("There is no such bot."),
    Code.BAD_SEATS: N_("That number of seats does not fit the game, or those who are seated."),
    Code.BAD_OPTION: N_("That setting does not fit the game or its pack."),
    Code.BAD_PACK: N_("That pack cannot be used."),
    Code.DAMAGED: N_("The server cannot read that game."),
    Code.BAD_NAME: N_("That name cannot be used."),
    Code.STALLED: N_("The host cannot save games just now."),
    Code.RULES_FAILED: N_("The rules of this game have a fault. The host's log has the details."),
    Code.OTHER: N_("The server said no."),
}


def refusal_text(code: Code, text: str) -> str:
    """Return a server's refusal as one line in the player's language that is safe to show."""
    return clean(text) if current() == "en" else _(_BY_CODE[code])


def error_text(error: MarketDayError) -> str:
    """Return any error as one line in the player's language that is safe to show."""
    if isinstance(error, Refusal) and (
        isinstance(error, ServerRefusal) or error.code not in _CHECKED_HERE
    ):
        return refusal_text(error.code, error.text)
    return clean(str(error))
