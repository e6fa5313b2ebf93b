"""Running a screen's input and output side by side."""

import asyncio
from collections.abc import Coroutine
from typing import Any


async def run_until_first_ends(*work: Coroutine[Any, Any, None]) -> None:
    """Run all the work until one part ends, and cancel the rest. Raises what that part raised."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*filter(asyncio.Task.done, tasks))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        del tasks, task  # A task holds its error, whose traceback would hold it in a cycle.
