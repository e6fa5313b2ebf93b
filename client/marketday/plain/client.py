"""Running the plain client from start to end."""

import asyncio
import sys
from contextlib import AsyncExitStack

from marketday.language import error_text
from marketday.plain.arrival import Arrival
from marketday.plain.console import Console
from marketday.plain.sitting import Sitting
from marketday.services import Services
from marketday.wish import Wish
from marketday_protocol.errors import MarketDayError

_INTERRUPTED = 130


def run(wish: Wish, services: Services) -> None:
    """Raises MarketDayError, in the player's language."""
    try:
        asyncio.run(_run(wish, services))
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit(_INTERRUPTED)
    except MarketDayError as error:
        raise MarketDayError(error_text(error)) from None


async def _run(wish: Wish, services: Services) -> None:
    async with AsyncExitStack() as stack:
        console = await stack.enter_async_context(_console().opened())
        if place := await Arrival(wish, services, console, stack).arrive():
            await Sitting(place).run()


def _console() -> Console:
    typed = sys.stdin is not None and sys.stdin.isatty()
    if typed and sys.stdout.isatty():
        from marketday.plain.terminal import terminal

        return terminal()
    return Console(scripted=not typed)
