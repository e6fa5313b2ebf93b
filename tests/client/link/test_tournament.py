from marketday.app.hosting.in_process import InProcessTransport
from marketday.link.address import Address
from marketday.link.events import Disconnected
from marketday_protocol.tournaments import AddHouseEntrant, ControlTournament
from tests.support.tournaments import Event, hurry


async def test_the_end_of_a_tournament_is_not_told_as_a_lost_link(server, monkeypatch):
    hurry(monkeypatch)
    page = Address(server.url, dial=lambda: InProcessTransport(server.connect("10.0.0.1")))
    async with Event(page) as event:
        await event.open(games=1)
        playing = event.playing(await event.enter("Ana"))
        event.organiser.send(AddHouseEntrant())
        event.organiser.send(ControlTournament("start"))
        events = await playing
    assert events[-1].phase == "over"
    assert Disconnected() not in events
