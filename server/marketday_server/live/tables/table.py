"""One table: the changes to its seats and its clients, and the steps from one game to the next."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import time
from typing import Any

from attrs import evolve

from marketday_protocol import model, notices
from marketday_protocol.deal import commit, random_value, utc_now
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.record import Turn
from marketday_protocol.sums import AnswerSum, SumNotice
from marketday_server.engine.house_bots import STAND_IN
from marketday_server.engine.referee import Referee
from marketday_server.engine.rules import replaced
from marketday_server.live.journal.stored import StoredDeal, StoredSeat, StoredTable, TableSetup
from marketday_server.live.tables import policy, seating, sums
from marketday_server.live.tables.client import Client, SeatRequest
from marketday_server.live.tables.live_game import LiveGame
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.table_state import ShownResult, TableState
from marketday_server.live.tables.timers import Timer

log = logging.getLogger(__name__)


class Table(TableState):
    """A table. Each change to it is journalled, sent to its clients and reported to `listeners`."""

    def __init__(
        self,
        resources: Resources,
        stored: StoredTable,
        referee: Referee | None = None,
        last: LiveGame | None = None,
    ) -> None:
        """Lay a table, with the game that `stored` has dealt, or else with the one before it."""
        super().__init__(stored)
        self.resources = resources
        self.last = last
        self.listeners: list[Callable[[Table], None]] = []
        self.on_chat: Callable[[notices.Said], None] | None = None
        self.receipts: list[str] = []
        """The ids of the last `once` requests."""
        self.nudged_at: dict[int, float] = {}
        self.unload_timer = Timer(resources.timers)
        self._batches = 0
        self._unannounced = False
        self._values: dict[int, str] = {}
        self._reveal_timer = Timer(resources.timers)
        self._votes: object = None
        """The state of the votes after the last move, unless the table has changed since."""
        if referee:
            self.game = LiveGame(resources, stored, referee, self)
            if referee.public.result:
                self._set_for_next_game()

    def send(self, notice: notices.Notice, client: Client | None = None) -> None:
        """Send to one client, or to all."""
        self.resources.outbox.send((client,) if client else self.clients, notice)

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
                self._send_changes()

    def update(self, pack: model.Pack | None = None, **changes: Any) -> None:
        """Change fields of the setup, and perhaps the pack."""
        setup = model.changed(self.setup, **changes)
        self.stored = StoredTable(self.stored.number, setup, pack or self.stored.pack)
        self.store()
        self.announce()

    def store(self, *, shelved: bool = False) -> None:
        """Journal the table. Its next game gets a row only when something changes about it."""
        journal, last = self.resources.journal, self.last
        if last and last.stored.setup.next_id is None:
            if shelved:
                return
            linked = evolve(last.stored.setup, next_id=self.setup.id, next_code=self.setup.code)
            last.stored = evolve(last.stored, setup=linked)
            journal.save(last.stored, finished=True)
        finished = bool(self.game and self.game.referee.public.result)
        journal.save(self.stored, finished=finished, shelved=shelved)

    def update_seat(self, seat: int, **changes: Any) -> None:
        self.update(seats=replaced(self.setup.seats, seat, evolve(self.occupant(seat), **changes)))

    def place(self, seat: int, occupant: StoredSeat) -> None:
        self._rearrange(seating.seated(self.setup, seat, occupant))

    def vacate(self, seat: int) -> None:
        self._rearrange(seating.vacated(self.stored, seat))

    def free_unclaimed(self) -> None:
        for seat in reversed(self.unclaimed):
            self.vacate(seat)

    def resize(self, seats: seating.Seats) -> None:
        self._rearrange(seating.rearranged(self.setup, seats))

    def _rearrange(self, setup: TableSetup) -> None:
        """Take over a setup with other seats. Each client follows its seat, or loses it."""
        before, after = self.setup.seats, setup.seats
        self.stored = StoredTable(self.stored.number, setup, self.stored.pack)
        with self.batch():
            for seat, asker in list(self.askers.items()):
                if seating.moved(before, after, seat) != seat:
                    self.decline(asker)
            for was, client in list(self.seated.items()):
                if (now := seating.moved(before, after, was)) != was:
                    client.seat = now
                    if client not in self.at_result:
                        self.send(notices.Seated(setup.id, setup.code, now, None), client)
            self.store()
            self.announce()

    def set_stand_in(self, seat: int, absence: notices.Absence | None) -> None:
        """Have a house bot play a seat, for this reason, or with None give it back to its owner."""
        occupant, stand_in = self.occupant(seat), absence is not None
        if not stand_in and (asker := self.askers.get(seat)):
            self.decline(asker)
        if not (stand_in or occupant.stand_in):
            return
        with self.batch():
            self.update_seat(seat, stand_in=stand_in, absence=absence)
            if occupant.stand_in == stand_in:
                return
            if self.game:
                move = self._hand_over() if stand_in else model.TakeBack(occupant.kind == "person")
                self.game.play(Turn(seat, move))
            elif self.phase == "dealing":
                self._await_values()

    def change_player(self, seat: int, occupant: StoredSeat) -> None:
        """Put another person, or another name, in a seat. A running game records it."""
        if deal := self.setup.deal:
            terms = self.stored.terms()
            self.update(deal=evolve(deal, names=terms.seats, people=terms.people))
            occupant = evolve(occupant, commitment=terms.commitments[seat])
        self.place(seat, occupant)
        if self.game:
            self.game.play(Turn(seat, model.ChangePlayer(self.occupant(seat).name)))
        if self.game and occupant.stand_in:
            self.game.play(Turn(seat, self._hand_over()))

    def _hand_over(self) -> model.HandOver | model.ForfeitSeat:
        """Return the move that brings in a stand-in. In a tournament that forfeits the game."""
        return model.ForfeitSeat() if self.setup.tournament else model.HandOver()

    # Clients

    def attach(
        self,
        client: Client,
        seat: int | None,
        token: str | None = None,
        result: ShownResult | None = None,
    ) -> None:
        """Put a client in its seat, or among the spectators, and send it what it may know.

        After a game, a client that is not ready for the next is shown the `result`.
        """
        with self.batch():
            if client.table_id == self.id:
                self.detach(client)
            if seat is not None:
                self._give_seat(client, seat, token)
            occupant = None if seat is None else self.occupant(seat)
            # A program that watches a rematch waits for the next `ended`, and not for the last.
            is_ready = occupant.ready if occupant else not client.identity and self.phase != "over"
            if self.last and not (result or is_ready):
                result = ShownResult(self.last, occupant.came_from if occupant else None)
            client.table_id, client.seat = self.id, seat
            self.clients += (client,)
            if result:
                self.at_result[client] = result
            setup = result.game.stored.setup if result else self.setup
            shown_seat = result.seat if result else seat
            self.send(notices.Seated(setup.id, setup.code, shown_seat, token), client)
            self.announce(at_once=True)
        game = result.game if result else self.game
        if game or self.setup.deal:
            self._send_terms((client,), game)
        if game:
            game.catch_up(client, shown_seat)

    def add_spectators(self, clients: tuple[Client, ...]) -> None:
        """Let many watch a running game, with one announcement in place of one for each."""
        assert self.game is not None
        for client in clients:
            client.table_id, client.seat = self.id, None
        self.clients += clients
        seated = notices.Seated(self.setup.id, self.setup.code, None, None)
        self.resources.outbox.send(clients, seated)
        self.announce(at_once=True)
        self._send_terms(clients, self.game)
        for client in clients:
            self.game.catch_up(client, None)

    def _give_seat(self, client: Client, seat: int, token: str | None) -> None:
        if earlier := self.seated.get(seat):
            self.dismiss(earlier, Code.REPLACED, "Your seat was opened somewhere else.")
        occupant = self.occupant(seat)
        client.name = occupant.name
        client.seated_as(occupant.kind)
        if identity := client.identity:
            taken = seating.taken_by(occupant, identity, token, in_game=self.game is not None)
            self.update(seats=replaced(self.setup.seats, seat, taken), visited=int(time()))
            for asker in list(self.askers.values()):
                if asker.identity and asker.identity.person == identity.person:
                    self.decline(asker)  # Or their other device would get a second seat.
        self.set_stand_in(seat, None)

    def detach(self, client: Client) -> None:
        """Remove a client. Its seat stays its own."""
        self.clients = tuple([other for other in self.clients if other is not client])
        self.at_result.pop(client, None)
        client.table_id = client.seat = client.seat_request = client.rights = None
        self.announce()

    def dismiss(self, client: Client, code: Code, text: str) -> None:
        """Detach a client that did not ask for it, and tell it why."""
        self.resources.outbox.refuse(client, Refusal(code, text))
        self.detach(client)

    def set_request(self, spectator: Client, request: SeatRequest | None) -> None:
        spectator.seat_request = request
        self.announce()

    def decline(self, asker: Client) -> None:
        text = "You were not given the seat, but you can watch."
        self.resources.outbox.refuse(asker, Refusal(Code.DECLINED, text))
        self.set_request(asker, None)

    # Starting and stopping

    def activate(self) -> None:
        """Start the timers of a table that was loaded from the journal."""
        if self.phase == "dealing":
            self._await_values()
        self.announce()

    def close(self) -> None:
        """Dismiss the clients and stop the timers. The journal keeps the table as it is."""
        self.listeners.clear()
        with self.batch():
            for client in self.clients:
                self.dismiss(client, Code.UNKNOWN_TABLE, "The table has been closed.")
        self._unannounced = False  # Or the end of a caller's batch would start the timers again.
        self.unload_timer.cancel()
        self._reveal_timer.cancel()
        if self.game:
            self.game.close()

    def start(self) -> None:
        """Fill the empty seats with house bots, settle the terms and wait for the seats' values."""
        with self.batch():
            if self.last:
                self._call_everyone()
            for seat, occupant in enumerate(self.setup.seats):
                if occupant is None:
                    self.place(seat, seating.house_seat(STAND_IN))
            self.update(deal=StoredDeal(self.rules.version, utc_now(), random_value()))
            self.last, self._values = None, {}
            self.announce(at_once=True)
        self._send_terms(self.audience, None)
        self._await_values()

    def _call_everyone(self) -> None:
        """Deal people in, ready or not. A bot or a script that has not asked loses its seat."""
        for seat in reversed(range(len(self.setup.seats))):
            occupant = self.setup.seats[seat]
            if occupant and not (occupant.ready or occupant.person):
                self.vacate(seat)
            elif occupant and not occupant.ready:
                self.update_seat(seat, ready=True)
                self.set_stand_in(seat, None if self.seated.get(seat) else "disconnected")
        for client, result in list(self.at_result.items()):
            if client.seat is not None or result.seat is None or client.identity:
                del self.at_result[client]
                self.send(notices.Seated(self.setup.id, self.setup.code, client.seat, None), client)

    def reveal(self, seat: int, value: str) -> None:
        """Take a seat's random value for the deal. Raises Refusal."""
        if self.in_lobby:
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
            self.game = game = LiveGame(self.resources, self.stored, referee, self)
            self.announce(at_once=True)
        log.info("Table %s starts a game of %s.", setup.code, self.rules.spec.name)
        for client in self.audience:
            game.catch_up(client, client.seat)
        for seat, occupant in enumerate(setup.seats):
            if occupant and occupant.stand_in:
                game.play(Turn(seat, self._hand_over()))

    def on_move(self, before: model.View | None) -> None:
        """Tell the people what a move has changed about their rights, and set their sums."""
        if before and self.game and self.setup.options.get("sums"):
            self._store_sums(self.game, sums.set_by_move(self.setup, before, self.game.referee))
        if self.followers:
            votes, self._votes = self._votes, policy.votes(self)
            same = votes == self._votes
            policy.send_rights(self, self.followers, self.resources.outbox, turn_only=same)

    def answer_sum(self, game: LiveGame, seat: int, given: AnswerSum) -> None:
        """Mark an answer, in the running game or in one whose result is still on show."""
        occupant = game.stored.setup.seats[seat]
        assert occupant is not None
        self._store_sums(game, {seat: sums.marked(occupant, given)})
        if game is not self.game:
            self.announce()  # A tournament adds it to the game's result.

    def _store_sums(self, game: LiveGame, changed: dict[int, StoredSeat]) -> None:
        """Journal these seats and send each its sum. Nobody else hears of it."""
        if not changed:
            return
        game.stored = sums.with_seats(game.stored, changed)
        if game is self.game:
            self.stored = game.stored
            self.store()
        else:
            self.resources.journal.save(game.stored, finished=True)
        for client in self.clients:
            shown, seat = self.at_result.get(client) or (self.game, client.seat)
            if shown is game and seat in changed and (asked := changed[seat].sum):
                self.send(SumNotice(asked), client)

    def on_end(self) -> None:
        """Store the finished game, and set the table for the next."""
        log.info("Table %s has finished its game.", self.setup.code)
        with self.batch():
            self.update(paused=False, adjourned=False, visited=int(time()))
            for asker in list(self.askers.values()):
                self.decline(asker)
            self._set_for_next_game()
            self.announce()

    def _set_for_next_game(self) -> None:
        game = self.game
        assert game is not None
        game.schedule()
        game.close()
        number = next(self.resources.journal.numbers)
        self.stored = seating.next_game(self.stored, game.referee.public.result, number)
        self.game, self.last = None, game
        now_at = {seat.came_from: at for at, seat in enumerate(self.setup.seats) if seat}
        for client in self.audience:
            self.at_result[client] = ShownResult(game, client.seat)
            client.seat = now_at.get(client.seat)

    # Announcing

    def announce(self, *, at_once: bool = False) -> None:
        """Announce a change. `at_once` does so even in a batch, for notices that must follow it."""
        if self.game:
            self.game.refresh(self.stored, self.audience)
        self._index_clients()
        self._unannounced = True
        if at_once or not self._batches:
            self._send_changes()

    def _send_changes(self) -> None:
        self._unannounced = False
        by_game: dict[LiveGame | None, list[Client]] = {}
        for client in self.clients:
            result = self.at_result.get(client)
            by_game.setdefault(result.game if result else None, []).append(client)
        self._votes = None
        if told := [each for each in self.clients if each.seat is None or not each.is_bot]:
            policy.send_rights(self, told, self.resources.outbox)
        for finished, clients in by_game.items():
            self.resources.outbox.send(clients, self.info(finished))
        if self.game:
            self.game.schedule()
        for listener in tuple(self.listeners):
            listener(self)

    def _send_terms(self, clients: tuple[Client, ...], game: LiveGame | None) -> None:
        terms = game.referee.terms if game else self.stored.terms()
        for client in clients:
            client.game = terms.game
        self.resources.outbox.send(clients, notices.Dealing(terms))
