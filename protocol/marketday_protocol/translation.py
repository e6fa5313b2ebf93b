"""gettext for the current context, so that each task in a process can have its own language.

Text stays English until a client sets `current`. The catalogues are in `marketday/language/`.
"""

from contextvars import ContextVar
from gettext import NullTranslations

_ENGLISH = NullTranslations()
current: ContextVar[NullTranslations] = ContextVar("translations", default=_ENGLISH)


def _(text: str) -> str:
    return current.get().gettext(text)


def ngettext(one: str, many: str, count: int) -> str:
    return current.get().ngettext(one, many, count)


def pgettext(context: str, text: str) -> str:
    return current.get().pgettext(context, text)


def language() -> str:
    """Return the code of the current language."""
    return getattr(current.get(), "code", "en")


def N_(text: str) -> str:  # noqa: N802 - the name that gettext's tools look for
    """Mark a text for the catalogues. Pass it to `_` when it is shown."""
    return text
