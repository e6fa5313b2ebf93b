"""Tables without sockets: a lobby on a real journal, and clients that are plain objects."""

from contextlib import closing, contextmanager

from marketday_protocol import codec
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.codec import WIRE_FORMATS
from marketday_protocol.record import read_record
from marketday_server.live.journal.journal import Journal
from marketday_server.live.tables import dispatch
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import Limits
from marketday_server.live.tables.lobby import Lobby
from tests.support.raw import Heard, cheaply, person


@contextmanager
def fake_server(folder, **limits):
    """Opening the same folder again is a restart."""
    with (
        closing(Journal(folder / "server.db", durable=False)) as journal,
        closing(Lobby(journal, Limits(**limits), {})) as lobby,
    ):
        lobby.restore()
        yield lobby


class Fake(Heard):
    """A client whose requests are answered by the time that `ask` returns."""

    def __init__(self, lobby, address="10.0.0.1"):
        super().__init__()
        self.lobby = lobby
        self.client = _Connection(self, address)
        lobby.resources.outbox.connected.add(self.client)

    def ask(self, request):
        """Send a request, and return its refusal's code, or None."""
        start = len(self.notices)
        dispatch.handle(self.lobby, self.client, request)
        self.lobby.resources.outbox.flush()
        codes = (notice.code for notice in self.notices[start:] if isinstance(notice, n.Refused))
        return next(codes, None)

    def play(self, move):
        return self.ask(r.Play(move, self.prompt.id if move.prompted else None))

    def record(self):
        assert self.ask(r.GetRecord()) is None
        return read_record("\n".join(self.notices[-1].lines).encode())

    def heard(self, kind):
        return [notice for notice in self.notices if isinstance(notice, kind)]

    def close(self):
        self.lobby.detach(self.client)
        self.lobby.resources.outbox.flush()

    def reconnected(self, lobby):
        return arrive(lobby, r.Resume(self.seated.id, self.seated.token))


class _Connection(Client):
    def __init__(self, owner, address):
        super().__init__(WIRE_FORMATS[codec.MSGPACK], address)
        self._owner = owner

    def write(self, frame):
        self._owner.hear(frame)

    def seated_as(self, kind):
        pass


def arrive(lobby, request, **details):
    fake = Fake(lobby, **details)
    assert fake.ask(request) is None
    return fake


def family(lobby, game="petshop", names=("Anna", "Bo", "Cy"), *, bots=0, start=True, **options):
    """A table of people, in seat order, at which seat 0 hosts and starts."""
    options = {"first": 0, "pace": 0} | options
    host = arrive(lobby, r.Open(person(names[0]), game, len(names) + bots, options))
    people = [host, *(arrive(lobby, r.Join(person(name), host.code)) for name in names[1:])]
    assert not start or host.ask(r.Start()) is None
    return people


def play_until(people, reached):
    while not reached(people[0].view):
        mover = next(player for player in people if player.prompt)
        assert mover.play(cheaply(mover.prompt.moves())) is None
