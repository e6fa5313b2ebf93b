"""A connected client, as the tables see it."""

from abc import ABC, abstractmethod

from attrs import field, frozen

from marketday_protocol.notices import Kind
from marketday_protocol.wire_formats import Frame, WireFormat
from marketday_server.live.journal.stored import StoredSeat


@frozen
class SeatRequest:
    """A spectator's request for a seat that is taken."""

    seat: int
    newcomer: StoredSeat
    token: str = field(repr=False)

    @property
    def name(self) -> str:
        return self.newcomer.name


class Client(ABC):
    __slots__ = (
        "address",
        "covered",
        "game",
        "is_bot",
        "name",
        "seat",
        "seat_request",
        "table_id",
        "whole_views",
        "wire",
    )

    def __init__(self, wire: WireFormat, address: str) -> None:
        self.wire = wire
        self.address = address
        """The IP address that it connects from."""
        self.whole_views = False
        self.table_id: str | None = None
        self.game = ""
        """The game last dealt to it, within which its moves are decoded."""
        self.seat: int | None = None
        """None for a spectator."""
        self.name = ""
        self.is_bot = False
        """It has taken a bot's seat, or entered a tournament as a bot."""
        self.covered = False
        """A house bot plays its seat until it acts."""
        self.seat_request: SeatRequest | None = None

    @abstractmethod
    def write(self, frame: Frame) -> None:
        """Send a frame without waiting."""

    async def ping(self) -> bool:
        """Wait until the far end answers, and return False if the link closes first."""
        return True

    def seated_as(self, kind: Kind) -> None:
        """Note whether the seat that it takes is a person's or a bot's."""
        self.is_bot = kind != "person"
