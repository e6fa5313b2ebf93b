"""Following leads: a server is listed for as long as it really answers."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Self

from attrs import frozen

from marketday.link import leads
from marketday.link.address import Address
from marketday.link.connection import OPEN_TIMEOUT, Connection, Unreachable
from marketday.link.leads import Lead
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.lan import discovery_is_off
from marketday_protocol.notices import TableInfo

_REFRESH = 1.5
_HEAD_START = 0.1


@frozen
class Host:
    address: Address
    id: str
    name: str
    locked: bool
    """It wants a password, and shows no tables without one."""
    tables: tuple[TableInfo, ...]


class Search:
    """While it is open, `hosts` keeps up with the servers, or with `only` the one of that id."""

    def __init__(self, only: str | None = None) -> None:
        self._only = only
        self._browsing = not discovery_is_off()
        self._followed: dict[Lead, Host | None] = {}
        """None until the lead has answered."""
        self._changed = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._consider(leads.own_lead())
        self._start(self._watch_own())
        if self._browsing:
            self._start(leads.browse(self._consider))
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def hosts(self) -> list[Host]:
        by_id: dict[str, Host] = {}
        for lead in sorted(self._followed, key=lambda lead: (not lead.own, lead.name, lead.id)):
            if host := self._followed[lead]:
                by_id.setdefault(host.id, host)
        return list(by_id.values())

    async def wait(
        self, seconds: float, until: Callable[[list[Host]], object] = lambda _: False
    ) -> None:
        """Wait for `seconds`, or `until` the hosts will do, or until no more can turn up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not until(self.hosts) and (self._browsing or None in self._followed.values()):
                    await self._change()

    async def change_from(self, hosts: list[Host]) -> None:
        while self.hosts == hosts:
            await self._change()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _watch_own(self) -> None:
        while True:
            await asyncio.sleep(_REFRESH)
            self._consider(leads.own_lead())

    def _consider(self, lead: Lead | None) -> None:
        if not lead or lead in self._followed or self._only not in (None, lead.id):
            return
        if lead.own or len(self._followed) < leads.MAX_LEADS:
            self._followed[lead] = None
            self._start(self._follow(lead))

    async def _follow(self, lead: Lead) -> None:
        try:
            with suppress(MarketDayError):
                address, connection = await _first_answer(lead)
                if connection:
                    await self._follow_tables(lead, connection)
                else:
                    await self._follow_locked(lead, address)
        finally:
            del self._followed[lead]
            self._changed.set()

    async def _follow_tables(self, lead: Lead, connection: Connection) -> None:
        async with connection:
            while True:
                tables = await connection.tables()
                self._list(lead, Host(connection.address, lead.id, lead.name, False, tables))
                await asyncio.sleep(_REFRESH)

    async def _follow_locked(self, lead: Lead, address: Address) -> None:
        self._list(lead, Host(address, lead.id, lead.name, True, ()))
        connection = None
        while not connection:
            await asyncio.sleep(_REFRESH)
            connection = await _knock(lead, address)
        await self._follow_tables(lead, connection)

    def _list(self, lead: Lead, host: Host) -> None:
        self._followed[lead] = host
        self._changed.set()


async def _first_answer(lead: Lead) -> tuple[Address, Connection | None]:
    """Knock at all of a lead's addresses, the earlier ones just ahead. Raises Unreachable."""
    answers: list[tuple[Address, Connection | None]] = []

    async def knock(address: Address, delay: float) -> None:
        await asyncio.sleep(delay)
        with suppress(MarketDayError):
            answers.append((address, await _knock(lead, address)))

    knocks = {
        asyncio.create_task(knock(Address(url), place * _HEAD_START))
        for place, url in enumerate(lead.urls)
    }
    try:
        while knocks and not answers:
            _, knocks = await asyncio.wait(knocks, return_when=asyncio.FIRST_COMPLETED)
        if not answers:
            raise Unreachable(f"{lead.name} does not answer.")
        return answers.pop(0)
    finally:
        for task in knocks:
            task.cancel()
        for _address, spare in answers:
            if spare:
                spare.abort()


async def _knock(lead: Lead, address: Address) -> Connection | None:
    """A connection to the lead's server, or None if it is locked. Raises MarketDayError."""
    try:
        async with asyncio.timeout(OPEN_TIMEOUT):
            connection = await Connection.open(address)
    except TimeoutError:
        raise Unreachable(f"{address} does not answer.") from None
    except Refusal as refusal:
        if refusal.code == Code.WRONG_PASSWORD and lead.may_be_locked:
            return None
        raise
    if connection.welcome.server != lead.id:
        connection.abort()
        raise Unreachable(f"Another server is at {address} now.")
    return connection
