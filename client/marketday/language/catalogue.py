"""The language in use, and its gettext catalogue: all the .po files in the folder of its name."""

from functools import cache
from pathlib import Path

from marketday.language.system import system_locales
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import fold, listed, quoted

LANGUAGES = {"en": "English", "da": "Dansk", "es": "Español"}
"""Each language's own name, by its code."""
_NAMES = {fold(name): code for code, name in LANGUAGES.items()} | {"danish": "da", "spanish": "es"}
_current = "en"


def use(language: str | None) -> None:
    """Speak `language`, or for None the remembered one, or the system's. Raises MarketDayError."""
    global _current
    if language is None:
        from marketday.preferences import Preferences

        wishes = (Preferences.load().language or "", *system_locales())
        _current = next(filter(None, map(_code, wishes)), "en")
    elif code := _code(language):
        _current = code
    else:
        raise MarketDayError(
            f"Market Day does not speak {quoted(language)}: choose {listed(LANGUAGES)}."
        )


def current() -> str:
    return _current


def _(text: str) -> str:
    return _forms(None, text)[0]


def N_(text: str) -> str:  # noqa: N802 - gettext's own name for it
    """Mark a text for the translators, and leave it to a later `_` to translate."""
    return text


def ngettext(one: str, many: str, count: int) -> str:
    forms = _catalogue(_current).get((None, one), (one, many))
    return forms[0 if count == 1 else -1]


def pgettext(context: str, text: str) -> str:
    """Translate a text that means something of its own in `context`."""
    return _forms(context, text)[0]


def _forms(context: str | None, text: str) -> tuple[str, ...]:
    return _catalogue(_current).get((context, text), (text,))


def _code(language: str) -> str | None:
    """Read "da", "da_DK.UTF-8", "es-419", "Danish" or "dansk"."""
    code = language.strip().lower().replace("-", "_").replace(".", "_").partition("_")[0]
    return code if code in LANGUAGES else _NAMES.get(fold(code))


@cache
def _catalogue(language: str) -> dict[tuple[str | None, str], tuple[str, ...]]:
    texts = {}
    for path in sorted(Path(__file__).with_name(language).glob("*.po")):
        from babel.messages.pofile import read_po  # English has no files, and never loads Babel.

        with path.open(encoding="utf-8") as file:
            messages = read_po(file)
        for message in messages:
            key, forms = _as_tuple(message.id)[0], _as_tuple(message.string or "")
            if key and all(forms):
                texts[message.context, key] = forms
    return texts


def _as_tuple(forms: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (forms,) if isinstance(forms, str) else tuple(forms)
