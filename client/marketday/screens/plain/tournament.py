"""The plain client at a tournament: each table in turn, and the standings in between."""

import asyncio
from collections.abc import Iterator

from marketday.language import _
from marketday.language.typed import QUIT
from marketday.link.events import Finished, NewTable
from marketday.presenter.joining.joiner import Joiner
from marketday.presenter.tasks import run_until_first_ends
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.plain.commands import Quit
from marketday.screens.plain.console import Console
from marketday.screens.plain.reader import Reader
from marketday.screens.plain.table import PlainTable

_MOST_TOLD = 10


class PlainTournament:
    def __init__(self, presenter: TournamentPresenter, console: Console, joiner: Joiner) -> None:
        self._presenter, self._console, self._joiner = presenter, console, joiner
        self._reader: Reader | None = None
        self._seated = asyncio.Event()

    async def stay(self) -> None:
        """Play until the tournament is over or the player quits. Raises MarketDayError."""
        self._console.say(self._presenter.title, *self._standings())
        give_up: bool | None = False
        try:
            await run_until_first_ends(self._read(), self._listen())
        except Quit as quitting:
            give_up = quitting.give_up or None
        finally:
            if await self._presenter.close(give_up=give_up):
                self._console.say(_("Run the same command again to go on as yourself."))

    async def _listen(self) -> None:
        presenter, say = self._presenter, self._console.say
        told = (presenter.info.phase, presenter.standstill)
        standings_due = False
        async for update in presenter:
            if update and isinstance(update.event, NewTable) and presenter.table:
                self._reader = Reader(PlainTable(presenter.table, self._console, self._joiner))
                self._seated.set()
            if update and self._reader:
                self._reader.tell(update)
                told = (told[0], self._reader.table.state.standstill)
                if isinstance(update.event, Finished):
                    standings_due = True
                    presenter.session.ready()  # Lines stay on the screen, so no break is needed.
            elif presenter.table is None and self._reader:
                self._reader.stop()
                if self._reader.table.state.me and not self._reader.table.state.finished:
                    say(presenter.last_game)
                self._reader = None
            elif standings_due or told != (presenter.info.phase, presenter.standstill):
                standings_due, told = False, (presenter.info.phase, presenter.standstill)
                say(*([presenter.status().text] if presenter.playing else self._standings()))

    async def _read(self) -> None:
        while (line := await self._console.read()) is not None:
            if self._console.scripted:
                await self._wait_for(line)
            if self._reader and self._presenter.playing:
                await self._reader.obey(line)
            elif QUIT.matches(line):
                raise Quit(give_up=False)
            else:
                self._console.say(*self._standings())
        await asyncio.Event().wait()  # The tournament goes on, by the clock if need be.

    async def _wait_for(self, line: str) -> None:
        """A script's line waits for its time, in this game or a later one."""
        while not (self._reader and self._presenter.playing and await self._reader.wait_for(line)):
            self._seated.clear()
            await self._seated.wait()

    def _standings(self) -> Iterator[str]:
        for at, row in enumerate(self._presenter.standings()):
            if at < _MOST_TOLD or row.mine:
                name = f"{row.name} ({row.note})" if row.note else row.name
                line = _("{rank}. {name}: {wins} won of {games}.")
                yield (
                    line.format(rank=row.rank, name=name, wins=row.wins, games=row.games)
                    if row.rank
                    else name
                )
        yield self._presenter.status().text
