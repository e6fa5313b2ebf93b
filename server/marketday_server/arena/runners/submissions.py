"""Pupils' submissions: the one bot in each file, folder or zip, or the reason why there is none."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median_low

from attrs import evolve, frozen

from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import clean, decode_file, listed, quoted, read_file, tidy
from marketday_server.arena.runners import specs
from marketday_server.arena.runners.specs import BOT_FILE, BotSpec, is_zip, unpacked, with_zip_names

_COMMAND_FILE = "run.txt"
_MAX_TEXT_BYTES = 16 * 2**20
_DEEPEST, _DEEPEST_ZIP = 12, 2
"""We go into this many folders and zips at most, since a link or a zip can hold itself."""
_IGNORED_NAME = re.compile(r"(?i)(\.|~\$|__macosx|__pycache__|__init__|thumbs\.db|desktop\.ini)")
"""This matches the start of the names that systems and editors leave in a folder."""
_CLASS = re.compile(r"^\s*class\s+(\w+)\s*\(([^)]*)", re.MULTILINE)


@frozen
class Skipped:
    """A submission that does not play."""

    name: str
    error: str


def submissions_in(
    folder: Path,
    named: Collection[Path] = (),
    one_of_several: bool = False,
    outputs: Collection[Path] = (),
) -> dict[Path, BotSpec | Skipped]:
    """Return, by path, everything in a class's folder or zip, other than our own `outputs`.

    The folder is itself one submission if it has a run.txt, if the `named` paths show it to be a
    pupil's, or if it holds a single bot and has a bot.py, is a zip, or is `one_of_several` folders.
    """
    try:
        paths = _contents(folder)
        while is_zip(folder) and len(paths) == 1 and unpacked(paths[0]).is_dir():
            paths = _contents(paths[0])  # Zipping a folder puts the folder itself inside.
    except (MarketDayError, OSError):
        paths = []
    ours = {path.resolve() for path in outputs}
    paths = [path for path in paths if Path(os.path.realpath(path)) not in ours]
    names = {path.name.lower() for path in paths}
    if _count_bots(paths) <= 1:
        is_one = BOT_FILE in names or is_zip(folder) or one_of_several
    else:
        is_one = _is_named_with_its_class(folder, named)
    if not paths or _COMMAND_FILE in names or is_one:
        return {folder: _submission(folder, _name(folder))}
    taken = Counter(map(_name, paths))

    def name(path: Path) -> str:
        """Name a submission. A report keeps its suffix, leaving the name to the bot beside it."""
        may_play = _is_python(path) or is_zip(path)
        return _name(path) if may_play or taken[_name(path)] == 1 else tidy(path.name)

    return {path: _submission(path, name(path)) for path in paths}


def one_bot(bot: specs.BotArgument | BotSpec) -> BotSpec:
    """Return the bot that is meant where only one can play. Raises MarketDayError."""
    spec = specs.parse_bot(bot)
    found = _submission(spec, _name(spec)) if isinstance(spec, Path) else spec
    if isinstance(found, Skipped):
        raise MarketDayError(found.error)
    return found


def _is_named_with_its_class(folder: Path, named: Collection[Path]) -> bool:
    """Tell whether a folder is a pupil's in `class/*`, and not a class in `school/*`."""
    beside = [path for path in named if path.parent == folder.parent != Path()]
    with suppress(MarketDayError, OSError):
        if len(beside) > 1 and not any(map(Path.is_dir, {*_contents(folder.parent)} - {*beside})):
            # Most pupils hand in one bot, and none hands in more than the class has pupils.
            counts = {path: _count_bots([path]) for path in beside}
            return median_low(counts.values()) <= 1 and counts[folder] <= len(beside)
    return False


def _submission(path: Path, name: str) -> BotSpec | Skipped:
    try:
        file = _bot_file(path)
        # Named by its own path, a Python file would run in the current folder.
        short = path.with_suffix("") if path.suffix == ".py" else path
        argument = str(path if os.path.lexists(short) else short)
        argument = os.curdir + os.sep + argument if argument == short.name else argument
        if file.name.lower() == _COMMAND_FILE:
            spec = specs.command_spec(_command_in(file), file.parent)
            return evolve(spec, name=name, submission=argument)
        specs.check_bot_file(file)
        return specs.FileSpec(name, file, submission=argument)
    except MarketDayError as error:
        return Skipped(name, with_zip_names(str(error)))
    except OSError as error:
        return Skipped(name, f"Cannot read {quoted(path, 500)}: {error.strerror}.")


