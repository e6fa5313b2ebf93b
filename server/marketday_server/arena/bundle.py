"""Users' bots as they are sent to another machine, with the files that they name and no others."""

import ast
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import cast

from attrs import evolve, frozen

from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.text import decode_file
from marketday_server.arena.match import Match
from marketday_server.arena.runners.specs import BotSpec, CommandSpec, FactorySpec, FileSpec

MAX_BYTES = 256 * 2**20


@frozen
class Bundle:
    match: Match
    """The paths of this match's bots are those in `files`."""
    files: dict[str, bytes]
    executable: frozenset[str]
    origins: tuple[str, ...]
    """Each numbered folder in `files` came from the folder at its place here."""

    def unpack(self, folder: Path) -> Match:
        for number in range(len(self.origins)):
            (folder / _folder_name(number)).mkdir()
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
            if name in self.executable:
                (folder / name).chmod(0o700)
        return evolve(self.match, bots=tuple(_moved(bot, folder) for bot in self.match.bots))

    def with_original_paths(self, text: str, folder: Path) -> str:
        """Put the author's own paths back into a message."""
        for number, origin in enumerate(self.origins):
            text = text.replace(str(folder / _folder_name(number)), origin)
        return text


def make_bundle(match: Match) -> Bundle:
    """Gather the files that a match's bots need. Raises MarketDayError."""
    origins: dict[Path, str] = {}
    paths: dict[str, Path] = {}

    def add(origin: Path, files: set[Path]) -> str:
        folder = origins.setdefault(origin, _folder_name(len(origins)))
        paths.update({f"{folder}/{file.relative_to(origin).as_posix()}": file for file in files})
        return folder

    bots = []
    for bot in match.bots:
        if isinstance(bot, FileSpec):
            path = bot.path.resolve()
            bot = evolve(bot, path=_portable(add(path.parent, _needed(path)), path.name))
        elif isinstance(bot, CommandSpec):
            origin = (bot.folder or Path()).resolve()
            bot = evolve(bot, folder=_portable(add(origin, _needed_by_command(bot, origin))))
        elif isinstance(bot, FactorySpec):
            raise MarketDayError(f"A cluster cannot be sent the class {bot.name}: name its file.")
        bots.append(bot)
    if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
        raise MarketDayError(
            f"The bots and the files that they name are over the limit of {MAX_BYTES // 2**20} MiB "
            "for a cluster: put large files on its machines, and open them by their full paths."
        )
    return Bundle(
        evolve(match, bots=tuple(bots)),
        {name: path.read_bytes() for name, path in paths.items()},
        frozenset(name for name, path in paths.items() if os.access(path, os.X_OK)),
        tuple(map(str, origins)),
    )


def same_files(one: BotSpec, other: BotSpec) -> bool:
    """Tell whether two bots are the same code with the same data, under whatever names."""
    with suppress(OSError):
        return (contents := _contents(one)) is not None and contents == _contents(other)
    return False


def _contents(bot: BotSpec) -> object:
    if isinstance(bot, FileSpec):
        return bot.cls, sorted(file.read_bytes() for file in _needed(bot.path))
    if isinstance(bot, CommandSpec) and bot.folder:
        return sorted(file.read_bytes() for file in _needed_by_command(bot, bot.folder))
    return None


def _folder_name(number: int) -> str:
    return f"{number}-bots"


def _portable(*parts: str) -> Path:
    """Return a path that another system can unpickle, to stand in until it is unpacked."""
    return cast(Path, PurePosixPath(*parts))


def _moved(bot: BotSpec, folder: Path) -> BotSpec:
    if isinstance(bot, FileSpec):
        return evolve(bot, path=folder / bot.path)
    if isinstance(bot, CommandSpec) and bot.folder:
        return evolve(bot, folder=folder / bot.folder)
    return bot


def _needed_by_command(bot: CommandSpec, origin: Path) -> set[Path]:
    """Return all of a submission's files, or else those that the command's words name."""
    if bot.folder:
        names = [path.name for path in origin.iterdir() if not path.name.startswith(".")]
    else:
        names = list(bot.words)
    files = {file for name in names for file in _files_called(name, origin)}
    return files.union(*(_needed(file) for file in files if file.suffix == ".py"))


def _needed(bot: Path) -> set[Path]:
    needed, unread = {bot}, [bot]
    while unread:
        for name in _names_in(unread.pop()):
            found = set(_files_called(name, bot.parent)) - needed
            needed |= found
            unread += (path for path in found if path.suffix == ".py")
    return needed


def _names_in(source: Path) -> Iterator[str]:
    """Yield what a file imports, and each of its strings, which may name a data file."""
    # A file that cannot be parsed is sent as it is, and the worker then says what is wrong.
    with suppress(SyntaxError, ValueError, Malformed):
        for node in ast.walk(ast.parse(decode_file(source.read_bytes()))):
            match node:
                case ast.Import(names=names) | ast.ImportFrom(module=None, names=names):
                    yield from (alias.name.partition(".")[0] for alias in names)
                case ast.ImportFrom(module=str(module)):
                    yield module.partition(".")[0]
                case ast.Constant(value=str(text)):
                    yield text


def _files_called(name: str, folder: Path) -> Iterator[Path]:
    path = Path(name)
    if path.anchor or not path.parts or ".." in path.parts:
        return
    with suppress(OSError, ValueError):  # Most strings are no file's name.
        inside = (
            file
            for file in (folder / path).rglob("*")
            if not any(
                part.startswith((".", "__pycache__")) for part in file.relative_to(folder).parts
            )
        )
        yield from filter(Path.is_file, (folder / path, folder / f"{name}.py", *inside))
