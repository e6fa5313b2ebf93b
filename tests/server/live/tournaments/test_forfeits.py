"""A slow entrant, or one that leaves, cannot hold a tournament up."""

from marketday.link.events import Step
from marketday_protocol.notices import Countdown
from marketday_protocol.tournaments import Forfeited
from marketday_server.live.tournaments import attendance
from marketday_server.live.tournaments.attendance import CLOCKS
from tests.support.sessions import until
from tests.support.tournaments import records_in


async def test_the_clock_gives_a_bot_5_seconds_and_a_person_60(event, monkeypatch):
    monkeypatch.setattr(attendance, "CLOCKS", CLOCKS)
    await event.open(starts_at=2)
    anna, _ = await event.enter("Anna", person=True), await event.enter("Bot")
    seconds = (await until(anna, Countdown)).seconds[0]
    assert 5 < seconds <= 60 if anna.seat == 0 else 0 < seconds <= 5


async def test_a_bot_that_never_answers_costs_four_clocks_in_all(event, monkeypatch):
    monkeypatch.setitem(attendance.CLOCKS, "bot", 0.02)
    await event.open(games=6, starts_at=2)
    looping = await event.enter("Loop")
    anna = event.playing(await event.enter("Anna", person=True))
    standings, _ = await event.outcome()
    assert (standings["Loop"].forfeits, standings["Anna"].wins) == (6, 6)
    timeouts = [sum(turn.timed_out for turn in each.turns()) for each in records_in(await anna)]
    assert timeouts == [2, 1, 1, 0, 0, 0]
    assert [each async for each in looping if isinstance(each, Forfeited)] == [
        Forfeited("clock")
    ] * 6


def test_a_game_played_in_time_or_a_new_connection_gives_a_slow_bot_another_chance():
    bot = attendance.Attendance("bot", client=object(), slow_games=3)
    assert bot.availability is attendance.Availability.FORFEITS
    bot.connect(object())
    assert bot.availability is attendance.Availability.READY
    bot.finish_game(forfeited=False)
    assert [bot.time_out(), bot.time_out()] == [False, True]


async def test_leaving_a_game_forfeits_only_that_one(event):
    await event.open(games=2, starts_at=2)
    quitter = await event.enter("Quitter")
    event.playing(await event.enter("Ada"))
    await until(quitter, Step)
    quitter.ready()
    assert await until(quitter, Forfeited) == Forfeited("left")
    event.playing(quitter)
    standings, games = await event.outcome()
    assert (standings["Quitter"].games, standings["Quitter"].forfeits) == (2, 1)
    assert sorted(len(game.forfeited) for game in games) == [0, 1]
