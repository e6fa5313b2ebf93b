"""A game at a table: it stores and sends each move, and makes those of house bots and the clock."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, Protocol, cast

from marketday_protocol import model
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Move, Prompt
from marketday_protocol.notices import Ended, Polls, RecordLines, Refused, Suggestion
from marketday_protocol.record import Automatic, Turn
from marketday_protocol.sums import SumNotice
from marketday_server.engine.house_bots import STAND_IN, is_slow
from marketday_server.engine.referee import Referee
from marketday_server.live.journal.stored import StoredSeat, StoredTable
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.timers import Clock, Timer
from marketday_server.live.tables.updates import UpdateSender

_MOST_UNPROMPTED = 2_000
"""A seat may make this many moves without a prompt. An endless record could not be sent."""
_UNDO_HOLD = 20
"""Bots and the clock wait this many seconds for a poll on an undo, as they could show a card."""


BotReason = Literal["house", "clock"] | Automatic
"""The reason why a house bot makes a seat's move."""


class GameListener(Protocol):
    def on_move(self, before: model.View | None) -> None:
        """A move is about to be sent. `before` is given for a decision that people can follow."""

    def on_end(self) -> None:
        """The game's last move has been sent."""


class LiveGame:
    """A game that has been dealt. Its table calls `refresh` whenever a seat or a client changes."""

    def __init__(
        self,
        resources: Resources,
        stored: StoredTable,
        referee: Referee,
        listener: GameListener | None,
    ) -> None:
        self.referee = referee
        self.on_timeout: Callable[[int], None] | None = None
        """A function that is called with the seat, after the clock has made a move for it."""
        self._resources = resources
        self._listener = listener
        self._hints: dict[int, Suggestion] = {}
        self._unprompted = Counter(
            turn.seat for turn in referee.log if isinstance(turn, Turn) and not turn.move.prompted
        )
        self._updates = UpdateSender(referee, resources.outbox)
        self._record: RecordLines | None = None
        self._held: dict[int, Move] = {}
        """The moves that bots have made and that wait for the pace to allow them, by seat."""
        self._thought: dict[int, Move] = {}
        """The moves that slow house bots have chosen, by seat. A seat's owner may yet return."""
        self._timed_out: set[int] = set()
        self.bell = False
        """True once the stand-in plays every seat to the end."""
        self._last_seat, self._last_move_at = -1, resources.timers.now()
        self._clock: Clock | None = None
        self._move_timer = Timer(resources.timers)
        self._clock_timer = Timer(resources.timers)
        self._hold_timer = Timer(resources.timers)
        self._thinking: dict[int, asyncio.Task[None]] = {}
        self.refresh(stored, ())
        self._polls = self._current_polls()

    def refresh(self, stored: StoredTable, clients: Sequence[Client]) -> None:
        """Take over the table's current setup and clients."""
        self.stored, self._clients = stored, clients
        seats = self._seats
        self.veiled = self._updates.veiled = {
            each.seat
            for each in clients
            if each.seat is not None and each.circle != seats[each.seat].circle
            if each.identity or not seats[each.seat].person  # Or it has the seat's own token.
        }
        self._slow = [is_slow(self._bot(seat), self.referee.rules) for seat in range(len(seats))]
        self._any_automatic = any(s.bot or s.stand_in or s.auto != "off" for s in self._seats)
        self._table_pace = cast(float, stored.setup.options["pace"])
        seconds = cast(float, stored.setup.options["clock"])
        allowed = [seconds if seat.clock is None else seat.clock for seat in self._seats]
        if allowed != self._clock.allowed if self._clock else any(allowed):
            self._clock = Clock(allowed)

    @property
    def _seats(self) -> Sequence[StoredSeat]:
        return cast(Sequence[StoredSeat], self.stored.setup.seats)

    def catch_up(self, client: Client, seat: int | None) -> None:
        """Send the game so far, as this seat knows it."""
        send = partial(self._resources.outbox.send, (client,))
        if seat is not None and (asked := self._seats[seat].sum):
            send(SumNotice(asked))
        self._updates.send_snapshot(client, seat)
        if self._polls:
            send(self._polls)
        if self.referee.public.result:
            send(Ended(self.referee.proof))
        elif self._clock:
            send(self._clock.countdown(self._resources.timers.now()))

    def submit(self, seat: int, move: Move, prompt_id: int | None) -> None:
        """Accept a client's move. Raises Refusal, and then nothing has changed."""
        if self.bell:
            raise Refusal(Code.GAME_OVER, "The bell has rung.")
        if move.prompted:
            prompt = self._quoted_prompt(seat, move, prompt_id)
            if self.stored.setup.paused:
                raise Refusal(Code.PAUSED, "The game is paused.")
            people = self.referee.state.public.people
            if self._pace and seat not in people and prompt.allows(move):
                # People could not follow a bot's moves as fast as it makes them.
                self._held[seat] = move
                self.schedule()
                return
        elif isinstance(
            move, model.HandOver | model.TakeBack | model.ChangePlayer | model.ForfeitSeat
        ):
            raise Refusal(Code.ILLEGAL_MOVE, "Only the server makes that move.")
        elif self._unprompted[seat] >= _MOST_UNPROMPTED:
            raise past_limit(_MOST_UNPROMPTED, "moves without a prompt in one game")
        self.play(Turn(seat, move))

    def play(self, turn: Turn) -> None:
        """Apply a move, journal it and send it. Every move passes here. Raises Refusal."""
        referee, resources = self.referee, self._resources
        is_busy = self._held or self._thought or self._thinking or self._timed_out
        begun = self._decisions_begun() if is_busy else ()
        before = referee.public if turn.move.prompted and not self.bell else None
        events = referee.play(turn)
        self._store(turn)
        if self._listener:
            self._listener.on_move(before)
        if not self.bell:
            self._updates.send_update(self._clients, events)
        elif referee.public.result:
            for client in self._clients:
                self._updates.send_snapshot(client, client.seat)
        for seat, prompt in begun:
            if referee.prompt(seat) is not prompt:
                self._drop_decision(seat)
        if not turn.move.prompted:
            self._unprompted[turn.seat] += 1
            self._move_timer.cancel()  # The pace changes when the last person goes.
        if self._pace and (turn.move.prompted or model.Undone in map(type, events)):
            self._last_move_at = resources.timers.now()
        if referee.state.public.result is None:
            self.schedule()
        elif self._listener:
            resources.outbox.send(self._clients, Ended(referee.proof))
            self._listener.on_end()

    def ring_bell(self) -> None:
        """Have the stand-in play every seat to the end, one move in each turn of the event loop.

        Nobody could follow that, so the clients get only the last position.
        """
        if not self.bell:
            self.bell = True
            for seat in range(len(self._seats)):
                self._drop_decision(seat)
            self._move_timer.cancel()
            self.refresh(self.stored, self._clients)
            self.schedule()

    async def prepare_hint(self, seat: int) -> None:
        """Get the expert's advice on the seat's open decision, for `hint` to give."""
        prompt, known = self.referee.prompt(seat), self._hints.get(seat)
        if prompt is None or (known and known.prompt == prompt.id):
            return
        if advice := await self._resources.bots.advise(self.referee, seat):
            self._hints[seat] = Suggestion(prompt.id, advice.move, advice.reason)

    def hint(self, seat: int) -> Suggestion:
        """Return the prepared advice, or else the stand-in's move. Raises Refusal."""
        prompt, known = self.open_prompt(seat), self._hints.get(seat)
        if known and known.prompt == prompt.id:
            return known
        return Suggestion(prompt.id, self._resources.bots.move(self.referee, seat))

    def send_record(self, client: Client) -> None:
        """Send the record of the game, which must be over. Raises Refusal."""
        if self.referee.public.result is None:
            raise Refusal(Code.NOT_FINISHED, "The record is secret until the game is over.")
        self._record = self._record or RecordLines(tuple(self.referee.record().lines()))
        self._resources.outbox.send((client,), client.wire.encode(self._record))

    def schedule(self) -> None:
        """Bring the polls up to date, and set the timers for automatic moves and the clock."""
        if self._polls:
            self._update_polls()
        waiting = self._automatic_seats()
        stopped = (self.stored.setup.paused or self._hold_timer.running) and not self.bell
        if waiting or self._move_timer.running:
            self._schedule_move([] if stopped else waiting)
        if self._clock:
            self._schedule_clock(self._clock, waiting, stopped)

    def close(self) -> None:
        """Stop everything. With no reference cycle left, the game's memory is freed at once."""
        self._move_timer.cancel()
        self._clock_timer.cancel()
        self._hold_timer.cancel()
        while self._thinking:
            self._thinking.popitem()[1].cancel()
        self._listener = self.on_timeout = None
        self._clients = ()

    def open_prompt(self, seat: int) -> Prompt:
        """Return the seat's open prompt. Raises Refusal if it has none."""
        if prompt := self.referee.prompt(seat):
            return prompt
        if self.referee.public.result:
            raise Refusal(Code.GAME_OVER, "The game is over.")
        raise Refusal(Code.NOT_YOUR_TURN, "It is not your turn.")

    def _quoted_prompt(self, seat: int, move: Move, prompt_id: int | None) -> Prompt:
        """Return the open prompt, if the move quotes it and is its first answer. Raises Refusal."""
        prompt = self.referee.prompt(seat)
        if prompt and prompt.id == prompt_id:
            if seat not in self._held:
                return prompt
            answer: Turn | None = Turn(seat, self._held[seat])
        else:
            answer = self.referee.answer_to(seat, prompt_id or 0)
        if answer is None:
            self.open_prompt(seat)
            raise Refusal(Code.STALE_PROMPT, "A move must quote the id of your open prompt.")
        if answer.timed_out:
            raise Refusal(Code.TOO_LATE, "Your time ran out, and a move was made for you.")
        if answer.move == move and seat not in self.veiled:  # That would confirm a guess.
            raise Refusal(Code.ALREADY_MOVED, "That move has been made already.")
        raise Refusal(Code.STALE_PROMPT, "That decision has been made already.")

    def _store(self, turn: Turn) -> None:
        self._resources.journal.append(self.stored.number, self.referee.step, turn)

    # Polls

    def _current_polls(self) -> Polls | None:
        polls = self.referee.polls
        if polls is None or not self.stored.setup.forgiving:
            return None
        undo = tuple(map(polls.undo_status, range(len(self._seats))))
        return Polls(undo, tuple(polls.open.values()), polls.event_to_undo())

    def _update_polls(self) -> None:
        """Send the polls if they have changed. A new one on an undo holds automatic moves back."""
        before, now = self._polls, self._current_polls()
        if now is None or before is None or now == before:
            return
        self._polls = now
        self._resources.outbox.send(self._clients, now)
        if not _asks_to_undo(now):
            self._hold_timer.cancel()
        elif not _asks_to_undo(before):
            self._hold_timer.start(_UNDO_HOLD, self.schedule)

    # Automatic moves

    @property
    def _pace(self) -> float:
        """The seconds between automatic moves. A table with no person usually has no pace."""
        paced = self.stored.setup.paced or self.referee.state.public.people
        return self._table_pace if paced and not self.bell else 0.0

    def _automatic_seats(self) -> list[int]:
        """Return the seats whose open decision needs nothing from their clients."""
        if not (self._any_automatic or self._held or self._timed_out or self.bell):
            return []
        awaited = self.referee.public.to_move
        return [seat for seat in awaited if seat in self._held or self._bot_reason(seat)]

    def _bot_reason(self, seat: int) -> BotReason | None:
        """Return why a house bot makes the open decision of this seat, if one does."""
        occupant = self._seats[seat]
        if self.bell:
            return "bell"
        if occupant.bot or occupant.stand_in:
            return "house" if occupant.bot else "stand_in"
        if seat in self._timed_out or occupant.auto == "all":
            return "clock" if seat in self._timed_out else "auto"
        return (
            "forced" if occupant.auto == "forced" and len(self.referee.legal(seat)) == 1 else None
        )

    def _bot(self, seat: int) -> str:
        """Return the house bot that moves for a seat, whenever one does."""
        return STAND_IN if self.bell else self._seats[seat].bot or STAND_IN

    def _must_think(self, seat: int) -> bool:
        """Return whether a waiting seat's move must first be worked out in another process."""
        chosen = seat in self._held or seat in self._thought
        return self._slow[seat] and not chosen and len(self.referee.legal(seat)) > 1

    def _schedule_move(self, waiting: list[int]) -> None:
        slow = list(filter(self._must_think, waiting))
        for seat in slow:
            self._start_thinking(seat)
        if len(slow) == len(waiting):
            self._move_timer.cancel()
        else:
            wait = self._last_move_at + self._pace - self._resources.timers.now()
            self._move_timer.start(wait, self._move_automatically)

    def _start_thinking(self, seat: int) -> None:
        if seat not in self._thinking:
            self._thinking[seat] = asyncio.create_task(self._think(seat))

    async def _think(self, seat: int) -> None:
        self._thought[seat] = await self._resources.bots.search(self.referee, seat, self._bot(seat))
        del self._thinking[seat]
        self.schedule()

    def _move_automatically(self) -> None:
        """Make the move of one waiting seat. They take turns, clockwise."""
        ready = [seat for seat in self._automatic_seats() if not self._must_think(seat)]
        seat = self._last_seat = next((seat for seat in ready if seat > self._last_seat), ready[0])
        reason, bot = self._bot_reason(seat), self._bot(seat)
        if move := self._held.get(seat):
            reason = None
        else:
            move = self._thought.get(seat) or self._resources.bots.move(self.referee, seat, bot)
        by = None if reason == "house" or reason == "clock" else reason
        try:
            self.play(Turn(seat, move, timed_out=reason == "clock", by=by))
        except Refusal as refusal:  # The rules have failed, and no client awaits this move.
            self._resources.outbox.send(self._clients, Refused(refusal.code, refusal.text))
        if reason == "clock" and self.on_timeout:
            self.on_timeout(seat)

    def _decisions_begun(self) -> list[tuple[int, Prompt | None]]:
        """Return each seat for which a move is held or being worked out, with its prompt."""
        seats = {*self._held, *self._thought, *self._thinking, *self._timed_out}
        return [(seat, self.referee.prompt(seat)) for seat in seats]

    def _drop_decision(self, seat: int) -> None:
        self._held.pop(seat, None)
        self._thought.pop(seat, None)
        self._timed_out.discard(seat)
        if task := self._thinking.pop(seat, None):
            task.cancel()

    # The clock

    def _schedule_clock(self, clock: Clock, automatic: list[int], stopped: bool) -> None:
        public, setup, timers = self.referee.public, self.stored.setup, self._resources.timers
        prompts = {s: self.open_prompt(s).id for s in public.to_move if s not in automatic}
        # With nobody connected a clock would play the whole game, which only a tournament wants.
        running = bool(self._clients or setup.tournament) and not stopped
        now = timers.now()
        if not clock.set(prompts, now, running=running):
            return
        self._clock_timer.cancel()
        if expiry := clock.next_expiry(now):
            seconds, seat = expiry
            self._clock_timer.start(seconds, partial(self._time_out, seat))
        clients = self._clients
        if setup.tournament:  # There a bot's clock is fixed, and these would be half of its frames.
            clients = [c for c in clients if c.seat is None or c.seat in public.people]
        if clients and public.result is None:
            self._resources.outbox.send(clients, clock.countdown(now))

    def _time_out(self, seat: int) -> None:
        self._timed_out.add(seat)
        self.schedule()


def _asks_to_undo(polls: Polls) -> bool:
    return any(poll.rule == "undo" for poll in polls.open)
