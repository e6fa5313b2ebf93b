"""Finding real servers on loopback. The LAN's word of them is a stand-in, and real in tests/lan."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack, aclosing
from ipaddress import ip_address

import pytest
from zeroconf import ServiceInfo

from marketday.link import discovery
from marketday.link.connection import Connection
from marketday.link.discovery import (
    Candidate,
    find_address,
    find_hosts,
    read_candidate,
    urls_of,
    watch_hosts,
)
from marketday.link.files import write_json
from marketday_protocol.errors import MarketDayError
from marketday_protocol.lan import SERVICE, Announcement
from marketday_protocol.requests import Open, Player
from tests.support.server import running, serving


@pytest.fixture(autouse=True)
def quick_refresh(monkeypatch):
    monkeypatch.setattr(discovery, "_REFRESH", 0.02)


@pytest.fixture
def announced(monkeypatch):
    """The servers that the LAN gives, for the test to change."""
    announced = []

    async def browse(report):
        while True:
            for lead in announced:
                report(lead)
            await asyncio.sleep(0.02)

    monkeypatch.setattr(discovery, "browse", browse)
    monkeypatch.setenv("MARKETDAY_DISCOVERY", "on")
    return announced


@pytest.fixture
def settles_on(monkeypatch):
    """Have a search settle when it has this many hosts, and not after a time."""

    def settle_on(count):
        wait = discovery.ServerBrowser.wait

        async def wait_for_all(self, seconds, until):
            await wait(self, 60, lambda hosts: len(hosts) >= count)

        monkeypatch.setattr(discovery.ServerBrowser, "wait", wait_for_all)

    return settle_on


@pytest.fixture
async def neighbour(tmp_path, announced):
    """Starts a server that the LAN announces."""
    async with AsyncExitStack() as stack:

        async def start(name, password=""):
            folder = tmp_path / str(len(announced))
            server = await stack.enter_async_context(running(folder, password=password))
            announced.append(Candidate(server.id, name, (server.url,), bool(password)))
            return server

        yield start


@pytest.fixture
async def silent_url():
    """It takes connections and never answers, as a dead address may."""
    writers = []
    async with await asyncio.start_server(lambda _, w: writers.append(w), "127.0.0.1") as silent:
        yield f"ws://127.0.0.1:{silent.sockets[0].getsockname()[1]}"
        for writer in writers:
            writer.close()


async def open_table(server):
    async with await Connection.open(server.address) as connection:
        await connection.send(Open(Player("Ana", person=True), "auction", 3))
        async with aclosing(aiter(connection)) as notices:
            return (await anext(notices)).table


async def first(watch, wanted):
    async for hosts in watch:
        if wanted(hosts):
            return hosts
    raise AssertionError("The watch ended.")


def note_own(home, server_id, url):
    write_json(home / "server.json", 1, {"id": server_id, "url": url})


async def test_this_machines_server_is_found_without_mdns(monkeypatch):
    monkeypatch.setitem(sys.modules, "zeroconf.asyncio", None)
    monkeypatch.setattr(discovery, "browse", None)
    with serving() as process:
        [host] = await find_hosts(60)
        assert host.address.url == process.url
        assert await urls_of(host.id) == [process.url]
        assert await urls_of("another") == []
        address = await find_address("sesame")
        assert (address.url, address.password) == (process.url, "sesame")
    assert await find_hosts(60) == []


@pytest.mark.parametrize(
    "note",
    [b"", b"[]", b"\xff\x00{", b"[" * 100_000]
    + [json.dumps({"format": 1, "id": "a", "url": url}).encode() for url in (None, "http://x")],
    ids=range(6),
)
async def test_a_damaged_note_is_passed_over(home, note):
    home.mkdir()
    (home / "server.json").write_bytes(note)
    assert await find_hosts(60) == []


async def test_another_server_at_the_old_address_is_not_taken_for_ours(home, server):
    note_own(home, "an earlier one", server.url)
    assert await find_hosts(60) == []


async def test_a_dead_first_address_does_not_hide_the_server(announced, server, silent_url):
    announced.append(Candidate(server.id, "Den", (silent_url, server.url), may_be_locked=False))
    assert await urls_of(server.id) == [server.url]


async def test_servers_of_one_name_both_show_and_a_dead_one_does_not(
    announced, neighbour, silent_url
):
    plain, locked = await neighbour("Den"), await neighbour("Den", "sesame")
    announced.append(Candidate("crashed", "Den", (silent_url,), may_be_locked=True))
    async with aclosing(watch_hosts()) as watch:
        hosts = await first(watch, lambda hosts: len(hosts) == 2)
    assert {host.address.url: host.locked for host in hosts} == {plain.url: False, locked.url: True}


async def test_this_machines_server_is_listed_once_and_first(home, neighbour):
    own, other = await neighbour("Zoo"), await neighbour("Attic")
    async with aclosing(watch_hosts()) as watch:
        await first(watch, lambda hosts: len(hosts) == 2)
        note_own(home, own.id, own.url)
        assert [host.id for host in await anext(watch)] == [own.id, other.id]


@pytest.mark.parametrize("password", ["", "sesame"])
async def test_a_server_comes_and_goes_though_it_is_still_announced(announced, tmp_path, password):
    async with aclosing(watch_hosts()) as watch:
        async with running(tmp_path, password=password) as server:
            announced.append(Candidate(server.id, "Den", (server.url,), bool(password)))
            [host] = await first(watch, bool)
            assert (host.name, host.tables) == ("Den", ())
        assert await anext(watch) == []


async def test_a_watch_speaks_only_of_changes(neighbour, monkeypatch):
    asked, tables = asyncio.Semaphore(0), Connection.tables
    monkeypatch.setattr(Connection, "tables", lambda self: asked.release() or tables(self))
    server = await neighbour("Den")
    async with aclosing(watch_hosts()) as watch:
        await first(watch, bool)
        change = asyncio.ensure_future(anext(watch))
        for _ in range(4):
            await asked.acquire()
        assert not change.done()
        code = await open_table(server)
        [host] = await change
    assert [table.table for table in host.tables] == [code]


async def test_a_table_code_chooses_among_servers(neighbour, settles_on):
    servers = [await neighbour("Attic"), await neighbour("Den")]
    code = await open_table(servers[1])
    settles_on(2)
    assert await find_address("", code.lower()) == servers[1].address
    with pytest.raises(MarketDayError, match='No server lists the table "1234"'):
        await find_address("", "1234")
    with pytest.raises(MarketDayError, match="Several") as several:
        await find_address("")
    assert f"{servers[0].url} (Attic) or {servers[1].url} (Den)" in str(several.value)


async def test_a_table_that_nobody_lists_is_sought_at_the_locked_server(neighbour, settles_on):
    _, locked = await neighbour("Attic"), await neighbour("Den", "sesame")
    settles_on(2)
    address = await find_address("sesame", "ABCD")
    assert (address.url, address.password) == (locked.url, "sesame")


async def test_a_silent_lan_says_how_to_join_by_address(announced, monkeypatch):
    monkeypatch.setattr(discovery, "_ANSWER_TIME", 0.01)
    monkeypatch.setattr(discovery, "_SEARCH_TIMEOUT", 0.02)
    with pytest.raises(MarketDayError, match=r"on this network: .*`marketday join 192"):
        await find_address("")
    async with aclosing(watch_hosts()) as watch:
        assert await anext(watch) == []


def test_a_record_gives_a_few_addresses_and_none_that_would_mean_this_machine():
    useless = ["127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "fe80::1", "224.0.0.251"]

    def urls(*addresses):
        return read_candidate(
            ServiceInfo(
                SERVICE,
                f"den.{SERVICE}",
                7117,
                properties=Announcement("abc", "Den", tls=True, locked=False).to_txt(),
                addresses=[ip_address(address).packed for address in addresses],
            )
        ).urls

    assert urls(*useless, "fd00::1", "10.0.0.1") == ("wss://10.0.0.1:7117", "wss://[fd00::1]:7117")
    assert len(urls(*(f"10.0.0.{n}" for n in range(1, 200)))) == 8
