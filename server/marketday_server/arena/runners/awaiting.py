"""Running an `async def` bot from code that has no event loop."""

from collections.abc import Coroutine
from functools import cache
from typing import TYPE_CHECKING, Any

from marketday_protocol.bot_runner import raised, too_slow

if TYPE_CHECKING:
    import asyncio


def run_to_end(coroutine: Coroutine[Any, Any, Any], limit: float | None = None) -> Any:
    """Raises BotFailure after `limit` seconds."""
    import asyncio  # Most bots do not need it, and it is a third of a process's start.

    async def in_time() -> Any:
        try:
            async with asyncio.timeout(limit):
                return await coroutine
        except TimeoutError as error:
            raise too_slow(limit or 0, raised(error.__cause__ or error).traceback) from None

    return _event_loop().run(in_time())


@cache
def _event_loop() -> "asyncio.Runner":
    """One for the whole process, so that a bot may keep its connections from move to move."""
    import asyncio

    return asyncio.Runner()
