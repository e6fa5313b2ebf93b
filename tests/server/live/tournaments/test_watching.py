"""The featured game."""

from marketday.link.events import DealCheck, Finished, Step
from marketday_protocol.tournaments import Featured
from tests.support.journals import query
from tests.support.raw import eventually
from tests.support.sessions import my_turn, play_on, until


async def test_a_watcher_gets_a_table_with_people_live_and_no_secret(event):
    await event.open(games=1, starts_at=2)
    tv = await event.watch()
    anna = await event.enter("Anna", person=True)
    event.playing(await event.enter("Bot"))
    assert await until(tv, Featured) == Featured(replay=False)
    await play_on(anna, lambda step: step.view.stage == "selling")
    step = await until(tv, Step, lambda step: step.view.stage == "selling")
    assert (step.view.seat, step.view.pick, step.prompt) == (None, None, None)
    assert tv.table.table == anna.table.table


async def test_a_game_among_bots_is_not_slowed_but_shown_again(server, event):
    await event.open(games=2, starts_at=2, options={"pace": 0.002})
    tv, anna = await event.watch(), await event.enter("A")
    event.playing(await event.enter("B"))
    played = await play_on(anna)
    await my_turn(anna)
    assert await until(tv, Featured) == Featured(replay=True)
    heard = []
    shown = await until(tv, Finished, heard=heard)
    assert (shown.record, shown.deal) == (played.record, DealCheck.WITHOUT_US)
    assert heard[-1] == played.result
    assert all(seat.connected for seat in tv.table.seats)
    assert [table.setup.code for table in server.lobby.listed()] == [anna.table.table]
    await tv.close()
    await eventually(lambda: len(server.lobby.tables) == 1)
    assert query(server.lobby.resources.journal.path, "SELECT count(*) FROM tables") == [(2,)]


async def test_the_final_takes_the_place_of_a_replay(event):
    await event.open(games=2, starts_at=2, final=True, options={"pace": 10})
    tv, anna = await event.watch(), await event.enter("A")
    event.playing(await event.enter("B"))
    await play_on(anna)
    await until(tv, Featured)
    await play_on(anna)
    assert await until(tv, Featured) == Featured(replay=False)
