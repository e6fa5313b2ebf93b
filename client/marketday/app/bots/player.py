"""Playing one live game with a bot, and putting its notes in its own copy of the record."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future
from json import dumps
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from attrs import asdict, evolve, frozen

from marketday.link.events import (
    DealCheck,
    Disconnected,
    Dismissed,
    Finished,
    Reconnected,
    SessionEvent,
    Step,
)
from marketday.link.files import home, keep_record, record_name, save_record
from marketday.link.session import Session
from marketday_protocol.bot_runner import BotFailure
from marketday_protocol.deal import random_value
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.model import ClockRanOut, Event, HandedOver, Move, Prompt, TakenBack, View
from marketday_protocol.notices import Refused, Stalled, TableInfo
from marketday_protocol.record import BotSeed, Record, Turn
from marketday_protocol.requests import Auto, Start
from marketday_protocol.text import clean
from marketday_server.arena.runners.runner import open_runner
from marketday_server.arena.runners.specs import BotSpec

T = TypeVar("T")
_Job = tuple[Callable[[], Any], Future[Any]]

_INTERRUPT_TIMEOUT = 0.5
"""A call that was interrupted has this many seconds in which to end."""
MOST_FAILURES = 3
"""The number of failures at which a house bot finishes the game, so that others need not wait."""
_CATCH_UP_TIMEOUT = 1.0
"""A bot that is late has this many seconds after a game's end in which to catch up."""
log = logging.getLogger("marketday.bot")


class BotThread:
    """A bot's runner on a thread of its own. Its `async def` methods run in the event loop."""

    def __init__(self, spec: BotSpec, time_limit: float) -> None:
        self._spec, self._time_limit = spec, time_limit
        self._loop = asyncio.get_running_loop()
        self._awaiting: Future[Any] | None = None
        self._start()

    async def call(self, method: Callable[..., T], *arguments: Any) -> T:
        """Call one of the runner's methods on the bot's thread."""
        return await asyncio.wrap_future(self._submit(lambda: method(*arguments)))

    async def recover(self) -> None:
        """Stop a call that was cancelled, or else leave it behind and take a new thread."""
        if not self._last.done():
            await self.close()
            self._start()

    async def close(self) -> None:
        busy = not self._last.done()
        if busy:
            self.runner.interrupt()
            if self._awaiting:
                self._awaiting.cancel()
        closed = asyncio.wrap_future(self._submit(self.runner.close))
        self._jobs.put(None)
        await asyncio.wait([closed], timeout=_INTERRUPT_TIMEOUT if busy else None)

    def _start(self) -> None:
        self.runner = open_runner(self._spec, self._time_limit, self._await_in_loop)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        # Not an executor's thread: a bot that never returns must not keep Ctrl-C from working.
        threading.Thread(target=_work, args=[self._jobs], daemon=True).start()
        self._last: Future[Any] = Future()
        self._last.set_result(None)

    def _submit(self, job: Callable[[], T]) -> Future[T]:
        self._last = Future()
        self._jobs.put((job, self._last))
        return self._last

    def _await_in_loop(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        self._awaiting = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        return self._awaiting.result()


def _work(jobs: SimpleQueue[_Job | None]) -> None:
    for job, future in iter(jobs.get, None):
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)


class SentMove(NamedTuple):
    events: int
    """The game had had this many events when the move was chosen."""
    move: Move
    note: str


def live_seed(value: str) -> str:
    """Return a bot's seed, from its seat's value for the deal, which rivals see only at the end."""
    return f"live {value}"


def with_notes(record: Record, seat: int, sent: Iterable[SentMove], seed: str) -> Record:
    """Return the bot's own copy, with its seed, which a tournament's deal would not give.

    Each note goes on the seat's next move after those events, if that is the move sent.
    """
    log, moves = list(record.log), list(sent)
    events = 0
    for at, item in enumerate(log):
        if not isinstance(item, Turn):
            events += 1
        elif item.seat == seat and item.move.prompted:
            due = [move for move in moves if move.events <= events]
            del moves[: len(due)]
            if due and due[-1].move == item.move and not (item.timed_out or item.by):
                log[at] = evolve(item, note=due[-1].note)
    return evolve(record, log=tuple(log), bot_seed=BotSeed(seat, seed))


