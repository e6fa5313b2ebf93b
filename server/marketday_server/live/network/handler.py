"""Serving one client, over any transport: its hello, its limits and its requests, in order."""

import asyncio
import logging
import time
from abc import abstractmethod
from collections import deque
from collections.abc import Awaitable

from marketday_protocol.errors import Code, Malformed, Refusal
from marketday_protocol.notices import Notice, Refused, Welcome
from marketday_protocol.requests import (
    AskSeat,
    Configure,
    GetPack,
    GetRecord,
    Hello,
    ListTables,
    Open,
    Play,
    Request,
    Resume,
    Resync,
    Watch,
)
from marketday_protocol.tournaments import (
    Enter,
    GetResults,
    ListTournaments,
    Organise,
    WatchTournament,
)
from marketday_protocol.wire_formats import WIRE_FORMATS, Frame, WireFormat
from marketday_server.engine.house_bots import HOUSE_BOTS
from marketday_server.engine.packs import check_pack
from marketday_server.engine.rules import rules_of
from marketday_server.live.network.password import PasswordCheck
from marketday_server.live.tables import joining, slow_requests
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tournaments import dispatch
from marketday_server.live.tournaments.directory import Directory

_MOST_QUEUED = 1_000
log = logging.getLogger(__name__)


class ClientHandler(Client):
    """A transport adds `write`, `read` and `close`."""

    __slots__ = ("_directory", "_lobby", "_queue", "_queued_bytes", "_worker")

    disconnected: type[Exception] = EOFError
    """What `read` raises once the client has gone."""

    def __init__(self, wire: WireFormat, address: str, directory: Directory) -> None:
        super().__init__(wire, address)
        self._directory = directory
        self._lobby = directory.lobby
        self._queue: deque[Frame] | None = None
        """Requests that wait their turn, while there are any."""
        self._queued_bytes = 0
        self._worker: asyncio.Task[None] | None = None

    @abstractmethod
    def read(self) -> Awaitable[Frame]:
        """Wait for the client's next frame."""

    @abstractmethod
    async def close(self, refusal: Refusal | None) -> None:
        """End the connection because of a refusal or, with None, a fault in the server."""

    async def serve(self, password: PasswordCheck) -> None:
        """Serve the client until it disconnects or is rejected."""
        try:
            await self._greet(password)
            await self._read_requests()
        except Refusal as refusal:
            await self.reject(refusal)
        except self.disconnected:
            if self._worker:
                await self._worker  # Its last requests, such as `leave`, still count.
        except Exception:
            await self._fail()
        finally:
            self._detach()

    async def reject(self, refusal: Refusal) -> None:
        """Send a last refusal and close the connection."""
        self._detach()
        await self._lobby.resources.outbox.wait_until_sent(self)
        self._reply(Refused(refusal.code, refusal.text))
        await self.close(refusal)

    async def _greet(self, password: PasswordCheck) -> None:
        resources = self._lobby.resources
        try:
            async with asyncio.timeout(resources.limits.hello):
                hello = self.wire.decode(await self.read(), self.game)
        except TimeoutError:
            raise past_limit(resources.limits.hello, "seconds to say hello") from None
        except Malformed as error:
            raise unreadable(error) from None
        if not isinstance(hello, Hello):
            raise Refusal(Code.HELLO_FIRST, "The first message must be hello.")
        await password.verify(self.address, hello.password)
        self.whole_views = hello.whole_views
        self._reply(Welcome(resources.journal.server_id, HOUSE_BOTS))

    async def _read_requests(self) -> None:
        """Never waits for anything but a frame: a connection that is not read misses its pings."""
        outbox, rate = self._lobby.resources.outbox, self._lobby.resources.limits.messages
        lobby, limit, read = self._lobby, RateLimit(rate), self.read
        while True:
            frame = await read()
            if not limit.spend(len(frame)):
                raise past_limit(rate, "messages a second")
            if outbox.stalled and self._refused_for_stall():
                continue
            if outbox.stalled or self._worker or len(frame) > LARGE:
                self._enqueue(frame, limit)
            elif (request := self._decode(frame)) is None:
                continue
            elif type(request) is not Play and slow_requests.is_slow(lobby, self, request):
                self._enqueue(frame, limit)
            elif dispatch.handle(self._directory, self, request):
                limit.settle(request)

    def _decode(self, frame: Frame) -> Request | None:
        """None for a frame that cannot be read, which is then refused."""
        try:
            return self.wire.decode(frame, self.game)
        except Malformed as error:
            self._refuse(unreadable(error))
            return None

    def _enqueue(self, frame: Frame, limit: "RateLimit") -> None:
        if self._queue is None:
            self._queue = deque()
            self._worker = asyncio.create_task(self._work_through(self._queue, limit))
        self._queued_bytes += len(frame)
        backlog = self._lobby.resources.limits.backlog
        if len(self._queue) >= _MOST_QUEUED or (self._queue and self._queued_bytes > backlog):
            raise past_limit(len(self._queue), "requests that wait for an answer")
        self._queue.append(frame)

    async def _work_through(self, queue: deque[Frame], limit: "RateLimit") -> None:
        try:
            while queue:
                frame = queue.popleft()
                self._queued_bytes -= len(frame)
                await self._handle_slowly(frame, limit)
        except Exception:
            await self._fail()
        finally:
            self._queue = self._worker = None

    async def _handle_slowly(self, frame: Frame, limit: "RateLimit") -> None:
        lobby, resources = self._lobby, self._lobby.resources
        in_worker, subprotocol = resources.bots.in_worker, self.wire.subprotocol
        if len(frame) > LARGE and (
            refusal := await in_worker(screen, subprotocol, frame, self.game)
        ):
            self._refuse(refusal)
            return
        if (request := self._decode(frame)) is None:
            return
        if slow_requests.is_slow(lobby, self, request):
            await slow_requests.prepare(lobby, self, request)
        if resources.outbox.stalled and self._refused_for_stall():
            return
        await resources.outbox.wait_until_writable()
        if dispatch.handle(self._directory, self, request):
            limit.settle(request)
        await asyncio.sleep(0)  # A long queue must not keep other clients waiting.

    def _refused_for_stall(self) -> bool:
        """A client at a table has been told of the stall, and its requests wait. Others' do not."""
        if self.table_id is None:
            reason = self._lobby.resources.outbox.stalled
            self._reply(Refused(Code.STALLED, f"{reason} Try again when it is mended."))
        return self.table_id is None

    def _refuse(self, refusal: Refusal) -> None:
        self._lobby.resources.outbox.send((self,), Refused(refusal.code, refusal.text))

    async def _fail(self) -> None:
        log.exception("A request failed, and its connection was closed.")
        await self.close(None)

    def _detach(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._directory.disconnect(self)
        joining.disconnect(self._lobby, self)

    def _reply(self, notice: Notice) -> None:
        """Send at once, past the outbox. Only for what tells nothing about any table."""
        self.write(self.wire.encode(notice))


_BURST_SECONDS = 2
_HEAVY = (
    *(AskSeat, GetPack, GetRecord, ListTables, Resume, Resync, Watch),
    *(Enter, GetResults, ListTournaments, Organise, WatchTournament),
)
_HEAVY_COST = 10
_BYTES_A_MESSAGE = 8 * 2**10
"""A longer one takes longer to read and check, so it counts as several."""
_EARNED_BY_A_MOVE = 3
"""Enough that a bot at full speed can also ask for hints, records and its next table."""


class RateLimit:
    __slots__ = ("_at", "_left", "_rate")

    def __init__(self, messages_a_second: int) -> None:
        self._rate = messages_a_second
        self._left = float(messages_a_second * _BURST_SECONDS)
        self._at = time.monotonic()

    def spend(self, size: int) -> bool:
        """Count a message, and return whether it is within the limit."""
        now = time.monotonic()
        refilled = self._left + (now - self._at) * self._rate
        self._left, self._at = min(refilled, self._rate * _BURST_SECONDS) - 1, now
        allowed = self._left >= 0
        self._left -= size // _BYTES_A_MESSAGE
        return allowed

    def settle(self, request: Request) -> None:
        """Count what a request that was carried out really cost."""
        if type(request) is Play:
            self._left += _EARNED_BY_A_MOVE * request.move.prompted
        elif isinstance(request, _HEAVY):
            self._left -= _HEAVY_COST - 1


LARGE = 16 * 2**10
"""Bytes. Only a request with a large pack has good reason to be longer."""


def screen(subprotocol: str, frame: Frame, game: str) -> Refusal | None:
    """The refusal for a frame that cannot be read or has a faulty pack."""
    try:
        request = WIRE_FORMATS[subprotocol].decode(frame, game)
        if isinstance(request, Open | Configure | Organise) and request.pack:
            check_pack(rules_of(request.game), request.pack)
    except Malformed as error:
        return unreadable(error)
    except Refusal as refusal:
        return refusal
    return None


def unreadable(error: Malformed) -> Refusal:
    return Refusal(Code.MALFORMED, f"That message cannot be read: {error}.")
