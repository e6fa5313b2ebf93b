"""Following a tournament for a display, and carrying out what the organiser types."""

from collections.abc import Callable, Coroutine
from typing import Any, Protocol

from marketday.language.typed import matching
from marketday.link.events import Disconnected, Dismissed, Reconnected
from marketday.link.tournament import TournamentSession
from marketday_protocol.notices import Refused, Stalled
from marketday_protocol.text import closest, listed, quoted, tidy
from marketday_protocol.tournaments import (
    MAX_ENTRANTS,
    AddHouseEntrant,
    ControlTournament,
    RemoveEntrant,
    TournamentInfo,
)

COMMANDS = "start, pause, resume, go, end, add [N] [BOT], remove NAME, quit"
_WORDS = [command.split()[0] for command in COMMANDS.split(", ")]
_MOST_ADDED = 50
"""By one command. Each is a request, and a server limits how fast they may come."""


class Display(Protocol):
    """Where the organiser follows a tournament."""

    def show(self, info: TournamentInfo) -> None:
        """Show the tournament as it now stands."""

    def say(self, text: str) -> None:
        """Show a message."""


Work = Callable[[Display], Coroutine[Any, Any, None]]
"""What the command does while a display is up: follow the tournament, and save its results."""


class Quit(Exception):
    """The organiser wants to leave. The tournament is kept."""


async def follow(session: TournamentSession, display: Display) -> None:
    """Keep the display current until the tournament is over. Raises MarketDayError."""
    async for event in session:
        match event:
            case TournamentInfo():
                display.show(event)
                if event.phase == "over":
                    return
            case Refused():
                display.say(event.text)
            case Stalled():
                display.say(event.reason or "Play goes on.")
            case Disconnected():
                display.say("The link to the server is down. Trying again.")
            case Reconnected():
                display.say("The link is back.")
            case Dismissed():
                raise event.error


def obey(session: TournamentSession, line: str) -> str:
    """Carry out a typed command. Return what is wrong with it, if anything. Raises Quit."""
    word, _, rest = tidy(line).partition(" ")
    match word.lower():
        case "":
            pass
        case "start" | "pause" | "resume" | "end" as action:
            session.send(ControlTournament(action))
        case "go":
            session.send(ControlTournament("go_on"))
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
    count, room = int(counts[0]) if counts else 1, MAX_ENTRANTS - len(session.tournament.entrants)
    if count > min(room, _MOST_ADDED):
        return f"Add at most {min(room, _MOST_ADDED)} at a time."
    for _ in range(count):
        session.send(AddHouseEntrant(*bots))
    return ""


def _remove(session: TournamentSession, typed: str) -> str:
    names = [entrant.name for entrant in session.tournament.entrants]
    found = [typed] if typed in names else matching(typed, {n: [n] for n in names}, whole=True)
    if len(found) == 1:
        session.send(RemoveEntrant(found[0]))
        return ""
    guess = closest(typed, names)
    return f"No entrant is called {quoted(typed)}." + (f" Did you mean {guess}?" if guess else "")
