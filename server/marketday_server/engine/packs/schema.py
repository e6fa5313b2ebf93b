"""A pack's schema, the check of its limits, and the mistakes that a pack can have."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from attrs import field, frozen

from marketday_protocol import codec
from marketday_protocol.model import Event, Label, Pack, Scalar
from marketday_protocol.text import clean, closest, fold, listed, quoted
from marketday_protocol.translation import N_, _, pgettext

MAX_NAME = 40
KeyPath = tuple[str | int, ...]
"""The keys, and the positions counted from 1, that lead to a value."""
MAX_BYTES = 128 * 2**10
MAX_AMOUNT = 10**9
MAX_LANGUAGES = 10
LANGUAGE = "[a-z]{2,3}"
NOT_A_LANGUAGE = N_("{code} is not a language's code, such as en, da or es.")


@frozen
class Mistake:
    path: KeyPath
    text: str
    line: int | None
    """A pack that came over the wire or in a record has no lines."""

    def __str__(self) -> str:
        line = _("line {number}").format(number=self.line) if self.line else ""
        keys = (f" #{p}" if isinstance(p, int) else f", {clean(p[:MAX_NAME])}" for p in self.path)
        place = (line + "".join(keys)).removeprefix(", ")
        return f"{place}: {self.text}" if place else self.text


class EnoughMistakes(Exception):
    """Ends the search once as many mistakes are found as will be shown."""


class Mistakes:
    """The first mistake at each path. Later ones there, or within it, only follow from it."""

    def __init__(self, most: int) -> None:
        self.found: dict[KeyPath, Mistake] = {}
        self.lines: dict[KeyPath, int] = {}
        """The line of each value that has been read from a file."""
        self._most = most

    def add(self, path: KeyPath, text: str, /, **fields: object) -> None:
        """Report a mistake. `text` is formatted with `fields`, if there are any."""
        if not self.at(path):
            text = text.format(**fields) if fields else text
            self.found[path] = Mistake(path, text, self.lines.get(path, self.lines.get(path[:-1])))
            if len(self.found) == self._most:
                raise EnoughMistakes

    def at(self, path: KeyPath) -> bool:
        """Return whether this value, or one that holds it, has a mistake."""
        return any(path[:depth] in self.found for depth in range(1, len(path) + 1))

    def unknown(self, path: KeyPath, text: str, word: str, choices: Collection[str]) -> str | None:
        """Report a `{word}` that is not among `choices`, and return the one probably meant."""
        choices = [choice[:MAX_NAME] for choice in choices]  # They too may come from the pack.
        guess = closest(word, choices)
        advice = _("Did you mean {choices}?") if guess else _("Choose {choices}.")
        suggested = clean(guess or listed(choices))
        self.add(path, f"{text} {advice}", word=quoted(word), choices=suggested)
        return guess

    def duplicate(self, path: KeyPath, name: str, earlier: str) -> None:
        text = _(
            "{name} is a duplicate of {earlier}, since letter case, accents "
            "and spaces do not count. Rename or remove one."
        )
        self.add(path, text, name=quoted(name), earlier=quoted(earlier))


def grouped(value: int) -> str:
    """Return the number with the language's own sign between thousands."""
    return f"{value:,}".replace(",", pgettext("thousands separator", ","))


@frozen
class Number:
    low: int
    high: int = MAX_AMOUNT
    unit: Literal["money", "%"] | None = None


@frozen(eq=False)
class Text:
    """Words for players to read, in one language or several."""

    longest: int = MAX_NAME
    unique: bool = False


@frozen(eq=False)
class Id:
    """A name that tells an item from the others in its list."""


@frozen
class Reference:
    """The id of an item under the pack's key `to`, which must come earlier in the format."""

    to: str
    unknown: str
    """The message for a `{word}` that is no such id."""


@frozen
class Table:
    """Fixed keys, from which a `cls` is made. Those without a default are required."""

    cls: Callable[..., Any]
    keys: Mapping[str, "Kind"]
    defaults: Mapping[str, Any] = field(factory=dict)
    amount_or_percent: bool = False
    """The table needs the key `amount` or the key `percent`. An amount with a % is its percent."""


@frozen
class List:
    item: "Kind"
    fewest: int
    most: int
    keyed: bool = False
    """The list is written as a table, whose keys give each item its `id` and its default `name`."""


