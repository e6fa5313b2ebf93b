"""The player's language: its words, its numbers and its refusals.

English is the key of every text: write `_("{name} passes.").format(name=name)`. The language can
change while the program runs, so nothing is translated at import time; `N_` only marks a text.
"""

from marketday.language.catalogue import (
    LANGUAGES,
    N_,
    _,
    current,
    ngettext,
    pgettext,
    use,
)
from marketday.language.formats import all_of, label, money, number, one_of
from marketday.language.refusals import error_text, refusal_text

__all__ = [
    "LANGUAGES",
    "N_",
    "_",
    "all_of",
    "current",
    "error_text",
    "label",
    "money",
    "ngettext",
    "number",
    "one_of",
    "pgettext",
    "refusal_text",
    "use",
]
