"""Piped input: each line waits for the moment at which it makes sense."""

import asyncio
from collections.abc import Callable

from marketday.presenter.table import actions
from marketday.screens.plain.command import Moment
from marketday.screens.plain.commands import end_auto, ends_auto, find_command
from marketday.screens.plain.table import PlainTable


class Script:
    def __init__(self, table: PlainTable) -> None:
        self._table = table
        self._updated = asyncio.Event()
        self._stopped = False

    def wake(self) -> None:
        """Call after each update."""
        self._updated.set()

    def stop(self) -> None:
        """The table has gone, so no moment will come."""
        self._stopped = True
        self.wake()

    async def wait_for(self, line: str) -> bool:
        """Hold a line until its moment. False if the game ended without one."""
        table = self._table
        await self._settle()
        found = find_command(table, line)
        if ends_auto(table, found):
            end_auto(table)
            await self._settle()
        if found:
            moment = found[0].moment
        else:
            # A move's words may be known only with its prompt, but a typo must not hold up a lobby.
            waits = table.moves.is_move(line) or not table.state.in_lobby
            moment = Moment.TURN if waits else Moment.ANY
        if moment is Moment.GAME:
            await self._in_game(lambda: table.state.view is not None)
        elif moment in (Moment.TURN, Moment.END) and table.state.me:
            await self._in_game(self._may_move)
            return moment is Moment.END or not (table.state.finished or self._stopped)
        return True

    async def play_out(self) -> None:
        """Input has ended. Wait for all that needs no more of it."""
        table, state = self._table, self._table.state
        on_auto = state.autoplay == "all"
        if on_auto and state.playing and state.table.paused and table.paused_here:
            table.presenter.perform(actions.resume(state))  # Nobody is left to type it.
        if on_auto or state.seat is None:
            await self._in_game(lambda: False)
        elif table.console.scripted:
            await self._settle()
            if state.solo:  # Bots are quick, and their answer may end the game.
                await self._until(lambda: self._may_move() or table.state.halted)

    def _may_move(self) -> bool:
        state = self._table.state
        if state.table.paused:
            return self._table.paused_here  # The script's own "resume" may be behind this line.
        return state.decision is not None and not state.halted

    async def _settle(self) -> None:
        """Wait until all that the last line set off has been told."""
        table = self._table
        await self._until(lambda: not (table.presenter.busy or table.state.answered))
        await self._until(
            lambda: table.state.connected and not (table.hint_due and self._may_move())
        )
        await self._until(lambda: table.state.in_lobby or table.state.playing)

    async def _in_game(self, ready: Callable[[], bool]) -> None:
        """Wait for something in the game. A host who cannot say so now starts a full table."""
        table = self._table
        await self._until(
            lambda: not table.state.in_lobby or (table.state.hosting and table.state.full)
        )
        if table.state.in_lobby:
            table.presenter.perform(actions.start(table.state))
        await self._until(ready)

    async def _until(self, ready: Callable[[], bool]) -> None:
        """The end of the game ends any wait but that for the server's answer."""
        table = self._table
        while not (ready() or self._stopped) and (not table.state.finished or table.presenter.busy):
            self._updated.clear()
            await self._updated.wait()