Kind = Number | Text | Id | Reference | Table | List


@frozen
class PackFormat:
    table: Table
    default: Path
    """The commented pack that comes with the game, in ASCII."""
    check: Callable[[Any, Mistakes], None] = lambda pack, mistakes: None
    """Report why a pack whose values are all within their limits cannot be played or won."""
    objection: Callable[[Any, Mapping[str, Scalar]], str | None] = lambda pack, options: None
    """Return why a sound pack cannot be played with these house rules, if so."""
    findings: Callable[[Any, Sequence[Event]], list[str]] = lambda pack, events: []
    """Return what the events of some whole games tell a pack's author."""

    def find_mistakes(self, pack: Pack, mistakes: Mistakes) -> None:
        _Checker(pack, mistakes).check(self.table, pack, ())
        if not mistakes.found:
            self.check(pack, mistakes)
        if not mistakes.found and len(codec.pack(pack)) > MAX_BYTES:
            text = _("its names and texts take the pack over the limit of {limit} KiB.")
            mistakes.add((), text, limit=MAX_BYTES // 2**10)


def pack_table(
    cls: type[Pack], currency: str, keys: Mapping[str, Kind], **defaults: object
) -> Table:
    """Return the top table of a pack that has these keys after a title and a currency."""
    defaults |= {"title": {}, "currency": {"en": currency}}
    return Table(cls, {"title": Text(), "currency": Text(), **keys}, defaults)


class _Checker:
    def __init__(self, pack: Pack, mistakes: Mistakes) -> None:
        self._pack = pack
        self._mistakes = mistakes
        self._names: dict[tuple[object, str], str] = {}

    def check(self, kind: Kind, value: Any, path: KeyPath) -> None:
        add = self._mistakes.add
        match kind:
            case Number(low, high) if not low <= value <= high:
                text = _("it must be from {low} to {high}, not {value}.")
                add(path, text, low=grouped(low), high=grouped(high), value=grouped(value))
            case Text():
                self._check_label(kind, value, path)
            case Id():
                self._check_text(value, MAX_NAME, path, unique_among=kind)
            case Reference(to, unknown) if not self._mistakes.at((to,)):
                if value not in (ids := [item.id for item in getattr(self._pack, to)]):
                    self._mistakes.unknown(path, _(unknown), value, ids)
            case Table(keys=keys, defaults=defaults):
                for key, inner in keys.items():
                    if getattr(value, key) != defaults.get(key):
                        self.check(inner, getattr(value, key), (*path, key))
            case List(fewest=fewest, most=most) if not fewest <= len(value) <= most:
                text = _("there must be from {low} to {high} of them, not {count}.")
                add(path, text, low=fewest, high=most, count=len(value))
            case List(inner, keyed=True):
                for item in value:
                    self._check_text(item.id, MAX_NAME, (*path, item.id), unique_among=path)
                    self.check(inner, item, (*path, item.id))
            case List(inner):
                for number, item in enumerate(value, 1):
                    self.check(inner, item, (*path, number))

    def _check_label(self, kind: Text, label: Label, path: KeyPath) -> None:
        if not 1 <= len(label) <= MAX_LANGUAGES:
            text = _("it must be in 1 to {limit} languages.")
            self._mistakes.add(path, text, limit=MAX_LANGUAGES)
            return
        for language, text in label.items():
            if not re.fullmatch(LANGUAGE, language):
                self._mistakes.add(path, _(NOT_A_LANGUAGE), code=quoted(language))
            self._check_text(text, kind.longest, path, (kind, language) if kind.unique else None)

    def _check_text(self, text: str, longest: int, path: KeyPath, unique_among: object) -> None:
        if len(text) > longest:
            message = _("{text} is over the limit of {limit} characters.")
            self._mistakes.add(path, message, text=quoted(text), limit=longest)
        elif not (folded := fold(text)):
            self._mistakes.add(path, _("it is empty."))
        elif text != clean(text):
            self._mistakes.add(path, _("{text} has a control character in it."), text=quoted(text))
        elif earlier := self._names.get((unique_among, folded)):
            self._mistakes.duplicate(path, text, earlier)
        elif unique_among:
            self._names[unique_among, folded] = text
