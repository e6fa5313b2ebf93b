"""Reading what a player types, in any case, spacing and accents."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from attrs import frozen

from marketday.language import label
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Label
from marketday_protocol.text import fold
from marketday_protocol.translation import pgettext

T = TypeVar("T")
_LONGEST_PHRASE = 40
_PUNCTUATION = " .,:;!?¡¿\"'“”‘’«»"
# What a keyboard without Danish letters types in their place.
_RESPELT = (("æ", "ae"), ("ø", "o"), ("oe", "o"), ("aa", "a"))
_MINUS = re.compile(r"(?<!\w)-(?=\d)")
_BETWEEN_FIGURES = re.compile(r"(?<=\d)[\s,-]+(?=[\d~])")
_AMOUNT = re.compile(
    r"(?P<before>[^\d-]*?)"
    r"(?P<whole>[1-9]\d{0,2}(?:[.,' ]\d{3}){1,4}|\d{1,15})(?:[.,](?:00?|-))?"
    r"(?P<after>\D*)"
)


class InputError(MarketDayError):
    """A typed line that cannot be acted on. The text says what would be right."""


@frozen
class Phrase:
    """The ways to type one thing, with commas between. The English ones always work."""

    english: str

    def __str__(self) -> str:
        return pgettext("typed", self.english).partition(",")[0]

    @property
    def spellings(self) -> list[str]:
        return f"{self.english},{pgettext('typed', self.english)}".split(",")

    def matches(self, text: str) -> bool:
        return self.rest(text) == ""

    def rest(self, text: str, *, glued: bool = False) -> str | None:
        """Return what follows the phrase, if `text` begins with it. `glued` allows "buyhay"."""
        keys = set(map(key, self.spellings))
        if key(text) in keys:
            return ""
        for end in range(min(len(text), _LONGEST_PHRASE), 0, -1):
            word_ends = text[end - 1].isalpha() and (glued or not text[end : end + 1].isalpha())
            if word_ends and key(text[:end]) in keys:
                return text[end:].removeprefix(":").strip()
        return None


YES = Phrase("yes,y,on,true")
NO = Phrase("no,n,off,false")
QUIT = Phrase("quit,exit,q")


@lru_cache(maxsize=2048)
def key(text: str) -> str:
    """Return what is left of a text for matching. "1 2", "12" and "-12" stay apart."""
    text = _BETWEEN_FIGURES.sub("/", _MINUS.sub("~", text))
    folded = fold(text).strip(_PUNCTUATION) or fold(text)
    for letters, plain in _RESPELT:
        folded = folded.replace(letters, plain)
    return folded


def names_of(names: Label) -> tuple[str, ...]:
    """Return a pack's name for a thing in the player's language, and then in all that it has."""
    return (label(names), *names.values())


def matching(text: str, choices: Mapping[T, Iterable[str]], *, whole: bool = False) -> list[T]:
    """Return the choices that have `text` as a name, or else those with a name that begins so.

    Ask for a `whole` name where a stray word could otherwise make a move.
    """
    wanted = key(text)
    keys = {choice: [key(name) for name in names] for choice, names in choices.items()}
    # A name that comes early among a choice's names counts for more.
    if ranks := {choice: each.index(wanted) for choice, each in keys.items() if wanted in each}:
        return [choice for choice, rank in ranks.items() if rank == min(ranks.values())]
    if whole or len(wanted) < 3 or wanted[-1].isdecimal():
        return []
    return [choice for choice in keys if any(name.startswith(wanted) for name in keys[choice])]


def choose(text: str, choices: Mapping[T, Iterable[str]]) -> T | None:
    """Return the one choice that `text` names or begins the name of."""
    found = matching(text, choices)
    return found[0] if len(found) == 1 else None


def read_amount(text: str, currency: Label) -> int | None:
    """Read "7", "A$ 7", "$7", "7 kr." or "1.000"."""
    found = _AMOUNT.fullmatch(text.strip())
    if found is None or found["before"].rstrip() in (".", ","):
        return None
    units = {"", "$", *map(key, currency.values())}
    if not {key(found[side].strip(_PUNCTUATION)) for side in ("before", "after")} <= units:
        return None
    return int(re.sub(r"\D", "", found["whole"]))
