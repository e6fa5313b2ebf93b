"""Building snapshots and updates. All that a client learns of a running game is made here."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from attrs import Factory, define

from marketday_protocol.diff import assignments, diff
from marketday_protocol.model import Event, Prompt
from marketday_protocol.notices import Change, RecordLines, Snapshot, Update, WholeUpdate
from marketday_protocol.record import Turn
from marketday_protocol.wire_formats import Frame, WireFormat
from marketday_server.engine.referee import Referee
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.outbox import Outbox

_wants_whole_views = attrgetter("whole_views")


class UpdateSender:
    """Remembers what was last sent, so that each update holds only what is new."""

    __slots__ = ("_outbox", "_prompts", "_referee", "_secrets", "_state", "transcript")

    def __init__(self, referee: Referee, outbox: Outbox) -> None:
        self._referee = referee
        self._outbox = outbox
        self.transcript = Transcript(referee)
        self._state = referee.state
        seats = range(referee.public.seats)
        self._prompts = [referee.prompt(seat) for seat in seats]
        self._secrets = [referee.rules.secrets(referee.state, seat) for seat in seats]

    def send_snapshot(self, client: Client) -> None:
        self._outbox.send_frame(client, self.transcript.snapshot(client))

    def send_update(self, clients: Sequence[Client], events: tuple[Event, ...]) -> None:
        """Send each client one update about the move that was just made."""
        before, now = self._state, self._referee.state
        self._state = now
        changes = diff(before.public, now.public)
        secrets = {} if before.hidden is now.hidden else self._new_secrets()
        new_prompts = self._new_prompts()
        referee, send = self._referee, self._outbox.send
        prompts = {each: new_prompts[each.seat] for each in clients if each.seat in new_prompts}
        if not (secrets or any(map(_wants_whole_views, clients))):
            send(clients, Update(referee.step, events, changes), prompts)
            return
        alike: dict[tuple[Change, ...], list[Client]] = {}
        for client in clients:
            if client.whole_views:
                view = referee.view(client.seat)
                send((client,), WholeUpdate(referee.step, events, view), prompts)
            else:
                alike.setdefault(secrets.get(client.seat, ()), []).append(client)
        for own, group in alike.items():
            send(group, Update(referee.step, events, changes + own), prompts)

    def _new_prompts(self) -> dict[int | None, Prompt]:
        new: dict[int | None, Prompt] = {}
        for seat in self._state.public.to_move:
            prompt = self._referee.prompt(seat)
            if prompt and prompt is not self._prompts[seat]:
                new[seat] = self._prompts[seat] = prompt
        return new

    def _new_secrets(self) -> dict[int | None, tuple[Change, ...]]:
        """By seat, the changes that only it may see."""
        secrets, now = self._referee.rules.secrets, self._state
        new: dict[int | None, tuple[Change, ...]] = {}
        for seat, sent in enumerate(self._secrets):
            if (own := secrets(now, seat)) != sent:
                self._secrets[seat] = own
                new[seat] = assignments(now.public, own)
        return new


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
