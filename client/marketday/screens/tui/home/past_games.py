"""The games that were finished on this computer."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from marketday.language import _, error_text
from marketday.presenter.history import name_totals
from marketday.presenter.joining.destinations import MOST_LISTED
from marketday.presenter.services import Services
from marketday.presenter.table.result import wins_line
from marketday.screens.tui.home.rows import past_row
from marketday.screens.tui.replay.screen import open_replay
from marketday.screens.tui.widgets.dialogs import Form
from marketday.screens.tui.widgets.menu import Row, caption
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES

_MOST_NAMES = 8


class PastGames(Form):
    def __init__(self, services: Services) -> None:
        super().__init__(_("Past games"))
        self._services = services

    def rows(self) -> Sequence[Row]:
        games, nothing = [], _("No game has been finished on this computer yet.")
        try:
            games = [g for g in islice(self._services.history(), MOST_LISTED) if g.game in GAMES]
        except MarketDayError as error:
            nothing = error_text(error)
        replay = partial(open_replay, self.app, self._services)
        rows = [past_row(game, partial(replay, game.record)) for game in games]
        if len(games) > 1:
            wins = {total.name: total.wins for total in name_totals(games)[:_MOST_NAMES]}
            rows[:0] = [caption(wins_line(len(games), wins.items())), caption()]
        return [*(rows or [caption(nothing)]), caption(), Row("done", _("Done"), self.action_close)]
