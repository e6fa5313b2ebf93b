"""A connected client, as the tables know it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from marketday_protocol.notices import Notice

if TYPE_CHECKING:
    from marketday_server.tables.table import Table

Frame = bytes | str
Encoder = Callable[[Notice], Frame]


class Guest(ABC):
    __slots__ = ("encode", "name", "seat", "table", "whole_views")

    def __init__(self, encode: Encoder) -> None:
        self.encode = encode
        self.whole_views = False
        self.table: Table | None = None
        self.seat: int | None = None
        """None for a spectator."""
        self.name = ""

    @abstractmethod
    def write(self, frame: Frame) -> None:
        """Send at once, and never wait."""
