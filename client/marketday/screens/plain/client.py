"""The plain client from start to end, and its questions before a table, as numbered lists."""

import asyncio
import sys
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from marketday.language import _, error_text
from marketday.language.typed import QUIT, choose
from marketday.link.join_options import JoinOptions
from marketday.link.store import FolderStore
from marketday.presenter.forms import STAY, Cancelled, Choice, Question
from marketday.presenter.joining import destinations, leaving
from marketday.presenter.joining.destinations import Destination
from marketday.presenter.joining.finder import Finder
from marketday.presenter.joining.joiner import Presenter
from marketday.presenter.joining.leaving import close_server, stops_server
from marketday.presenter.services import Services
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.plain.console import Console
from marketday.screens.plain.reader import Reader
from marketday.screens.plain.table import PlainTable
from marketday.screens.plain.tournament import PlainTournament
from marketday_protocol.errors import MarketDayError
from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import quoted

T = TypeVar("T")
_INTERRUPTED = 130


def run(options: JoinOptions, services: Services) -> None:
    """Run the plain client on this process's own input and output. Raises MarketDayError."""
    try:
        asyncio.run(_run(options, services))
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit(_INTERRUPTED)


async def play(options: JoinOptions, services: Services, console: Console) -> None:
    """Find a table, and stay for as long as the player does. Raises MarketDayError."""
    joiner, stop = Finder(options, services, FolderStore(), ConsoleAsker(console)), False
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


_MOST_LISTED = 20


class _LookAgain(Exception):
    """The player pressed Enter alone at a list."""


class ConsoleAsker:
    """The plain client's `Asker`, which puts a question as a numbered list."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.interactive = not console.scripted
        self.may_look_again = False

    async def wait(self, text: str, work: Awaitable[T]) -> T:
        self._console.say(text)
        return await work

    async def ask_name(self) -> str:
        say = self._console.say
        say(_("What is your name?"))
        while not 0 < len(name := await self._read()) <= NAME_LENGTH:
            say(_("Choose a name of at most {count} characters.").format(count=NAME_LENGTH))
        return name

    async def ask_password(self, text: str) -> str:
        self._console.say(text)
        if password := await self._read(hidden=True):
            return password
        raise Cancelled

    async def choose(self, question: Question) -> str:
        say, choices = self._console.say, dict(enumerate(question.choices, 1))
        say(*filter(None, [question.text]), *(f"{n}. {_line(each)}" for n, each in choices.items()))
        names = {each.id: [str(n), *each.aliases] for n, each in choices.items()}
        # Where one of the choices is to stay, "quit" could mean either.
        may_quit = STAY not in names
        how = _('Type a number from the list, or "quit".') if may_quit else _("Type its number.")
        while True:
            again = " " + _("Enter looks again.") if self.may_look_again else ""
            say(how + again)
            line = await self._read()
            if may_quit and QUIT.matches(line):
                raise Cancelled
            if not line and self.may_look_again:
                raise _LookAgain
            if chosen := choose(line, names):
                return chosen
            say(_("{line} is not on the list.").format(line=quoted(line)))

    async def _read(self, *, hidden: bool = False) -> str:
        if (line := await self._console.read(hidden=hidden)) is None:
            raise Cancelled
        return line


async def find_table(joiner: Finder, console: Console) -> Presenter:
    """Go where the command line says, or else offer a list. Raises MarketDayError or Cancelled."""
    asker = joiner.asker
    assert isinstance(asker, ConsoleAsker)
    asker.may_look_again = True
    try:
        while True:
            try:
                if joiner.has_target:
                    return await joiner.follow_options()
                if presenter := await _by_menu(joiner, console):
                    return presenter
            except _LookAgain:
                continue
    finally:
        asker.may_look_again = False


async def _by_menu(joiner: Finder, console: Console) -> Presenter | None:
    """Offer the list once, and go there. Return None to have the list offered again."""
    console.say(*filter(None, [joiner.lesson_offer()]))
    await joiner.introduce()
    chosen = await joiner.pick("", await _destinations(joiner, console))
    try:
        if chosen.kind != "tidy":
            return await joiner.go(chosen)
        await leaving.remove_old_games(joiner)
    except MarketDayError as error:
        if console.scripted:
            raise
        console.say(error_text(error))
    return None


async def _destinations(joiner: Finder, console: Console) -> list[Destination]:
    options = joiner.options
    own = destinations.unfinished_games(joiner.store, options)
    offered = own[:_MOST_LISTED]
    known = joiner.store.preferences.address and not console.scripted
    if not options.solo:
        console.say(_("Looking for games on this network."))
        hosts = await joiner.servers_nearby(insist=options.join and not (own or known))
        if not hosts:
            console.say(_("None was found. To join by address, run: marketday join ADDRESS"))
        offered += destinations.last_server(joiner.store, hosts) if not console.scripted else []
        for host in hosts:
            offered += destinations.at_server(host, options, own)[:_MOST_LISTED]
            if options.join and not options.watch and not host.locked:
                offered += destinations.new_games("open", options, host.address)
    if not options.join:
        offered += destinations.new_games("solo", options)
    if not (options.join or options.solo):
        offered += destinations.new_games("host", options)
    if not options.join:
        offered += destinations.new_games("learn", options)
    if offer := leaving.removal_offer(joiner):
        offered.append(Destination("tidy", "tidy", offer))
    return offered


def _line(choice: Choice) -> str:
    return f"{choice.label} ({choice.detail.rstrip('.')})." if choice.detail else f"{choice.label}."
