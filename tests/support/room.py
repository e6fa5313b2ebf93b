"""A whole room without sockets, on a real journal. Its time moves only when a test moves it."""

import asyncio
import traceback
from contextlib import ExitStack, closing
from unittest.mock import AsyncMock, patch

from marketday_protocol import codec, room
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code
from marketday_server.live.journal.journal import Journal
from marketday_server.live.network.handler import ClientHandler
from marketday_server.live.network.server import Gateway
from marketday_server.live.room.room import INTERVAL, Room
from marketday_server.live.tables.limits import Limits
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tournaments.directory import Directory
from tests.support.raw import Heard, cheaply, person
from tests.support.tournaments import short_pack

HOUR = 3600
DAY = 24 * HOUR
OPTIONS = {"pace": 0, "first": 0}
INVITATION = "from the host's command"
_LIVE = "marketday_server.live"
_DISMISSALS = (Code.REPLACED, Code.REMOVED, Code.UNKNOWN_TABLE)


class House(ExitStack):
    """A server that runs an event loop of its own, whenever a test calls it or one of its tabs."""

    def __init__(self, folder, date=2_000_000_000):
        super().__init__()
        self.folder, self.seconds, self.password = folder, 0, ""
        self.tabs = []
        self._loop = self.enter_context(closing(asyncio.new_event_loop()))
        self.failures = []
        self._loop.set_exception_handler(lambda _, context: self.failures.append(context))
        for name, value in {
            "room.places.time": lambda: date + self.seconds,
            "tables.table.time": lambda: date + self.seconds,
            "tables.table.random_value": lambda: f"the deal at {self.seconds}",
            "tables.dispatch._SLOW_GAP": 0,
            "network.handler._SECONDS_A_GUESS": 1e-9,
        }.items():
            self.enter_context(patch(f"{_LIVE}.{name}", value))
        self._run(self._start())
        self.callback(lambda: self._run(self._stop()))

    def restart(self, password=None):
        """Stop the server and start it again. Every tab loses its connection."""
        self._run(self._stop())
        self.password = self.password if password is None else password
        self._run(self._start())

    def wait(self, seconds=INTERVAL):
        """Let the server do all that it has to, before and after this time passes."""
        self._run(self._wait(seconds))

    def connect(self, device=None, password=None):
        """Open a tab. With a `device`, any word, it says which it is and follows the room."""
        tab = Tab(self, device)
        self.tabs.append(tab)
        tab.task = self._loop.create_task(self._gateway.serve(tab.link))
        tab.send(r.Hello(self.password if password is None else password))
        if device:
            tab.send(room.Introduce(commit(device)), room.FollowRoom())
        self.wait()
        return tab

    def come(self, name, device=None, claim="unsure"):
        """Give a name on a device, by default the person's own phone."""
        tab = self.connect(device or f"{name}'s phone")
        tab.introduce(name, claim)
        return tab

    def host(self):
        tab = self.connect("the host's laptop")
        assert tab.ask(room.BecomeHost(INVITATION)) is None
        return tab

    def family(self, *names, start=False):
        """These people come and press the main button, in this order."""
        tabs = [self.come(name) for name in names]
        for tab in tabs:
            assert tab.ask(tab.gathering()) is None
        assert not start or tabs[0].ask(r.Start()) is None
        return tabs

    def play_until(self, tabs, reached):
        while not reached(tabs[0].view):
            mover = next(tab for tab in tabs if tab.prompt)
            assert mover.play(cheaply(mover.prompt.moves())) is None

    def _run(self, coroutine):
        self._loop.run_until_complete(coroutine)
        assert not self.failures, self.failures.pop()

    async def _start(self):
        with ExitStack() as stack:
            journal = stack.enter_context(
                closing(Journal(self.folder / "server.db", durable=False))
            )
            self.lobby = stack.enter_context(closing(Lobby(journal, Limits(messages=10**6), {})))
            resources = self.lobby.resources
            resources.timers.now = lambda: self.seconds
            resources.bots.rng.seed(0)
            resources.bots.advise = AsyncMock(return_value=None)  # It would start a process.
            directory = stack.enter_context(closing(Directory(self.lobby)))
            self.room = Room(directory, INVITATION.__eq__)
            self.lobby.restore()
            directory.restore()
            self._gateway, self._server = Gateway(self.room, self.password), stack.pop_all()

    async def _stop(self):
        for tab in self.tabs:
            tab.link.requests.put_nowait(None)
        await self._until_idle()
        self._server.close()
        await asyncio.sleep(0)

    async def _wait(self, seconds):
        await self._until_idle()
        self.seconds += seconds
        for timer, handle in list(self.lobby.resources.timers.pending.items()):
            timer._wait(0, handle._callback)
            handle.cancel()
        await self._until_idle()

    async def _until_idle(self):
        resources, is_busy = self.lobby.resources, True
        while is_busy:
            await asyncio.sleep(0)
            resources.outbox.flush()
            self.tabs = [tab for tab in self.tabs if not tab.task.done()]
            is_due = any(type(each) is asyncio.Handle for each in resources.timers.pending.values())
            is_busy = is_due or any(tab.link.is_busy for tab in self.tabs)


