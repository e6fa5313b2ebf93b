"""Announcing this server on the LAN, over mDNS."""

import asyncio
import logging
import secrets
from importlib import import_module

from marketday_protocol.lan import SERVICE, Announcement, discovery_is_off
from marketday_server.live.network.addresses import IP, is_loopback, lan_addresses

_WATCH_GAP = 1.0
_RETRY_GAP = 5.0
_log = logging.getLogger(__name__)


async def announce(announcement: Announcement, host: str, port: int) -> None:
    """Announce a server bound to `host`, wherever it moves. Cancelling this withdraws it."""
    if discovery_is_off() or await asyncio.to_thread(is_loopback, host):
        return
    warned = False
    while True:
        try:
            addresses = await _new_addresses(host, [])
            await _announce_at(addresses, host, port, announcement)
        except Exception as error:  # No failure of mDNS may stop the games.
            if not warned:
                _log.warning("Cannot announce this server, so join it by address: %r", error)
            warned = True
            await asyncio.sleep(_RETRY_GAP)


async def _announce_at(
    addresses: list[IP], host: str, port: int, announcement: Announcement
) -> None:
    """Answer for the server until its addresses change."""
    await asyncio.to_thread(import_module, "zeroconf.asyncio")  # Too slow for the event loop.
    from zeroconf import InterfaceChoice, ServiceInfo
    from zeroconf.asyncio import AsyncZeroconf

    # Never used before, so that it neither clashes nor meets an old record in someone's cache.
    label = f"marketday-{secrets.token_hex(6)}"
    service = ServiceInfo(
        SERVICE,
        f"{label}.{SERVICE}",
        port,
        properties=announcement.to_txt(),
        server=f"{label}.local.",
        addresses=[ip.packed for ip in addresses],
    )
    interfaces = [str(ip) for ip in addresses if ip.version == 4]
    async with AsyncZeroconf(interfaces or InterfaceChoice.All) as zeroconf:
        await (await zeroconf.async_register_service(service, allow_name_change=True))
        await _new_addresses(host, addresses)


async def _new_addresses(host: str, old: list[IP]) -> list[IP]:
    while (addresses := await asyncio.to_thread(lan_addresses, host)) == old:  # noqa: ASYNC110
        await asyncio.sleep(_WATCH_GAP)
    return addresses
