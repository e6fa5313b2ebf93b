"""Choosing a language, and loading its gettext catalogue from the .po files in its folder."""

from collections.abc import Iterable
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from itertools import chain
from pathlib import Path

from marketday_protocol import translation
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import fold, listed, quoted

LANGUAGES = {"en": "English", "da": "Dansk", "es": "Español"}
"""Each language's own name stands under its code."""
_NAMES = {fold(name): code for code, name in LANGUAGES.items()} | {"danish": "da", "spanish": "es"}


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
    spoken = translation.current.get()
    return spoken.code if isinstance(spoken, _PlayersLanguage) else "en"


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

    paths = sorted(Path(__file__).with_name(code).glob("*.po"))
    # The first file's header says which plural forms there are. Babel's own rule may have more.
    catalogue, *others = (read_po(BytesIO(path.read_bytes())) for path in paths)
    for message in chain.from_iterable(others):
        if message.id:
            catalogue.add(message.id, message.string, context=message.context)
    compiled = BytesIO()
    write_mo(compiled, catalogue)
    return GNUTranslations(BytesIO(compiled.getvalue()))