class Tab(Heard):
    """One connection, and what it knows."""

    def __init__(self, house, device):
        super().__init__()
        self.house, self.device, self.link = house, device, _Link(self, house.room)
        self.name = ""
        self.room = self.awaiting = None
        self.rights, self.vouch_requests = {}, ()
        self.on_notice = lambda notice: None
        self._tokens = 0

    def hear(self, frame):
        match notice := super().hear(frame):
            case room.Introduced(name):
                self.name, self.awaiting = name, None
            case room.AwaitingVouch():
                self.awaiting = notice
            case room.VouchRequests(requests):
                self.vouch_requests = requests
            case room.RoomInfo():
                self.room = notice
            case n.Rights(actions):
                self.rights = actions
            case n.Seated() if not (self.terms and self.terms.id == notice.id):
                self.view = self.prompt = None
            case n.Refused(Code.DECLINED):
                self.awaiting = None
            case n.Refused(code) if code in _DISMISSALS and not self.link.table_id:
                self._leave_table()
        self.on_notice(notice)

    def send(self, *requests):
        for request in requests:
            self.link.requests.put_nowait(codec.pack(request))

    def ask(self, request):
        """Send a request, and return the code of its refusal, or None."""
        start = len(self.notices)
        self.send(request)
        self.house.wait()
        if isinstance(request, r.Leave):
            self._leave_table()
        return next((each.code for each in self.notices[start:] if type(each) is n.Refused), None)

    def introduce(self, name, claim="unsure", earlier=()):
        self.name = ""
        return self.ask(room.Introduce(commit(self.device), name, claim, earlier))

    def player(self):
        """The person with a new token, as a client signs each request for a seat."""
        self._tokens += 1
        return person(self.name, token=commit(f"{self.device} {self.house.seconds} {self._tokens}"))

    def gathering(self, game="auction", *, needs_seat=False):
        pack = short_pack() if game == "auction" else None
        return room.Gather(self.player(), game, OPTIONS, pack, needs_seat)

    def opening(self, seats=2, bots=()):
        return r.Open(self.player(), "auction", seats, OPTIONS, bots, short_pack())

    def join(self, code):
        return self.ask(r.Join(self.player(), code))

    def rematch(self):
        return self.ask(r.Rematch(self.player()))

    def play(self, move):
        return self.ask(r.Play(move, self.prompt.id if move.prompted else None))

    def vouch(self, yes=True):
        return self.ask(room.Vouch(self.vouch_requests[0].id, yes))

    def close(self):
        self.link.requests.put_nowait(None)
        self.house.wait()

    @property
    def refusals(self):
        return [notice.code for notice in self.notices if isinstance(notice, n.Refused)]

    @property
    def names(self):
        return [seat and seat.name for seat in self.table.seats]

    @property
    def places(self):
        return {place.code: place for place in self.room.places}

    @property
    def wins(self):
        return {score.name: score.wins for score in self.table.scores if score.wins}

    def _leave_table(self):
        self.seated = self.table = self.view = self.prompt = self.terms = None
        self.rights = {}


class _Link(ClientHandler):
    def __init__(self, tab, server):
        super().__init__(codec.WIRE_FORMATS[codec.MSGPACK], "10.0.0.1", server)
        self.requests, self._tab, self._is_reading = asyncio.Queue(), tab, False

    @property
    def is_busy(self):
        return not (self._is_reading and self.requests.empty()) or self._worker

    def write(self, frame):
        self._tab.hear(frame)

    async def read(self):
        self._is_reading = True
        frame = await self.requests.get()
        self._is_reading = False
        if frame is None:
            raise EOFError
        return frame

    async def close(self, refusal):
        """Do nothing, as the tab has the refusal."""

    async def _fail(self):
        self._tab.house.failures.append(traceback.format_exc())
