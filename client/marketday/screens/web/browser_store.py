"""A player's store that is kept in their browser, which hands it back on each new socket."""

from contextlib import suppress
from typing import Any

from attrs import Factory, evolve, field, frozen

from marketday.link.store import Preferences, Store, Ticket, Token
from marketday_protocol.codec import as_dict, from_plain
from marketday_protocol.deal import commit
from marketday_protocol.errors import Malformed

FORMAT = 1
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
    """The seats that it held there, even if the game is over. A spectator has none."""
    watching: bool = False


class BrowserStore(Store):
    def __init__(self, plain: Any) -> None:
        self._saved = Saved()
        self._in_browser: Saved | None = self._saved if plain is None else None
        """What the browser holds, or None if that cannot be read."""
        if isinstance(plain, dict) and plain.pop("format", None) == FORMAT:
            with suppress(Malformed):
                self._saved = self._in_browser = from_plain(plain, Saved, named=True)
        super().__init__(self._saved.preferences)
        for ticket in self._saved.tickets[-_MOST_KEPT:]:
            self.save(evolve(ticket, solo=None))

    @property
    def saved(self) -> Saved:
        tickets = tuple(self.tickets()[-_MOST_KEPT:])
        if (self.preferences, tickets) != (self._saved.preferences, self._saved.tickets):
            self.keep(preferences=self.preferences, tickets=tickets)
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
