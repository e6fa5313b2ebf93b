"""Reading an address, and reaching it."""

import asyncio
import errno
import json
import sys

import pytest

from marketday import play_bot
from marketday.link import connection
from marketday.link.address import Address, Invitation, page_link, parse_address, read_invitation
from marketday.link.connection import Unreachable
from marketday.presenter.joining.invitation import as_typed, join_command
from marketday.screens.organiser import invitation
from marketday_protocol.errors import MarketDayError
from tests.support.command import marketday
from tests.support.raw import eventually
from tests.support.relay import Relay
from tests.support.sessions import against_a_bot


@pytest.mark.parametrize(("platform", "advised"), [("darwin", True), ("linux", False)])
async def test_a_mac_that_is_denied_the_lan_is_told_where_to_allow_it(
    monkeypatch, platform, advised
):
    async def denied(*_, **__):
        raise OSError(errno.EHOSTUNREACH, "No route to host")

    monkeypatch.setattr(connection, "connect", denied)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(Unreachable) as caught:
        await connection.Connection.open(Address("ws://127.0.0.1:1"))
    assert ("Local Network" in str(caught.value)) == advised


async def test_proxy_settings_are_ignored(server, monkeypatch):
    async with Relay(server.port) as proxy:
        proxy.down = True
        for name in ("http_proxy", "https_proxy", "ws_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url.replace("ws:", "http:"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert (await against_a_bot(server.address)).seat == 0


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" laptop.local ", "ws://laptop.local:7117"),
        ("192.0.2.7:80", "ws://192.0.2.7:80"),
        ("[::1]:9", "ws://[::1]:9"),
        ("::1", "ws://[::1]:7117"),
        ("WSS://example.org/", "wss://example.org:7117"),
        ("wss://example.org:443/games/", "wss://example.org:443/games"),
        ("http://den.local", "ws://den.local:80"),
        ("https://example.org/games/t/KWFX", "wss://example.org:443/games"),
        ("den.local:7117/t/KWFX/", "ws://den.local:7117"),
        ("<http://den:7117/learn/auction/3>", "ws://den:7117"),
        ("http://den:7117/tv?from=chat#top", "ws://den:7117"),
        ("Phones open http://[fd00::1]:9/t/KWFX.", "ws://[fd00::1]:9"),
    ],
)
def test_an_address_is_read_as_typed(typed, url):
    assert parse_address(typed) == Address(url)


@pytest.mark.parametrize(
    "typed", ["", "a b", "host:port", "host:99999", "ftp://x", "--table KWFX", "[::1", "a..b"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(MarketDayError, match="not an address"):
        parse_address(typed)


@pytest.mark.parametrize("host", ["192.0.2.7:7117", "den.local:80", "[fd00::1]:7117", "[::1]:9"])
@pytest.mark.parametrize("scheme", ["ws", "wss"])
def test_every_line_that_we_show_leads_back_to_its_server_and_code(scheme, host):
    url, code = f"{scheme}://{host}", "TKWFX"
    for shown in (url, as_typed(url), page_link(url), f"{page_link(url)}/", f"{page_link(url)}/tv"):
        assert read_invitation(shown) == Invitation(Address(url), None)
    for shown in (join_command(url, code), page_link(url, code), *invitation(code, url)):
        assert read_invitation(shown) == Invitation(Address(url), code)


def test_a_command_with_an_ipv6_address_is_safe_in_any_shell():
    assert join_command("ws://[::1]:9", "KWFX") == 'marketday join "[::1]:9" --table KWFX'


async def test_a_bot_sits_at_the_table_that_its_link_names(server):
    opening = play_bot("steady", page_link(server.url), new=True, game="auction", seats=2)
    host = asyncio.create_task(opening)
    await eventually(lambda: server.lobby.tables)
    async with await connection.Connection.open(server.address) as asking:
        [listed] = await asking.tables()
    [guest] = await play_bot("gentle", page_link(server.url, listed.table), game="auction")
    assert guest.table == (await host)[0].table == listed.table


async def test_a_tournament_is_run_at_a_link_and_entered_by_one(server):
    flags = ["--seats", "2", "--games", "1", "--entrants", "2", "--option", "pace=0", "--json"]
    organiser = asyncio.create_task(
        asyncio.to_thread(marketday, "tournament", "auction", page_link(server.url), *flags)
    )
    await eventually(lambda: server.tournaments.loaded)
    async with await connection.Connection.open(server.address) as asking:
        [listed] = await asking.tournaments()
    link = page_link(server.url, listed.tournament)
    [result], command = await asyncio.gather(
        play_bot("steady", link), asyncio.to_thread(marketday, "bot", "gentle", link, "--json")
    )
    [game] = json.loads((await organiser).stdout.splitlines()[-1])["games"]
    assert game["totals"] == list(result.totals) == json.loads(command.stdout)["totals"]
