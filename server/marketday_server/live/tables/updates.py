"""Building snapshots and updates. All that a client learns of a running game is made here."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from marketday_protocol.codec import Frame, WireFormat
from marketday_protocol.diff import assignments, diff
from marketday_protocol.model import Event, Prompt
from marketday_protocol.notices import Change, RecordLines, Snapshot, Update, WholeUpdate
from marketday_server.engine.referee import Referee
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.outbox import Outbox

SLICE = 100
"""This many items of a log take a millisecond or two to encode or to replay."""
_wants_whole_views = attrgetter("whole_views")


class UpdateSender:
    """Sends updates. It remembers what was last sent, so that each holds only what is new."""

    __slots__ = ("_outbox", "_prompts", "_referee", "_secrets", "_state")

    def __init__(self, referee: Referee, outbox: Outbox) -> None:
        self._referee = referee
        self._outbox = outbox
        self._state = referee.state
        seats = range(referee.public.seats)
        self._prompts = [referee.prompt(seat) for seat in seats]
        self._secrets = [referee.rules.secrets(referee.state, seat) for seat in seats]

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
        """Return, by seat, the changes that only that seat may see."""
        secrets, now = self._referee.rules.secrets, self._state
        new: dict[int | None, tuple[Change, ...]] = {}
        for seat, sent in enumerate(self._secrets):
            if (own := secrets(now, seat)) != sent:
                self._secrets[seat] = own
                new[seat] = assignments(now.public, own)
        return new


class Transcript:
    """Encodes a game's snapshots and its record. A long game is encoded once, in slices."""

    __slots__ = ("_records", "_referee", "_slices")

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._slices: dict[WireFormat, list[Frame]] = {}
        """The encoded events of a long game, SLICE in each frame."""
        self._records: dict[WireFormat, Frame] = {}

    @property
    def is_long(self) -> bool:
        return len(self._referee.log) > 8 * SLICE

    def snapshot(self, client: Client) -> Frame:
        referee, seat, wire = self._referee, client.seat, client.wire
        prompt, view = None if seat is None else referee.prompt(seat), referee.view(seat)
        events = tuple(referee.events())
        if not self.is_long:
            return wire.encode(Snapshot(referee.step, events, view, prompt))
        for _ in self.prepare_snapshot(wire):
            pass
        slices = self._slices[wire]
        if rest := events[len(slices) * SLICE :]:
            slices = [*slices, wire.encode_events(rest)]
        return wire.encode_snapshot(Snapshot(referee.step, (), view, prompt), slices, len(events))

    def prepare_snapshot(self, wire: WireFormat) -> Iterator[None]:
        """Do the slow part of `snapshot`, yielding after each slice."""
        events = tuple(self._referee.events())
        slices = self._slices.setdefault(wire, [])
        while self.is_long and (end := (len(slices) + 1) * SLICE) <= len(events):
            slices.append(wire.encode_events(events[end - SLICE : end]))
            yield

    def record(self, wire: WireFormat) -> Frame:
        """Return the record of a finished game."""
        for _ in self.prepare_record(wire):
            pass
        return self._records[wire]

    def prepare_record(self, wire: WireFormat) -> Iterator[None]:
        """Do the slow part of `record`, yielding after each slice."""
        if wire not in self._records:
            lines = []
            for line in self._referee.record().lines():
                lines.append(line)
                if len(lines) % SLICE == 0:
                    yield
            self._records[wire] = wire.encode(RecordLines(tuple(lines)))
            yield
