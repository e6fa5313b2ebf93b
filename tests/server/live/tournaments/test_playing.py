"""Entering, the schedule, the standings, the final and the organiser's controls."""

import pytest

from marketday.link.events import DealCheck, Dismissed, Finished, NewTable, Step
from marketday.link.session import Session
from marketday.link.store import FolderStore
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol import tournaments as t
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Abandon, Propose, Undo
from marketday_server.engine.verify import verify
from marketday_server.live.tournaments import attendance, tournament
from tests.support.raw import Raw, eventually
from tests.support.sessions import my_turn, play_on, until
from tests.support.tournaments import records_in, recount


async def refused(session, request):
    session.send(request)
    return (await until(session, n.Refused)).code


async def test_all_play_as_many_games_and_the_standings_agree_with_the_records(server, event):
    await event.open(seats=3, games=4, starts_at=5)
    tasks = [event.playing(await event.enter(name)) for name in "ABCDE"]
    standings, games = await event.outcome()
    heard = [await task for task in tasks]
    records = {record.terms.id: record for events in heard for record in records_in(events)}
    assert all(verify(record) for record in records.values())
    assert len(records) == len(games) == 7
    counted = recount(records.values())
    assert counted.pop("House bot")[0] == 1
    assert counted == {name: (4, row.wins, 0) for name, row in standings.items()}
    assert [row.rank for row in standings.values()] == [1, 2, 3, 4, 5]
    assert [row.wins for row in standings.values()] == sorted(
        (wins for _, wins, _ in counted.values()), reverse=True
    )
    for events in heard:
        order = [type(each) for each in events if isinstance(each, NewTable | Finished)]
        assert order == [NewTable, Finished] * 4
        assert DealCheck.UNFAIR not in [getattr(each, "deal", None) for each in events]
    await event.organiser.close()
    await eventually(lambda: not (server.lobby.tables or server.tournaments.loaded))


async def test_a_slow_table_holds_up_only_its_own_players(event):
    await event.open(games=5, starts_at=6)
    slow = await event.enter("Slow")
    for name in "ABCDE":
        event.playing(await event.enter(name))
    # Of the 15 games, the four that are not at the slow table play their six.
    await event.until(lambda info: info.played == 6)
    event.playing(slow)
    assert len((await event.outcome())[1]) == 15


async def test_the_final_decides_the_top_places(event):
    await event.open(games=2, starts_at=3, final=True, options={"pace": 0.005})
    for name in "ABC":
        event.playing(await event.enter(name))
    before = await event.until(lambda info: info.phase == "final")
    standings, (*_, final) = await event.outcome()
    assert final.final
    assert final.names == tuple(row.name for row in before.entrants[:2])
    assert standings[final.names[final.winners[0]]].rank == 1
    assert [row.games for row in standings.values()] == [3, 3, 2]


async def test_the_final_keeps_to_the_pace_among_bots(server, event):
    await event.open(games=1, starts_at=2, final=True, options={"pace": 10})
    for name in "AB":
        event.playing(await event.enter(name))
    await event.until(lambda info: info.phase == "final" and info.entrants[0].table)
    [table] = [table for table in server.lobby.tables.values() if table.phase == "playing"]
    await eventually(lambda: table.game._held)
    assert table.game.referee.step == 0


async def test_a_bot_that_is_started_again_goes_on_as_itself(event):
    await event.open(starts_at=2)
    first, namesake = [await event.enter("Ada", FolderStore()) for _ in range(2)]
    assert (first.name, namesake.name) == ("Ada", "Ada 2")
    event.playing(first)
    step = await my_turn(namesake)
    await namesake.close()
    again = await event.enter("Ada", FolderStore())
    assert (again.name, (await my_turn(again)).prompt) == ("Ada 2", step.prompt)
    again.play(step.prompt.moves()[0], step.prompt.id)
    event.playing(again)
    assert [row.forfeits for row in (await event.outcome())[0].values()] == [0, 0]


async def test_the_same_token_from_elsewhere_takes_the_entry_over(event):
    await event.open()
    first = await event.enter("Ada")
    assert (await event.enter("Other", token=first.token)).name == "Ada"
    assert (await until(first, Dismissed)).error.code == Code.REPLACED


async def test_a_persons_break_lasts_until_they_are_ready(event, monkeypatch):
    monkeypatch.setattr(attendance, "BREAK", 600)
    await event.open(starts_at=2)
    anna = await event.enter("Anna", person=True)
    event.playing(await event.enter("Bot"))
    await play_on(anna)
    finished = anna._game_id
    info = await event.until(lambda info: info.played == 1)
    assert [row.table for row in info.entrants] == [None, None]
    anna.ready()
    await until(anna, NewTable)
    anna.send(t.LeaveGame(finished))  # A second press, which came late.
    await play_on(anna)
    assert (await event.outcome())[0]["Anna"].forfeits == 0


