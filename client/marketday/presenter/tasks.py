"""Running a screen's tasks and callbacks so that nothing of a closed screen stays in memory."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec
from weakref import WeakMethod

P = ParamSpec("P")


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


def weakly(method: Callable[P, None]) -> Callable[P, None]:
    """Return a callback that does not keep the method's object alive, and so makes no cycle."""
    reference = WeakMethod(method)

    def call(*arguments: P.args, **keywords: P.kwargs) -> None:
        if alive := reference():
            alive(*arguments, **keywords)

    return call
