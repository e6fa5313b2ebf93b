"""Reading lines at a table and acting on them, until the player or the game is done."""

import asyncio
from collections.abc import Awaitable

from marketday.language import _, refusal_text
from marketday.language.typed import InputError
from marketday.presenter.joining.invitation import as_typed
from marketday.presenter.table import actions
from marketday.presenter.table.actions import NotAllowed
from marketday.presenter.tasks import run_until_first_ends
from marketday.screens.plain.command import Moment, Quit
from marketday.screens.plain.commands import commands, end_auto, ends_auto, find_command
from marketday.screens.plain.console import CURSOR
from marketday.screens.plain.keywords import NO, YES
from marketday.screens.plain.script import Script
from marketday.screens.plain.table import PlainTable
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.text import closest, quoted


async def stay(table: PlainTable) -> None:
    """Raises MarketDayError if the seat is lost."""
    if table.presenter.resumed:
        table.say(_("You are back in your seat."))
    table.say(*table.greeting())
    script = Script(table)
    try:
        # Reading is first, so that lines typed on the way here meet no prompt.
        await run_until_first_ends(_read(table, script), _listen(table, script))
    except Quit as quitting:
        await _get_up(table, give_up=quitting.give_up or None)
    except asyncio.CancelledError:
        await _get_up(table, give_up=None)
        raise
    except BaseException:
        await table.presenter.close(give_up=False)
        raise
    else:
        await _get_up(table, give_up=False)


async def _get_up(table: PlainTable, *, give_up: bool | None) -> None:
    state, presenter = table.state, table.presenter
    if give_up and not state.connected:
        table.say(_("Your seat is given up as soon as the link is back. Ctrl-C keeps it."))
    if await presenter.close(give_up=give_up, patience=None if give_up else 1):
        if state.solo or table.joiner.hosted:
            command = "marketday play" if state.solo else "marketday"
        else:
            command = f"marketday join {as_typed(presenter.session.address.url)}"
        kept = _("Your seat is kept. To come back, run: {command}")
        table.say(kept.format(command=f"{command} --plain"))
    elif state.me and not (state.finished or state.lesson):
        table.say(_("You have left the table."))


async def _listen(table: PlainTable, script: Script) -> None:
    async for update in table.presenter:
        table.tell(update)
        script.wake()
        if table.state.finished and (table.state.seat is None or table.state.lesson):
            return


async def _read(table: PlainTable, script: Script) -> None:
    while (line := await table.console.read()) is not None:
        if table.console.scripted:
            if not line or line.startswith("#"):
                continue
            if not await script.wait_for(line):
                return
            table.say(CURSOR + line)
        await obey(table, line)
    await script.play_out()


async def obey(table: PlainTable, line: str) -> None:
    on_yes, table.on_yes = table.on_yes, None
    found = find_command(table, line) if line else None
    if ends_auto(table, found):
        end_auto(table)
    try:
        if on_yes and YES.matches(line):
            await _done(on_yes())
        elif found:
            command, argument = found
            if reason := _too_soon_or_late(table, command.moment):
                raise NotAllowed(reason)
            await _done(command.run(table, argument))
        elif line and not (on_yes and NO.matches(line)):
            _move(table, line)
        else:
            table.say(*table.what_now())
    except Refusal as refusal:
        heading, *details = refusal.text.split("\n")
        table.say(refusal_text(refusal.code, heading), *details)
    except MarketDayError as error:
        table.say(str(error), *(() if found else table.what_now()))


async def _done(work: Awaitable[None] | None) -> None:
    if work:
        await work


def _too_soon_or_late(table: PlainTable, moment: Moment) -> str:
    """Checked before a command's argument is read, which may need the game."""
    if moment is Moment.LOBBY:
        return actions.unless_setting_up(table.state)
    return actions.unless_started(table.state) if moment is Moment.GAME else ""


def _move(table: PlainTable, line: str) -> None:
    state, moves = table.state, table.moves
    if not moves.is_move(line):
        unknown = _("{line} is not a move or a command.").format(line=quoted(line))
        if guess := closest(line, [str(command.phrase) for command in commands(table)]):
            raise InputError(f"{unknown} {_('Did you mean {guess}?').format(guess=quoted(guess))}")
        raise InputError(unknown + " " + _('Type "help" for a list.'))
    if reason := actions.unless_my_turn(state):
        raise NotAllowed(reason)
    move, prompt = moves.read(line), state.prompt.id if state.prompt else None
    table.confirm(table.presenter.doubt(move), lambda: table.presenter.play(move, prompt))
