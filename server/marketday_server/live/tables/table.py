"""One table: its seats, its clients, and the steps from waiting to a game."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from attrs import evolve

from marketday_protocol import model, notices
from marketday_protocol.deal import commit, random_value, utc_now
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.record import Turn
from marketday_server.engine.house_bots import STAND_IN
from marketday_server.engine.packs import default_pack
from marketday_server.engine.referee import Referee
from marketday_server.engine.rules import AnyRules, replaced, rules_of
from marketday_server.live.journal.stored import StoredDeal, StoredSeat, StoredTable, TableSetup
from marketday_server.live.tables.client import Client, SeatRequest
from marketday_server.live.tables.live_game import LiveGame
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.seating import house_seat, unique_name
from marketday_server.live.tables.timers import Timer

_NOT_AMONG_STRANGERS = (*model.POLLS, "cover", "ask_seat", "set_clock", "adjourn", "configure")
_WHY_OFF = {
    "option": "That is off at this table, whose option forgiving is false.",
    "quick_match": "That is off in a quick match: open a table of your own.",
    "tournament": "That is off in a tournament.",
    "lesson": "That is off in a lesson.",
    "game": "This game cannot be finished early, only abandoned.",
}
_MOST_NAMED_SPECTATORS = 20
_occupant = model.interned(notices.Occupant)
log = logging.getLogger(__name__)


class Table:
    """A table. Each change to it is journalled, sent to its clients and reported to `listeners`."""

    def __init__(
        self, resources: Resources, stored: StoredTable, referee: Referee | None = None
    ) -> None:
        self.resources = resources
        self.stored = stored
        self.clients: tuple[Client, ...] = ()
        self.listeners: list[Callable[[Table], None]] = []
        self.receipts: list[str] = []
        """The ids of the last `once` requests."""
        self.nudged_at: dict[int, float] = {}
        self.unload_timer = Timer(resources.timers)
        self._awaits_host = False
        self._batches = 0
        self._unannounced = False
        self._values: dict[int, str] = {}
        self._reveal_timer = Timer(resources.timers)
        self.game = LiveGame(resources, stored, referee, self.finish) if referee else None

    @property
    def setup(self) -> TableSetup:
        return self.stored.setup

    @property
    def rules(self) -> AnyRules:
        return rules_of(self.stored.pack.tag.name)

    @property
    def phase(self) -> notices.Phase:
        if self.game:
            return "over" if self.game.referee.public.result else "playing"
        return "dealing" if self.setup.deal else "waiting"

    @property
    def result(self) -> model.GameOver | None:
        return self.game.referee.public.result if self.game else None

    @property
    def host(self) -> int | None:
        """The host's seat: the opener's, or else that of the first person who is connected."""
        if self.setup.tournament or (self._awaits_host and self.setup.opener is None):
            return None
        here = {client.seat for client in self.clients} - {None}
        seats, opener = self.setup.seats, self.setup.opener
        people = [at for at, seat in enumerate(seats) if seat and seat.kind == "person"]
        candidates: list[int | None] = [opener] if opener in people or not people else []
        return next((seat for seat in (*candidates, *people) if seat in here), None)

    def client_at(self, seat: int) -> Client | None:
        return next((client for client in self.clients if client.seat == seat), None)

    def asker_of(self, seat: int) -> Client | None:
        """Return the spectator who asks for this seat."""
        askers = {each.seat_request.seat: each for each in self.clients if each.seat_request}
        return askers.get(seat)

    def occupant(self, seat: int) -> StoredSeat:
        """Return who has the seat. Raises Refusal if nobody does."""
        occupant = self.setup.seats[seat] if 0 <= seat < len(self.setup.seats) else None
        if occupant is None:
            raise Refusal(Code.NOT_SEATED, f"Nobody has seat {seat}.")
        return occupant

    def check_allowed(self, feature: str) -> None:
        """Raise Refusal if the feature is switched off here."""
        if reason := _switched_off(self.stored).get(feature):
            raise Refusal(Code.SWITCHED_OFF, _WHY_OFF[reason])

    def info(self) -> notices.TableInfo:
        setup, pack, result = self.setup, self.stored.pack, self.result
        here = {client.seat for client in self.clients}
        spectators = [client for client in self.clients if client.seat is None]
        requests = [client.seat_request for client in spectators]
        askers = {request.seat: request.newcomer.name for request in requests if request}
        values = setup.deal and setup.deal.values

        def shown(at: int, seat: StoredSeat) -> notices.Occupant:
            connected = seat.kind == "house" or at in here
            left_out = bool(seat.commitment and values and values[at] is None)
            absence = (seat.absence or "disconnected") if seat.stand_in else None
            state = (connected, seat.auto, seat.stand_in, left_out, absence)
            return _occupant(seat.name, seat.kind, *state, setup.wins(at, result), askers.get(at))

        return notices.TableInfo(
            table=setup.code,
            game=pack.tag.name,
            phase=self.phase,
            seats=tuple([shown(at, seat) if seat else None for at, seat in enumerate(setup.seats)]),
            host=self.host,
            options=setup.options,
            pack=pack.title,
            quick=setup.quick or setup.rematch,
            paused=setup.paused,
            spectators=len(spectators),
            rematch=setup.next_code,
            watching=tuple([client.name for client in spectators[:_MOST_NAMED_SPECTATORS]]),
            paused_by=setup.paused_by if setup.paused else None,
            adjourned=setup.adjourned,
            games=setup.games(result),
            off=_switched_off(self.stored),
            custom_pack=pack is not (usual := default_pack(pack.tag.name)) and pack != usual,
        )

    def send(self, notice: notices.Notice, client: Client | None = None) -> None:
        """Send to one client, or to all."""
        self.resources.outbox.send((client,) if client else self.clients, notice)

    def _send_terms(self, clients: tuple[Client, ...]) -> None:
        terms = self.game.referee.terms if self.game else self.stored.terms()
        for client in clients:
            client.game = terms.game
        self.resources.outbox.send(clients, notices.Dealing(terms))

    # Changing the setup

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Announce the changes made in this block as one, when it ends."""
        self._batches += 1
        try:
            yield
        finally:
            self._batches -= 1
            if self._unannounced and not self._batches:
                self._announce()

    def update(self, pack: model.Pack | None = None, **changes: Any) -> None:
        """Change fields of the setup, and perhaps the pack."""
        setup = evolve(self.setup, **changes)
        self.stored = StoredTable(self.stored.number, setup, pack or self.stored.pack)
        self.store()
        self._changed()

    def store(self, *, shelved: bool = False) -> None:
        self.resources.journal.save(self.stored, finished=self.phase == "over", shelved=shelved)

    def update_seat(self, seat: int, **changes: Any) -> None:
        self.update(seats=replaced(self.setup.seats, seat, evolve(self.occupant(seat), **changes)))

    def place(self, seat: int, occupant: StoredSeat) -> None:
        """Fill a seat. The occupant's name gets a number if it is taken."""
        names = (other.name for at, other in enumerate(self.setup.seats) if other and at != seat)
        named = evolve(occupant, name=unique_name(occupant.name, names))
        self.update(seats=replaced(self.setup.seats, seat, named))

    def vacate(self, seat: int) -> None:
        with self.batch():
            self.update(seats=replaced(self.setup.seats, seat, None))
            if seat == self.setup.opener:
                self.update(opener=self.host or 0)
            if asker := self.asker_of(seat):
                self.decline(asker)

    def await_host(self, awaits: bool) -> None:
        """Let nobody else host this rematch while its host is still at the table before."""
        if awaits != self._awaits_host:
            self._awaits_host = awaits
            self._changed()

    def set_stand_in(
        self, seat: int, stand_in: bool, absence: notices.Absence = "disconnected"
    ) -> None:
        """Have a house bot play a seat for its owner, or stop doing so."""
        occupant = self.occupant(seat)
        if not (stand_in or occupant.stand_in) or self.phase == "over":
            return
        with self.batch():
            self.update_seat(seat, stand_in=stand_in, absence=absence if stand_in else None)
            if occupant.stand_in == stand_in:
                return
            if self.game:
                move = self._hand_over() if stand_in else model.TakeBack(occupant.kind == "person")
                self.game.play(Turn(seat, move))
            elif self.phase == "dealing":
                self._await_values()

    def _hand_over(self) -> model.HandOver | model.ForfeitSeat:
        """Return the move that brings in a stand-in. In a tournament that forfeits the game."""
        return model.ForfeitSeat() if self.setup.tournament else model.HandOver()

    # Clients

    def attach(self, client: Client, seat: int | None, token: str | None = None) -> None:
        """Put a client in its seat, or among the spectators, and send it what it may know."""
        with self.batch():
            if client.table_id == self.setup.id:
                self.detach(client)
            if seat is not None:
                if earlier := self.client_at(seat):
                    self.dismiss(earlier, Code.REPLACED, "Your seat was opened somewhere else.")
                client.name = self.occupant(seat).name
                client.seated_as(self.occupant(seat).kind)
                self.set_stand_in(seat, False)
            client.table_id, client.seat = self.setup.id, seat
            self.clients += (client,)
            self.send(notices.Seated(self.setup.id, self.setup.code, seat, token), client)
            self._changed(at_once=True)
        if self.setup.deal:
            self._send_terms((client,))
        if self.game:
            self.game.catch_up(client)

    def detach(self, client: Client) -> None:
        """Remove a client. Its seat stays its own."""
        self.clients = tuple([other for other in self.clients if other is not client])
        client.table_id = client.seat = client.seat_request = None
        self._changed()

    def dismiss(self, client: Client, code: Code, text: str) -> None:
        """Detach a client that did not ask for it, and tell it why."""
        self.resources.outbox.refuse(client, Refusal(code, text))
        self.detach(client)

    def set_request(self, spectator: Client, request: SeatRequest | None) -> None:
        spectator.seat_request = request
        self._changed()

    def decline(self, asker: Client) -> None:
        text = "You were not given the seat, but you can watch."
        self.resources.outbox.refuse(asker, Refusal(Code.DECLINED, text))
        self.set_request(asker, None)

    # Starting and stopping

    def activate(self) -> None:
        """Start the timers of a table that was loaded from the journal."""
        if self.phase == "dealing":
            self._await_values()
        self._changed()

    def close(self) -> None:
        """Dismiss the clients and stop the timers. The journal keeps the table as it is."""
        self.listeners.clear()
        with self.batch():
            for client in self.clients:
                self.dismiss(
                    client, Code.UNKNOWN_TABLE, "The table was closed, as its players left."
                )
        self.unload_timer.cancel()
        self._reveal_timer.cancel()
        if self.game:
            self.game.close()

    def start(self) -> None:
        """Fill the empty seats with house bots, settle the terms and wait for the seats' values."""
        with self.batch():
            self.await_host(False)
            for seat, occupant in enumerate(self.setup.seats):
                if occupant is None:
                    self.place(seat, house_seat(STAND_IN))
            if self.setup.opener is None:
                self.update(opener=self.host)
            self.update(deal=StoredDeal(self.rules.version, utc_now(), random_value()))
            self._changed(at_once=True)
        self._send_terms(self.clients)
        self._await_values()

    def reveal(self, seat: int, value: str) -> None:
        """Take a seat's random value for the deal. Raises Refusal."""
        if self.phase == "waiting":
            raise Refusal(Code.NOT_STARTED, "Keep your value secret until the terms are announced.")
        if len(value) > 128 or commit(value) != self.occupant(seat).commitment:
            raise Refusal(Code.BAD_REVEAL, "That is not the value that you committed to.")
        if self.phase == "dealing":
            self._values[seat] = value
            self._await_values()

    def _await_values(self) -> None:
        if not any(
            seat and seat.commitment and not seat.stand_in and at not in self._values
            for at, seat in enumerate(self.setup.seats)
        ):
            self._deal()
        else:
            self._reveal_timer.start(self.resources.limits.reveal, self._deal)

    def _deal(self) -> None:
        self._reveal_timer.cancel()
        setup = self.setup
        assert setup.deal is not None
        values = tuple(map(self._values.get, range(len(setup.seats))))
        with self.batch():
            self.update(deal=evolve(setup.deal, values=values))
            try:
                referee = self.stored.replay(())
            except Refusal as refusal:  # The rules of a game from outside have failed.
                self.send(notices.Refused(refusal.code, refusal.text))
                return
            assert referee is not None
            self.game = LiveGame(self.resources, self.stored, referee, self.finish)
            self._changed(at_once=True)
        log.info("Table %s starts a game of %s.", setup.code, self.rules.spec.name)
        for client in self.clients:
            self.game.catch_up(client)
        for seat, occupant in enumerate(setup.seats):
            if occupant and occupant.stand_in:
                self.game.play(Turn(seat, self._hand_over()))

    def finish(self) -> None:
        """Tidy up when the game has ended."""
        log.info("Table %s has finished its game.", self.setup.code)
        with self.batch():
            self.update(paused=False, adjourned=False)
            for asker in [client for client in self.clients if client.seat_request]:
                self.decline(asker)

    # Announcing

    def _changed(self, *, at_once: bool = False) -> None:
        """Announce a change. `at_once` does so even in a batch, for notices that must follow it."""
        if self.game:
            self.game.refresh(self.stored, self.clients)
        self._unannounced = True
        if at_once or not self._batches:
            self._announce()

    def _announce(self) -> None:
        self._unannounced = False
        if self.clients:
            self.send(self.info())
        if self.game:
            self.game.schedule()
        for listener in tuple(self.listeners):
            listener(self)


def _switched_off(stored: StoredTable) -> dict[str, str]:
    """Return each feature that is off at the table, with the code of the reason."""
    setup = stored.setup
    off = dict.fromkeys(setup.off, "tournament" if setup.tournament else "lesson")
    if setup.quick or setup.tournament:
        reason = "quick_match" if setup.quick else "tournament"
        return dict.fromkeys(_NOT_AMONG_STRANGERS, reason) | off
    if not setup.forgiving:
        return dict.fromkeys(model.POLLS, "option") | off
    if rules_of(stored.pack.tag.name).finish is None:
        off["finish"] = "game"
    return off
