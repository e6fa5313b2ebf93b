"""The base class of every bot."""

from collections.abc import Awaitable, Callable, Iterable
from random import Random
from typing import Any

from marketday_protocol.model import Event, Move
from marketday_protocol.text import clean

NOTE_LENGTH = 500
_NOTE = "_marketday_note"


class Bot:
    """A player written in Python. Each game gets a new instance, made with no arguments."""

    rng: Random = Random()
    """Draw from this generator, and the arena gives the same games for the same seed."""

    def move(self, view: Any, legal: list[Move]) -> Move | Awaitable[Move]:
        """Return one of `legal`, given the seat's view. It may block, or be `async def`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method move(self, view, legal).")

    def saw(self, event: Event) -> Awaitable[None] | None:
        """Take note of each of the game's events, once and in order. It may be `async def`."""

    def note(self, text: object) -> None:
        """Attach a note to the move being chosen. It goes in your record, and to no other seat."""
        earlier = vars(self).get(_NOTE)
        vars(self)[_NOTE] = as_note(f"{earlier} {text}" if earlier else str(text))


BotFactory = Callable[[], Bot]
"""A subclass of Bot, or any function that makes a bot."""


def new_bot(factory: BotFactory, rng: Random) -> Bot:
    """Make a bot that draws from `rng`. A class has it before its own `__init__` runs."""
    if isinstance(factory, type) and issubclass(factory, Bot):
        bot: Bot = factory.__new__(factory)
        bot.rng = rng
        factory.__init__(bot)
        return bot
    made: object = factory()
    if not isinstance(made, Bot):
        raise TypeError(f"The factory must return a marketday.Bot, not {type(made).__name__}.")
    vars(made).setdefault("rng", rng)
    return made


def as_note(text: str) -> str:
    """Return `text` as one line of at most NOTE_LENGTH characters."""
    return clean(text[:NOTE_LENGTH])


def take_note(bot: Bot) -> str:
    """Remove and return what the bot has noted since the last call."""
    note: str = vars(bot).pop(_NOTE, "")
    return note


def remembers(cls: type[Bot]) -> bool:
    """Return whether this class overrides `saw`, and so needs to be told of events."""
    return cls.saw is not Bot.saw


def ask_new_bot(
    cls: type[Bot], rng: Random, events: Iterable[Event], view: Any, legal: list[Move]
) -> Move:
    """Return the move of a new instance of a house bot, after telling it the game so far."""
    bot = new_bot(cls, rng)
    if remembers(cls):
        for event in events:
            bot.saw(event)
    move = bot.move(view, legal)
    assert isinstance(move, Move), "house bots are never async"
    return move
