"""The games that were finished on this computer."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from marketday.language import _
from marketday.services import Services
from marketday.tui.dialogs import Form
from marketday.tui.listings import MOST_ROWS, past_row
from marketday.tui.menu import Row, caption
from marketday.tui.replay import open_replay


class PastGames(Form):
    def __init__(self, services: Services) -> None:
        super().__init__(_("Past games"))
        self._services = services

    def rows(self) -> Sequence[Row]:
        rows = [
            past_row(game, partial(open_replay, self.app, self._services, game.record))
            for game in islice(self._services.history(), MOST_ROWS)
        ]
        none = caption(_("No game has been finished on this computer yet."))
        return [*(rows or [none]), caption(), Row("done", _("Done"), self.action_close)]
