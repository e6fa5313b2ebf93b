"""The plain client at a tournament."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from marketday.language import _
from marketday.language.typed import QUIT
from marketday.link.events import Finished, NewTable
from marketday.presenter.forms import Cancelled
from marketday.presenter.joining.finder import Finder
from marketday.presenter.tasks import run_until_first_ends
from marketday.presenter.tournament import TournamentPresenter, minutes_left
from marketday.screens.plain.commands import Quit
from marketday.screens.plain.console import Console
from marketday.screens.plain.reader import Reader
from marketday.screens.plain.table import SHOW, PlainTable

_MOST_TOLD = 10


class PlainTournament:
    """Each table in turn, and the standings in between."""

    def __init__(self, presenter: TournamentPresenter, console: Console, joiner: Finder) -> None:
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
        standings_due, told_minutes = False, None
        async for update in presenter:
            minutes = minutes_left(presenter.info) if presenter.info.phase == "playing" else None
            if minutes != told_minutes and minutes is not None and (minutes < 3 or not minutes % 5):
                say(f"{presenter.time_left}.")
            told_minutes = minutes
            if update and isinstance(update.event, NewTable) and presenter.table:
                say(*([f"{presenter.banner}."] if presenter.banner else []))
                self._reader = Reader(PlainTable(presenter.table, self._console, self._joiner))
                self._seated.set()
            if update and self._reader:
                self._reader.tell(update)
                told = (told[0], self._reader.table.state.standstill)
                ended = isinstance(update.event, Finished)
                if ended and presenter.playing and self._console.scripted:
                    self._reader.table.answer_sum(str(SHOW))  # A script would never see its result.
                if ended and not presenter.playing:
                    standings_due = True
                    say(*([presenter.last_game] if self._reader.table.state.me else []))
                    presenter.session.ready()  # Lines stay on the screen, so no break is needed.
            elif presenter.table is None and self._reader:
                self._reader.stop()
                if presenter.session.name and not self._reader.table.state.finished:
                    say(presenter.last_game)
                self._reader, standings_due = None, True
            elif standings_due or told != (presenter.info.phase, presenter.standstill):
                standings_due, told = False, (presenter.info.phase, presenter.standstill)
                say(*([presenter.status().text] if presenter.playing else self._standings()))

    async def _read(self) -> None:
        while (line := await self._console.read()) is not None:
            if self._console.scripted:
                await self._wait_for(line)
            try:
                await self._obey(line)
            except Quit as quitting:
                await self._leave(only_game=quitting.give_up)
        await asyncio.Event().wait()  # The tournament goes on, by the clock if need be.

    async def _obey(self, line: str) -> None:
        if self._reader and self._presenter.playing:
            await self._reader.obey(line)
        elif QUIT.matches(line):
            raise Quit(give_up=False)
        elif self._presenter.is_idle:
            self._presenter.session.ready()
        else:
            self._console.say(*self._standings())

    async def _leave(self, *, only_game: bool) -> None:
        """Carry out "leave" or "quit". A script that quits keeps its place. Raises Quit."""
        if only_game:
            self._presenter.session.ready()
        elif self._console.scripted:
            raise Quit(give_up=False)
        else:
            with suppress(Cancelled):
                if await self._presenter.ask_to_leave(self._joiner.asker):
                    raise Quit(give_up=True)

    async def _wait_for(self, line: str) -> None:
        """Hold a script's line until its time has come, in this game or a later one."""
        while not (self._reader and self._presenter.playing and await self._reader.wait_for(line)):
            self._seated.clear()
            await self._seated.wait()

    def _standings(self) -> Iterator[str]:
        for at, row in enumerate(self._presenter.standings()):
            if at < _MOST_TOLD or row.mine:
                name = f"{row.name} ({row.note})" if row.note else row.name
                line = _("{rank}. {name}: {wins} won of {games}.")
                line = line.format(rank=row.rank, name=name, wins=row.wins, games=row.games)
                score = f" {_('Score')}: {row.score}." if row.score else ""
                yield line + score if row.rank else name
        yield from self._presenter.rules
        yield self._presenter.status().text
        if self._presenter.is_idle:
            yield _("Press Enter when you are ready.")
