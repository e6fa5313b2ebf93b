"""A tournament outlasts its server, and leaves memory when nobody is there."""

import json
import shutil
from pathlib import Path

import pytest

from marketday.link.events import Reconnected, Step
from marketday_protocol.deal import commit
from marketday_protocol.errors import Refusal
from marketday_protocol.notices import TableInfo
from marketday_protocol.tournaments import ControlTournament, Organise
from marketday_server.live.tables.limits import Limits
from tests.support.journals import query
from tests.support.raw import cheaply, eventually
from tests.support.server import running
from tests.support.sessions import my_turn, play_on, until
from tests.support.tournaments import Event

RELEASED = Path(__file__).parents[3] / "released" / "v2" / "home"


async def into_the_second_game(event):
    """Return Anna, who has yet to move in it, and her rival."""
    await event.open(games=3, starts_at=2)
    anna, bo = await event.enter("Anna"), await event.enter("Bo")
    event.playing(bo)
    await play_on(anna)
    await my_turn(anna)
    return anna, bo


async def test_a_restart_loses_no_game_and_pauses_each_until_its_players_are_back(tmp_path):
    async with Event(None) as event:
        async with running(tmp_path) as server:
            event.address = server.address
            anna, bo = await into_the_second_game(event)
            view, prompt = anna.game.view, anna.prompt
            await bo.close()
        async with running(tmp_path, ports=(server.port,)):
            await until(anna, Reconnected)
            assert (await until(anna, TableInfo)).paused
            assert (await until(anna, Step)).view == view
            event.playing(await event.enter("Bo", token=bo.token))
            await until(anna, TableInfo, lambda table: not table.paused)
            anna.play(cheaply(prompt.moves()), prompt.id)
            event.playing(anna)
            standings, games = await event.outcome()
    assert [(row.games, row.forfeits) for row in standings.values()] == [(3, 0)] * 2
    assert query(tmp_path / "server.db", "SELECT count(*) FROM tables") == [(len(games),)]


async def test_a_tournament_that_release_2_stored_waits_for_its_entrants_and_goes_on(tmp_path):
    shutil.copy(RELEASED / "server.db", tmp_path)
    tokens = [json.loads(path.read_text())["token"] for path in RELEASED.glob("tournaments/*")]
    async with running(tmp_path) as server, Event(server.address) as event:
        [(event.code, tournament)] = server.tournaments.loaded.items()
        [token] = [each for each in tokens if commit(each) == tournament.stored.key]
        event.organiser = await event.join(Organise(token, "auction", 2, 2))
        before = await event.until(lambda info: info.holdup and info.played)
        assert before.holdup.outage
        event.organiser.send(ControlTournament("go_on"))
        assert len((await event.outcome())[1]) >= before.scheduled > before.played


async def test_a_game_whose_table_is_damaged_is_played_again(tmp_path, caplog):
    async with running(tmp_path) as server, Event(server.address) as event:
        sessions = await into_the_second_game(event)
    query(tmp_path / "server.db", "UPDATE tables SET setup = x'c1' WHERE open")
    async with running(tmp_path) as server, Event(server.address) as again:
        again.code = event.code
        again.organiser = await again.join(Organise(event.organiser.token, "auction", 2, 3))
        for session in sessions:
            again.playing(await again.enter(session.name, token=session.token))
        assert len((await again.outcome())[1]) == 3
    assert "begins again" in caplog.text


async def test_a_deserted_tournament_leaves_memory_and_comes_back_when_asked_for(tmp_path):
    async with running(tmp_path, limits=Limits(abandoned=0.05)) as server:
        async with Event(server.address) as event:
            anna, _ = await into_the_second_game(event)
        await eventually(lambda: not (server.tournaments.loaded or server.lobby.tables))
        await eventually(lambda: not server.lobby.resources.timers.pending)
        async with event:
            again = await event.enter("Anna", token=anna.token)
            assert (await until(again, Step)).view == anna.game.view


async def test_the_results_can_be_fetched_after_a_restart(tmp_path):
    async with running(tmp_path) as server, Event(server.address) as event:
        await event.open(starts_at=1)
        event.playing(await event.enter("Anna"))
        before = await event.outcome()
    async with running(tmp_path) as server, Event(server.address) as again:
        assert not server.tournaments.loaded
        again.organiser = await again.join(Organise(event.organiser.token, "auction", 2, 2))
        standings, games = await again.outcome()
    assert (standings["Anna"].wins, games) == (before[0]["Anna"].wins, before[1])


async def test_one_address_cannot_open_tournaments_without_end(tmp_path):
    limits = Limits(tournaments_per_address=1)
    async with running(tmp_path, limits=limits) as server, Event(server.address) as event:
        await event.open()
        with pytest.raises(Refusal, match="1 tournaments from one address"):
            await event.open()
