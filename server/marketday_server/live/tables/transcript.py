"""A game's log as snapshots and records. A long one is encoded once, and a slice at a time."""

from collections.abc import Iterator, Sequence

from attrs import Factory, define

from marketday_protocol.model import Event
from marketday_protocol.notices import RecordLines, Snapshot
from marketday_protocol.record import Turn
from marketday_protocol.wire_formats import Frame, WireFormat
from marketday_server.engine.referee import Referee
from marketday_server.live.tables.client import Client

SLICE = 100
"""Items of a log that take a millisecond or two to encode or to replay."""


@define
class _EncodedEvents:
    parts: list[Frame] = Factory(list)
    count: int = 0
    upto: int = 0
    """The length of the log that `parts` cover."""


class Transcript:
    """Encodes the snapshots and the record of one game, and keeps what it can use again."""

    __slots__ = ("_events", "_lines", "_records", "_referee")

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._events: dict[WireFormat, _EncodedEvents] = {}
        self._lines: RecordLines | None = None
        self._records: dict[WireFormat, Frame] = {}

    @property
    def is_long(self) -> bool:
        return len(self._referee.log) > 8 * SLICE

    def snapshot(self, client: Client) -> Frame:
        referee, seat, wire = self._referee, client.seat, client.wire
        prompt, view = None if seat is None else referee.prompt(seat), referee.view(seat)
        if not self.is_long:
            return wire.encode(Snapshot(referee.step, tuple(referee.events()), view, prompt))
        for _ in self.prepare_snapshot(client):
            pass
        encoded = self._events[wire]
        rest = _events_in(referee.log[encoded.upto :])
        parts = [*encoded.parts, wire.encode_events(rest)] if rest else encoded.parts
        frame = wire.encode(Snapshot(referee.step, (), view, prompt))
        return wire.add_events(frame, parts, encoded.count + len(rest))

    def prepare_snapshot(self, client: Client) -> Iterator[None]:
        """Do the slow part of `snapshot`, yielding after each slice."""
        if not self.is_long:
            return
        referee, wire = self._referee, client.wire
        encoded = self._events.setdefault(wire, _EncodedEvents())
        while encoded.upto + SLICE <= len(referee.log):
            if events := _events_in(referee.log[encoded.upto : encoded.upto + SLICE]):
                encoded.parts.append(wire.encode_events(events))
            encoded.count += len(events)
            encoded.upto += SLICE
            yield

    def record(self, client: Client) -> Frame:
        """Return the record of a finished game."""
        for _ in self.prepare_record(client):
            pass
        return self._records[client.wire]

    def prepare_record(self, client: Client) -> Iterator[None]:
        """Do the slow part of `record`, yielding after each slice."""
        if self._lines is None:
            lines = []
            for line in self._referee.record().lines():
                lines.append(line)
                if len(lines) % SLICE == 0:
                    yield
            self._lines = RecordLines(tuple(lines))
        if client.wire not in self._records:
            self._records[client.wire] = client.wire.encode(self._lines)
            yield


def _events_in(log: Sequence[Turn | Event]) -> list[Event]:
    return [item for item in log if isinstance(item, Event)]
