"""Serving one client, over any transport: its hello and password, its limits and its requests."""

import asyncio
import hashlib
import hmac
import logging
import time
import unicodedata
from abc import abstractmethod
from collections import deque
from collections.abc import Awaitable

from marketday_protocol import requests as r
from marketday_protocol import tournaments as t
from marketday_protocol.codec import WIRE_FORMATS, Frame, WireFormat
from marketday_protocol.editions import GetEdition, ListEditions, NewEdition, OpenEdition
from marketday_protocol.errors import Code, Malformed, Refusal
from marketday_protocol.notices import Notice, Refused, Welcome
from marketday_protocol.room import FollowRoom, Gather, Introduce
from marketday_protocol.text import clean
from marketday_server.engine.house_bots import HOUSE_BOTS
from marketday_server.engine.packs import check_pack
from marketday_server.engine.rules import rules_of
from marketday_server.live.room.room import Room
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.dispatch import is_slow, prepare
from marketday_server.live.tables.limits import past_limit

_SECONDS_A_GUESS = 1
_MOST_WRONG_GUESSES = 10
_MOST_QUEUED = 1_000
_LARGE = 16 * 2**10
"""A request of more bytes is checked in a worker process. Only a large pack makes one so long."""
_BURST_SECONDS = 2
_HEAVY = (
    *(r.AskSeat, r.GetPack, r.GetRecord, r.ListTables, r.Resume, r.Resync, r.Watch),
    *(t.Enter, t.GetResults, t.ListTournaments, t.Organise, t.WatchTournament),
    *(FollowRoom, Gather, Introduce, GetEdition, ListEditions, NewEdition, OpenEdition),
)
_HEAVY_COST = 10
_BYTES_A_MESSAGE = 8 * 2**10
"""A longer message takes longer to read and check, so it counts as several."""
_EARNED_BY_A_MOVE = 3
"""A move earns enough that a bot at full speed can also ask for hints, records and tables."""
log = logging.getLogger(__name__)


class PasswordCheck:
    def __init__(self, password: str) -> None:
        self._digest = _digest(password) if password else None
        self._free_at: dict[str, float] = {}
        """The time at which the delay for its wrong guesses ends, by address."""

    async def verify(self, address: str, password: str) -> None:
        """Return if `password` is right. Raises Refusal."""
        if self._digest is None:
            return
        if not password:
            raise Refusal(
                Code.WRONG_PASSWORD, "This server has a password: give it with --password."
            )
        now = time.monotonic()
        self._free_at = {other: at for other, at in self._free_at.items() if at > now}
        wait = self._free_at.get(address, now) - now
        if wait >= _MOST_WRONG_GUESSES * _SECONDS_A_GUESS:
            raise past_limit(_MOST_WRONG_GUESSES, "wrong passwords at a time")
        right = hmac.compare_digest(self._digest, _digest(password))
        if not right:
            wait += _SECONDS_A_GUESS
            self._free_at[address] = now + wait
        # A right guess queues too, or many connections at once would get round the wait.
        await asyncio.sleep(wait)
        if not right:
            raise Refusal(Code.WRONG_PASSWORD, "That is not the password: ask the host for it.")


def _digest(password: str) -> bytes:
    return hashlib.sha256(unicodedata.normalize("NFC", clean(password)).encode()).digest()


class RateLimit:
    """A token bucket that limits how fast one connection may send requests."""

    __slots__ = ("_at", "_left", "_rate")

    def __init__(self, messages_a_second: int) -> None:
        self._rate = messages_a_second
        self._left = float(messages_a_second * _BURST_SECONDS)
        self._at = time.monotonic()

    def spend(self, size: int) -> None:
        """Count a message. Raises Refusal if it is past the limit."""
        now = time.monotonic()
        refilled = self._left + (now - self._at) * self._rate
        self._left, self._at = min(refilled, self._rate * _BURST_SECONDS) - 1, now
        if self._left < 0:
            raise past_limit(self._rate, "messages a second")
        self._left -= size // _BYTES_A_MESSAGE

    def settle(self, request: r.Request) -> None:
        """Count what a request that was carried out really cost."""
        if type(request) is r.Play:
            self._left += _EARNED_BY_A_MOVE * request.move.prompted
        elif isinstance(request, _HEAVY):
            self._left -= _HEAVY_COST - 1


