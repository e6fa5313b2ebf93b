"""A table's settings as rows of a menu: in a lobby, and before a game against bots."""

from collections.abc import Callable, Sequence
from functools import partial

from marketday.language import _
from marketday.presenter.lobby.settings import changed, settings
from marketday.presenter.lobby.setup import LobbySetup
from marketday.screens.tui.widgets.menu import Row, choice
from marketday_protocol.model import Scalar


def settings_rows(
    setup: LobbySetup, names: Sequence[str], change: Callable[[LobbySetup], object] | None
) -> list[Row]:
    """The game and the seats come first. Without `change`, the player may only look."""

    def set_to(key: str, value: Scalar) -> None:
        if change:
            change(changed(setup, key, value))

    return [
        choice(s.key, s.name, s.values, s.current, change and partial(set_to, s.key), s.explanation)
        for s in settings(setup, names)
    ]


def pack_row(name: str, pick: Callable[[], object] | None) -> Row:
    return Row(
        "pack", _("Pack"), pick, name, help=_("The cards and prices. A file can hold your own.")
    )
