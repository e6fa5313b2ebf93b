"""Importing a user's bot file into this process, and running the bot here.

The file and the modules beside it get the names that they have in plain Python, so pickles and
process pools find them. Unlike there, a file called random.py hides nothing, and a file is read in
whatever encoding its editor saved it.
"""

import builtins
import inspect
import os
import random
import re
import sys
import traceback
from collections.abc import Coroutine, Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from marketday_protocol.bot import Bot
from marketday_protocol.bot_runner import InProcessRunner, raised, too_slow
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import clean, decode_file, listed, quoted

IMPORTING = "_MARKETDAY_IMPORTING"
"""This environment variable lists, a line each, the bot files that are being imported."""
_OURS = {"marketday", "marketday_protocol", "marketday_server", "attr", "attrs", "msgpack"}
NEVER_HIDDEN = sys.stdlib_module_names | _OURS
_RELATIVE_IMPORT = re.compile(r"^\s*from\s+\.", re.MULTILINE)


class OnlyBotRunner(InProcessRunner):
    """A runner for the only bot in this process, which so has the `random` module to itself."""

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
        module = _import_file(path)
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
    """Name the last line of the author's own code that the error came through."""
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
    """Return the bots that a module defines, less the base classes that could not play."""
    own = dict.fromkeys(
        cls
        for cls in vars(module).values()
        if isinstance(cls, type) and issubclass(cls, Bot) and cls.__module__ == module.__name__
    )
    players = [cls for cls in own if cls.move is not Bot.move and not inspect.isabstract(cls)]
    names = {cls: name for name, cls in reversed(vars(module).items()) if isinstance(cls, type)}
    return {names[cls]: cls for cls in players or own}


def _import_file(path: Path) -> ModuleType:
    """Run a file as a module. Raises whatever its code raises."""
    name = make_importable(path)

    # A model that was pickled while the file ran as a script names its class as __main__'s.
    def from_the_file(attribute: str) -> Any:
        if attribute.startswith("__") or name not in sys.modules:
            raise AttributeError(f"module '__main__' has no attribute {attribute!r}")
        return getattr(sys.modules[name], attribute)

    vars(sys.modules["__main__"]).setdefault("__getattr__", from_the_file)
    return import_module(name)


def make_importable(path: Path) -> str:
    """Let `import` find the file and the modules beside it. Returns the file's module name."""
    path = path.resolve()
    name = path.stem.replace(".", "_")
    if name in NEVER_HIDDEN or name in sys.modules:
        name = f"_bot_{name}"
    sys.meta_path.insert(0, _Finder(name, path))
    # Last, for folders with no __init__.py, and for processes that the bot starts.
    sys.path.append(str(path.parent))
    return name


class _Finder:
    def __init__(self, name: str, file: Path) -> None:
        self._name = name
        self._file = file

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == self._name:
            return spec_from_file_location(
                name, self._file, loader=AuthorsLoader(name, str(self._file))
            )
        top, folder = name.partition(".")[0], self._file.parent
        if top in NEVER_HIDDEN:
            return None
        if path is not None and not any(Path(p).is_relative_to(folder / top) for p in path):
            return None
        spec = PathFinder.find_spec(name, [str(folder)] if path is None else path)
        if spec is None or spec.origin is None:
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = AuthorsLoader(name, spec.origin)
        return spec


class AuthorsLoader(SourceFileLoader):
    def get_source(self, fullname: str) -> str:
        data = self.get_data(self.path)
        try:  # The library that knows other encodings would add a fifth to each bot's process.
            return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            return decode_file(data)

    def get_code(self, fullname: str) -> CodeType:
        # Never from cached bytecode, which misses an edit made within the same second.
        return compile(self.get_source(fullname), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        if not module.__package__ and _RELATIVE_IMPORT.search(self.get_source(self.name)):
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import_from_folder}
        super().exec_module(module)


def _import_from_folder(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
) -> object:
    """Import for a file in no package, in which `from . import x` means `import x`."""
    if level == 1 and not name:
        return SimpleNamespace(**{module: import_module(module) for module in fromlist})
    return builtins.__import__(name, globals, locals, fromlist, 0 if level == 1 else level)


if TYPE_CHECKING:
    import asyncio


def run_to_end(coroutine: Coroutine[Any, Any, Any], limit: float | None = None) -> Any:
    """Run an `async def` bot's coroutine to its end. Raises BotFailure after `limit` seconds."""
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
    """Return one loop for the whole process, so that a bot may keep connections between moves."""
    import asyncio

    return asyncio.Runner()
