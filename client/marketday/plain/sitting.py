"""A stay at a table: hearing the news and acting on lines, until the player or the game is done."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from marketday.language import _, refusal_text
from marketday.language.typed import Mistake
from marketday.plain import telling
from marketday.plain.command import Command, Needs
from marketday.plain.commands import AUTO, Goodbye, commands, find_command
from marketday.plain.console import CURSOR
from marketday.plain.narrator import Narrator
from marketday.plain.place import Place
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.requests import Pause, Start
from marketday_protocol.text import closest, quoted

_ANSWER_TIMEOUT = 5.0
"""A request that changes nothing may get no answer, and a script must still go on."""


class Sitting:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._scripted = place.console.scripted
        self._narrator = Narrator(place)
        self._heard = asyncio.Event()

    async def run(self) -> None:
        """Raises MarketDayError if the place is lost."""
        place = self._place
        try:
            await self._stay()
        except Goodbye as goodbye:
            await self._get_up(goodbye.for_good or place.in_lobby)
        except asyncio.CancelledError:
            await self._get_up(for_good=place.in_lobby)
            raise
        else:
            await self._get_up(for_good=False)
        finally:
            await place.session.close()

    async def _stay(self) -> None:
        self._narrator.greet()
        # Reading is first, so that lines typed on the way here meet no prompt.
        tasks = [asyncio.create_task(self._read()), asyncio.create_task(self._listen())]
        try:
            done, _pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.gather(*done)
        finally:
            for task in tasks:
                task.cancel()

    async def _get_up(self, for_good: bool) -> None:
        place = self._place
        if place.finished or place.watching:
            return
        if for_good:
            await place.session.leave()
            place.say(_("You have left the table."))
        else:
            kept = _("Your seat is kept. To come back, run: {command}")
            place.say(kept.format(command=place.way_back))

    async def _listen(self) -> None:
        place = self._place
        async for news in place.session:
            self._narrator.hear(news)
            self._heard.set()
            if place.watching and place.finished:
                return

    async def _read(self) -> None:
        place = self._place
        while (line := await place.console.read()) is not None:
            if self._scripted:
                if not line or line.startswith("#"):
                    continue
                if not await self._wait_turn(line):
                    return
                place.say(CURSOR + line)
            self._obey(line)
        if place.auto and place.table.paused and place.paused_here:
            place.request(Pause(paused=False))  # Nobody is left to type "resume".
        if place.auto or place.watching:
            await self._until_game(lambda: False)
        elif self._scripted:
            await self._settle()
            if place.url is None:  # Bots are quick, and their answer may end the game.
                await self._until(lambda: self._may_move() or place.table.paused or place.stalled)

    def _obey(self, line: str) -> None:
        place = self._place
        found = find_command(place, line) if line else None
        if self._ends_auto(line, found):
            self._end_auto()
        try:
            if found:
                self._check(found[0].needs)
                found[0].obey(place, found[1])
            elif line:
                self._move(line)
            else:
                place.say(*telling.what_now(place))
        except Refusal as refusal:
            heading, *details = refusal.text.split("\n")
            place.say(refusal_text(refusal.code, heading), *details)
        except MarketDayError as error:
            place.say(str(error), *(() if found else telling.what_now(place)))

    def _move(self, line: str) -> None:
        place = self._place
        try:
            self._check(Needs.TURN)
            assert place.prompt is not None
            place.play(place.dialogue.read(line, place.view, place.prompt))
        except Mistake:
            if place.dialogue.is_move(line, place.view):
                raise
            raise Mistake(self._not_understood(line)) from None

    def _not_understood(self, line: str) -> str:
        unknown = _("{line} is not a move or a command.").format(line=quoted(line))
        if guess := closest(line, [str(command.phrase) for command in commands(self._place)]):
            return f"{unknown} {_('Did you mean {guess}?').format(guess=quoted(guess))}"
        return unknown + " " + _('Type "help" for a list.')

    def _check(self, needs: Needs) -> None:
        """Raises Mistake unless this is the moment."""
        place = self._place
        if needs is Needs.LOBBY:
            if not place.in_lobby:
                raise Mistake(_("The game has already started."))
            if not place.hosting:
                raise Mistake(_("Only the host can do that."))
        elif needs is Needs.END and not place.finished:
            raise Mistake(_("The game is not over yet."))
        elif needs is Needs.GAME and place.view is None:
            raise Mistake(_("The game has not started yet."))
        elif needs is Needs.TURN:
            place.require_seat()
            place.running_game()
            if place.table.paused:
                raise Mistake(_("That move was not made."))
            if place.prompt is None:
                raise Mistake(_("It is not your turn."))
            if place.answered:
                raise Mistake(_("Your last move is still on its way."))

    def _ends_auto(self, line: str, found: tuple[Command, str] | None) -> bool:
        """Setting up the table is not taking the game back, and nor is asking for the next one."""
        place = self._place
        if not place.auto or place.finished or AUTO.matches(line):
            return False
        return not (found and found[0].needs in (Needs.LOBBY, Needs.END))

    def _end_auto(self) -> None:
        self._place.auto = False
        self._place.send_autoplay()
        self._place.say(_("You play for yourself again."))

    async def _wait_turn(self, line: str) -> bool:
        """Hold a script's line until its moment. False if the game ended without one."""
        place = self._place
        await self._settle()
        found = find_command(place, line)
        if self._ends_auto(line, found):
            self._end_auto()
            await self._settle()
        if found:
            needs = found[0].needs
        else:
            needs = Needs.TURN if place.dialogue.is_move(line, place.view) else Needs.NOTHING
        if needs is Needs.TURN and not place.watching:
            await self._until_game(self._may_move)
            return not place.finished
        if needs is Needs.GAME:
            await self._until_game(lambda: place.view is not None)
        elif needs is Needs.END and not place.watching:
            await self._until_game(self._may_move)
        return True

    def _may_move(self) -> bool:
        place = self._place
        if place.table.paused:
            return place.paused_here  # The script's own "resume" may be behind this line.
        return place.decision is not None and not place.stalled

    async def _settle(self) -> None:
        """Wait until all that the last line set off has been told."""
        place = self._place
        with suppress(TimeoutError):
            async with asyncio.timeout(_ANSWER_TIMEOUT):
                await self._until(lambda: place.awaited is None)
        place.awaited = None
        await self._until(lambda: place.linked and not place.answered)
        await self._until(lambda: place.in_lobby or bool(place.view and not place.view.result))

    async def _until_game(self, ready: Callable[[], bool]) -> None:
        """Wait for something in the game. A host who cannot say so now starts a full table."""
        place = self._place
        await self._until(lambda: not place.in_lobby or (place.hosting and place.full))
        if place.in_lobby:
            place.request(Start())
        await self._until(ready)

    async def _until(self, ready: Callable[[], bool]) -> None:
        """The end of the game ends any wait but that for a rematch."""
        place = self._place
        while not ready() and (not place.finished or place.awaited):
            self._heard.clear()
            await self._heard.wait()
