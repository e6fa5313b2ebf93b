"""The organiser's end of a tournament: lines of English text, and commands that are typed."""

import asyncio
import signal
import sys
import time
from collections.abc import Sequence
from typing import TextIO

from rich.cells import cell_len, set_cell_size

from marketday.language.typed import matching
from marketday.link.address import page_link
from marketday.link.events import Disconnected, Dismissed, Reconnected
from marketday.link.tournament import TournamentSession
from marketday.presenter.joining.invitation import as_typed, qr_for_terminal
from marketday.presenter.tournament import minutes_left, outcome, ranking_rule
from marketday.screens.plain.console import Console
from marketday_protocol import tournaments
from marketday_protocol.notices import Refused, Stalled
from marketday_protocol.text import closest, listed, quoted, tidy
from marketday_protocol.tournaments import Entrant, Holdup, TournamentInfo

COMMANDS = (
    "start, pause, resume, go, close, open, chat on|off, end, add [N] [BOT], remove NAME, quit"
)
_WORDS = [command.split()[0] for command in COMMANDS.split(", ")]
_MOST_ADDED = 50
"""One command adds at most this many bots, since a server limits how fast requests may come."""
_STANDINGS_EVERY = 10
"""While games are being played, the standings are printed at most once in this many seconds."""


class Quit(Exception):
    """The organiser wants to leave. An unfinished tournament is kept."""


class OrganiserConsole:
    """A console that prints what changes in a tournament, and carries out what is typed."""

    def __init__(self, session: TournamentSession, typed: Console, out: TextIO) -> None:
        self._session, self._typed, self._out = session, typed, out
        self._last: TournamentInfo | None = None
        self._shown_at = time.monotonic()

    def say(self, *lines: str) -> None:
        print(*lines, sep="\n", file=self._out, flush=True)

    async def follow(self, url: str) -> None:
        """Invite entrants to `url`, and tell the tournament to its end. Raises MarketDayError."""
        info = self._session.tournament
        self.say(_heading(info), *invitation(info.tournament, url))
        if self._out.isatty():
            self.say(qr_for_terminal(page_link(url, info.tournament)))
        self.say(f"Commands: {COMMANDS}.")
        async for event in self._session:
            match event:
                case TournamentInfo():
                    self._tell_changes(event)
                    if event.phase == "over":
                        return
                case tournaments.Overheard(table, name, text):
                    self.say(f"{name}, at {table}: {text}")
                case Refused():
                    self.say(event.text)
                case Stalled():
                    self.say(event.reason or "Play goes on.")
                case Disconnected():
                    self.say("The link to the server is down. Trying again.")
                case Reconnected():
                    self.say("The link is back.")
                case Dismissed():
                    raise event.error

    async def take_commands(self) -> None:
        """Carry out what is typed, until this is cancelled. Raises Quit."""
        if sys.platform != "win32":
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # Or reading would stop a background job.
        while (line := await self._typed.read()) is not None:
            if problem := obey(self._session, line):
                self.say(problem)
        await asyncio.Event().wait()  # The tournament goes on without input.

    def _tell_changes(self, info: TournamentInfo) -> None:
        last, self._last = self._last, info
        before = dict.fromkeys(each.name for each in last.entrants) if last else {}
        now = dict.fromkeys(each.name for each in info.entrants)
        for name in now:
            if name not in before and (last or info.phase == "waiting"):
                self.say(f"{name} has entered.")
        for name in before:
            if name not in now:
                self.say(f"{name} is out.")
        if last and info.phase == last.phase and info.entry_open != last.entry_open:
            self.say("Latecomers can enter." if info.entry_open else "Nobody else can enter.")
        if last and info.chat != last.chat:
            self.say("The chat is on, and is shown here." if info.chat else "The chat is off.")
        if not last or _stage(last) != _stage(info):
            self.say(status(info), *(_standings(info) if info.phase == "over" else ()))
        elif info.played and time.monotonic() - self._shown_at > _STANDINGS_EVERY:
            self._shown_at = time.monotonic()
            self.say(status(info), *_standings(info))


def _stage(info: TournamentInfo) -> object:
    """Return the part of the tournament whose every change is announced."""
    estimate = info.likely_minutes if info.phase == "waiting" else None
    return info.phase, info.paused, info.holdup, estimate, minutes_left(info)


def obey(session: TournamentSession, line: str) -> str:
    """Carry out a typed command. Return what is wrong with it, if anything. Raises Quit."""
    word, _, rest = tidy(line).partition(" ")
    match word.lower():
        case "":
            pass
        case "start" | "pause" | "resume" | "close" | "open" | "end" as action:
            session.send(tournaments.ControlTournament(action))
        case "go":
            session.send(tournaments.ControlTournament("go_on"))
        case "chat" if rest.lower() in ("on", "off"):
            on = rest.lower() == "on"
            session.send(tournaments.ControlTournament("chat_on" if on else "chat_off"))
        case "chat":
            return "Type chat on, or chat off."
        case "add":
            return _add(session, rest.split())
        case "remove":
            return _remove(session, rest)
        case "quit":
            raise Quit
        case _:
            guess = closest(word, _WORDS)
            return f"Did you mean {guess}?" if guess else f"The commands are {COMMANDS}."
    return ""


