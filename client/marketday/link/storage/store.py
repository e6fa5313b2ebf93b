"""Where one player's tickets, records and preferences are kept."""

import getpass
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from marketday_protocol.deal import random_value
from marketday_protocol.record import Record
from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import tidy


@frozen
class Preferences:
    name: str | None = None
    language: str | None = None
    """A language of None follows the system."""
    bell: bool = True
    motion: bool = True
    light: bool | None = None
    """The terminal has a light background. None leaves that to a guess."""
    careful: bool = True
    """The client asks before a move that is very likely a slip."""
    address: str | None = None
    """The player last joined a server by this address."""
    offered_lesson: bool = False


def login_name() -> str:
    """Return a name to offer a player who has not chosen one."""
    try:
        return tidy(getpass.getuser()).title()[:NAME_LENGTH] or "Player"
    except (OSError, KeyError, ImportError):
        return "Player"


@frozen
class Ticket:
    server: str
    """The seat is on the server with this id."""
    url: str
    solo: str | None
    """A game against bots is kept in the journal of this name."""
    id: str
    table: str
    game: str
    seats: int
    name: str
    person: bool
    taken: str
    """The seat was taken at this time, in UTC, as 2026-12-24T19:30:00Z."""
    token: str = field(repr=False)
    value: str = field(repr=False)
    """The seat adds this random value to the deal."""
    terms: str | None = None
    """The value was revealed under the terms with this digest."""


class Token:
    """The secret by which a client returns to a tournament. This kind is kept only in memory."""

    def __init__(self, value: str | None = None) -> None:
        self.value = value or random_value()
        self.is_new = value is None

    def release(self) -> None:
        """Leave it for a later process."""

    def forget(self) -> None:
        """Delete the token, which no later process needs."""


class Store:
    """A player's tickets and preferences, in memory. `FolderStore` keeps them on disk."""

    def __init__(self, preferences: Preferences | None = None) -> None:
        self.preferences = preferences or Preferences()
        self._tickets: dict[str, Ticket] = {}
        self._held: set[str] = set()

    def remember(self, **preferences: Any) -> None:
        self.preferences = evolve(self.preferences, **preferences)

    def tickets(self) -> list[Ticket]:
        return list(self._tickets.values())

    def free_tickets(self, *, person: bool = True) -> list[Ticket]:
        """Return the tickets of people, or else of bots, that are not held, the newest first."""
        free = []
        for ticket in self.tickets():
            if ticket.person == person and self.hold(ticket):
                self.release(ticket)
                free.append(ticket)
        return sorted(free, key=lambda ticket: ticket.taken, reverse=True)

    def hold(self, ticket: Ticket) -> bool:
        """Reserve a ticket for one session. False if another session has it."""
        free = ticket.token not in self._held
        self._held.add(ticket.token)
        return free

    def release(self, ticket: Ticket) -> None:
        self._held.discard(ticket.token)

    def save(self, ticket: Ticket) -> None:
        self._tickets[ticket.token] = ticket

    def forget(self, ticket: Ticket) -> None:
        """Never offer this seat again."""
        self._tickets.pop(ticket.token, None)
        self.release(ticket)

    def token_for(self, purpose: str) -> Token:
        """Return a token, which a lasting store gives again later. Raises MarketDayError."""
        return Token()

    def keep_record(self, record: Record) -> Path | None:
        """Add a game to the player's history, and return its file, if any. Raises OSError."""
        return None

    def damaged_files(self) -> list[str]:
        """Return a sentence for each file that cannot be read."""
        return []
