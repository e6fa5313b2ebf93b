"""The mistakes in a pack, each with its key path and its line."""

from collections.abc import Collection

from attrs import frozen

from marketday_protocol.text import clean, closest, listed, quoted
from marketday_protocol.translation import _, pgettext

MAX_NAME = 40
KeyPath = tuple[str | int, ...]
"""The keys, and the positions counted from 1, that lead to a value."""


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
