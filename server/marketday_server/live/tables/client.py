"""A connected client, as the tables see it."""

from abc import ABC, abstractmethod

from attrs import define, field, frozen

from marketday_protocol.codec import Frame, WireFormat
from marketday_protocol.notices import Kind
from marketday_server.live.journal.stored import Standing, StoredSeat


@frozen
class Identity:
    """The person for whom a connection speaks, and how far its device is trusted with them."""

    person: str
    name: str
    circle: str
    standing: Standing

    def may_use(self, person: str | None, circle: str | None) -> bool:
        """Return whether this device may use more than a seat: a thing that `circle` got."""
        return person == self.person and (self.standing == "trusted" or circle == self.circle)


@frozen
class SeatRequest:
    """A spectator's request for a seat that is taken."""

    seat: int
    newcomer: StoredSeat
    token: str = field(repr=False)


@define(eq=False)
class Client(ABC):
    wire: WireFormat
    address: str
    """The IP address that the client connects from."""
    whole_views: bool = False
    table_id: str | None = None
    game: str = ""
    """The name of the game that was last dealt to the client, within which its moves are read."""
    seat: int | None = None
    """A spectator has no seat."""
    name: str = ""
    is_bot: bool = False
    """True if the client has taken a seat, or entered a tournament, as a bot."""
    seat_request: SeatRequest | None = None
    identity: Identity | None = None
    """A bot or a script has no identity, and holds its seat by a token alone."""
    is_host: bool = False
    """True if the client's device is a host of the room."""
    rights: dict[str, str] | None = None
    """The rights that the client was last sent at its table."""

    @property
    def circle(self) -> str | None:
        return self.identity.circle if self.identity else None

    @property
    def is_screen(self) -> bool:
        """Return whether the client only watches, and is nobody: a TV, or a program."""
        return self.seat is None and self.identity is None and not self.is_host

    @abstractmethod
    def write(self, frame: Frame) -> None:
        """Send a frame without waiting."""

    async def ping(self) -> bool:
        """Wait until the far end answers, and return False if the link closes first."""
        return True

    def seated_as(self, kind: Kind) -> None:
        """Note whether the seat that the client takes is a person's or a bot's."""
        self.is_bot = kind != "person"
