import re

from marketday_protocol.tournaments import AddHouseEntrant, ControlTournament
from tests.support.tournaments import Event, hurry


async def test_an_entrant_hears_the_standings_plays_and_hears_who_won(server, person, monkeypatch):
    hurry(monkeypatch)
    async with Event(server.address) as event:
        await event.open(games=1)
        ana = person("Ana", table=event.code, enter=True)
        await ana.hear("It has not started yet")
        await ana.ask("", "1 has entered")
        event.organiser.send(AddHouseEntrant())
        event.organiser.send(ControlTournament("start"))
        while asked := (await ana.hear(r"^Your turn.* Type (.*)|^The game is over"))[1]:
            ana.type(re.search(r"pass|\d+", asked)[0])
        await ana.hear(r"The last game: .* Your place: [12] of 2, with A\$ \d+")
        await ana.hear("Ana wins the tournament")


async def test_an_entrant_hears_the_time_and_is_asked_before_leaving(server, person, monkeypatch):
    hurry(monkeypatch)
    async with Event(server.address) as event:
        await event.open(minutes=5, starts_at=2)
        await event.enter("Bo")
        ana = person("Ana", table=event.code, enter=True)
        await ana.hear("5 min left")
        await ana.ask("quit", "Leave the tournament")
        ana.type("1")
        event.organiser.send(ControlTournament("end"))
        await ana.hear("That game does not count")


async def test_an_entrant_hears_that_bots_finished_the_game(server, person, monkeypatch):
    hurry(monkeypatch)
    async with Event(server.address) as event:
        await event.open(minutes=5, starts_at=1)
        ana = person("Ana", table=event.code, enter=True)
        for _turn in range(2):
            ana.type(re.search(r"pass|\d+", (await ana.hear(r"^Your turn.* Type (.*)"))[1])[0])
        await ana.hear("^Your turn")
        event.organiser.send(ControlTournament("end"))
        await ana.hear("Bots finished the last game at the bell. .* Your place: [12] of 2")