async def test_nothing_at_its_tables_can_bend_a_game(server, event):
    await event.open(starts_at=2)
    anna, _ = await event.enter("Anna", person=True), await event.enter("Bot")
    await until(anna, Step)
    moves = (Undo(), Abandon(), Propose("raise_over", "highest"))
    others = (r.Hint(), r.Auto(), r.Pause(), r.StandIn(1), r.SetClock(0))
    for request in (*map(r.Play, moves), *others):
        assert await refused(anna, request) in (Code.SWITCHED_OFF, Code.NOT_HOST), request
    assert await refused(anna, r.Configure("auction", 2)) == Code.SWITCHED_OFF
    assert await refused(anna, r.QuickMatch(r.Player("A"), "auction", 2)) == Code.ALREADY_SEATED
    assert await refused(anna, t.ControlTournament("end")) == Code.NOT_HOST
    outsider = await Raw.connect(server)
    assert await outsider.ask(r.Resume(anna._game_id, anna.token)) == Code.BAD_TOKEN
    assert await outsider.ask(t.Oversee(event.code)) == Code.NOT_HOST
    assert await outsider.ask(t.GetResults()) == Code.NOT_HOST


async def test_the_organiser_adds_and_removes_entrants_and_starts(event):
    await event.open(games=2)
    assert await refused(event.organiser, t.ControlTournament("start")) == Code.BAD_SEATS
    rude, leaver, ada = [await event.enter(name) for name in ("Rude", "Leaver", "Ada")]
    assert await leaver.leave(patience=30)
    for request in (t.RemoveEntrant("rude"), t.AddHouseEntrant(), t.ControlTournament("start")):
        event.organiser.send(request)
    assert (await until(rude, Dismissed)).error.code == Code.REMOVED
    event.playing(ada)
    standings, _ = await event.outcome()
    assert [(row.name, row.rank, row.games) for row in standings.values()] == [
        ("Ada", 1, 2),
        ("Steady", None, 2),
    ]


async def test_an_entrant_that_is_removed_later_forfeits_and_cannot_return(event):
    await event.open(starts_at=2)
    rude = await event.enter("Rude")
    event.playing(await event.enter("Ada"))
    await until(rude, Step)
    event.organiser.send(t.RemoveEntrant("Rude"))
    standings, _ = await event.outcome()
    assert (standings["Rude"].rank, standings["Rude"].forfeits) == (None, 2)
    assert standings["Ada"].wins == 2
    with pytest.raises(Refusal, match="removed"):
        await event.enter("Rude", token=rude.token)


async def test_a_pause_stops_the_tables_and_an_end_drops_a_game_that_has_not_begun(server, event):
    await event.open(games=3, starts_at=2)
    anna = await event.enter("Anna")
    event.playing(await event.enter("Bo"))
    await play_on(anna)
    prompt = (await my_turn(anna)).prompt
    event.organiser.send(t.ControlTournament("pause"))
    await until(anna, n.TableInfo, lambda table: table.paused)
    assert await refused(anna, r.Play(prompt.moves()[0], prompt.id)) == Code.PAUSED
    event.organiser.send(t.ControlTournament("resume"))
    await until(anna, n.TableInfo, lambda table: not table.paused)
    event.organiser.send(t.ControlTournament("end"))
    assert len((await event.outcome())[1]) == 1
    assert (await event.playing(anna))[-1].phase == "over"
    assert not server.lobby.tables


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"games": 0}, "1 to 100 games"),
        ({"starts_at": 201}, "1 to 200 entrants"),
        ({"minutes": 0}, "more than 0 minutes"),
        ({"minutes": 601}, "at most 600"),
        ({"seats": 7}, "2 to 6 seats"),
        ({"options": {"first": 1}}, "first move rotates"),
    ],
)
async def test_a_tournament_that_cannot_be_held_is_refused(server, event, details, message):
    with pytest.raises(Refusal, match=message):
        await event.open(**details)
    assert not server.tournaments.loaded


async def test_entrants_are_limited(event, monkeypatch):
    monkeypatch.setattr(tournament, "MAX_ENTRANTS", 1)
    await event.open()
    await event.enter("A")
    with pytest.raises(Refusal, match="limit of 1 entrants"):
        await event.enter("B")


async def test_a_code_is_listed_and_is_told_from_a_tables(server, event):
    await event.open()
    guest = await Raw.connect(server)
    await guest.ask(t.ListTournaments())
    assert [each.tournament for each in guest.notices[-1].tournaments] == [event.code]
    with pytest.raises(Refusal, match=f"--enter {event.code}"):
        await Session.open(server.address, r.Join(r.Player("A"), event.code.lower()))
    assert await guest.ask(t.Enter(r.Player("A"), "TAAAA")) == Code.UNKNOWN_TABLE
