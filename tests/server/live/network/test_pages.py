"""The hook for web pages, and connections from the server's own process."""

import asyncio
import socket

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from marketday_protocol import codec
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_server.live.network import server as server_module
from marketday_server.live.network.websocket import Pages
from marketday_server.live.tables.limits import Limits
from tests.support.raw import Raw, eventually, person
from tests.support.server import running

BODY = "x" * 300_000


async def respond(connection, request):
    sock = connection.transport.get_extra_info("socket")
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    return connection.respond(200, BODY)


async def handle(websocket, _frames, connect):
    connection = connect()
    connection.send(r.Hello())
    await websocket.send(type(await anext(aiter(connection))).__name__)
    await websocket.wait_closed()
    connection.close()


async def refuse(_websocket, _refusal):
    """Leave it to the closing frame, which has the refusal's text."""


PAGES = Pages("page", respond, handle, refuse)


async def fetch(server, host, pause=0):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port, limit=1024)
    writer.write(f"GET / HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
    await asyncio.sleep(pause)
    response = await reader.read()
    writer.close()
    return response.decode()


def dial(server, host, subprotocols, origin=None):
    sock = socket.create_connection(("127.0.0.1", server.port))
    return connect(f"ws://{host}", sock=sock, subprotocols=subprotocols, origin=origin, proxy=None)


async def test_a_page_is_served_only_under_our_own_names(tmp_path):
    ours = ["192.168.1.20:7117", "[::1]:7117", "LocalHost", "den.local.", "club.example:80"]
    foreign = ["theirs.example", "127.0.0.1.theirs.example", "local", "[", ""]
    async with running(tmp_path, pages=PAGES, origins=("https://club.example",)) as server:
        for host in [*ours, socket.gethostname()]:
            assert (await fetch(server, host)).endswith(BODY), host
        for host in foreign:
            assert " 403 " in await fetch(server, host), host


async def test_our_own_origin_gets_the_pages_subprotocol_and_no_other(tmp_path):
    async with running(tmp_path, pages=PAGES) as server:
        async with dial(server, "den.local", [codec.JSON, "page"], "http://den.local") as page:
            assert await page.recv() == "Welcome"
        for host, subprotocol, origin in [
            ("den.local", codec.JSON, "http://den.local"),
            ("den.local", "page", "http://theirs.example"),
            ("theirs.example", "page", "http://theirs.example"),
        ]:
            with pytest.raises(InvalidStatus, match="403"):
                await dial(server, host, [subprotocol], origin)
        async with dial(server, "any.example", [codec.JSON]) as terminal:
            assert terminal.subprotocol == codec.JSON


async def test_a_response_arrives_whole_on_a_link_slower_than_the_time_outs(tmp_path, monkeypatch):
    monkeypatch.setattr(server_module, "_CLOSE_SECONDS", 0.02)
    async with running(tmp_path, pages=PAGES, limits=Limits(hello=0.3)) as server:
        assert (await fetch(server, "localhost", pause=0.5)).endswith(BODY)
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        assert await reader.read() == b"", "A peer that asks for nothing is still dropped."
        writer.close()


async def test_without_pages_no_page_is_served(server):
    assert " 426 " in await fetch(server, "localhost")


async def test_a_connection_in_process_needs_the_password_and_then_sits_like_any_other(tmp_path):
    async with running(tmp_path, password="sesame") as server:
        stranger, anna = server.connect("10.0.0.1"), server.connect("10.0.0.2")
        stranger.send(r.Hello())
        assert [notice.code async for notice in stranger] == [Code.WRONG_PASSWORD]
        anna.send(r.Hello("sesame"))
        anna.send(r.Open(person("An\x1bna"), "auction", 2))
        notices = aiter(anna)
        assert [type(await anext(notices)) for _ in range(3)] == [n.Welcome, n.Seated, n.Rights]
        assert (await anext(notices)).seats[0].name == "Anna"
        anna.close()
        [table] = server.lobby.tables.values()
        await eventually(lambda: not table.clients)


async def test_a_connection_in_process_that_is_not_read_is_dropped(tmp_path):
    async with running(tmp_path, limits=Limits(backlog=2000)) as server:
        anna = server.connect("10.0.0.2")
        anna.send(r.Hello())
        anna.send(r.Open(person(), "auction", 2))
        await eventually(lambda: server.lobby.tables)
        [table] = server.lobby.tables.values()
        for _ in range(20):
            table.send(n.Said("Bo", 1, "x" * 300))
        await eventually(lambda: not table.clients)


async def test_one_address_cannot_use_up_the_connections(tmp_path):
    async with running(tmp_path, pages=PAGES, limits=Limits(connections_per_address=1)) as server:
        first = await Raw.connect(server)
        assert (await (await Raw.connect(server, hello=False)).next()).code == Code.LIMIT
        with pytest.raises(ConnectionClosed, match="limit of 1 connections from one address"):
            await (await dial(server, "localhost", ["page"])).recv()
        neighbour = server.connect("10.0.0.2")
        neighbour.send(r.Hello())
        assert isinstance(await anext(aiter(neighbour)), n.Welcome)
        await first.close()
        await eventually(lambda: len(server.lobby.resources.outbox.connected) == 1)
        await Raw.connect(server)
