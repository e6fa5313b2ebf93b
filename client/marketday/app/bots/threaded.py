"""Calling a bot from the event loop, which its code must not block."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from marketday_server.arena.runners.factory import open_runner
from marketday_server.arena.runners.specs import BotSpec

T = TypeVar("T")
_Job = tuple[Callable[[], Any], Future[Any]]

_INTERRUPT_TIMEOUT = 0.5
"""A call that was interrupted has this many seconds in which to end."""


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
