"""Calling a bot from the event loop, which its code must not block."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from marketday_protocol.bot_runner import Awaiter, BotRunner, Decision
from marketday_protocol.model import Event, Prompt, View

T = TypeVar("T")
RunnerFactory = Callable[[Awaiter], BotRunner]
_Job = tuple[Callable[[], Any], Future[Any]]

_PATIENCE = 0.5
"""Seconds in which a call that was interrupted may end."""


class ThreadedRunner:
    """A BotRunner on a thread of its own. Its `async def` methods run in the event loop."""

    def __init__(self, make_runner: RunnerFactory) -> None:
        self._make_runner = make_runner
        self._loop = asyncio.get_running_loop()
        self._awaiting: Future[Any] | None = None
        self._start()

    async def load(self) -> None:
        """Raises MarketDayError."""
        await self._call(self._runner.load)

    async def new_game(self, game: str, seed: str) -> None:
        await self._call(self._runner.new_game, game, seed)

    async def tell(self, events: Sequence[Event]) -> None:
        """Raises BotFailure."""
        if self._runner.wants_events:  # A trip to the thread costs more than the update did.
            await self._call(self._runner.tell, events)

    async def decide(self, events: Sequence[Event], view: View, prompt: Prompt) -> Decision:
        """Raises BotFailure."""
        return await self._call(self._runner.decide, events, view, prompt)

    def interrupt(self) -> None:
        """Make the call in progress fail, if the bot has a process of its own."""
        self._runner.interrupt()

    async def recover(self) -> None:
        """After a call was cancelled: stop it, or else leave it behind and take a new thread."""
        if not self._last.done():
            await self.close()
            self._start()

    async def close(self) -> None:
        busy = not self._last.done()
        if busy:
            self.interrupt()
            if self._awaiting:
                self._awaiting.cancel()
        closed = asyncio.wrap_future(self._submit(self._runner.close))
        self._jobs.put(None)
        await asyncio.wait([closed], timeout=_PATIENCE if busy else None)

    def _start(self) -> None:
        self._runner = self._make_runner(self._await_in_loop)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        # Not an executor's thread: a bot that never returns must not keep Ctrl-C from working.
        threading.Thread(target=_work, args=[self._jobs], daemon=True).start()
        self._last: Future[Any] = Future()
        self._last.set_result(None)

    async def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self._submit(lambda: function(*arguments)))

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
