"""Finding the bot in a Python file by importing the file into this process, to run it there."""

import inspect
import os
import random
import traceback
from pathlib import Path
from types import ModuleType

from marketday_protocol.bot import Bot
from marketday_protocol.bot_runner import InProcessRunner
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import clean, listed, quoted
from marketday_server.arena.runners.imports import IMPORTING, import_file


class SoleRunner(InProcessRunner):
    """Runs a bot that is the only one in this process, and so has the `random` module to itself."""

    def new_game(self, game: str, seed: str) -> None:
        super().new_game(game, seed)
        random.seed(f"{seed} module")


def load_bot(path: Path, name: str | None, *, in_its_folder: bool) -> type[Bot]:
    """Return the class called `name`, or else the file's only bot. Raises MarketDayError.

    With `in_its_folder`, this process moves to the file's folder for good.
    """
    shown, folder, path = clean(str(path)), path.parent, path.resolve()
    importing = os.environ.get(IMPORTING, "")
    os.environ[IMPORTING] = f"{importing}\n{path}"  # Any process that the file starts sees it too.
    try:
        if in_its_folder:
            os.chdir(folder)
        module = import_file(path)
    except (Exception, SystemExit) as error:
        detail = clean(error.msg if isinstance(error, SyntaxError) else str(error))[:300]
        cause = f"{type(error).__name__}: {detail}" if detail else type(error).__name__
        raise MarketDayError(
            f"{shown} failed to import{_place(error, path)}: {cause.rstrip('.')}."
        ) from error
    finally:
        os.environ[IMPORTING] = importing
    cls = _named_bot(shown, module, name) if name else _only_bot(shown, module)
    if cls.move is Bot.move:
        raise MarketDayError(f"Give {cls.__name__} in {shown} a method move(self, view, legal).")
    return cls


def _place(error: BaseException, file: Path) -> str:
    """The last line of the author's own code that the error came through."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    folder = file.parent
    for name, line in reversed(places):
        path = Path(name)
        if line and path.is_relative_to(folder) and "site-packages" not in path.parts:
            return f" at line {line} of {clean(str(path.relative_to(folder)))}"
    return ""


def _named_bot(shown: str, module: ModuleType, name: str) -> type[Bot]:
    cls = vars(module).get(name)
    if isinstance(cls, type) and issubclass(cls, Bot):
        return cls
    if cls is not None:
        raise MarketDayError(f"{name} in {shown} is not a subclass of marketday.Bot.")
    others = _own_bots(module)
    advice = f"choose {listed(others)}" if others else "write a subclass of marketday.Bot"
    raise MarketDayError(f"{shown} has no class {quoted(name)}: {advice}.")


def _only_bot(shown: str, module: ModuleType) -> type[Bot]:
    bots = _own_bots(module)
    if not bots:
        raise MarketDayError(f"{shown} holds no bot: write a subclass of marketday.Bot in it.")
    if len(bots) > 1:
        raise MarketDayError(
            f"{shown} holds several bots, {listed(bots, 'and')}: "
            f"name one, as in {shown}:{next(iter(bots))}."
        )
    return next(iter(bots.values()))


def _own_bots(module: ModuleType) -> dict[str, type[Bot]]:
    """The bots that a module defines, less the base classes that could not play."""
    own = dict.fromkeys(
        cls
        for cls in vars(module).values()
        if isinstance(cls, type) and issubclass(cls, Bot) and cls.__module__ == module.__name__
    )
    players = [cls for cls in own if cls.move is not Bot.move and not inspect.isabstract(cls)]
    names = {cls: name for name, cls in reversed(vars(module).items()) if isinstance(cls, type)}
    return {names[cls]: cls for cls in players or own}
