"""Steps wait here for their turn on the board, so that animation never holds up the network."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from marketday.link.events import Step
from marketday.screens.tui.boards.board import Board
from marketday_protocol.model import Event, Prompt

_FAR_BEHIND = 6
"""With this many steps waiting, they are shown without animation."""


class Playback:
    def __init__(
        self,
        board: Board[Any],
        first: Step,
        *,
        tempo: Callable[[], float],
        tell: Callable[[Sequence[Event]], None],
        changed: Callable[[], None],
    ) -> None:
        """`tempo` scales the board's durations. `tell` gets each event once, as it is shown."""
        self.shown = first
        """The last step that is wholly on the board."""
        self.events = list(first.events)
        self._board, self._tempo, self._tell, self._changed = board, tempo, tell, changed
        self._waiting: deque[Step] = deque()
        self._arrived = asyncio.Event()
        self._acting: asyncio.Task[None] | None = None
        self._skip = 0
        self._answered: int | None = None

    @property
    def idle(self) -> bool:
        return not self._waiting and self._acting is None

    def add(self, step: Step) -> None:
        if not step.live:
            self.hurry()
        self._waiting.append(step)
        self._arrived.set()

    def hurry(self, answered: int | None = None) -> None:
        """Show at once all that waits, and all that comes while the `answered` prompt is open."""
        self._skip, self._answered = len(self._waiting), answered
        if self._acting:
            self._acting.cancel()

    async def run(self) -> None:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            while self._waiting:
                await self._show(self._waiting.popleft())
            self._changed()

    async def _show(self, step: Step) -> None:
        if step.rewound:
            self.events.clear()
        self.events += step.events
        seconds = self._seconds(step)
        if not step.live:
            self._board.jump_to(step.view, self.events)
            self._tell(step.events)
        elif seconds:
            await self._act_out(step, seconds)
        else:
            await self._board.play_step(step.events, step.view, 0)
            self._tell(step.events)
        self.shown = step

    def _seconds(self, step: Step) -> float:
        hurried = self._skip > 0 or _is_open(self._answered, step.prompt)
        self._skip = max(0, self._skip - 1)
        if hurried or not step.live or len(self._waiting) >= _FAR_BEHIND:
            return 0
        return self._board.duration(step.events) * self._tempo() / (1 + len(self._waiting))

    async def _act_out(self, step: Step, seconds: float) -> None:
        acting = asyncio.create_task(self._board.play_step(step.events, step.view, seconds))
        self._acting = acting
        try:
            self._changed()
            for event in step.events:
                self._tell([event])
                await asyncio.wait([acting], timeout=seconds / len(step.events))
            await asyncio.wait([acting])
        finally:
            self._acting = None
            acting.cancel()
        if acting.cancelled():  # Perhaps before it began.
            self._board.jump_to(step.view, self.events)
        else:
            acting.result()


def _is_open(answered: int | None, prompt: Prompt | None) -> bool:
    return prompt is not None and prompt.id == answered
