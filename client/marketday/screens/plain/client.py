"""Running the plain client from start to end."""

import asyncio
import sys
from contextlib import suppress

from marketday.link.join_options import JoinOptions
from marketday.link.store import FolderStore
from marketday.presenter.joining.joiner import Joiner
from marketday.presenter.joining.leaving import close_server, stops_server
from marketday.presenter.questions import Cancelled
from marketday.presenter.services import Services
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.plain.console import Console
from marketday.screens.plain.menu import ConsoleAsker, find_table
from marketday.screens.plain.reader import Reader
from marketday.screens.plain.table import PlainTable
from marketday.screens.plain.tournament import PlainTournament

_INTERRUPTED = 130


def run(options: JoinOptions, services: Services) -> None:
    """Run the plain client on this process's own input and output. Raises MarketDayError."""
    try:
        asyncio.run(_run(options, services))
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit(_INTERRUPTED)


async def play(options: JoinOptions, services: Services, console: Console) -> None:
    """Find a table, and stay for as long as the player does. Raises MarketDayError."""
    joiner, stop = Joiner(options, services, FolderStore(), ConsoleAsker(console)), False
    console.say(*joiner.store.damaged_files())
    try:
        with suppress(Cancelled):
            presenter = await find_table(joiner, console)
            if isinstance(presenter, TournamentPresenter):
                await PlainTournament(presenter, console, joiner).stay()
            else:
                await Reader(table := PlainTable(presenter, console, joiner)).stay()
                answered = table.stops_server
                stop = await stops_server(joiner, table.state) if answered is None else answered
    finally:
        await close_server(joiner, stop=stop)


async def _run(options: JoinOptions, services: Services) -> None:
    async with _console().opened() as console:
        await play(options, services, console)


def _console() -> Console:
    typed = sys.stdin.isatty()
    if typed and sys.stdout.isatty():
        from marketday.screens.plain.terminal import terminal

        return terminal()
    return Console(scripted=not typed)
