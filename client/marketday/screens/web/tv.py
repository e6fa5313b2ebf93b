"""The TV view. It is a spectator that needs no input: it finds a table, and follows rematches."""

import asyncio
from contextlib import suppress
from time import monotonic

from attrs import evolve

from marketday.link.discovery import Host
from marketday.link.events import NewTable
from marketday.presenter.joining.joiner import Joiner, Presenter
from marketday.presenter.table.presenter import TablePresenter
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.web.game_view import GameView
from marketday.screens.web.home import REFRESH, join_by_code, list_tables
from marketday.screens.web.page import Page, Phase, Screen
from marketday_protocol.errors import Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.notices import TableInfo

PODIUM = 8.0
"""Seconds for which a result stays up before the TV moves to another table."""


class TvScreen(Screen):
    template = "tv.html"
    kind = "tv"

    def __init__(self, page: Page, joiner: Joiner, code: str) -> None:
        super().__init__(page)
        self.game: GameView | None = None
        self.tournament: TournamentPresenter | None = None
        self._joiner = joiner
        self._code = code
        """The code to stay with. It is empty to follow the liveliest table."""
        self._ended: float | None = None
        joiner.options = evolve(joiner.options, name="TV")

    @property
    def phase(self) -> Phase:
        if self.tournament:
            phase = self.tournament.info.phase
            return "playing" if phase == "final" else phase
        return self.game.phase if self.game else "waiting"

    @property
    def offline(self) -> str:
        if self.phase == "over":
            return ""
        return (self.game and self.game.offline) or super().offline

    @property
    def code(self) -> str:
        """The code of the table or tournament on show."""
        if self.tournament:
            return self.tournament.info.tournament
        return self.game.state.table.table if self.game else ""

    async def run(self) -> None:
        self.page.show(self)
        following = self._code
        while True:
            with suppress(Refusal):  # There is no such table, or it has closed.
                if code := following or _liveliest(await list_tables(self._joiner)):
                    following = await self._watch(code)
                    self._code = self._code and following
                    self.page.path = f"/tv/{self._code}".rstrip("/")
                    continue
            following, self.game, self.tournament = self._code, None, None
            self.page.redraw()
            await asyncio.sleep(REFRESH)

    async def _watch(self, code: str) -> str:
        """Show a table or a tournament, and return the code to watch next."""
        presenter = await join_by_code(self._joiner, code, watch=True)
        self.game = (
            GameView(self.page, presenter) if isinstance(presenter, TablePresenter) else None
        )
        self.tournament = presenter if isinstance(presenter, TournamentPresenter) else None
        self._ended = None
        self.page.notify(None)
        following = asyncio.create_task(self._follow(presenter))
        try:
            while True:
                await asyncio.sleep(REFRESH)
                if successor := await self._successor():
                    return successor
                # A tournament's session ends with it, and its standings stay up.
                if following.done() and (following.exception() or not self.tournament):
                    await following
                    return self._code
        finally:
            following.cancel()
            await presenter.close(give_up=False)

    async def _follow(self, presenter: Presenter) -> None:
        async for update in presenter:
            featured = self.tournament.table if self.tournament else None
            if featured and update and isinstance(update.event, NewTable):
                self.game = GameView(self.page, featured)
            if update and self.game:
                await self.game.follow(update)
            self.page.redraw()

    async def _successor(self) -> str:
        """Return the code to move to now, if there is one. A result first gets its time."""
        table = self.game.state.table if self.game and not self.tournament else None
        if self.phase == "over":
            self._ended = self._ended or monotonic()
            if monotonic() - self._ended < PODIUM:
                return ""
            if table and table.rematch:
                return table.rematch
        elif table is None or _is_lively(table):
            return ""
        other = self._code or _liveliest(await list_tables(self._joiner), staying=self.code)
        return "" if other == self.code else other


def _people(table: TableInfo) -> int:
    return sum(bool(who and who.kind == "person" and who.connected) for who in table.seats)


def _is_lively(table: TableInfo) -> bool:
    """Return whether people are playing at a table, in which case the TV never leaves it."""
    return table.phase == "playing" and _people(table) > 0


def _liveliest(host: Host, staying: str = "") -> str:
    """Return a tournament's code, or else the fullest table's. A tie goes to `staying`."""
    if host.tournaments:
        return host.tournaments[0].tournament
    ranked = [(_people(t), t.table == staying, t.table) for t in host.tables if t.game in GAMES]
    return max(ranked)[-1] if ranked else ""
