"""Finding servers on the LAN and on this machine, and getting back to one wherever it is now.

What mDNS and server.json announce may be stale or false, so a server is listed only for as long as
it really answers.
"""

import asyncio
import random
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import suppress
from importlib import import_module
from ipaddress import ip_address
from typing import TYPE_CHECKING, Self

from attrs import evolve, frozen

from marketday.language import _, one_of
from marketday.link.address import Address, parse_address
from marketday.link.connection import OPEN_TIMEOUT, Connection, Unreachable
from marketday.link.files import read_server_file
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.lan import SERVICE, Announcement, discovery_is_off, machine_name, url_of
from marketday_protocol.notices import TableInfo
from marketday_protocol.text import fold, quoted
from marketday_protocol.tournaments import TournamentInfo

if TYPE_CHECKING:
    from zeroconf import ServiceInfo

MAX_CANDIDATES = 64
_MAX_URLS = 8
_ROUND = 5.0
_REFRESH = 1.5
_HEAD_START = 0.1
_ANSWER_TIME = 1.5
"""Within this many seconds, every server has been asked twice and has answered."""
_SEARCH_TIMEOUT = 4.0
_RETRY_SECONDS = 30 * 60
"""We try for this long. The time is counted in tries, so that our own sleep uses none of it up."""
_GAP = 0.5


@frozen
class Candidate:
    id: str
    name: str
    urls: tuple[str, ...]
    may_be_locked: bool
    own: bool = False


def own_candidate() -> Candidate | None:
    """Return the server that was last started on this machine."""
    with suppress(MarketDayError):
        match read_server_file():
            case {"id": str(server), "url": str(url)}:
                urls = (parse_address(url).url,)
                return Candidate(server, machine_name(), urls, may_be_locked=True, own=True)
    return None


def read_candidate(service: "ServiceInfo") -> Candidate | None:
    announcement = Announcement.from_txt(service.properties)
    if not announcement or not service.port:
        return None
    addresses = sorted(filter(_is_remote, service.parsed_addresses()), key=lambda ip: ":" in ip)
    urls = tuple(url_of(ip, service.port, tls=announcement.tls) for ip in addresses[:_MAX_URLS])
    return Candidate(announcement.id, announcement.name, urls, announcement.locked)


def _is_remote(address: str) -> bool:
    """Tell whether this can be another machine's address."""
    ip = ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    return not (ip.is_loopback or ip.is_link_local or ip.is_unspecified or ip.is_multicast)


async def browse(report: Callable[[Candidate], None]) -> None:
    """Report each server that is announced on the LAN, again and again, until cancelled."""
    await asyncio.to_thread(import_module, "zeroconf.asyncio")  # Too slow for the event loop.
    # Each round starts afresh, which mends lost packets, stale records and a change of network.
    while True:
        try:
            await _browse_a_round(report)
        except (OSError, RuntimeError):  # There is no network, for now.
            await asyncio.sleep(_ROUND)


async def _browse_a_round(report: Callable[[Candidate], None]) -> None:
    from zeroconf import Error, ServiceStateChange
    from zeroconf.asyncio import AsyncServiceBrowser, AsyncZeroconf

    lookups: dict[str, asyncio.Task[None]] = {}

    async def look_up(name: str) -> None:
        with suppress(Error):
            service = await mdns.async_get_service_info(SERVICE, name)
            if service and (candidate := read_candidate(service)):
                report(candidate)

    def on_change(name: str, state_change: ServiceStateChange, **_: object) -> None:
        new = state_change is ServiceStateChange.Added and name not in lookups
        if new and len(lookups) < MAX_CANDIDATES:
            lookups[name] = asyncio.create_task(look_up(name))

    async with AsyncZeroconf() as mdns, AsyncServiceBrowser(mdns.zeroconf, SERVICE, [on_change]):
        try:
            await asyncio.sleep(_ROUND)
        finally:
            for lookup in lookups.values():
                lookup.cancel()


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
        self._consider(own_candidate())
        self._start(self._watch_own())
        if self._browsing:
            self._start(browse(self._consider))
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
            self._consider(own_candidate())

    def _consider(self, candidate: Candidate | None) -> None:
        if not candidate or candidate in self._followed or self._only not in (None, candidate.id):
            return
        if candidate.own or len(self._followed) < MAX_CANDIDATES:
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


async def find_hosts(seconds: float = _ANSWER_TIME) -> list[Host]:
    """Return the servers that answer within `seconds`. This machine's own is first."""
    async with ServerBrowser() as search:
        await search.wait(seconds)
        return search.hosts


