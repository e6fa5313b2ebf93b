"""The addresses of a server, read from the network adapters and announced over mDNS."""

import asyncio
import logging
import re
import secrets
import socket
from collections.abc import Iterator
from importlib import import_module
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import ifaddr

from marketday_protocol.lan import SERVICE, Announcement, discovery_is_off, url_of

IP = IPv4Address | IPv6Address

_WILDCARDS = {"": (4, 6), "0.0.0.0": (4,), "::": (6,)}
_HOME_NETWORKS = [ip_network(net) for net in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]
# Containers, virtual machines and tunnels have addresses that the next laptop seldom reaches.
_VIRTUAL = re.compile(
    r"^(lo\d*$|br-|bridge|cni|lx[cd]|podman|tap|u?tun|veth|virbr|wg|zt)"
    r"|docker|tailscale|vbox|virtual|vmnet|vpn|wireguard|zerotier",
    re.IGNORECASE,
)
_WATCH_GAP = 1.0
_RETRY_GAP = 5.0
log = logging.getLogger(__name__)


def urls(host: str, port: int, *, tls: bool) -> list[str]:
    """Return the URLs of a server on `host`: the likeliest for friends first, loopback last."""
    hosts = [host]
    if host in _WILDCARDS:
        hosts = [*map(str, lan_addresses(host)), "::1" if host == "::" else "127.0.0.1"]
    return [url_of(each, port, tls=tls) for each in hosts]


def lan_addresses(host: str) -> list[IP]:
    """Return where other machines reach a server on `host`. Looking up a name may block."""
    if host in _WILDCARDS:
        ranked = sorted(_adapter_addresses(), key=lambda each: _unlikeliness(*each))
        found = [ip for _, ip in ranked if ip.version in _WILDCARDS[host]]
    else:
        found = _resolve(host)
    return [
        ip
        for ip in dict.fromkeys(found)
        if not ip.is_loopback and not ip.is_link_local and _is_ours(ip)
    ]


def is_loopback(host: str) -> bool:
    """Return whether a server on `host` is for this machine alone. Looking up a name may block."""
    return host not in _WILDCARDS and all(ip.is_loopback for ip in _resolve(host))


def _adapter_addresses() -> Iterator[tuple[str, IP]]:
    try:
        adapters = ifaddr.get_adapters()
    except OSError:
        return  # Some sandboxes keep their adapters secret.
    for adapter in adapters:
        for each in adapter.ips:
            yield adapter.nice_name, ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])


def _unlikeliness(adapter: str, ip: IP) -> tuple[bool, int, int]:
    homes = (rank for rank, network in enumerate(_HOME_NETWORKS) if ip in network)
    return bool(_VIRTUAL.search(adapter)), ip.version, next(homes, len(_HOME_NETWORKS))


def _resolve(host: str) -> list[IP]:
    try:
        return [ip_address(address[0]) for *_, address in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        return []


def _is_ours(ip: IP) -> bool:
    """Return whether the address binds. An adapter also lists some that it has not got."""
    family = socket.AF_INET if ip.version == 4 else socket.AF_INET6
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as trial:
            trial.bind((str(ip), 0))
    except OSError:
        return False
    return True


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
                log.warning("Cannot announce this server, so join it by address: %r", error)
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