@frozen
class Result:
    """The result of a bot's game at a live table."""

    game: str
    table: str
    seat: int
    winners: tuple[int, ...]
    totals: tuple[int, ...]
    """The game's totals are listed by seat."""
    record: Path | None
    """This is the game's record, or None if the disk would not take it."""
    forfeited: bool
    """A house bot finished the game for this bot, as happens when a bot keeps failing."""
    timed_out: int = 0
    """The table's clock made this many of the bot's moves."""


def result_line(result: Result, json: bool) -> str:
    """Return the line that `marketday bot` prints for a game."""
    if json:
        return dumps({key: value for key, value in asdict(result).items() if key != "record"})
    outcome = "won" if result.seat in result.winners else "lost" if result.winners else "drew"
    if result.forfeited:
        outcome = "forfeited, and a house bot finished the game"
    elif result.timed_out:
        outcome += f", and the clock made {result.timed_out} of its moves"
    totals = " / ".join(f"{total:,}" for total in result.totals)
    return f"{result.game} at {result.table}: seat {result.seat} {outcome}. Totals: {totals}."


class BotPlayer:
    """One game's player, which follows the session while a second task asks the bot."""

    def __init__(self, session: Session, thread: BotThread, name: str) -> None:
        self._session = session
        self._thread = thread
        self._name = name
        self._events: list[Event] = []
        self._view: View | None = None
        self._sent: list[SentMove] = []
        self._failures = 0
        self._table = ""
        self._seed = ""
        self._new_game = True
        self._over = False
        self._changed = asyncio.Event()
        self._asked: Prompt | None = None
        """The bot is working on this prompt."""
        self._busy = False
        self._overdue = False
        """The seat's move has been made for it, or withdrawn, while the bot is busy."""

    async def play(self, folder: Path | None) -> Result:
        """Play to the end, and save the record in `folder` too. Raises MarketDayError."""
        thinking = asyncio.create_task(self._keep_thinking())
        following = asyncio.create_task(self._follow())
        try:
            await asyncio.wait([thinking, following], return_when=asyncio.FIRST_COMPLETED)
            if thinking.done():
                thinking.result()
            end = await following
            self._over = True
            self._changed.set()
            if self._overdue:
                self._thread.runner.interrupt()
            await asyncio.wait([thinking], timeout=_CATCH_UP_TIMEOUT if self._overdue else None)
        finally:
            thinking.cancel()
            following.cancel()
        await asyncio.wait([thinking])
        await self._thread.recover()
        return self._result(end, folder)

    # Following the table

    async def _follow(self) -> Finished:
        async for event in self._session:
            if isinstance(event, Finished):
                if event.deal is DealCheck.UNFAIR:
                    log.warning("%s: the deal was not the one committed to.", self._name)
                return event
            self._take(event)
            self._changed.set()
        raise MarketDayError("The bot's session was closed before its game ended.")

    def _take(self, event: SessionEvent) -> None:
        match event:
            case Step():
                self._take_step(event)
            case TableInfo():
                self._take_table(event)
            case Disconnected():
                log.warning("%s has lost its link, and is trying to get back.", self._name)
            case Reconnected():
                log.warning("%s is back.", self._name)
            case Stalled():
                log.warning("%s: %s", self._name, event.reason or "Play goes on.")
            case Refused(code=Code.ALREADY_STARTED) if self._table:
                pass  # Our `start` was not needed.
            case Refused() if event.prompt is None and not self._table:
                raise Refusal(event.code, event.text)  # There was no seat for its next game.
            case Refused():
                log.warning("%s: %s", self._name, event.text)
            case Dismissed():
                raise event.error

    def _take_table(self, table: TableInfo) -> None:
        seat = self._session.seat
        if table.table != self._table and table.phase != "over":
            self._table = table.table
            log.info("%s has seat %s at table %s.", self._name, seat, table.table)
        if (
            table.phase == "waiting"
            and table.host == seat
            and not (None in table.seats or table.quick)
        ):
            self._session.send(Start())

    def _take_step(self, step: Step) -> None:
        if step.rewound:  # What the bot remembers never happened.
            self._new_game, self._events = True, []
            self._sent = [move for move in self._sent if move.events < len(step.events)]
        self._events += step.events
        self._view = step.view
        seat = step.view.me
        missed = ClockRanOut(seat) in step.events or HandedOver(seat) in step.events
        self._overdue |= self._busy and (missed or self._asked not in (None, step.prompt))
        if self._overdue and step.prompt:
            self._thread.runner.interrupt()

    # Asking the bot

    async def _keep_thinking(self) -> None:
        last_round = False
        while not last_round:
            await self._changed.wait()
            self._changed.clear()
            last_round = self._over
            if self._view is None or self._failures >= MOST_FAILURES:
                continue
            try:
                await self._think(self._view)
            except BotFailure as failure:
                if self._overdue:
                    log.warning("%s was too slow for the clock, and starts again.", self._name)
                else:
                    self._count(failure)
                self._changed.set()
            finally:
                self._asked, self._busy, self._overdue = None, False, False

    async def _think(self, view: View) -> None:
        events, prompt = tuple(self._events), self._open_prompt()
        self._asked, self._busy = prompt, True
        call, runner = self._thread.call, self._thread.runner
        if self._new_game:
            self._new_game = False
            ticket = self._session.ticket
            self._seed = live_seed((ticket and ticket.value) or random_value())
            await call(runner.new_game, view.tag.name, self._seed)
        if runner.wants_events:  # A trip to the thread costs more than the update did.
            await call(runner.tell, events)
        if prompt and prompt == self._session.prompt:
            move, note, _ = await call(runner.decide, events, view, prompt)
            if prompt == self._session.prompt and not self._new_game:
                self._sent.append(SentMove(len(events), move, note))
                self._session.play(move, prompt.id)

    def _open_prompt(self) -> Prompt | None:
        """Return the prompt to answer, or None until we have every event that led to it."""
        session = self._session
        caught_up = session.game and session.game.view is self._view
        return session.prompt if caught_up and not session.table.paused else None

    def _count(self, failure: BotFailure) -> None:
        self._failures = MOST_FAILURES if failure.timed_out else self._failures + 1
        shown = "\n".join(map(clean, str(failure).splitlines()))
        log.error("%s failed (%s of %s): it %s", self._name, self._failures, MOST_FAILURES, shown)
        if self._failures >= MOST_FAILURES and self._view and self._view.result is None:
            log.error("A house bot finishes this game for %s.", self._name)
            self._give_up()

    def _give_up(self) -> None:
        self._session.send(Auto("all"))

    # The result

    def _result(self, end: Finished, folder: Path | None) -> Result:
        assert self._view is not None
        seat, terms = self._view.me, end.record.terms  # The session may be at its next table.
        changes = [e for e in self._events if e in (HandedOver(seat), TakenBack(seat))]
        return Result(
            game=terms.game,
            table=terms.table,
            seat=seat,
            winners=end.result.winners,
            totals=end.result.totals,
            record=self._save(end, seat, folder),
            forfeited=self._failures >= MOST_FAILURES or changes[-1:] == [HandedOver(seat)],
            timed_out=self._events.count(ClockRanOut(seat)),
        )

    def _save(self, end: Finished, seat: int, folder: Path | None) -> Path | None:
        record, name = end.record, record_name(end.record)
        noted = any(move.note for move in self._sent)
        if noted:  # Under a name of its own, as another seat may save this game in the same folder.
            record = with_notes(record, seat, self._sent, self._seed)
            name = name.replace(".jsonl", f"-seat{seat}.jsonl")
            folder = folder or home() / "notes"
        if folder is None:
            try:  # If the session could not save it, this finds out why.
                return end.path or keep_record(record)
            except OSError as error:
                log.warning("%s: the record could not be saved: %s.", self._name, error.strerror)
                return None
        path = save_record(folder, name, record.to_bytes())
        if noted:
            log.info("%s has its notes in %s", self._name, path)
        return path
