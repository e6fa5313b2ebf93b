"""The entrants' attendance. None of it is stored, so after a restart everyone is waited for."""

import asyncio
from collections.abc import Sequence
from enum import Enum, auto

from attrs import define

from marketday_protocol.notices import Kind
from marketday_server.live.tables.client import Client

CLOCKS: dict[Kind, float] = {"bot": 5, "person": 60}
"""The seconds for a decision, unless the organiser sets the option `clock`."""
GRACE: dict[Kind, float] = {"bot": 10, "person": 60}
"""The seconds of play that a disconnected entrant may miss before it forfeits its running game."""
UNATTENDED_WAIT = 300.0
"""The seconds for which an event with no organiser at hand waits for a missing entrant."""
BREAK = 8.0
"""The seconds for which a person can look at a result before the next game."""
AT_ONCE = 30.0
"""Entrants that are lost within this many seconds of play count as lost together."""
PING_WAIT = 2.0
"""An entrant that leaves a ping unanswered for this many seconds is missing."""
NO_SHOW = 20.0
"""By the clock, a game is called off if a player who has not moved is missing for this long."""
_SLOW_GAMES = 3
"""A bot that forfeits this many games in a row on time forfeits the rest, until it reconnects."""


class Availability(Enum):
    READY = auto()
    SOON = auto()
    """The entrant is on a break, or is about to answer a ping."""
    MISSING = auto()
    """The entrant's games wait until it is back, or until the event goes on without it."""
    FORFEITS = auto()


@define
class Attendance:
    """One entrant's link to the server, and how it has kept to the clock."""

    kind: Kind
    client: Client | None = None
    away: float = 0
    """The seconds for which the entrant has been out of reach."""
    missed: float = 0
    """The part of `away` during which the others could play."""
    given_up: bool = False
    """True if the event goes on without the entrant, until it is back."""
    idle: bool = False
    """True if a person has stopped moving, and sits out until they say that they are ready."""
    resting: float = 0
    """The seconds left of the entrant's break."""
    slow_games: int = 0
    """The number of the entrant's latest games that it forfeited on time."""
    timeouts: int = 0
    """The number of decisions that the clock has made in the entrant's current game."""
    _ping: asyncio.Task[None] | None = None

    @property
    def clock(self) -> float | None:
        return CLOCKS.get(self.kind)

    @property
    def availability(self) -> Availability:
        if self.kind == "house":
            return Availability.READY
        if self.given_up or self.idle:
            return Availability.FORFEITS
        if self.client is None or self.away >= PING_WAIT:
            return Availability.MISSING
        if self._ping or self.resting > 0:
            return Availability.SOON
        slow = self.kind == "bot" and self.slow_games >= _SLOW_GAMES
        return Availability.FORFEITS if slow else Availability.READY

    @property
    def grace_is_over(self) -> bool:
        """Return whether the entrant has been away too long to keep its seat in a running game."""
        return self.kind != "house" and self.client is None and self.missed >= GRACE[self.kind]

    def connect(self, client: Client) -> None:
        self.client, self.resting, self.idle = client, 0, False
        self.slow_games = min(self.slow_games, 1)
        self._mark_present()

    def check_link(self) -> None:
        """Ping the entrant. A link that breaks in silence looks just like a slow player."""
        if self.client and not self._ping:
            self._ping = asyncio.create_task(self._await_answer(self.client))

    def pass_time(self, seconds: float, *, outage: bool) -> None:
        self.resting -= seconds
        if self.client is None or self._ping:
            self.away += seconds
            self.missed += 0 if outage else seconds

    def time_out(self) -> bool:
        """Count a decision that the clock made, and return whether that forfeits the game."""
        self.timeouts += 1
        forfeits = self.timeouts > 1 or self.slow_games > 0
        self.slow_games += forfeits
        return forfeits

    def finish_game(self, *, forfeited: bool) -> None:
        self.timeouts = 0
        if not forfeited:
            self.slow_games = 0
            self.resting = BREAK if self.kind == "person" else 0

    async def _await_answer(self, client: Client) -> None:
        if await client.ping() and client is self.client:
            self._mark_present()

    def _mark_present(self) -> None:
        self.away, self.missed, self.given_up, self._ping = 0, 0, False, None


def is_outage(entrants: Sequence[Attendance]) -> bool:
    """Return whether most of these entrants, or most of the people among them, were lost at once.

    It holds until most are back, because `missed` stands still meanwhile. One entrant's loss is an
    outage only if that leaves nobody.
    """
    lost: list[Kind] = []
    here: list[Kind] = []
    for each in entrants:
        if each.availability is Availability.MISSING:
            lost += [each.kind] if each.missed < AT_ONCE else []
        elif each.kind != "house" and not (each.given_up or each.idle):
            here.append(each.kind)
    return len(lost) > len(here) or lost.count("person") > max(1, here.count("person"))