async def watch_hosts() -> AsyncGenerator[list[Host], None]:
    """Yield the servers and their tables, and then again whenever they change.

    The first list comes when a server is found, or is empty if none has been in a moment.
    """
    async with ServerBrowser() as search:
        await search.wait(_ANSWER_TIME, until=bool)
        while True:
            yield (shown := search.hosts)
            while search.hosts == shown:
                await search.next_change()


async def urls_of(server_id: str) -> list[str]:
    """Return the URLs at which the server with this id answers, if it is found in a moment."""
    async with ServerBrowser(only=server_id) as search:
        await search.wait(_SEARCH_TIMEOUT, until=bool)
        return [host.address.url for host in search.hosts]


async def find_address(password: str, table: str | None = None) -> Address:
    """Find the only server, or the one that has a table's or a tournament's code.

    Raises MarketDayError.
    """

    def having_table(hosts: list[Host]) -> list[Host]:
        code = fold(table or "")
        return [host for host in hosts if code in map(fold, _codes(host))]

    async with ServerBrowser() as search:
        await search.wait(_ANSWER_TIME, until=having_table)
        await search.wait(_SEARCH_TIMEOUT - _ANSWER_TIME, until=bool)
        hosts = search.hosts
    if not hosts:
        raise MarketDayError(_none_found())
    if table and len(hosts) > 1:
        # A locked server hides its tables, and the password is not for trying on all of them.
        likely = having_table(hosts) or [host for host in hosts if host.locked]
        if not likely:
            text = _(
                "No server lists the table {table}: "
                "check the code, or add the address of {servers}."
            )
            raise MarketDayError(text.format(table=quoted(table), servers=_named(hosts)))
        hosts = likely
    if len(hosts) > 1:
        text = _("Several servers answer, so add the address of one: {servers}.")
        raise MarketDayError(text.format(servers=_named(hosts)))
    return evolve(hosts[0].address, password=password)


def _codes(host: Host) -> list[str]:
    return [each.table for each in host.tables] + [each.tournament for each in host.tournaments]


def _named(hosts: list[Host]) -> str:
    return one_of(f"{host.address} ({host.name})" for host in hosts)


def _none_found() -> str:
    where = (
        _("here, and MARKETDAY_DISCOVERY is off") if discovery_is_off() else _("on this network")
    )
    return _(
        "No server was found {where}: add the address that the host's screen shows, "
        "as in `marketday join 192.168.1.20`, or start one with `marketday serve`."
    ).format(where=where)


async def reconnect(address: Address, server: str, patience: float = _RETRY_SECONDS) -> Connection:
    """Connect to the server with this id. Raises Unreachable, or Refusal for a wrong password."""
    searches = [asyncio.create_task(_keep_trying(address, server, patience))]
    if not address.dial:
        searches.append(asyncio.create_task(_keep_looking(address, server)))
    try:
        done, _pending = await asyncio.wait(searches, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for search in searches:
            search.cancel()
    first, *others = done
    for other in others:
        if not other.exception():
            other.result().abort()
    return first.result()


async def _keep_trying(address: Address, server: str, patience: float) -> Connection:
    loop = asyncio.get_running_loop()
    while patience > 0:
        began = loop.time()
        # Uneven gaps keep a whole tournament from coming back in the same instant.
        await asyncio.sleep(random.uniform(0, _GAP))
        if connection := await _try(address, server):
            return connection
        patience -= min(loop.time() - began, _GAP + OPEN_TIMEOUT)
    text = _("The server at {address} stays away. Your seat is kept: join it again later.")
    raise Unreachable(text.format(address=address))


async def _keep_looking(address: Address, server: str) -> Connection:
    while True:
        # The search begins at once, but the old address has the first chance.
        urls, _slept = await asyncio.gather(urls_of(server), asyncio.sleep(_GAP))
        for url in urls:
            # Never from TLS down to a bare link, which any neighbour could announce.
            moved = url != address.url and url.partition(":")[0] == address.url.partition(":")[0]
            if moved and (connection := await _try(evolve(address, url=url), server)):
                return connection


async def _try(address: Address, server: str) -> Connection | None:
    with suppress(Unreachable):
        try:
            connection = await Connection.open(address)
        except Refusal as refusal:
            if refusal.code == Code.WRONG_PASSWORD:
                raise
            return None
        if connection.welcome.server == server:
            return connection
        connection.abort()
    return None
