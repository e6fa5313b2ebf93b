"""Building snapshots and updates. All that a client learns of a running game is made here."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from marketday_protocol.diff import assignments, diff
from marketday_protocol.model import Event, Prompt, View, changed
from marketday_protocol.notices import Change, Snapshot, Update, WholeUpdate
from marketday_server.engine.referee import Referee
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.outbox import Outbox

_wants_whole_views = attrgetter("whole_views")


class UpdateSender:
    """Sends updates. It remembers what was last sent, so that each holds only what is new."""

    __slots__ = ("_outbox", "_prompts", "_referee", "_secrets", "_state", "veiled")

    def __init__(self, referee: Referee, outbox: Outbox) -> None:
        self._referee = referee
        self._outbox = outbox
        self._state = referee.state
        self.veiled: set[int] = set()
        """The seats whose device is new to them. It gets their secrets only with a decision."""
        seats = range(referee.public.seats)
        self._prompts = [referee.prompt(seat) for seat in seats]
        self._secrets = [referee.rules.secrets(referee.state, seat) for seat in seats]

    def send_update(self, clients: Sequence[Client], events: tuple[Event, ...]) -> None:
        """Send each client one update about the move that was just made."""
        referee, send = self._referee, self._outbox.send
        before, self._state = self._state, referee.state
        step, changes = referee.step, diff(before.public, referee.state.public)
        same = before.hidden is referee.state.hidden and not self.veiled
        secrets = {} if same else self._new_secrets()
        new_prompts = self._new_prompts()
        prompts = {each: new_prompts[each.seat] for each in clients if each.seat in new_prompts}
        if not (secrets or any(map(_wants_whole_views, clients))):  # Nearly every move.
            send(clients, Update(step, events, changes), prompts)
            return
        alike: dict[tuple[Change, ...], list[Client]] = {}
        for client in clients:
            if client.whole_views:
                send((client,), WholeUpdate(step, events, self._view(client.seat)), prompts)
            else:
                alike.setdefault(secrets.get(client.seat, ()), []).append(client)
        for own, group in alike.items():
            send(group, Update(step, events, changes + own), prompts)

    def send_snapshot(self, client: Client, seat: int | None) -> None:
        """Send the game so far. It is encoded at once, as one commit may release many."""
        referee = self._referee
        if seat is not None:
            self._secrets[seat] = self._secrets_of(seat)
        prompt = None if seat is None else referee.prompt(seat)
        snapshot = Snapshot(referee.step, tuple(referee.events()), self._view(seat), prompt)
        self._outbox.send((client,), client.wire.encode(snapshot))

    def _secrets_of(self, seat: int) -> Mapping[str, Any]:
        referee = self._referee
        if seat in self.veiled and not (referee.prompt(seat) or referee.public.result):
            return referee.public.secret_fields()
        return referee.rules.secrets(referee.state, seat)

    def _view(self, seat: int | None) -> View:
        public = self._referee.public
        return public if seat is None else changed(public, seat=seat, **self._secrets_of(seat))

    def _new_prompts(self) -> dict[int | None, Prompt]:
        new: dict[int | None, Prompt] = {}
        for seat in self._state.public.to_move:
            prompt = self._referee.prompt(seat)
            if prompt and prompt is not self._prompts[seat]:
                new[seat] = self._prompts[seat] = prompt
        return new

    def _new_secrets(self) -> dict[int | None, tuple[Change, ...]]:
        """Return, by seat, the changes that only that seat may see."""
        new: dict[int | None, tuple[Change, ...]] = {}
        secrets, state = self._referee.rules.secrets, self._state
        for seat, sent in enumerate(self._secrets):
            if (own := self._secrets_of(seat) if self.veiled else secrets(state, seat)) != sent:
                self._secrets[seat] = own
                new[seat] = assignments(self._state.public, own)
        return new
