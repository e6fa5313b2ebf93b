"""Listening sockets, with the faults of Windows injected."""

import asyncio
import errno
import socket
import sys
from asyncio.trsock import TransportSocket
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from marketday_protocol import requests as r
from marketday_protocol.errors import MarketDayError
from marketday_server.arena.child_process import allow_open_files
from marketday_server.live.network import listening
from tests.support.raw import Raw, eventually
from tests.support.server import running


@pytest.fixture
def sockets(monkeypatch):
    """Every listening socket that is made. Port 50000 is reserved."""
    made, create_server = [], socket.create_server

    def create(address, **options):
        if address[1] == 50_000:
            raise PermissionError(errno.EACCES, "forbidden by its access permissions")
        made.append(create_server(address, **options))
        return made[-1]

    monkeypatch.setattr(socket, "create_server", create)
    return made


def windows_error(number):
    error = OSError(errno.EINVAL, "The specified network name is no longer available")
    error.winerror = number
    return error


def test_a_reserved_port_is_passed_over_or_named(sockets):
    with listening.listen("127.0.0.1", (50_000, 0)) as sock:
        assert sockets == [sock]
    with pytest.raises(MarketDayError, match="reserved"):
        listening.listen("127.0.0.1", (50_000,))


@pytest.mark.skipif(sys.platform == "win32", reason="imitates Windows on a selector loop")
async def test_the_server_listens_again_after_a_reset_during_an_accept(tmp_path, sockets, caplog):
    loop = asyncio.get_running_loop()
    async with running(tmp_path) as server:
        clients = [await Raw.connect(server)]
        for _ in range(2):
            sock = sockets[-1]
            loop.remove_reader(sock)
            # As in `BaseProactorEventLoop._start_serving`.
            context = {"exception": windows_error(64), "socket": TransportSocket(sock)}
            loop.call_exception_handler({"message": "Accept failed on a socket", **context})
            sock.close()
            await eventually(lambda: sockets[-1].fileno() != -1)
            clients.append(await Raw.connect(server))
        for client in clients:
            assert await client.ask(r.ListTables()) is None
    assert [sock.fileno() for sock in sockets] == [-1] * 3
    assert not caplog.text


@pytest.mark.parametrize(
    ("error", "logged"),
    [(ConnectionResetError(), False), (windows_error(64), False), (KeyError("bug"), True)],
)
async def test_only_resets_are_kept_out_of_the_log(server, caplog, error, logged):
    asyncio.get_running_loop().call_exception_handler({"message": "Failed", "exception": error})
    assert bool(caplog.text) == logged


def test_the_limit_on_open_files_is_left_alone_where_there_is_none(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "resource", None)
        with pytest.raises(ImportError) if sys.platform != "win32" else nullcontext():
            allow_open_files(100)
        patch.setattr(sys, "platform", "win32")
        allow_open_files(100)


def test_macos_gets_as_many_open_files_as_it_allows(monkeypatch):
    limits = [(256, -1)]

    def setrlimit(_resource, limit):
        if limit[0] > 10_240:
            raise ValueError("current limit exceeds maximum limit")
        limits.append(limit)

    fake = SimpleNamespace(RLIMIT_NOFILE=8, getrlimit=lambda _: limits[-1], setrlimit=setrlimit)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "resource", fake)
        patch.setattr(sys, "platform", "darwin")
        allow_open_files(24_000)
    assert limits[-1] == (10_240, -1)
