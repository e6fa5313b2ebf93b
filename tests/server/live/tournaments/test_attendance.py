"""A lost link forfeits the running game at most. Tests move the tournament's time by hand."""

import asyncio

import pytest

from marketday.link.events import Step
from marketday.link.store import Store
from marketday.presenter.table.status import status
from marketday.presenter.tournament import TournamentPresenter
from marketday_protocol.errors import Code
from marketday_protocol.notices import Refused, TableInfo
from marketday_protocol.tournaments import AddHouseEntrant, ControlTournament, Holdup, RemoveEntrant
from marketday_server.live.tournaments import attendance
from marketday_server.live.tournaments.attendance import Attendance, is_outage
from tests.support.raw import PATIENCE, eventually
from tests.support.relay import Relay
from tests.support.sessions import until
from tests.support.tournaments import Event, records_in, recount

START, GO_ON = ControlTournament("start"), ControlTournament("go_on")


def running(server):
    [tournament] = server.tournaments.loaded.values()
    return tournament


async def drop(server, *sessions):
    """Close the sessions, and wait until the server has seen it."""
    names = {session.name for session in sessions}
    for session in sessions:
        await session.close()
    info = running(server).info
    await eventually(lambda: not any(row.connected for row in info().entrants if row.name in names))


async def held_up(event):
    return await event.until(lambda info: info.holdup)


async def one_person_among_bots_drops(server, event, **details):
    """Return Anna, who has missed 80 seconds of her first game, and the bots' tasks."""
    await event.open(games=4, **details)
    anna = await event.enter("Anna", person=True)
    tasks = [event.playing(await event.enter(name)) for name in "ABC"]
    event.organiser.send(START)
    await until(anna, Step)
    await drop(server, anna)
    running(server).pass_time(80)
    return anna, tasks


async def test_the_others_play_on_and_then_the_event_waits_for_its_organiser(server, event):
    anna, _ = await one_person_among_bots_drops(server, event)
    info = await held_up(event)
    assert (info.holdup, info.played) == (Holdup(("Anna",), False, None), 5)
    running(server).pass_time(3600)
    event.playing(await event.enter("Anna", token=anna.token))
    row = (await event.outcome())[0]["Anna"]
    assert (row.games, row.forfeits) == (4, 1)


async def test_the_organiser_can_go_on_without_the_missing(server, event):
    _, tasks = await one_person_among_bots_drops(server, event)
    await held_up(event)
    event.organiser.send(GO_ON)
    standings, _ = await event.outcome()
    records = {each.terms.id: each for task in tasks for each in records_in(await task)}
    counted = recount(records.values())
    assert counted == {name: (row.games, row.wins, row.forfeits) for name, row in standings.items()}
    assert (counted["Anna"], standings["Anna"].rank) == ((4, 0, 4), 4)


async def test_an_unattended_event_goes_on_after_five_minutes(server, event):
    await one_person_among_bots_drops(server, event, starts_at=4)
    assert (await held_up(event)).holdup.minutes == 4
    running(server).pass_time(170)
    await event.until(lambda info: info.holdup == Holdup(("Anna",), False, 1))
    running(server).pass_time(50)
    assert (await event.outcome())[0]["Anna"].forfeits == 4


async def follow(presenter, reached):
    async with asyncio.timeout(PATIENCE):
        async for _ in presenter:
            if reached():
                return
    raise AssertionError("The tournament ended first.")


async def test_a_game_that_was_forfeited_while_away_leaves_the_screen(server, event):
    await event.open(starts_at=2)
    await event.enter("Bo", person=True)
    async with Relay(server.port) as relay, Event(relay.address) as far:
        far.code = event.code
        anna = TournamentPresenter(await far.enter("Anna", person=True), Store())
        await follow(anna, lambda: anna.playing and anna.table.state.view)
        relay.down = True
        relay.cut()
        await eventually(lambda: len(running(server).members) == 2)
        running(server).pass_time(80)
        relay.down = False
        await follow(anna, lambda: not anna.playing)
        assert "Your next game starts by itself" in anna.status().text


async def test_a_removed_entrant_leaves_the_standings_on_the_wall(event):
    await event.open(starts_at=3)
    rude, *_ = [await event.enter(name, person=True) for name in ("Rude", "Ada", "Bo")]
    tv = TournamentPresenter(await event.watch(), Store())
    event.organiser.send(RemoveEntrant(rude.name))
    await follow(tv, lambda: tv.info.entrants[-1].removed)
    assert [row.name for row in tv.standings()] == ["Ada", "Bo"]


