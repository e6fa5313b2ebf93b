"""Telling a game to those at its table. Every word about a game leaves through here."""

from collections.abc import Sequence

from marketday_protocol.diff import assignments, diff
from marketday_protocol.notices import Snapshot, Update, WholeUpdate
from marketday_protocol.words import Event, Prompt
from marketday_server.referee import Referee
from marketday_server.tables.guest import Guest
from marketday_server.tables.outbox import Outbox


class Audience:
    """Remembers what was last told, so that each update holds only what is new."""

    __slots__ = ("_outbox", "_prompts", "_public", "_referee", "_secrets")

    def __init__(self, referee: Referee, outbox: Outbox) -> None:
        self._referee = referee
        self._outbox = outbox
        self._public = referee.public
        seats = range(self._public.seats)
        self._prompts = [referee.prompt(seat) for seat in seats]
        self._secrets = [referee.game.secrets(referee.state, seat) for seat in seats]

    def catch_up(self, guest: Guest) -> None:
        referee, seat = self._referee, guest.seat
        prompt = None if seat is None else referee.prompt(seat)
        snapshot = Snapshot(referee.step, tuple(referee.events()), referee.view(seat), prompt)
        self._outbox.send((guest,), snapshot)

    def tell(self, guests: Sequence[Guest], events: tuple[Event, ...]) -> None:
        """Send each guest one update about the move that was just made."""
        referee, send = self._referee, self._outbox.send
        step, public = referee.step, referee.public
        changes = diff(self._public, public)
        self._public = public
        prompts = self._new_prompts()
        secrets = [referee.game.secrets(referee.state, seat) for seat in range(public.seats)]
        told, self._secrets = self._secrets, secrets
        onlookers = []
        for guest in guests:
            seat = guest.seat
            prompt = prompts.get(seat)
            if guest.whole_views:
                send((guest,), WholeUpdate(step, events, referee.view(seat), prompt))
            elif seat is not None and secrets[seat] != told[seat]:
                own = assignments(public, secrets[seat])
                send((guest,), Update(step, events, changes + own, prompt))
            elif prompt:
                send((guest,), Update(step, events, changes, prompt))
            else:
                onlookers.append(guest)
        send(onlookers, Update(step, events, changes))

    def _new_prompts(self) -> dict[int | None, Prompt | None]:
        new: dict[int | None, Prompt | None] = {}
        for seat in self._public.to_move:
            prompt = self._referee.prompt(seat)
            if prompt is not self._prompts[seat]:
                new[seat] = self._prompts[seat] = prompt
        return new
