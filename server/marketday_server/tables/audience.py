"""Telling a game to those at its table. Every word about a game leaves through here."""

from collections.abc import Mapping, Sequence
from typing import Any

from marketday_protocol.diff import assignments, diff
from marketday_protocol.notices import Snapshot, Update, WholeUpdate
from marketday_protocol.words import Event, Prompt
from marketday_server.games.game import State
from marketday_server.referee import Referee
from marketday_server.tables.guest import Guest
from marketday_server.tables.outbox import Outbox


class Audience:
    """Remembers what was last told, so that each update holds only what is new."""

    __slots__ = ("_outbox", "_prompts", "_referee", "_state")

    def __init__(self, referee: Referee, outbox: Outbox) -> None:
        self._referee = referee
        self._outbox = outbox
        self._state = referee.state
        self._prompts = [referee.prompt(seat) for seat in range(referee.public.seats)]

    def catch_up(self, guest: Guest) -> None:
        referee, seat = self._referee, guest.seat
        prompt = None if seat is None else referee.prompt(seat)
        snapshot = Snapshot(referee.step, tuple(referee.events()), referee.view(seat), prompt)
        self._outbox.send((guest,), snapshot)

    def tell(self, guests: Sequence[Guest], events: tuple[Event, ...]) -> None:
        """Send each guest one update about the move that was just made."""
        referee, send = self._referee, self._outbox.send
        before, self._state = self._state, referee.state
        step, public = referee.step, referee.state.public
        changes = diff(before.public, public)
        new_prompts = self._new_prompts()
        secrets = {} if before.hidden is referee.state.hidden else self._new_secrets(before)
        alike, prompts = [], {}
        for guest in guests:
            seat = guest.seat
            if guest.whole_views:
                send((guest,), WholeUpdate(step, events, referee.view(seat), new_prompts.get(seat)))
            elif seat in secrets:
                own = changes + assignments(public, secrets[seat])
                send((guest,), Update(step, events, own, new_prompts.get(seat)))
            else:
                alike.append(guest)
                if seat in new_prompts:
                    prompts[guest] = new_prompts[seat]
        send(alike, Update(step, events, changes), prompts)

    def _new_prompts(self) -> dict[int | None, Prompt]:
        new: dict[int | None, Prompt] = {}
        for seat in self._state.public.to_move:
            prompt = self._referee.prompt(seat)
            if prompt and prompt is not self._prompts[seat]:
                new[seat] = self._prompts[seat] = prompt
        return new

    def _new_secrets(self, before: State[Any, Any]) -> dict[int | None, Mapping[str, Any]]:
        secrets, now = self._referee.game.secrets, self._state
        seats = range(now.public.seats)
        return {s: own for s in seats if (own := secrets(now, s)) != secrets(before, s)}
