"""Where one player's tickets, records and preferences are kept."""

from pathlib import Path
from typing import Any

from attrs import evolve

from marketday.link.storage.preferences import Preferences
from marketday.link.storage.tickets import Ticket
from marketday.link.storage.tokens import Token
from marketday_protocol.record import Record


class Store:
    """This one keeps them in memory. `FolderStore` keeps them on disk."""

    def __init__(self, preferences: Preferences | None = None) -> None:
        self.preferences = preferences or Preferences()
        self._tickets: dict[str, Ticket] = {}
        self._held: set[str] = set()

    def remember(self, **preferences: Any) -> None:
        self.preferences = evolve(self.preferences, **preferences)

    def tickets(self) -> list[Ticket]:
        return list(self._tickets.values())

    def free_tickets(self, *, person: bool = True) -> list[Ticket]:
        """The seats of people, or else of bots, that no session is in. The newest is first."""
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
        """A token that a later process gets too, if the store lasts. Raises MarketDayError."""
        return Token()

    def keep_record(self, record: Record) -> Path | None:
        """Add a game to the player's history, and return its file, if any. Raises OSError."""
        return None

    def damaged_files(self) -> list[str]:
        """A sentence for each file that cannot be read."""
        return []
