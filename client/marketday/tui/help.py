"""The rules and the keys."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static

from marketday.games import wording
from marketday.language import _
from marketday.tui.bars import text
from marketday.tui.board import Key, board_for
from marketday.tui.dialogs import Reading

_KEY_WIDTH = 12


def help_page(game: str, *, with_keys: bool = False) -> Reading:
    words = wording(game)
    parts = [Static(text(words.summary, "italic"))]
    if with_keys:
        parts += [_heading(_("Keys")), _keys([*board_for(game).all_keys(), *_table_keys()])]
    for section in words.rules:
        parts.append(_heading(section.heading))
        parts += [Static(text(words), classes="paragraph") for words in section.paragraphs]
    return Reading(words.title, *parts)


def _table_keys() -> list[Key]:
    return [
        Key("h", _("Get a hint")),
        Key("c", _("Chat")),
        Key("v", _("Vote on a house rule")),
        Key("a  f", _("Let a bot make all your moves, or only the forced ones")),
        Key("p", _("Pause or resume")),
        Key("l", _("Read all that has happened")),
        Key("m  Esc", _("Open the menu")),
        Key("q", _("Quit")),
    ]


def _heading(words: str) -> Static:
    return Static(text(words), classes="heading")


def _keys(keys: Sequence[Key]) -> Static:
    lines = (
        text(key.key, "bold").truncate(max(_KEY_WIDTH, len(key.key) + 1), pad=True)
        + text(key.does[:1].upper() + key.does[1:])
        for key in keys
    )
    return Static(Content("\n").join(lines))
