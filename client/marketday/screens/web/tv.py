"""The TV view. It is a spectator that needs no input: it shows what the server features."""

import asyncio
from contextlib import suppress
from math import ceil
from time import monotonic

from marketday.language import _
from marketday.link.events import NewTable
from marketday.link.room import RoomSession
from marketday.presenter.joining.joiner import Joiner, Presenter
from marketday.presenter.table.presenter import TablePresenter
from marketday.presenter.tasks import run_until_first_ends
from marketday.presenter.tournament import StandingsRow, TournamentPresenter
from marketday.screens.web.game_view import GameView
from marketday.screens.web.home import RoomScreen
from marketday.screens.web.page import Page, Phase
from marketday_protocol.errors import Refusal

PODIUM = 8.0
"""Seconds for which a result stays up before the TV moves to another table."""
TURN = 8.0
"""Seconds for which each part of a long list of entrants is shown."""
_ROWS, _NAMES = 10, 30
"""The TV has room for this many rows of standings, or this many names before the start."""
LOOK = 0.5
"""Seconds between two looks at whether it is time to move on."""


class TvScreen(RoomScreen):
    template = "tv.html"
    kind = "tv"

    def __init__(self, page: Page, joiner: Joiner, room: RoomSession, code: str) -> None:
        super().__init__(page, joiner, room)
        self.game: GameView | None = None
        self.tournament: TournamentPresenter | None = None
        self.code = ""
        """The code of the table or tournament on show."""
        self._wanted = code
        """The code to stay with. It is empty to show what the server features."""
        self._ended: float | None = None
        self._turns = 0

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
    def nothing_on(self) -> str:
        """The sentence to show while there is no table."""
        if self._wanted and not self.room.place(self._wanted):
            return _("There is no table {code}. Check the link.").format(code=self._wanted)
        return _("Scan the code, and open a table.")

    @property
    def rows(self) -> list[StandingsRow]:
        """The part of the tournament's standings whose turn it is."""
        rows = self.tournament.standings() if self.tournament else []
        parts = ceil(len(rows) / (_NAMES if self.phase == "waiting" else _ROWS)) or 1
        size, turn = ceil(len(rows) / parts), self._turns % parts
        return rows[turn * size : (turn + 1) * size]

    async def run(self) -> None:
        await run_until_first_ends(super().run(), self._show_in_turn(), self._turn_pages())

    async def _turn_pages(self) -> None:
        phase = self.phase
        while True:
            await asyncio.sleep(TURN)
            # The leaders stay up for a whole turn after the end.
            self._turns, phase = (self._turns + 1) * (phase == self.phase), self.phase
            if self.tournament:
                self.page.redraw()

    async def _show_in_turn(self) -> None:
        # The page's last place comes first, so that a result outlasts a reload.
        code = self._wanted or self.page.store.saved.shown
        while True:
            with suppress(Refusal):  # There is no such table, or it has closed.
                if code:
                    await self._show(code)
            if self.code:
                self.code, self.game, self.tournament = "", None, None
                self.page.redraw()
            if self._next_code() in ("", code):
                await asyncio.sleep(LOOK)
            code = self._next_code()

    async def _show(self, code: str) -> None:
        """Show a table or a tournament, until it is time for another."""
        address = (await self.joiner.services.host()).address
        presenter = await self.joiner.watch_unnamed(address, code, "TV")
        is_table = isinstance(presenter, TablePresenter)
        self.game = (
            GameView(self.page, presenter) if isinstance(presenter, TablePresenter) else None
        )
        self.tournament = presenter if isinstance(presenter, TournamentPresenter) else None
        self.code, self._ended = code, None
        self.page.store.keep(shown=code)
        self.page.notify(None)
        following = asyncio.create_task(self._follow(presenter))
        try:
            while True:
                await asyncio.sleep(LOOK)
                # A tournament's session ends with it, and its standings stay up.
                if following.done() and (following.exception() or is_table):
                    return await following
                if self._next_code() != code:
                    return None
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
            self._turns *= self.phase != "over"
            self.page.redraw()

    def _next_code(self) -> str:
        """Return the code to show now, if any. People's game is seen to its end, and its result."""
        if self._wanted:
            return self._wanted if self.room.place(self._wanted) else ""
        self._ended = (self._ended or monotonic()) if self.phase == "over" else None
        table = self.game.state.table if self.game and not self.tournament else None
        seats = table.seats if table and table.phase == "playing" else ()
        is_lively = any(who and who.kind == "person" and who.connected for who in seats)
        if is_lively or (self._ended and monotonic() - self._ended < PODIUM):
            return self.code
        # People would scan the code of a tournament that nobody runs, or of last week's table.
        may_stay = self.phase == "over" or (table and self.room.place(self.code))
        return self.room.info.featured or (self.code if may_stay else "")
