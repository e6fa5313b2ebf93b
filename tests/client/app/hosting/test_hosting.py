"""`serve`, and the servers that a client starts."""

import asyncio
import json
import signal
import socket
import sys
from pathlib import Path

import pytest

from marketday import MarketDayError, play_bot
from marketday.app.services import LocalServices
from marketday.link.events import Reconnected
from marketday.link.files import write_server_file
from marketday.link.session import Session
from marketday.link.store import FolderStore
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.requests import Open, Player
from tests.support import command
from tests.support.command import refusal
from tests.support.raw import Raw, arrive, person, seated
from tests.support.server import running, serving
from tests.support.sessions import against_a_bot, my_turn, play_on, until

AS_ON_WINDOWS = """
import asyncio, sys
def refuse(*_):
    raise NotImplementedError
asyncio.SelectorEventLoop.add_signal_handler = refuse
sys.modules["uvloop"] = None
import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
from marketday.app.cli import main
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="cannot send Ctrl-C to one process")
@pytest.mark.parametrize("options", [{}, {"command": [sys.executable, "-c", AS_ON_WINDOWS]}])
async def test_ctrl_c_with_clients_connected_saves_and_exits(options):
    with serving(**options) as server:
        anna, bo, _ = await seated(server)
        await anna.play()
        bo.websocket.transport.pause_reading()
        with socket.create_connection(("127.0.0.1", server.port)):
            server.send_signal(signal.SIGINT)
            assert (await asyncio.to_thread(server.communicate))[1] == ""
        assert server.returncode == 0
    with serving() as server:
        assert (await anna.reconnected(server)).view == anna.view


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
async def test_a_bracketed_ipv6_address_is_printed_and_works():
    with serving("--host", "[::1]") as server:
        assert server.url.startswith("ws://[::1]:")
        assert (await Raw.connect(server)).notices[0].bots


async def test_the_password_and_the_pack_come_from_the_command(marketday, monkeypatch, tmp_path):
    pack = marketday("pack", "show", "auction").stdout.replace("money = 60", "money = 75")
    (tmp_path / "ours.toml").write_text(pack)
    monkeypatch.setenv("MARKETDAY_PASSWORD", "sesame")
    with serving("--pack", tmp_path / "ours.toml") as server:
        with pytest.raises(MarketDayError, match="password"):
            await play_bot("random", game="auction", password="")
        anna = await Raw.connect(server, hello=False)
        await anna.send(r.Hello("sesame"))
        await anna.ask(r.Open(person(), "auction", 2, {"pace": 10}, ("steady",)))
        assert anna.view.money == (75, 75)


def test_a_busy_port_and_a_second_server_get_one_sentence(tmp_path):
    with serving() as server:
        again = command.marketday("serve", "--port", 0)
        busy = command.marketday(
            "serve", "--port", server.port, env={"MARKETDAY_HOME": str(tmp_path / "b")}
        )
    assert "already running" in refusal(again)
    assert refusal(busy) == (
        f"Port {server.port} is in use: choose another with --port, or let --port 0 pick one."
    )


async def test_a_solo_game_is_resumed_and_outlasts_its_server_s_crash():
    services = LocalServices()
    hosted = await services.solo()
    errand = Open(Player("Anna", True), "auction", 2, {"pace": 0}, ("steady",))
    session = await Session.open(hosted.address, errand, solo=hosted.solo)
    before = await play_on(session, lambda step: step.view.round == 3)
    await session.close()
    await hosted.stop()

    [ticket] = FolderStore().free_tickets()
    hosted = await services.solo(ticket.solo)
    session = await Session.open(hosted.address, ticket)
    assert (await my_turn(session)).view == before.view
    hosted._process.kill()
    await until(session, Reconnected)
    end = await play_on(session)
    await session.close()
    await hosted.stop()
    assert [game.record for game in services.history()] == [end.path]


async def test_a_hosted_server_runs_on_until_its_games_end():
    write_server_file(port=free_port())  # So that the test keeps off the usual port.
    services = LocalServices()
    hosted = await services.host()
    process = hosted._process
    try:
        session = await against_a_bot(hosted.address)
        found = await services.host()
        await found.stop()
        assert found.urls == hosted.urls
        await hosted.let_run()
        end = await play_on(session)
        assert process.poll() is None
        await session.close()
        assert await asyncio.to_thread(process.wait, 30) == 0
    finally:
        process.kill()
    assert [game.record for game in services.history()] == [end.path]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


async def test_history_writes_the_records_of_games_that_only_the_server_has(
    marketday, home, caplog
):
    async with running(home) as server:
        codes = []
        for _ in range(2):
            anna = await arrive(server, r.Open(person(), "auction", 2, {"pace": 0}, ("steady",)))
            await anna.send(r.Auto())
            await anna.until(n.Ended)
            codes.append(anna.code)
        await seated(server)
        (home / "records/2000-01-01").mkdir(parents=True)
        (home / "records/2000-01-01/junk.jsonl").write_text("junk")
        listed = marketday("history", "--json")
    games = [json.loads(line) for line in listed.stdout.splitlines()]
    assert sorted(game["table"] for game in games) == sorted(codes)
    assert "junk.jsonl cannot be read" in caplog.text
    for game in games:
        assert LocalServices().replay(Path(game["record"])).record.result.totals == tuple(
            game["totals"]
        )
    assert "--limit N shows more" in marketday("history", "--limit", 1).stdout


def test_history_before_any_game(marketday, home):
    assert "No game" in marketday("history").stdout
    assert not home.exists()
