"""Real mDNS and the real defaults, on a LAN that reaches nothing else.

Run as root on Linux: MARKETDAY_LAN_TESTS=1 pytest tests/lan
"""

import json
import os
import re
import shutil
import sys

import pytest

from tests.support.lan import Lan

pytestmark = pytest.mark.skipif(
    os.environ.get("MARKETDAY_LAN_TESTS") != "1"
    or sys.platform != "linux"
    or os.geteuid() != 0
    or not shutil.which("ip"),
    reason="needs MARKETDAY_LAN_TESTS=1, root and the ip command",
)

QUICK_MATCH = ("--game", "auction", "--seats", 2, "--option", "pace=0")
WATCH = """
import asyncio
from marketday.link.discovery import watch_hosts

async def watch():
    async for hosts in watch_hosts():
        print("hosts:", *sorted(host.address.url + " locked" * host.locked for host in hosts))

asyncio.run(watch())
"""
WAITS_MID_GAME = """
import sys
from marketday import Bot

class Patient(Bot):
    moves = 0

    def move(self, view, legal):
        self.moves += 1
        if self.moves == 3:
            print("waiting", flush=True)
            sys.stdin.readline()
        return legal[0]
"""


@pytest.fixture
async def lan(tmp_path):
    async with Lan(tmp_path) as lan:
        yield lan


async def serve(laptop, *flags):
    server = await laptop.marketday("serve", *flags)
    await server.says("ws://")
    return server


async def result_of(bot):
    return json.loads((await bot.says(r"^\{.*"))[0])


async def test_two_guests_find_the_host_and_finish_a_game(lan):
    await serve(lan.laptop("192.168.7.1"))
    person = await lan.laptop("192.168.7.2").marketday(
        "join", "--plain", "--name", "Søren", *QUICK_MATCH
    )
    bot = await lan.laptop("192.168.7.3").marketday("bot", "steady", "--json", *QUICK_MATCH)
    person.type("auto")
    result = await result_of(bot)
    await person.says(r"\bwins?\b")
    assert len(result["totals"]) == 2


async def test_every_printed_address_works_on_one_port(lan):
    host, guest = lan.laptop("192.168.7.1", "fd07::1"), lan.laptop("192.168.7.2", "fd07::2")
    server = await host.marketday("serve", "--port", 0)
    port = (await server.says(r"ws://192\.168\.7\.1:(\d+)"))[1]
    for laptop, name in [(guest, "[fd07::1]"), (host, "127.0.0.1")]:
        await server.says(f"ws://{re.escape(name)}:{port}")
        bots = [
            await each.marketday("bot", "steady", url, "--json", *QUICK_MATCH)
            for each, url in [(laptop, f"ws://{name}:{port}"), (guest, f"192.168.7.1:{port}")]
        ]
        assert {(await result_of(bot))["seat"] for bot in bots} == {0, 1}


async def test_two_servers_of_one_name_both_show_until_they_go(lan):
    guest = lan.laptop("192.168.7.3")
    killed = await serve(lan.laptop("192.168.7.1"))
    stopped = await serve(lan.laptop("192.168.7.2"), "--password", "sesame")
    watcher = await guest.python(WATCH)
    await watcher.says("^hosts: ws://192.168.7.1:7117 ws://192.168.7.2:7117 locked$")

    undecided = await guest.marketday("bot", "steady", *QUICK_MATCH)
    await undecided.says("Several servers(?=.*192.168.7.1:7117)(?=.*192.168.7.2:7117)")

    killed.process.kill()
    await watcher.says("^hosts: ws://192.168.7.2:7117 locked$")
    stopped.process.terminate()
    await watcher.says("^hosts:$")
    assert await stopped.process.wait() == 0

    alone = await guest.marketday("bot", "steady", *QUICK_MATCH)
    await alone.says("No server was found on this network: add the address")


async def test_laptops_that_join_the_wifi_late_find_each_other(lan):
    host, guest = lan.laptop(), lan.laptop()
    await serve(host)
    watcher = await guest.python(WATCH)
    await watcher.says("^hosts:$")
    host.take_address("192.168.9.1", "10.0.7.1")  # The guest has no way to the first.
    guest.take_address("10.0.7.2")
    await watcher.says("^hosts: ws://10.0.7.1:7117$")


async def test_bots_carry_on_when_the_hosts_address_changes_mid_game(lan, tmp_path):
    (tmp_path / "patient.py").write_text(WAITS_MID_GAME)
    host = lan.laptop("192.168.7.1")
    await serve(host)
    patient, other = [
        await lan.laptop(address).marketday("bot", bot, "--json", *QUICK_MATCH)
        for address, bot in [("192.168.7.2", tmp_path / "patient.py"), ("192.168.7.3", "steady")]
    ]
    await patient.says("waiting")
    host.take_address("192.168.7.99")
    patient.type("go on")
    assert (await result_of(patient))["totals"] == (await result_of(other))["totals"]
