"""Setting up a game against bots."""

from collections.abc import Callable, Sequence

from marketday.language import _
from marketday.link.join_options import JoinOptions
from marketday.presenter.lobby.settings import bot_levels, pack_name, solo_names
from marketday.presenter.lobby.setup import LobbySetup
from marketday.presenter.services import Services
from marketday.screens.tui.lobby.pack_picker import PackPicker
from marketday.screens.tui.lobby.settings_rows import pack_row, settings_rows
from marketday.screens.tui.widgets.dialogs import Form
from marketday.screens.tui.widgets.menu import Row, caption, choice
from marketday_protocol.requests import AddBot


class SoloForm(Form):
    def __init__(
        self, services: Services, options: JoinOptions, start: Callable[[LobbySetup, str], object]
    ) -> None:
        """`start` is given the set-up, and the house bot that takes the other seats."""
        super().__init__(_("Play against bots"))
        self._services, self._setup, self._begin = services, LobbySetup.from_options(options), start
        self._bot = options.bots[0] if options.bots else AddBot().bot

    def rows(self) -> Sequence[Row]:
        setup, levels = self._setup, bot_levels()
        game, seats, *rules = settings_rows(setup, solo_names(setup.seats), self._change)
        names = {bot: name for bot, (name, _feel) in levels.items()}
        saved = _("Every move is saved, so you can stop and come back.")
        return [
            *(
                Row("start", _("Start the game"), self._start_game, help=saved),
                caption(),
                game,
                seats,
            ),
            choice("bots", _("Bots"), names, self._bot, self._change_bot, levels[self._bot][1]),
            *(caption(), *rules),
            pack_row(pack_name(setup.pack.title if setup.pack else None), self._pick_pack),
        ]

    def _start_game(self) -> None:
        if self.is_active:
            self.action_close()
            self._begin(self._setup, self._bot)

    def _change(self, setup: LobbySetup) -> None:
        self._setup = setup
        self.redraw()

    def _change_bot(self, bot: str) -> None:
        self._bot = bot
        self.redraw()

    def _pick_pack(self) -> None:
        picker = PackPicker(self._services, lambda pack: self._change(self._setup.with_pack(pack)))
        self.app.push_screen(picker)