def _bot_file(submission: Path) -> Path:
    """Return the Python file or the run.txt that plays. Raises MarketDayError or OSError."""
    shown, real = quoted(submission, 500), unpacked(submission)
    if not os.path.lexists(real):  # class/ana names class/ana.py.
        real = real.with_name(f"{real.name}.py")
    files = _files(real)
    bots = _bots_among(files)
    if len(only := bots or list(filter(_is_python, files))) == 1:
        return only[0]  # If it is no bot, loading it says why.
    if bots:
        names = [clean(with_zip_names(str(bot))) for bot in bots]
        raise MarketDayError(
            f"{shown} holds {len(bots)} bots, {listed(names, 'and')}: "
            f"keep one, or call the one that plays {BOT_FILE}."
        )
    if not files:
        raise MarketDayError(f"{shown} holds no bot: it is empty.")
    if programs := [file for file in files if file.suffix.lower() in specs.INTERPRETERS]:
        command = f"{specs.INTERPRETERS[programs[0].suffix.lower()]} {clean(programs[0].name)}"
        raise MarketDayError(
            f"{shown} has no command: a bot that is not in Python needs a folder with a "
            f"{_COMMAND_FILE} that holds one, such as: {command}"
        )
    if not real.is_dir():
        raise MarketDayError(f"{shown} is no bot: hand in a .py file, a folder or a .zip.")
    names = [clean(file.name) for file in files[:5]] + ["more"] * (len(files) > 5)
    raise MarketDayError(
        f"{shown} holds no bot, only {listed(names, 'and')}: "
        "it needs a .py file with a subclass of marketday.Bot."
    )


def _files(path: Path) -> list[Path]:
    """Return the files that could be the bot. Zips are opened only if no bot lies outside them."""
    files = list(_walk(unpacked(path), _DEEPEST))
    for _ in range(_DEEPEST_ZIP):
        if _bots_among(files) or not any(map(is_zip, files)):
            break
        files = [inner for file in files for inner in _walk(unpacked(file), _DEEPEST)]
    return files


def _walk(path: Path, depth: int) -> Iterator[Path]:
    """Yield the files under `path`. A run.txt or a bot.py stands for its whole folder."""
    if not path.is_dir():
        yield path
    elif depth:
        paths = _contents(path)
        by_name = {inner.name.lower(): inner for inner in paths if not inner.is_dir()}
        chosen = by_name.get(_COMMAND_FILE) or by_name.get(BOT_FILE)
        for inner in [chosen] if chosen else paths:
            yield from _walk(inner, depth - 1)


def _bots_among(files: Collection[Path]) -> list[Path]:
    """Return the files that are bots by name or by their classes. None is run to find out."""
    sources = {file: _source(file) for file in filter(_is_python, files)}
    classes = [
        (file, name, set(re.findall(r"\w+", bases)))
        for file, source in sources.items()
        for name, bases in _CLASS.findall(source)
    ]
    bots = {"Bot"}
    while more := {name for _, name, bases in classes if bases & bots} - bots:
        bots |= more
    inherited = {base for *_, bases in classes for base in bases}
    players = {
        file
        for file, name, bases in classes
        if bases & bots and (name not in inherited or "def move" in sources[file])
    }
    return [f for f in files if f in players or f.name.lower() in (BOT_FILE, _COMMAND_FILE)]


def _count_bots(paths: Collection[Path]) -> int:
    files: list[Path] = []
    for path in paths:
        with suppress(MarketDayError, OSError):
            files += _files(path)
    return len(_bots_among(files))


def _contents(folder: Path) -> list[Path]:
    """Return what a person put in a folder or a zip, in order of name."""
    names = [
        path.name
        for path in unpacked(folder).iterdir()
        if not (_IGNORED_NAME.match(path.name) or _holds_libraries(path))
    ]
    return [folder / name for name in sorted(names, key=lambda name: (name.casefold(), name))]


def _holds_libraries(path: Path) -> bool:
    return path.name == "node_modules" or os.path.lexists(path / "pyvenv.cfg")


def _name(path: Path) -> str:
    is_folder = not is_zip(path) and os.path.isdir(path)  # noqa: PTH112 - never raises
    return tidy(Path(os.path.abspath(path)).name if is_folder else path.stem)  # noqa: PTH100


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def _source(file: Path) -> str:
    try:
        return decode_file(read_file(file, _MAX_TEXT_BYTES))
    except MarketDayError:
        return ""


def _command_in(file: Path) -> str:
    lines = map(str.strip, decode_file(read_file(file, _MAX_TEXT_BYTES)).splitlines())
    commands = [line for line in lines if line and not line.startswith("#")]
    if len(commands) != 1:
        raise MarketDayError(f"{quoted(file, 200)} must hold one command, such as: node bot.js")
    return commands[0].removeprefix(specs.RUN)
