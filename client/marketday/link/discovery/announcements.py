"""Where servers are said to be, by mDNS and by server.json. Any of it may be stale or false."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from ipaddress import ip_address
from typing import TYPE_CHECKING

from attrs import frozen

from marketday.link.address import parse_address
from marketday.link.storage.files import read_server_file
from marketday_protocol.errors import MarketDayError
from marketday_protocol.lan import SERVICE, Announcement, machine_name, url_of

if TYPE_CHECKING:
    from zeroconf import ServiceInfo

MAX_CANDIDATES = 64
_MAX_URLS = 8
_ROUND = 5.0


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
