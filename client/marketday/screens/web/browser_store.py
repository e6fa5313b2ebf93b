"""A player's store that is kept in their browser, which hands it back on each new socket."""

from contextlib import suppress
from typing import Any

from attrs import Factory, evolve, field, frozen

from marketday.link.store import Preferences, Store, Ticket, Token
from marketday_protocol.codec import as_dict, from_plain
from marketday_protocol.deal import commit
from marketday_protocol.errors import Malformed

FORMAT = 2
_MOST_KEPT = 20


@frozen
class Saved:
    """All that a browser keeps. New fields need defaults."""

    preferences: Preferences = Factory(Preferences)
    tickets: tuple[Ticket, ...] = ()
    tokens: dict[str, str] = field(factory=dict, repr=False)
    """The tokens for tournaments, by the hash of their purpose."""
    password: str = field(default="", repr=False)
    at: str = ""
    """The code of the table or tournament that the page was at, until the player left it."""
    seats: tuple[Ticket, ...] = ()
    """Format 1 kept these and `tickets`. They go once the server knows `device`."""
    watching: bool = False
    device: str = field(default="", repr=False)
    names: tuple[str, ...] = ()
    """The people who played on this device at that table."""
    shown: str = ""
    """The code of what the page last showed as a TV."""


class BrowserStore(Store):
    def __init__(self, plain: Any) -> None:
        self._saved = Saved()
        self._in_browser: Saved | None = self._saved if plain is None else None
        """What the browser holds, or None if that cannot be read."""
        if isinstance(plain, dict) and plain.pop("format", None) in (1, FORMAT):
            with suppress(Malformed):
                self._saved = self._in_browser = from_plain(plain, Saved, named=True)
        super().__init__(self._saved.preferences)
        self._secret = self._saved.device or self._secret
        self.keep(device=self._secret)

    @property
    def saved(self) -> Saved:
        if self.preferences != self._saved.preferences:
            self.keep(preferences=self.preferences)
        return self._saved

    def keep(self, **changes: Any) -> None:
        self._saved = evolve(self._saved, **changes)

    def take_changes(self) -> dict[str, Any]:
        """Return only the fields that have changed, as another tab may have changed the others."""
        before, now = self._in_browser, self.saved
        self._in_browser = now
        if before is now or before == now:
            return {}
        old = as_dict(before) if before else {}
        changed = {key: value for key, value in as_dict(now).items() if old.get(key) != value}
        return {"format": FORMAT, **changed}

    def token_for(self, purpose: str) -> Token:
        key, tokens = commit(purpose)[:16], self._saved.tokens
        token = Token(tokens[key]) if key in tokens else Token()
        self.keep(tokens=dict([*tokens.items(), (key, token.value)][-_MOST_KEPT:]))
        return token

    def earlier_tokens(self, server: str, name: str) -> tuple[str, ...]:
        tickets = (*self._saved.tickets[-_MOST_KEPT:], *self._saved.seats[-_MOST_KEPT:])
        entries = list(self._saved.tokens.values())[-_MOST_KEPT:]
        return (*(ticket.token for ticket in tickets if ticket.server == server), *entries)
