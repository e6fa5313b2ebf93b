"""The player's language: its texts, its numbers and its refusals.

English is the key of every text: write `_("{name} passes.").format(name=name)`. Each task can have
its own language, so nothing is translated at import time; `N_` only marks a text.
"""

from marketday.language.catalogue import LANGUAGES, best_of, current, switch, use
from marketday.language.formats import Money, all_of, label, money, number, one_of, percent, written
from marketday.language.refusals import error_text, refusal_text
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
