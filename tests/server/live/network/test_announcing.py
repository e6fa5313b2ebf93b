"""Where a server says that it is. Adapters and mDNS are stand-ins here, and real in tests/lan."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import ifaddr
import pytest
import zeroconf.asyncio

from marketday_protocol.lan import Announcement
from marketday_server.live.network import addresses
from marketday_server.live.network.addresses import urls


def adapters(**ips_by_name):
    return [
        ifaddr.Adapter(
            name, name, [ifaddr.IP((ip, 0, 0) if ":" in ip else ip, 24, name) for ip in ips]
        )
        for name, ips in ips_by_name.items()
    ]


@pytest.fixture
def machine(monkeypatch):
    """This machine's addresses by adapter, for the test to change."""
    ips = {"lo": ["127.0.0.1", "::1"]}
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters(**ips))
    monkeypatch.setattr(addresses, "_is_ours", lambda ip: True)
    return ips


def test_the_likeliest_address_is_first_and_loopback_last(machine):
    machine["docker0"] = ["172.17.0.1"]
    machine["eth0"] = ["169.254.3.4", "10.0.0.7"]
    machine["wlo1"] = ["fe80::1", "fd00::20", "192.168.1.20"]
    assert urls("", 7117, tls=False) == [
        "ws://192.168.1.20:7117",
        "ws://10.0.0.7:7117",
        "ws://[fd00::20]:7117",
        "ws://172.17.0.1:7117",
        "ws://127.0.0.1:7117",
    ]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("0.0.0.0", ["wss://192.168.1.20:9", "wss://127.0.0.1:9"]),
        ("::", ["wss://[fd00::20]:9", "wss://[::1]:9"]),
        ("::1", ["wss://[::1]:9"]),
        ("192.168.1.20", ["wss://192.168.1.20:9"]),
        ("localhost", ["wss://localhost:9"]),
    ],
)
def test_only_what_the_server_is_bound_to_is_offered(machine, host, expected):
    machine["wlo1"] = ["fd00::20", "192.168.1.20"]
    assert urls(host, 9, tls=True) == expected


def test_an_address_that_the_adapter_has_lost_is_left_out(monkeypatch):
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters(eth0=["203.0.113.77"]))
    assert urls("", 9, tls=False) == ["ws://127.0.0.1:9"]


@pytest.mark.parametrize(
    ("discovery", "host"), [("off", ""), ("on", "127.0.0.1"), ("on", "::1"), ("on", "localhost")]
)
def test_a_private_server_does_not_even_load_mdns(monkeypatch, discovery, host):
    monkeypatch.setenv("MARKETDAY_DISCOVERY", discovery)
    script = f"""
import asyncio, sys
sys.modules["zeroconf"] = None
from marketday_server.live.network.addresses import Announcement, announce
asyncio.run(asyncio.wait_for(announce(Announcement("abc", "pc", False, False), {host!r}, 9), 30))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (0, b"")


class Air:
    """Stands in for AsyncZeroconf. `heard` gets each service, and "goodbye"."""

    def __init__(self):
        self.heard = asyncio.Queue()
        self.faults = []

    def __call__(self, interfaces):
        if self.faults:
            raise self.faults.pop()
        return self

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        self.heard.put_nowait("goodbye")

    async def async_register_service(self, service, allow_name_change):
        self.heard.put_nowait(service)
        return asyncio.create_task(asyncio.sleep(0))


@pytest.fixture
async def air(monkeypatch, machine):
    air = Air()
    monkeypatch.setattr(zeroconf.asyncio, "AsyncZeroconf", air)
    monkeypatch.setattr(addresses, "_WATCH_GAP", 0.01)
    monkeypatch.setattr(addresses, "_RETRY_GAP", 0.01)
    monkeypatch.setenv("MARKETDAY_DISCOVERY", "on")
    air.task = asyncio.create_task(
        addresses.announce(Announcement("abc", "pc", False, True), "", 7117)
    )
    yield air
    air.task.cancel()
    with suppress(asyncio.CancelledError):
        await air.task


async def test_the_announcement_follows_the_machines_address(air, machine):
    machine["wlo1"] = ["192.168.1.20"]
    first = await air.heard.get()
    assert (first.parsed_addresses(), first.port) == (["192.168.1.20"], 7117)
    said = Announcement.from_txt(first.properties)
    assert (said.id, said.tls, said.locked) == ("abc", False, True)

    machine["wlo1"] = []
    assert await air.heard.get() == "goodbye"

    machine["wlo1"] = ["10.0.0.7"]
    assert (await air.heard.get()).parsed_addresses() == ["10.0.0.7"]

    air.task.cancel()
    assert await air.heard.get() == "goodbye"


async def test_trouble_with_mdns_is_told_once_and_outlasted(air, machine, caplog):
    air.faults += [OSError("Address already in use"), zeroconf.NonUniqueNameException()]
    machine["wlo1"] = ["192.168.1.20"]
    assert (await air.heard.get()).port == 7117
    assert caplog.text.count("join it by address") == 1
