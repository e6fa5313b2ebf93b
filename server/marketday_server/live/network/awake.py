"""Keeping the host's computer awake. Nobody touches it while everyone plays on phones."""

import asyncio
import logging
import threading
from collections.abc import Callable

LOOK_SECONDS = 2.0
LINGER_LOOKS = 150
"""The computer stays awake for five more minutes, as a locked phone drops its link in a break."""
log = logging.getLogger(__name__)


async def keep_awake(has_people: Callable[[], bool]) -> None:
    """Stop the computer from falling asleep while people are connected. Runs until cancelled."""
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        if has_people():
            released = threading.Event()
            holding = asyncio.get_running_loop().run_in_executor(None, _hold_until, released)
            try:
                await _until_all_have_left(has_people)
            finally:
                released.set()
            await holding


async def _until_all_have_left(has_people: Callable[[], bool]) -> None:
    empty_looks = 0
    while empty_looks < LINGER_LOOKS:
        await asyncio.sleep(LOOK_SECONDS)
        empty_looks = 0 if has_people() else empty_looks + 1


def _hold_until(released: threading.Event) -> None:
    """Hold off sleep. wakepy blocks, and must be entered and left in one thread."""
    try:
        from wakepy import keep

        with keep.running(on_fail="error"):
            released.wait()
    except Exception as error:  # A computer with no desktop refuses, and the games go on.
        log.info("This computer cannot be kept awake (%s).", type(error).__name__)
