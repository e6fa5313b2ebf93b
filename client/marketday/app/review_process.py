"""Reviewing a game in a worker process, so that no screen or table waits for it."""

import asyncio
from collections.abc import AsyncGenerator, Iterator

from marketday_protocol.analysis import Progress, Review
from marketday_protocol.errors import MarketDayError
from marketday_protocol.record import Record
from marketday_protocol.translation import _
from marketday_server.arena.processes.worker import WorkerPool, keep, lower_priority


async def review(record: Record) -> AsyncGenerator[Progress | Review, None]:
    """Yield the progress, and last of all the Review. Raises MarketDayError."""
    worker = WorkerPool(1, lower_priority)
    try:
        steps = await worker.call(keep, _steps, record)
        while step := await worker.call(_next_step, steps):
            yield step
    except MarketDayError as error:
        raise MarketDayError(_("This game could not be reviewed.")) from error
    finally:
        await asyncio.to_thread(worker.close)


def _steps(record: Record) -> Iterator[Progress | Review]:
    from marketday_server.engine.review import review

    yield from review(record)


def _next_step(steps: Iterator[Progress | Review]) -> Progress | Review | None:
    return next(steps, None)
