"""The interface through which a bot of any kind is asked for moves, and its plainest form."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from itertools import dropwhile
from pathlib import Path
from random import Random
from time import perf_counter
from traceback import StackSummary, TracebackException
from typing import Any, NamedTuple

from marketday_protocol.bot import Bot, BotFactory, new_bot, remembers, take_note
from marketday_protocol.model import Event, Move, Prompt, View

Awaiter = Callable[[Coroutine[Any, Any, Any]], Any]
"""A function that runs a coroutine to its end, and returns its result."""

_MOST_CHARACTERS = 20_000


class BotFailure(Exception):
    """A bot raised, crashed, ran out of time or gave an answer that is not a legal move."""

    def __init__(self, reason: str, traceback: str = "", timed_out: bool = False) -> None:
        super().__init__(reason, traceback, timed_out)
        self.reason = reason
        """The reason follows the bot's name in a sentence."""
        self.traceback = traceback
        """The traceback shows the author's own code, if any is known."""
        self.timed_out = timed_out

    def __str__(self) -> str:
        return f"{self.reason}.\n{self.traceback}".rstrip()


class Decision(NamedTuple):
    move: Move
    note: str
    seconds: float
    """The time that the bot took, with the events before the move."""


class BotRunner(ABC):
    """Plays one game at a time with one bot. Calls block, and must not overlap.

    `events` is always the whole game so far. The runner passes on those that are new to the bot.
    """

    wants_events = True
    """This becomes False once it is known that `tell` would do nothing in this game."""

    def load(self) -> None:  # noqa: B027
        """Get the bot ready now rather than at its first move. Raises MarketDayError."""

    @abstractmethod
    def new_game(self, game: str, seed: str) -> None:
        """Forget the last game. The same seed gives the bot the same random numbers."""

    @abstractmethod
    def tell(self, events: Sequence[Event]) -> None:
        """Pass on events when no move is due. Raises BotFailure."""

    @abstractmethod
    def decide(self, events: Sequence[Event], view: View, prompt: Prompt) -> Decision:
        """Ask for a move. Raises BotFailure, after which the bot may be asked again."""

    def interrupt(self) -> None:  # noqa: B027
        """From any thread, make the call in progress fail, if this kind of bot can be stopped."""

    def wind_down(self) -> None:  # noqa: B027
        """Ask the bot's process to end, so that several can do so at once before `close`."""

    def close(self) -> None:  # noqa: B027
        """End the bot's process, if it has one."""


class InProcessRunner(BotRunner):
    """Calls a Python bot directly, so nothing can stop one that never returns."""

    def __init__(
        self,
        factory_for: Callable[[str], BotFactory],
        awaiter: Awaiter,
        caught: tuple[type[BaseException], ...] = (Exception, SystemExit),
    ) -> None:
        """Get each game's bot from `factory_for`, by the game's name. It is blamed for `caught`."""
        self._factory_for = factory_for
        self._awaiter = awaiter
        self._caught = caught
        self.new_game("", "")

    def new_game(self, game: str, seed: str) -> None:
        self._game, self._seed = game, seed
        self._bot: Bot | None = None
        self.wants_events = True
        self._told = 0

    def tell(self, events: Sequence[Event]) -> None:
        """Pass on the new events. If `saw` raises, the bot is still shown the others."""
        try:
            if self._bot is None:
                self._bot = new_bot(self._factory_for(self._game), Random(self._seed))
                self.wants_events = remembers(type(self._bot))
        except self._caught as error:
            raise raised(error) from error
        first_error = None
        unseen, self._told = events[self._told :] if self.wants_events else (), len(events)
        for event in unseen:
            try:
                if (answer := self._bot.saw(event)) is not None and isinstance(answer, Awaitable):
                    self._awaiter(self._awaited(answer))
            except self._caught as error:
                first_error = first_error or error
        if first_error:
            raise raised(first_error)

    def decide(self, events: Sequence[Event], view: View, prompt: Prompt) -> Decision:
        began = perf_counter()
        if self.wants_events:
            self.tell(events)
        bot, legal = self._bot, prompt.moves()
        assert bot is not None
        try:
            move = bot.move(view, legal.copy())
            if not isinstance(move, Move) and isinstance(move, Awaitable):
                move = self._awaiter(self._awaited(move))
            return Decision(_among(legal, move), take_note(bot), perf_counter() - began)
        except self._caught as error:
            take_note(bot)
            raise raised(error) from None

    async def _awaited(self, answer: Awaitable[object]) -> object:
        try:
            return await answer
        except (Exception, SystemExit) as error:  # Here, the event loop's frames are not in it.
            raise raised(error) from None


def raised(error: BaseException) -> BotFailure:
    """Return the failure of a bot that raised `error`."""
    if isinstance(error, BotFailure):
        return error
    trace = TracebackException.from_exception(error)
    ours = Path(__file__).parent
    frames = dropwhile(lambda frame: Path(frame.filename).parent == ours, trace.stack)
    trace.stack = StackSummary.from_list(list(frames))
    return BotFailure(f"raised {type(error).__name__}", "".join(trace.format())[-_MOST_CHARACTERS:])


def too_slow(limit: float, traceback: str = "") -> BotFailure:
    return BotFailure(f"ran over the time limit of {limit:g} s for a move", traceback, True)


def illegal(answer: str, legal: Sequence[Move], show: Callable[[Move], str] = repr) -> BotFailure:
    """Return the failure of an illegal move. `answer` is what the bot did: "returned None"."""
    return BotFailure(f"{answer}, but its legal moves were {in_brief([*map(show, legal)])}")


def in_brief(moves: Sequence[str]) -> str:
    return ", ".join(moves if len(moves) <= 8 else [*moves[:3], "...", moves[-1]])


def _among(legal: list[Move], move: object) -> Move:
    """Return the item of `legal` that equals `move`: Pick(3.0) is recorded as Pick(3)."""
    for candidate in legal:
        if candidate is move:
            return candidate
    if isinstance(move, Move) and move in legal:
        return legal[legal.index(move)]
    brief = reprlib.Repr()
    brief.maxother = 60
    raise illegal(f"returned {brief.repr(move)}", legal)
