"""Checking announced servers: each is listed for as long as it really answers."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Self

from attrs import frozen

from marketday.link.address import Address
from marketday.link.connection import OPEN_TIMEOUT, Connection, Unreachable
from marketday.link.discovery import announcements
from marketday.link.discovery.announcements import Candidate
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.lan import discovery_is_off
from marketday_protocol.notices import TableInfo
from marketday_protocol.tournaments import TournamentInfo

_REFRESH = 1.5
_HEAD_START = 0.1


@frozen
class Host:
    address: Address
    id: str
    name: str
    locked: bool
    """The server wants a password, and shows no tables without one."""
    tables: tuple[TableInfo, ...]
    tournaments: tuple[TournamentInfo, ...] = ()


class ServerBrowser:
    """A search whose `hosts` keep up with all servers, or with the one whose id is `only`."""

    def __init__(self, only: str | None = None) -> None:
        self._only = only
        self._browsing = not discovery_is_off()
        self._followed: dict[Candidate, Host | None] = {}
        """A candidate's host is None until it has answered."""
        self._changed = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._consider(announcements.own_candidate())
        self._start(self._watch_own())
        if self._browsing:
            self._start(announcements.browse(self._consider))
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def hosts(self) -> list[Host]:
        by_id: dict[str, Host] = {}
        for candidate in sorted(
            self._followed, key=lambda candidate: (not candidate.own, candidate.name, candidate.id)
        ):
            if host := self._followed[candidate]:
                by_id.setdefault(host.id, host)
        return list(by_id.values())

    async def wait(
        self, seconds: float, until: Callable[[list[Host]], object] = lambda _: False
    ) -> None:
        """Wait for `seconds`, or `until` the hosts will do, or until no more can turn up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not until(self.hosts) and (self._browsing or None in self._followed.values()):
                    await self.next_change()

    async def next_change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _watch_own(self) -> None:
        while True:
            await asyncio.sleep(_REFRESH)
            self._consider(announcements.own_candidate())

    def _consider(self, candidate: Candidate | None) -> None:
        if not candidate or candidate in self._followed or self._only not in (None, candidate.id):
            return
        if candidate.own or len(self._followed) < announcements.MAX_CANDIDATES:
            self._followed[candidate] = None
            self._start(self._follow(candidate))

    async def _follow(self, candidate: Candidate) -> None:
        try:
            with suppress(MarketDayError):
                address, connection = await _first_answer(candidate)
                while not connection:  # It is locked, until it is restarted without a password.
                    self._list(candidate, Host(address, candidate.id, candidate.name, True, ()))
                    await asyncio.sleep(_REFRESH)
                    connection = await _connect(candidate, address)
                await self._follow_tables(candidate, connection)
        finally:
            del self._followed[candidate]
            self._changed.set()

    async def _follow_tables(self, candidate: Candidate, connection: Connection) -> None:
        async with connection:
            while True:
                lists = (await connection.tables(), await connection.tournaments())
                self._list(
                    candidate, Host(connection.address, candidate.id, candidate.name, False, *lists)
                )
                await asyncio.sleep(_REFRESH)

    def _list(self, candidate: Candidate, host: Host) -> None:
        self._followed[candidate] = host
        self._changed.set()


async def _first_answer(candidate: Candidate) -> tuple[Address, Connection | None]:
    """Try all of a candidate's addresses, the earlier ones just ahead. Raises Unreachable."""
    answers: list[tuple[Address, Connection | None]] = []

    async def attempt(address: Address, delay: float) -> None:
        await asyncio.sleep(delay)
        with suppress(MarketDayError):
            answers.append((address, await _connect(candidate, address)))

    attempts = {
        asyncio.create_task(attempt(Address(url), place * _HEAD_START))
        for place, url in enumerate(candidate.urls)
    }
    try:
        while attempts and not answers:
            _, attempts = await asyncio.wait(attempts, return_when=asyncio.FIRST_COMPLETED)
        if not answers:
            raise Unreachable(f"{candidate.name} does not answer.")
        return answers.pop(0)
    finally:
        for task in attempts:
            task.cancel()
        for _address, spare in answers:
            if spare:
                spare.abort()


async def _connect(candidate: Candidate, address: Address) -> Connection | None:
    """Connect to the candidate's server, or return None if it is locked. Raises MarketDayError."""
    try:
        async with asyncio.timeout(OPEN_TIMEOUT):
            connection = await Connection.open(address)
    except TimeoutError:
        raise Unreachable(f"{address} does not answer.") from None
    except Refusal as refusal:
        if refusal.code == Code.WRONG_PASSWORD and candidate.may_be_locked:
            return None
        raise
    if connection.welcome.server != candidate.id:
        connection.abort()
        raise Unreachable(f"Another server is at {address} now.")
    return connection
