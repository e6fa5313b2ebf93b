"""A connection to the room, before any table: saying who one is, and following the lists."""

from collections.abc import AsyncIterator

from attrs import evolve, frozen

from marketday.link.connection import Connection
from marketday.link.store import Store, Token
from marketday_protocol.errors import ServerRefusal
from marketday_protocol.notices import Refused
from marketday_protocol.requests import Request
from marketday_protocol.room import (
    BecomeHost,
    Claim,
    FollowRoom,
    Introduce,
    Place,
    RoomInfo,
    VouchRequest,
    VouchRequests,
)


@frozen
class Person:
    """A name on this device, as one server knows it. Release its `device` when done with it."""

    name: str
    device: Token
    earlier: tuple[str, ...]

    @classmethod
    def on(cls, store: Store, server: str, name: str = "") -> "Person":
        """Return the person, or with no name the device alone. Raises MarketDayError."""
        return cls(name, store.device(server, name), store.earlier_tokens(server, name))

    def introduction(self, claim: Claim = "unsure") -> Introduce:
        return Introduce(self.device.value, self.name, claim, self.earlier)


class RoomSession:
    """The room as it changes. `async for` gives each refusal, or None when there is news."""

    def __init__(self, connection: Connection) -> None:
        self.info = RoomInfo((), None, None, (), is_host=False)
        self.vouch_requests: tuple[VouchRequest, ...] = ()
        self.server = connection.welcome.server
        self._connection = connection

    async def follow(self, person: Person, code: str = "", invitation: str = "") -> None:
        """Show the device, and wait for the room with the place of this `code`. Raises Refusal."""
        await self.send(evolve(person.introduction(), name=""))
        if invitation:
            await self.send(BecomeHost(invitation))
        await self.send(FollowRoom(code))
        before = self.info
        async for refusal in self:
            if refusal:
                raise refusal
            if self.info is not before:
                return

    def place(self, code: str | None) -> Place | None:
        return next((each for each in self.info.places if each.code == code), None)

    async def send(self, request: Request) -> None:
        await self._connection.send(request)

    async def __aiter__(self) -> AsyncIterator[ServerRefusal | None]:
        """Raises Unreachable when the link breaks."""
        while True:
            match notice := await self._connection.receive():
                case RoomInfo():
                    self.info = notice
                case VouchRequests():
                    self.vouch_requests = notice.requests
            yield ServerRefusal(notice.code, notice.text) if type(notice) is Refused else None
