"""The rules and the keys."""

from collections.abc import Mapping, Sequence

from textual.content import Content
from textual.widgets import Static

from marketday.language import _
from marketday.presenter.description import description_of
from marketday.screens.tui.boards.board import help_keys
from marketday.screens.tui.widgets.bars import Key, text
from marketday.screens.tui.widgets.dialogs import ScrollDialog
from marketday_protocol.model import Pack, Scalar

_KEY_WIDTH = 12


def help_page(
    pack: Pack, options: Mapping[str, Scalar] | None = None, *, with_keys: bool = False
) -> ScrollDialog:
    game = description_of(pack.tag.name)
    parts = [Static(text(game.summary, "italic"))]
    if with_keys:
        parts += [
            _heading(_("Keys")),
            _keys([*help_keys(pack.tag.name), *_table_keys()]),
        ]
    for section in game.rules(pack, options):
        parts.append(_heading(section.heading))
        parts += [Static(text(words), classes="paragraph") for words in section.paragraphs]
    return ScrollDialog(game.title, *parts)


def _table_keys() -> list[Key]:
    return [
        Key("h", _("Get a hint")),
        Key("u", _("Take back my move")),
        Key("c", _("Chat")),
        Key("v", _("Answer the table's questions, or call a vote")),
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
