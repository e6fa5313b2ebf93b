"""The single rows that frame a screen."""

from collections.abc import Sequence

from attrs import frozen
from textual import events
from textual.content import Content
from textual.widget import Widget

from marketday.language import _
from marketday_protocol.text import clean

NOTHING = Content()
_KEY_NAMES = {"Enter": "enter", "Esc": "escape", "Home": "home", "End": "end"}


@frozen
class Key:
    """A key as the player reads it, such as "←→" and "choose". Both are already translated."""

    key: str
    does: str


def text(words: str, style: str = "") -> Content:
    """Return anyone's words as one line that is not markup and cannot steer the terminal."""
    return Content.styled(clean(words), style)


def badge(words: str, ground: str = "$gold") -> Content:
    return text(f" {words} ", f"bold $ground on {ground}")


def paragraph(words: str, style: str = "") -> Content:
    """Return anyone's words as `text` does, but with their line breaks."""
    return Content("\n").join(text(line, style) for line in words.split("\n"))


def spread(left: Content, right: Content, width: int) -> Content:
    """Fill `width` cells. Where both will not fit, the left gives way."""
    room = max(0, width - right.cell_length - bool(right))
    return left.truncate(room, ellipsis=True).truncate(room + bool(right), pad=True) + right


class TextBar(Widget):
    def __init__(self, left: Content = NOTHING, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._left, self._right = left, NOTHING

    def show(self, left: Content, right: Content = NOTHING) -> None:
        if not (left.is_same(self._left) and right.is_same(self._right)):
            self._left, self._right = left, right
            self.refresh(layout=self._wraps)

    @property
    def _wraps(self) -> bool:
        """Return whether the style sheet lets the bar take more rows, in place of cutting text."""
        return self.styles.text_wrap == "wrap"

    def render(self) -> Content:
        return self._left if self._wraps else spread(self._left, self._right, self.size.width)


class KeyBar(Widget):
    """A bar with the keys that there is room for, and the pinned ones. A click presses one."""

    def __init__(self) -> None:
        super().__init__()
        self._keys: Sequence[Key] = ()
        self._pinned: Sequence[Key] = ()

    def show(self, keys: Sequence[Key], pinned: Sequence[Key]) -> None:
        if (keys, pinned) != (self._keys, self._pinned):
            self._keys, self._pinned = keys, pinned
            self.refresh()

    def render(self) -> Content:
        line = NOTHING
        for start, key in self._places():
            line = line.truncate(start, pad=True) + _cap(key)
        return line

    def on_click(self, click: events.Click) -> None:
        for start, key in self._places():
            pressable = key.key in _KEY_NAMES or (len(key.key) == 1 and key.key.isascii())
            if pressable and start <= click.x < start + _cap(key).cell_length:
                name = "question_mark" if key.key == "?" else _KEY_NAMES.get(key.key, key.key)
                self.app.simulate_key(name)

    def _places(self) -> list[tuple[int, Key]]:
        edge = self.size.width - sum(_cap(key).cell_length for key in self._pinned)
        places, at = [], 0
        for key in self._keys:
            if at + _cap(key).cell_length <= edge:
                places.append((at, key))
                at += _cap(key).cell_length
        for key in self._pinned:
            places.append((max(0, edge), key))
            edge += _cap(key).cell_length
        return places


def _cap(key: Key) -> Content:
    return Content.assemble(" ", text(key.key, "bold $gold"), " ", text(key.does), " ")


def menu_keys() -> list[Key]:
    return [Key("↑↓←→", _("move")), Key("Enter", _("choose"))]