def _add(session: TournamentSession, words: list[str]) -> str:
    counts = [word for word in words if word.isdecimal() and len(word) < 9]
    bots = [word.lower() for word in words if word not in counts]
    if len(counts) > 1 or len(bots) > 1 or not set(bots) <= set(session.house_bots):
        return f"Type add, a number if you like, and {listed(session.house_bots)}."
    count, room = (
        int(counts[0]) if counts else 1,
        tournaments.MAX_ENTRANTS - len(session.tournament.entrants),
    )
    if count > min(room, _MOST_ADDED):
        return f"Add at most {min(room, _MOST_ADDED)} at a time."
    for _ in range(count):
        session.send(tournaments.AddHouseEntrant(*bots))
    return ""


def _remove(session: TournamentSession, typed: str) -> str:
    names = [entrant.name for entrant in session.tournament.entrants]
    found = [typed] if typed in names else matching(typed, {n: [n] for n in names}, whole=True)
    if len(found) == 1:
        session.send(tournaments.RemoveEntrant(found[0]))
        return ""
    guess = closest(typed, names)
    return f"No entrant is called {quoted(typed)}." + (f" Did you mean {guess}?" if guess else "")


def invitation(code: str, url: str) -> list[str]:
    """Return the ways to enter at the server with this ws:// URL."""
    return [
        f"Phones: {page_link(url, code)}",
        f"The TV: {page_link(url)}/tv/{code}",
        f"marketday join {as_typed(url)} --enter {code}",
        f"marketday bot BOT {as_typed(url)} --enter {code}",
    ]


def _heading(info: TournamentInfo) -> str:
    games = "1 game each" if info.games == 1 else f"{info.games} games each"
    length = f"{info.minutes:g} min" if info.minutes else games
    final = " and a final" if info.final else ""
    return f"Tournament {info.tournament}: {info.game}, {info.seats} seats, {length}{final}"


def status(info: TournamentInfo) -> str:
    """Return how the tournament stands, and what the organiser can type about it."""
    if info.phase == "waiting":
        then = (
            f"It starts at {info.starts_at}." if info.starts_at else "Type start when all are in."
        )
        return f"{len(info.entrants)} entered. {then}{_time(info)}"
    if info.phase == "over":
        return (
            outcome(info)
            if info.played
            else "It ended before any game was finished, so nobody has won."
        )
    if info.paused:
        return "Paused. Type resume to go on."
    if info.holdup:
        return _holdup(info.holdup)
    if info.phase == "final":
        return "The final is being played."
    if not info.scheduled:
        return "Starting."
    if info.minutes:
        return f"Games played: {info.played}.{_time(info)}"
    return f"{info.played} of {info.scheduled} games played.{_time(info)}"


def _time(info: TournamentInfo) -> str:
    if info.minutes and info.phase == "playing":
        return f" {minutes_left(info)} min left."
    return f" It is likely to take {info.likely_minutes} min from now." * bool(info.likely_minutes)


def _standings(info: TournamentInfo) -> list[str]:
    """Return a heading, and a line for each entrant."""
    rows = [
        (
            str(each.rank or ""),
            each.name,
            str(each.games),
            f"{round(each.wins, 2):g}",
            str(each.forfeits),
            *([f"{round(each.score, 2):g}"] if info.par else []),
            _remark(info, each),
        )
        for each in info.entrants
    ]
    heading = ("#", "Name", "Games", "Wins", "Forfeits", *(["Score"] if info.par else []), "")
    return [*_aligned([heading, *rows]), *ranking_rule(info)]


def _holdup(holdup: Holdup) -> str:
    why = "Paused, as most players lost their link" if holdup.outage else "No game can begin"
    wait = "Wait" if holdup.minutes is None else f"It goes on by itself within {holdup.minutes} min"
    return (
        f"{why}. Missing: {', '.join(holdup.missing)}. "
        f"{wait}, or type go, and they forfeit their games until they are back."
    )


def _remark(info: TournamentInfo, entrant: Entrant) -> str:
    if entrant.removed:
        return "removed"
    if entrant.kind == "house":
        return "house bot"
    if entrant.final_place:
        return f"place {entrant.final_place} in the final"
    if info.phase == "over":
        return ""
    if not entrant.connected:
        return "away"
    if entrant.idle:
        return "idle"
    return f"at {entrant.table}" if entrant.table else ""


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return aligned lines: the name and the remark to the left and numbers to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            set_cell_size(cell, width) if at in (1, len(row) - 1) else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
