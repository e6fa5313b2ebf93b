"""A connected client, as the tables see it."""

from abc import ABC, abstractmethod

from attrs import define, field, frozen

from marketday_protocol.codec import Frame, WireFormat
from marketday_protocol.notices import Kind
from marketday_server.live.journal.stored import StoredSeat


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

    @abstractmethod
    def write(self, frame: Frame) -> None:
        """Send a frame without waiting."""

    async def ping(self) -> bool:
        """Wait until the far end answers, and return False if the link closes first."""
        return True

    def seated_as(self, kind: Kind) -> None:
        """Note whether the seat that the client takes is a person's or a bot's."""
        self.is_bot = kind != "person"
