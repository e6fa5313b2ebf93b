"""The host's computer stays awake for people, and not for bots."""

import asyncio
import logging

import pytest
import wakepy

from marketday.app.hosting import serving
from marketday.link.files import lan_journal
from marketday_protocol import requests as r
from marketday_protocol.tournaments import Organise
from marketday_server.live.network import awake
from marketday_server.live.network.server import Settings
from tests.support.raw import Raw, arrive, eventually, seated, step


@pytest.fixture
async def host(monkeypatch):
    """The server of `marketday serve`, with no pauses between its looks for people."""
    monkeypatch.setattr(awake, "LOOK_SECONDS", 0.001)
    monkeypatch.setattr(awake, "LINGER_LOOKS", 3)
    started, done = asyncio.Future(), asyncio.Event()

    async def work(server):
        started.set_result(server)
        await done.wait()

    monkeypatch.setattr(serving.gc, "freeze", lambda: None)
    task = asyncio.create_task(serving._serve(Settings(lan_journal()), work, None))
    yield await started
    done.set()
    await task
    await eventually(lambda: not wakepy.modecount())


async def test_it_is_kept_awake_from_when_a_person_comes_until_the_last_has_gone(host):
    anna, bo = await seated(host.urls[0], seats=2)
    await eventually(wakepy.modecount)
    await anna.close()
    await bo.settle()
    assert host.has_people
    await bo.close()
    await eventually(lambda: not wakepy.modecount())
    await anna.reconnected(host.urls[0])
    await eventually(wakepy.modecount)


async def test_a_spectator_and_an_organiser_are_people_and_a_bot_is_not(host):
    [url] = host.urls
    bots = await seated(url, seats=2, people=False)
    idle = await Raw.connect(url)
    assert not host.has_people
    for request in (r.Watch("Wim", bots[0].code), Organise("a" * 32, "auction", 2, 1)):
        visitor = await arrive(url, request)
        assert host.has_people
        await visitor.close()
        await eventually(lambda: not host.has_people)
    await idle.close()


async def test_games_go_on_where_the_system_refuses(host, monkeypatch, caplog):
    monkeypatch.setenv("WAKEPY_FORCE_FAILURE", "1")
    monkeypatch.setattr(logging.getLogger("marketday_server"), "propagate", True)
    caplog.set_level(logging.INFO, awake.log.name)
    players = await seated(host.urls[0], seats=2)
    await eventually(lambda: "cannot be kept awake" in caplog.text)
    await step(players)
    assert caplog.text.count("cannot be kept awake") == 1