async def test_go_is_refused_while_nobody_is_waited_for(event):
    await event.open(starts_at=2)
    await event.enter("A"), await event.enter("B")
    event.organiser.send(GO_ON)
    assert (await until(event.organiser, Refused)).code == Code.OTHER


async def test_when_most_drop_at_once_every_game_and_clock_waits_for_them(server, event):
    await event.open(games=2)
    stays, *lost = [await event.enter(name, person=True) for name in "ABCD"]
    presenter = TournamentPresenter(stays, Store())
    event.organiser.send(START)
    await until(lost[0], Step)
    await drop(server, *lost)
    tables = list(running(server).games.running.values())
    running(server).pass_time(3600)
    assert [table.game._clock.next_expiry(0) for table in tables] == [None, None]
    reason = "Paused, as the link to B, C and D is lost. The organiser can choose to go on."
    async for _ in presenter:
        if presenter.table and status(presenter.table.state).text == reason:
            break
    *first, last = lost
    for session in first:
        event.playing(await event.enter(session.name, token=session.token))
    paused = {table.occupant(0).name + table.occupant(1).name: table for table in tables}
    await eventually(lambda: all(t.setup.paused == ("D" in names) for names, t in paused.items()))
    running(server).pass_time(30)
    event.playing(await event.enter(last.name, token=last.token))
    event.playing(await event.enter(stays.name, token=stays.token))
    assert [row.forfeits for row in (await event.outcome())[0].values()] == [0] * 4


async def test_the_only_entrant_among_house_bots_loses_nothing(server, event):
    await event.open(games=2)
    anna = await event.enter("Anna", person=True)
    for request in (AddHouseEntrant(), START):
        event.organiser.send(request)
    await until(anna, Step)
    await drop(server, anna)
    running(server).pass_time(3600)
    event.playing(await event.enter("Anna", token=anna.token))
    assert (await event.outcome())[0]["Anna"].forfeits == 0


async def test_the_final_waits_for_a_finalist(server, event, monkeypatch):
    monkeypatch.setattr(attendance, "BREAK", 600)
    await event.open(games=1, final=True)
    anna = await event.enter("Anna", person=True)
    event.playing(anna), event.playing(await event.enter("Bot"))
    event.organiser.send(START)
    await event.until(lambda info: info.phase == "final")
    await drop(server, anna)
    running(server).pass_time(3600)
    assert (await held_up(event)).holdup == Holdup(("Anna",), False, None)
    event.playing(await event.enter("Anna", token=anna.token))
    assert (await event.outcome())[0]["Anna"].forfeits == 0


async def test_a_bot_whose_link_breaks_in_silence_is_not_seated_again(server, event, monkeypatch):
    monkeypatch.setitem(attendance.CLOCKS, "bot", 0.02)
    monkeypatch.setattr(attendance, "PING_WAIT", 0.05)
    await event.open(games=4)
    await event.enter("Silent")
    event.playing(await event.enter("Anna", person=True))
    link = running(server)._attendance[0].client._websocket.transport
    link.pause_reading()
    event.organiser.send(START)
    info = await event.until(lambda info: info.played and info.holdup)
    assert (info.holdup.missing, info.played) == (("Silent",), 1)
    link.resume_reading()
    await event.until(lambda info: info.played > 1)


async def test_nobody_is_given_up_while_nobody_at_all_is_connected(server, event):
    await event.open(starts_at=2)
    sessions = [await event.enter(name) for name in "AB"]
    await until(sessions[0], TableInfo)
    await event.organiser.close()
    await drop(server, *sessions)
    tournament = running(server)
    await eventually(lambda: not tournament.members)
    tournament.pass_time(3600)
    assert tournament.games.seat_of(0)
    assert tournament.games.seat_of(1)


@pytest.mark.parametrize(
    ("entrants", "outage"),
    [
        ("ppP", True),
        ("ppPP", False),
        ("ppBBB", True),
        ("pBBB", False),
        ("bbP", True),
        ("pH", True),
        ("xxxpP", False),
    ],
)
def test_an_outage_is_most_entrants_or_most_people_lost_together(entrants, outage):
    """A capital is connected, and x is a person who left long ago."""
    kinds = {"p": "person", "x": "person", "b": "bot", "h": "house"}
    attendances = [
        Attendance(kinds[each.lower()], each.isupper() or None, missed=600 * (each == "x"))
        for each in entrants
    ]
    assert is_outage(attendances) == outage
