"""A ticket: the saved secrets with which a relaunched client gets its seat back."""

from attrs import field, frozen

FORMAT = 1


@frozen
class Ticket:
    server: str
    """The server's id."""
    url: str
    solo: str | None
    """For a game against bots, the name of its journal."""
    id: str
    table: str
    game: str
    seats: int
    name: str
    person: bool
    taken: str
    """When the seat was taken: in UTC, as 2026-12-24T19:30:00Z."""
    token: str = field(repr=False)
    value: str = field(repr=False)
    """What this seat adds to the deal."""
    terms: str | None = None
    """The digest of the terms under which the value was revealed."""
