"""A tournament by the clock, the bell's ruling, latecomers and the chat."""

from collections import Counter
from random import Random

import pytest

from marketday.link.events import Finished, NewTable, Reconnected, Step
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol import tournaments as t
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.room import BecomeHost, Introduce
from marketday_server.engine.verify import verify
from marketday_server.live.tables.limits import Limits
from marketday_server.live.tournaments import attendance, oversight, planning, report
from tests.support.raw import Raw, cheaply, eventually
from tests.support.server import ServerClock, running
from tests.support.sessions import my_turn, play_on, until
from tests.support.tournaments import Event, moved_date

END = t.ControlTournament("end")


@pytest.fixture
def date(monkeypatch):
    return moved_date(monkeypatch)


async def move(session):
    prompt = session.prompt or (await my_turn(session)).prompt
    session.play(cheaply(prompt.moves()), prompt.id)


async def under_way(event, **details):
    """Return a person who has to move again, in a game in which everyone has moved."""
    await event.open(starts_at=2, **details)
    anna = await event.enter("Anna", person=True)
    event.organiser.send(t.AddHouseEntrant("random"))
    await play_on(anna, lambda step: step.view.stage == "selling")
    return anna


@pytest.mark.parametrize("by_clock", [True, False])
async def test_a_running_game_is_played_out_by_a_bot_and_counts(event, date, by_clock):
    anna = await under_way(event, **({"minutes": 10} if by_clock else {"final": True}))
    seat = anna.seat
    date.now += 600
    if not by_clock:
        event.organiser.send(t.ControlTournament("pause"))
        event.organiser.send(END)
    record = (await until(anna, Finished)).record
    standings, [game] = await event.outcome()
    assert verify(record)
    own = {(turn.move.tag.name == "pick", turn.by) for turn in record.turns() if turn.seat == seat}
    assert own == {(False, None), (True, "bell")}
    assert list(record.turns())[-2].by == "bell"
    assert (game.winners, game.forfeited) == (record.result.winners, ())
    assert standings["Anna"].games == 1


async def test_a_game_in_which_someone_has_not_moved_does_not_count(server, event, date):
    await event.open(minutes=1, starts_at=2)
    anna, bo = await event.enter("Anna"), await event.enter("Bo")
    await until(anna, Step), await until(bo, Step)
    first, second = (anna, bo) if anna.prompt else (bo, anna)
    await move(first)
    await my_turn(second)
    date.now += 60
    await until(anna, t.CalledOff)
    assert (await event.outcome())[1] == ()
    assert not server.lobby.tables


async def test_only_a_pause_stops_the_clock_and_a_restart_keeps_it(tmp_path, date):
    async with Event(None) as event:
        async with running(tmp_path) as server:
            event.address = server.address
            await under_way(event, minutes=10)
            date.now += 120
            event.organiser.send(t.ControlTournament("pause"))
            assert (await event.until(lambda info: info.paused)).seconds_left == 480
        date.now += 3600
        async with running(tmp_path, ports=(server.port,)):
            event.organiser.send(t.ControlTournament("resume"))
            assert (await event.until(lambda info: not info.paused)).seconds_left == 480
        date.now += 60
        async with running(tmp_path, ports=(server.port,)):
            await until(event.organiser, Reconnected)
            assert (await event.until(lambda info: True)).seconds_left == 420
        date.now += 420
        async with running(tmp_path, ports=(server.port,)):
            assert len((await event.outcome())[1]) == 1


async def test_the_free_play_until_the_bell_and_then_watch_the_final(event, date, monkeypatch):
    monkeypatch.setitem(planning.PATIENCE, "person", 0.05)
    await event.open(minutes=5, starts_at=3, final=True)
    people = [await event.enter(name, person=True) for name in "ABC"]
    tasks = [event.playing(session) for session in people]
    await event.until(lambda info: sum(row.games > 1 for row in info.entrants) == 3)
    for task in tasks:
        task.cancel()
    date.now += 300
    info = await event.until(lambda info: info.phase == "final")
    *finalists, third = (next(p for p in people if p.name == row.name) for row in info.entrants)
    assert await until(third, t.Featured) == t.Featured(replay=False)
    assert (await until(third, Step)).view.seat is None
    for session in finalists:
        event.playing(session)
    assert (await until(third, Finished)).record.terms.seats == tuple(s.name for s in finalists)
    standings, _ = await event.outcome()
    assert [bool(row.final_place) for row in standings.values()] == [True, True, False]


async def test_one_who_is_lost_or_idle_before_moving_forfeits_nothing(server, event, monkeypatch):
    monkeypatch.setitem(attendance.CLOCKS, "person", 60)
    clock = ServerClock(server)
    await event.open(minutes=60, starts_at=2)
    anna, bo = await event.enter("Anna", person=True), await event.enter("Bo", person=True)
    await until(anna, Step), await until(bo, Step)
    mover, other = (anna, bo) if anna.prompt else (bo, anna)
    await other.close()
    await event.until(lambda info: not all(row.connected for row in info.entrants))
    await clock.stay_awake(21)
    await until(mover, t.CalledOff)
    await my_turn(mover)  # Against a house bot, as nobody else is there.
    await clock.stay_awake(61)
    info = await event.until(lambda info: any(row.idle for row in info.entrants))
    assert [(row.forfeits, row.table) for row in info.entrants] == [(0, None)] * 2
    await until(mover, t.CalledOff)
    mover.ready()
    await until(mover, NewTable)


