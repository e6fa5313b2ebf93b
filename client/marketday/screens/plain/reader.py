"""Reading lines at a table. A script's line waits until it makes sense."""

import asyncio
from collections.abc import Callable
from inspect import isawaitable

from marketday.language import _, refusal_text
from marketday.language.typed import NO, YES, InputError, read_amount
from marketday.link.join_options import shell_command
from marketday.presenter.joining.invitation import as_typed
from marketday.presenter.table.actions import KINDS, NotAllowed
from marketday.presenter.table.permissions import why_not, why_not_move
from marketday.presenter.table.presenter import TableUpdate
from marketday.presenter.tasks import run_until_first_ends
from marketday.screens.plain.commands import Command, Quit, commands, find_command
from marketday.screens.plain.console import CURSOR
from marketday.screens.plain.table import SHOW, SUM, PlainTable
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.text import closest, quoted


class Reader:
    def __init__(self, table: PlainTable) -> None:
        self.table = table
        self._updated = asyncio.Event()
        self._stopped = False

    async def stay(self) -> None:
        """Play until the player or the game is done. Raises MarketDayError if the seat is lost."""
        table = self.table
        if table.presenter.resumed:
            table.say(_("You are back in your seat."))
        table.say(*table.greeting())
        try:
            # Reading is first, so that lines typed on the way here meet no prompt.
            await run_until_first_ends(self._read(), self._listen())
        except Quit as quitting:
            await self._get_up(give_up=quitting.give_up or None)
        except asyncio.CancelledError:
            await self._get_up(give_up=None)
            raise
        except BaseException:
            await table.presenter.close(give_up=False)
            raise
        else:
            await self._get_up(give_up=False)

    def tell(self, update: TableUpdate) -> None:
        self.table.tell(update)
        self._updated.set()

    def stop(self) -> None:
        """End every wait, because the table has gone."""
        self._stopped = True
        self._updated.set()

    async def _get_up(self, *, give_up: bool | None) -> None:
        table, state, presenter = self.table, self.table.state, self.table.presenter
        if give_up and not state.connected:
            table.say(_("Your seat is given up as soon as the link is back. Ctrl-C keeps it."))
        if await presenter.close(give_up=give_up, patience=None if give_up else 1):
            if state.solo or table.joiner.hosted:
                command = shell_command("play") if state.solo else shell_command()
            else:
                command = f"{shell_command('join')} {as_typed(presenter.session.address.url)}"
            kept = _("Your seat is kept. To come back, run: {command}")
            table.say(kept.format(command=f"{command} --plain"))
        elif state.me and not (state.finished or state.lesson):
            table.say(_("You have left the table."))

    async def _listen(self) -> None:
        table = self.table
        async for update in table.presenter:
            self.tell(update)
            if table.state.finished and (table.state.seat is None or table.state.lesson):
                return

    async def _read(self) -> None:
        console = self.table.console
        while (line := await console.read()) is not None:
            if console.scripted:
                if not await self.wait_for(line):
                    return
                console.say(CURSOR + line)
            await self.obey(line)
        await self._play_out()
        if self.table.presenter.sums.holds_result:  # Nobody is left to answer it.
            self.table.answer_sum(str(SHOW))

    # Acting on a line

    async def obey(self, line: str) -> None:
        table = self.table
        on_yes, table.on_yes = table.on_yes, None
        command, argument = find_command(table, line)
        self._end_auto(command)
        try:
            work = None
            if on_yes and YES.matches(line):
                work = on_yes()
            elif command:
                # This is checked before the argument is read, which may need the game.
                if command.when == "lobby" and (reason := why_not(table.state, "start")):
                    raise NotAllowed(reason)
                if command.when == "game" and table.state.view is None:
                    raise NotAllowed(_("The game has not started yet."))
                work = command.run(table, argument)
            elif line and not (on_yes and NO.matches(line)):
                self._move(line)
            else:
                table.say(*table.what_now())
            if isawaitable(work):
                await work
        except Refusal as refusal:
            heading, *details = refusal.text.split("\n")
            table.say(refusal_text(refusal.code, heading), *details)
        except MarketDayError as error:
            table.say(str(error), *(() if command else table.what_now()))

    def _end_auto(self, command: Command | None) -> None:
        """Take the game back from the bot, unless the command sets up this game or the next."""
        state = self.table.state
        if command and (command.phrase == KINDS["auto"].typed or command.when in ("lobby", "end")):
            return
        if state.on_auto and not state.finished:
            self.table.perform("auto_off")
            self.table.say(_("You play for yourself again."))

    def _move(self, line: str) -> None:
        table, state, moves = self.table, self.table.state, self.table.moves
        if table.presenter.sums.is_open and read_amount(line, table.pack.currency) is not None:
            if not state.decision:
                table.answer_sum(line)
                return
            if not table.console.scripted:  # It may have been typed before the turn came.
                text = _('For your sum, type "{sum} {line}". For a move, put its word first.')
                raise InputError(text.format(sum=SUM, line=line))
        if not moves.is_move(line):
            unknown = _("{line} is not a move or a command.").format(line=quoted(line))
            guess = closest(line, [str(command.phrase) for command in commands(table)])
            advice = _("Did you mean {guess}?") if guess else _('Type "help" for a list.')
            raise InputError(f"{unknown} {advice.format(guess=quoted(guess))}")
        if reason := why_not_move(state):
            raise NotAllowed(reason)
        move, prompt = moves.read(line), state.prompt.id if state.prompt else None
        table.confirm(table.presenter.doubt(move), lambda: table.presenter.play(move, prompt))

    # A script's waiting

    async def wait_for(self, line: str) -> bool:
        """Hold a line until its time has come. Return False if the game ended first."""
        table = self.table
        await self._settle()
        command, _argument = find_command(table, line)
        if command and command.when == "any":
            return True
        self._end_auto(command)
        await self._settle()
        # A move's words may be known only with its prompt, but a typo must not hold up a lobby.
        is_move = not command and (not table.state.in_lobby or table.moves.is_move(line))
        when = command.when if command else "turn" if is_move else "any"
        if when == "game":
            await self._in_game(lambda: table.state.view is not None)
        elif when in ("turn", "end") and table.state.me:
            await self._in_game(self._may_move)
            return when == "end" or not (table.state.finished or self._stopped)
        return True

    async def _play_out(self) -> None:
        """Input has ended. Wait for all that needs no more of it."""
        table, state = self.table, self.table.state
        on_auto = state.autoplay == "all"
        if on_auto and state.playing and state.table.paused and table.paused_here:
            table.perform("resume")  # Nobody is left to type it.
        if on_auto or state.seat is None:
            await self._in_game(lambda: False)
        elif table.console.scripted:
            await self._settle()
            if state.solo:  # Bots are quick, and their answer may end the game.
                await self._until(lambda: self._may_move() or table.state.halted)

    def _may_move(self) -> bool:
        state = self.table.state
        if state.table.paused:
            return self.table.paused_here  # The script's own "resume" may be behind this line.
        return state.decision is not None and not state.halted

    async def _settle(self) -> None:
        """Wait until all that the last line set off has been told."""
        table = self.table
        await self._until(lambda: not (table.presenter.busy or table.state.answered))
        await self._until(
            lambda: table.state.connected and not (table.hint_due and self._may_move())
        )
        await self._until(lambda: table.state.in_lobby or table.state.playing)

    async def _in_game(self, ready: Callable[[], bool]) -> None:
        """Wait for something in the game. A host who cannot say so now starts a full table."""
        table = self.table
        await self._until(
            lambda: not table.state.in_lobby or (table.state.hosting and table.state.full)
        )
        if table.state.in_lobby:
            table.perform("start")
        await self._until(ready)

    async def _until(self, ready: Callable[[], bool]) -> None:
        """Wait until `ready`. The game's end ends any wait but that for the server's answer."""
        table = self.table
        while not (ready() or self._stopped) and (not table.state.finished or table.presenter.busy):
            self._updated.clear()
            await self._updated.wait()