class ClientHandler(Client):
    """The server's side of one client. A transport adds `write`, `read` and `close`."""

    __slots__ = ("_lobby", "_queue", "_queued_bytes", "_rate", "_room", "_worker")

    disconnected: type[Exception] = EOFError
    """The error that `read` raises once the client has gone."""

    def __init__(self, wire: WireFormat, address: str, room: Room) -> None:
        super().__init__(wire, address)
        self._room = room
        self._lobby = room.lobby
        self._rate = RateLimit(room.lobby.resources.limits.messages)
        self._queue: deque[Frame] | None = None
        """The requests that wait their turn, while there are any."""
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
                hello = _decode(self.wire, await self.read(), self.game)
        except TimeoutError:
            raise past_limit(resources.limits.hello, "seconds to say hello") from None
        if not isinstance(hello, r.Hello):
            raise Refusal(Code.HELLO_FIRST, "The first message must be hello.")
        await password.verify(self.address, hello.password)
        self.whole_views = hello.whole_views
        self._reply(Welcome(resources.journal.server_id, HOUSE_BOTS))

    async def _read_requests(self) -> None:
        """Wait for nothing but frames, because a connection that is not read misses its pings."""
        lobby, outbox = self._lobby, self._lobby.resources.outbox
        while True:
            frame = await self.read()
            self._rate.spend(len(frame))
            if outbox.stalled and self._refused_for_stall():
                continue
            if outbox.stalled or self._worker or len(frame) > _LARGE:
                self._enqueue(frame)
            elif (request := self._decode_or_refuse(frame)) is None:
                continue
            elif type(request) is not r.Play and is_slow(lobby, self, request):
                self._enqueue(frame)
            elif self._room.handle(self, request):
                self._rate.settle(request)

    def _decode_or_refuse(self, frame: Frame) -> r.Request | None:
        try:
            return _decode(self.wire, frame, self.game)
        except Refusal as refusal:
            self._lobby.resources.outbox.refuse(self, refusal)
            return None

    def _enqueue(self, frame: Frame) -> None:
        if self._queue is None:
            self._queue = deque()
            self._worker = asyncio.create_task(self._work_through(self._queue))
        self._queued_bytes += len(frame)
        backlog = self._lobby.resources.limits.backlog
        if len(self._queue) >= _MOST_QUEUED or (self._queue and self._queued_bytes > backlog):
            raise past_limit(len(self._queue), "requests that wait for an answer")
        self._queue.append(frame)

    async def _work_through(self, queue: deque[Frame]) -> None:
        try:
            while queue:
                frame = queue.popleft()
                self._queued_bytes -= len(frame)
                await self._handle_slowly(frame)
        except Exception:
            await self._fail()
        finally:
            self._queue = self._worker = None

    async def _handle_slowly(self, frame: Frame) -> None:
        lobby, outbox = self._lobby, self._lobby.resources.outbox
        if len(frame) > _LARGE:
            arguments = (self.wire.subprotocol, frame, self.game)
            if refusal := await lobby.resources.bots.in_worker(_check_large, *arguments):
                outbox.refuse(self, refusal)
                return
        if (request := self._decode_or_refuse(frame)) is None:
            return
        if is_slow(lobby, self, request):
            await prepare(lobby, self, request)
        if outbox.stalled and self._refused_for_stall():
            return
        await outbox.wait_until_writable()
        if self._room.handle(self, request):
            self._rate.settle(request)
        await asyncio.sleep(0)  # A long queue must not keep other clients waiting.

    def _refused_for_stall(self) -> bool:
        """Refuse a client that is at no table. The others know of the stall, and can wait."""
        if self.table_id is None:
            reason = self._lobby.resources.outbox.stalled
            self._reply(Refused(Code.STALLED, f"{reason} Try again when it is mended."))
        return self.table_id is None

    async def _fail(self) -> None:
        log.exception("A request failed, and its connection was closed.")
        await self.close(None)

    def _detach(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._room.disconnect(self)

    def _reply(self, notice: Notice) -> None:
        """Send at once, past the outbox, a notice that tells nothing about any table."""
        self.write(self.wire.encode(notice))


def _decode(wire: WireFormat, frame: Frame, game: str) -> r.Request:
    try:
        return wire.decode(frame, game)
    except Malformed as error:
        raise Refusal(Code.MALFORMED, f"That message cannot be read: {error}.") from None


def _check_large(subprotocol: str, frame: Frame, game: str) -> Refusal | None:
    """Return the refusal for a frame that cannot be read or has a faulty pack."""
    try:
        request = _decode(WIRE_FORMATS[subprotocol], frame, game)
        if isinstance(request, r.Open | r.Configure | t.Organise | Gather) and request.pack:
            check_pack(rules_of(request.game), request.pack)
        elif isinstance(request, NewEdition):
            check_pack(rules_of(request.pack.tag.name), request.pack)
    except Refusal as refusal:
        return refusal
    return None