async def test_a_latecomer_gets_the_games_that_are_left_and_the_others_keep_theirs(event):
    await event.open(games=4, starts_at=2)
    anna = await event.enter("Anna")
    event.playing(await event.enter("Bo"))
    await play_on(anna)
    await my_turn(anna)
    event.playing(await event.enter("Late"))
    event.playing(anna)
    standings, games = await event.outcome()
    assert Counter(name for game in games for name in game.names) == {"Anna": 4, "Bo": 4, "Late": 2}
    late = standings["Late"]
    assert (late.late, late.score) == (True, round(late.wins * 4 / 3, 6))
    assert standings["Anna"].score == standings["Anna"].wins


async def test_a_closed_entry_takes_nobody_new_but_lets_entrants_come_back(event):
    anna = await under_way(event)
    event.organiser.send(t.ControlTournament("close"))
    await event.until(lambda info: not info.entry_open)
    with pytest.raises(Refusal, match="no more entrants"):
        await event.enter("Late")
    assert (await event.enter("Anna", token=anna.token)).name == "Anna"
    event.organiser.send(t.ControlTournament("open"))
    await event.until(lambda info: info.entry_open)
    assert (await event.enter("Late")).name == "Late"


async def test_nobody_waits_for_one_who_withdraws_and_the_standings_say_why(event):
    await event.open(games=2)
    quitter = await event.enter("Quitter")
    event.playing(await event.enter("Ada"))
    event.organiser.send(t.ControlTournament("start"))
    await until(quitter, Step)
    assert await quitter.leave(patience=30)
    row = (await event.outcome())[0]["Quitter"]
    assert (row.forfeits, row.forfeited_for) == (2, ("absent", "left"))


async def test_the_chat_is_off_until_the_organiser_turns_it_on_and_hears_it(event):
    anna = await under_way(event)
    anna.send(r.Chat("one"))
    assert (await until(anna, n.Refused)).code == Code.SWITCHED_OFF
    event.organiser.send(t.ControlTournament("chat_on"))
    await until(anna, n.TableInfo, lambda table: "chat" not in table.off)
    anna.send(r.Chat("two"))
    assert await until(event.organiser, t.Overheard) == t.Overheard(anna.table.table, "Anna", "two")


async def test_the_organiser_hears_who_holds_a_table_up(event, monkeypatch):
    monkeypatch.setattr(oversight, "SLOW", 0.05)
    anna = await under_way(event)
    waits = await until(event.organiser, t.Waits, lambda waits: waits.awaited)
    assert [(each.name, each.table) for each in waits.awaited] == [("Anna", anna.table.table)]


async def test_the_likely_length_grows_with_the_games(server):
    async def likely(games):
        async with Event(server.address) as event:
            await event.open(games=games)
            return (await event.until(lambda info: info.likely_minutes)).likely_minutes

    assert 9 * await likely(10) <= await likely(100) <= 10 * await likely(10)


async def test_a_person_gets_part_of_a_long_list_and_a_bot_all(server, event, monkeypatch):
    monkeypatch.setattr(report, "WHOLE_LIST", 8)
    await event.open()
    bots = [await event.enter(f"B{at}") for at in range(9)]
    phone = await Raw.connect(server)
    await phone.ask(Introduce("d" * 16, "Anna"))
    await phone.send(t.Enter(r.Player("Anna", person=True), event.code))
    info = await phone.until(t.TournamentInfo)
    assert [row.name for row in info.entrants] == ["B0", "B1", "B2", "B8", "Anna"]
    whole = await until(bots[0], t.TournamentInfo, lambda info: info.entered == 10)
    assert (info.entered, len(whole.entrants)) == (10, 10)


def test_the_free_wait_for_new_rivals_but_not_for_long():
    people = [attendance.Attendance("person") for _ in range(8)]
    room = planning.WaitingRoom(4, people, Random(0))
    room.pairing.note((0, 1, 2, 3))
    room.pairing.note((4, 5, 6, 7))

    def tables(free, now):
        return [set(each) for each in room.tables(free, now, others_play=True, others_rest=False)]

    assert tables(range(4), 0) == tables(range(4), 19) == []
    assert tables(range(4), 20) == [{0, 1, 2, 3}]
    assert [len(table & {0, 1, 2, 3}) for table in tables(range(8), 21)] == [2, 2]


async def test_a_hosts_tournament_stays_on_offer_for_a_lesson_and_no_longer(tmp_path, date):
    settings = {"limits": Limits(abandoned=0), "accept_invitation": bool}
    async with running(tmp_path, **settings) as server:
        host = await Raw.connect(server)
        for request in (
            Introduce("d" * 16),
            BecomeHost("yes"),
            t.Organise("t" * 16, "auction", 2, 1),
        ):
            assert await host.ask(request) is None
        await host.close()
        [hosted] = server.tournaments.loaded.values()
        await eventually(lambda: hosted.deserted_for > 0.1)
        assert hosted.is_on
        assert server.tournaments.loaded
        date.now += 3 * 3600
        await eventually(lambda: not server.tournaments.loaded)
