"""A tournament on a player's own device: the standings, and each of their tables in turn."""

from marketday.link.events import NewTable
from marketday.presenter.joining.joiner import Joiner
from marketday.presenter.table.presenter import TablePresenter
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.web.page import Fields, Page, Phase, Screen
from marketday.screens.web.table import TableScreen


class TournamentScreen(Screen):
    template = "tournament.html"

    def __init__(self, page: Page, joiner: Joiner, presenter: TournamentPresenter) -> None:
        super().__init__(page)
        self.presenter = presenter
        self._joiner = joiner
        self._left: TablePresenter | None = None

    @property
    def phase(self) -> Phase:
        return "over" if self.presenter.info.phase == "over" else "waiting"

    @property
    def title(self) -> str:
        return self.presenter.title

    @property
    def offline(self) -> str:
        return "" if self.phase == "over" else super().offline

    @property
    def can_hurry(self) -> bool:
        """Whether the player may cut short the break after their game, or stop sitting out."""
        presenter = self.presenter
        rested = presenter.table is self._left or presenter.info.phase == "over"
        rests = bool(presenter.session.name) and presenter.table is not None and not rested
        return rests or presenter.is_idle

    async def run(self) -> None:
        """Follow the tournament until it ends. Raises MarketDayError."""
        page, presenter = self.page, self.presenter
        page.path = f"/t/{presenter.info.tournament}"
        page.show(self)
        names = (presenter.session.name,) if presenter.session.name else ()
        page.store.keep(at=presenter.info.tournament, names=names, watching=not names)
        table = None
        try:
            async for update in presenter:
                if update and isinstance(update.event, NewTable) and presenter.table:
                    table = _TournamentTable(self, self._joiner)
                shown = table if table and presenter.playing else self
                if page.screen is not shown:
                    page.show(shown)
                if update and table:
                    await table.receive(table.game, update)
                if update or shown is self:  # New standings change nothing on a board.
                    page.redraw()
        finally:
            await presenter.close(give_up=False)

    def do_ready(self, _argument: str, _fields: Fields) -> None:
        if not self.presenter.playing:
            self._left = self.presenter.table
            self.presenter.session.ready()

    async def do_leave(self, _argument: str, _fields: Fields) -> None:
        if await self.presenter.ask_to_leave(self.page):
            await self.presenter.close(give_up=self.presenter.info.phase != "over")
            self.page.go_home()


class _TournamentTable(TableScreen):
    can_share = False

    def __init__(self, tournament: TournamentScreen, joiner: Joiner) -> None:
        assert tournament.presenter.table is not None
        super().__init__(tournament.page, joiner, [tournament.presenter.table])
        self._tournament = tournament

    async def leave(self) -> None:
        await self._tournament.do_leave("", {})
