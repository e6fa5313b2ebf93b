"""Loading games from outside: from a file, or from a package with a `marketday.games` entry."""

import logging
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from traceback import FrameSummary, extract_tb, walk_tb
from types import ModuleType

from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import GameSpec
from marketday_protocol.text import clean

log = logging.getLogger("marketday.games")
_NOT_THE_AUTHORS = ("marketday", "marketday_server", "marketday_protocol", "attr")


def game_in_file(path: Path) -> GameSpec:
    """Run a game's file, once, and return the game that it calls GAME. Raises MarketDayError."""
    shown = clean(str(path))
    if not path.is_file():
        raise MarketDayError(f"There is no game file {shown}.")
    try:
        module = _import(path.resolve())
    except (Exception, SystemExit) as error:
        raise MarketDayError(f"{shown}{_where(error, path.resolve())}: {_what(error)}") from error
    spec = getattr(getattr(module, "GAME", None), "spec", None)
    if not isinstance(spec, GameSpec):
        advice = "End it with GAME = Game(...), as the file from `marketday new-game` does."
        raise MarketDayError(f"{shown} has no game. {advice}")
    return spec


def installed_games() -> Iterator[GameSpec]:
    """Yield the games of installed packages. A broken one must not stop the others."""
    for entry in entry_points(group="marketday.games"):
        try:
            yield entry.load().spec
        except Exception as error:
            log.warning("The game %s cannot be loaded. %s", entry.value, _what(error))


def authors_frames(error: BaseException) -> list[FrameSummary]:
    """Return the part of a traceback that lies outside Market Day and the standard library."""

    def is_authors(module: str) -> bool:
        return module.partition(".")[0] not in (*_NOT_THE_AUTHORS, *sys.stdlib_module_names)

    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    frames = zip(extract_tb(error.__traceback__), modules, strict=False)
    return [frame for frame, module in frames if frame.line and is_authors(module)]


def authors_mistake(error: Exception) -> str:
    """Return an error in a game's code as one line with its place. Any other is raised again."""
    if not (frames := authors_frames(error)):
        raise error
    what = _what(error).rstrip(".")
    return f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: {what}."


@cache
def _import(path: Path) -> ModuleType:
    """Import the file under its own name, so that a bot can import the game's types from it."""
    name = path.stem.replace(".", "_")
    taken = sys.modules.get(name) or find_spec(name)
    origin = getattr(taken, "__file__", None) or getattr(taken, "origin", None)
    if taken and not (origin and Path(origin).resolve() == path):
        name = f"marketday_game_{name}"
    elif isinstance(taken, ModuleType):
        return taken
    spec = spec_from_file_location(name, path)
    assert spec is not None, "the name ends in .py"
    module = sys.modules[name] = module_from_spec(spec)
    try:
        # Compiled afresh: a cached copy can miss an edit that is made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _where(error: BaseException, path: Path) -> str:
    lines = [
        frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
    return f", line {line}" if line else ""


def _what(error: BaseException) -> str:
    if isinstance(error, MarketDayError):
        return str(error)
    return clean(
        f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    )
