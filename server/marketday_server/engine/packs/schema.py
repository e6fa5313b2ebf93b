"""A pack's schema, the check of its limits, and the mistakes that a pack can have.

One schema serves for reading a pack, for checking it, for writing it and for a form that edits it.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, Literal

from attrs import asdict, evolve, field, frozen

from marketday_protocol import codec
from marketday_protocol.model import Event, Label, Pack, Scalar
from marketday_protocol.text import clean, closest, fold, listed, quoted
from marketday_protocol.translation import N_, _, pgettext
from marketday_server.engine.packs.pictures import is_picture

MAX_NAME = 40
KeyPath = tuple[str | int, ...]
"""The keys, and the positions counted from 1, that lead to a value."""
Document = dict[str, Any]
"""A pack as plain data with the keys of its TOML, sound or not. JSON and msgpack can hold it."""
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
    """A pack that came over the wire, in a record or as a document has no lines."""

    def __str__(self) -> str:
        line = _("line {number}").format(number=self.line) if self.line else ""
        keys = (f" #{p}" if isinstance(p, int) else f", {clean(p[:MAX_NAME])}" for p in self.path)
        place = (line + "".join(keys)).removeprefix(", ")
        return f"{place}: {self.text}" if place else self.text


@frozen
class Finding:
    """A sentence for a pack's author on how it plays."""

    text: str
    paths: tuple[KeyPath, ...] = ()
    """The values that it is about."""
    fault: bool = False
    """The author will probably want to mend it."""


class EnoughMistakes(Exception):
    """Ends the search once as many mistakes are found as will be shown."""


class Mistakes:
    """The first mistake at each path. Later ones there, or within it, only follow from it."""

    def __init__(self, most: int) -> None:
        self.found: dict[KeyPath, Mistake] = {}
        self.lines: dict[KeyPath, int | None] = {}
        """The line of each value that has been read from a file."""
        self._most = most

    def add(self, path: KeyPath, text: str, /, **fields: object) -> None:
        """Report a mistake. `text` is formatted with `fields`, if there are any."""
        if not self.at(path):
            text = text.format(**fields) if fields else text
            lines = (self.lines.get(path[:depth]) for depth in range(len(path), -1, -1))
            self.found[path] = Mistake(path, text, next(filter(None, lines), None))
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
    usual: int | None = None
    """The value that a form starts a new item with, if one suits most."""


@frozen(eq=False)
class Text:
    """Words for players to read, in one language or several."""

    longest: int = MAX_NAME
    unique: bool = False


@frozen(eq=False)
class Id:
    """A name that tells an item from the others in its list."""


@frozen
class Picture:
    """An emoji, the name of one of our pictures, or the name of a user's own picture."""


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
    short: str = ""
    """The value of this key may be written alone, in place of the table."""
    split: Callable[[Any], dict[str, Any]] = lambda value: asdict(value, recurse=False)
    """Return the arguments from which `cls` makes this value."""
    headings: Mapping[str, str] = field(factory=dict)
    """A form's heading for each key, in English and in the form's order. It shows no other key."""

    def given(self, value: Any) -> dict[str, Any]:
        """Return a value's keys with what they hold, but not those that have their default."""
        parts = self.split(value)
        return {key: parts[key] for key in self.keys if parts[key] != self.defaults.get(key)}


@frozen
class List:
    item: "Kind"
    fewest: int
    most: int
    keyed: bool = False
    """The list is written as a table, whose keys give each item its `id` and its default `name`."""
    add: str = ""
    """The words on a form's button that adds an item, in English."""


Kind = Number | Text | Id | Picture | Reference | Table | List


def values_of(wanted: type[Kind], kind: Kind, value: Any) -> Iterator[Any]:
    """Yield each value of the `wanted` kind that lies within this one."""
    if isinstance(kind, wanted):
        yield value
    elif isinstance(kind, Table):
        for key, inner in kind.given(value).items():
            yield from values_of(wanted, kind.keys[key], inner)
    elif isinstance(kind, List):
        for item in value:
            yield from values_of(wanted, kind.item, item)


@frozen
class Suggester:
    """A way to fill one of a pack's lists so that it suits the rest."""

    button: str
    """The words on a form's button, in English."""
    deal: Callable[[Any, float, Random], tuple[Any, ...]]
    """Given a pack and a generosity from 0 to 1, return the list. More makes for shorter games."""
    rounds: int | None = None
    """The length of a good game, if generosity changes the length."""


@frozen
class PackFormat:
    table: Table
    editions: Mapping[str, Path]
    """The commented packs that come with the game, in ASCII, by name. One is "default"."""
    pictures: Sequence[str] = ()
    """The names of the pictures that come with the game. A pack of any game may use them."""
    check: Callable[[Any, Mistakes], None] = lambda pack, mistakes: None
    """Report why a pack whose values are all within their limits cannot be played or won."""
    objection: Callable[[Any, Mapping[str, Scalar]], str | None] = lambda pack, options: None
    """Return why a sound pack cannot be played with these house rules, if so."""
    findings: Callable[[Any, Counter[Event]], list[Finding]] = lambda pack, events: []
    """Return what the events of some whole games tell a pack's author."""
    suggesters: Mapping[str, Suggester] = field(factory=dict)
    """The lists that can be suggested, by key."""

    def check_limits(self, pack: Pack, mistakes: Mistakes) -> None:
        _Checker(pack, mistakes).check(self.table, pack, ())

    def find_mistakes(self, pack: Pack, mistakes: Mistakes) -> None:
        self.check_limits(pack, mistakes)
        if not mistakes.found:
            self.check(pack, mistakes)
        if not mistakes.found and len(codec.pack(pack)) > MAX_BYTES:
            text = _("its names and texts take the pack over the limit of {limit} KiB.")
            mistakes.add((), text, limit=MAX_BYTES // 2**10)


def pack_table(own: Table, currency: str) -> Table:
    """Return a pack's top table, which has a title and a currency before the game's own keys."""
    return evolve(
        own,
        keys={"title": Text(), "currency": Text(), **own.keys},
        defaults={"title": {}, "currency": {"en": currency}, **own.defaults},
        headings={"title": N_("Title"), **own.headings, "currency": N_("Currency")},
    )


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
            case Picture() if not is_picture(value):
                add(path, _("{text} is not a picture."), text=quoted(value))
            case Table():
                for key, inner in kind.given(value).items():
                    self.check(kind.keys[key], inner, (*path, key))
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
