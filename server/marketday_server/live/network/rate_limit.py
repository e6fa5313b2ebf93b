"""How fast one connection may send requests: a token bucket."""

import time

from marketday_protocol.requests import (
    AskSeat,
    GetPack,
    GetRecord,
    ListTables,
    Play,
    Request,
    Resume,
    Resync,
    Watch,
)
from marketday_protocol.tournaments import (
    Enter,
    GetResults,
    ListTournaments,
    Organise,
    WatchTournament,
)

_BURST_SECONDS = 2
_HEAVY = (
    *(AskSeat, GetPack, GetRecord, ListTables, Resume, Resync, Watch),
    *(Enter, GetResults, ListTournaments, Organise, WatchTournament),
)
_HEAVY_COST = 10
_BYTES_A_MESSAGE = 8 * 2**10
"""A longer one takes longer to read and check, so it counts as several."""
_EARNED_BY_A_MOVE = 3
"""Enough that a bot at full speed can also ask for hints, records and its next table."""


class RateLimit:
    __slots__ = ("_at", "_left", "_rate")

    def __init__(self, messages_a_second: int) -> None:
        self._rate = messages_a_second
        self._left = float(messages_a_second * _BURST_SECONDS)
        self._at = time.monotonic()

    def spend(self, size: int) -> bool:
        """Count a message, and return whether it is within the limit."""
        now = time.monotonic()
        refilled = self._left + (now - self._at) * self._rate
        self._left, self._at = min(refilled, self._rate * _BURST_SECONDS) - 1, now
        allowed = self._left >= 0
        self._left -= size // _BYTES_A_MESSAGE
        return allowed

    def settle(self, request: Request) -> None:
        """Count what a request that was carried out really cost."""
        if type(request) is Play:
            self._left += _EARNED_BY_A_MOVE * request.move.prompted
        elif isinstance(request, _HEAVY):
            self._left -= _HEAVY_COST - 1
