"""A match on a Dask cluster. Each task runs a worker process of the arena's own.

Users' bots are sent along, with the files that they name and no others.
"""

import ast
import os
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import islice
from math import ceil
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any, cast

from attrs import evolve, frozen

from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.games import GAMES, OWN_GAMES
from marketday_protocol.text import decode_file, quoted
from marketday_server.arena.match import GameReport, Match, ScheduledGame
from marketday_server.arena.play import match_worker
from marketday_server.arena.runners.specs import BotSpec, CommandSpec, FactorySpec, FileSpec

MAX_BYTES = 256 * 2**20
TASK_FORMAT = 2
"""Raise this number when what a task is sent or returns changes."""
_ADDRESS = re.compile(r"(\w+://)?[^\s/]+:\d{1,5}")
_CONNECT_TIMEOUT = 10
"""We wait this many seconds for the scheduler, and as long for its first worker."""
_TASKS_A_THREAD = 4
_BATCHES = range(4, 1000)
"""A task plays this many games. It starts processes, which a smaller batch would not repay."""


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


def play_on_cluster(
    match: Match, games: Iterator[ScheduledGame], address: str
) -> Generator[GameReport, None, None]:
    """Yield the reports, a batch at a time. Closing this stops play. Raises MarketDayError."""
    if GAMES[match.game] not in OWN_GAMES:
        raise MarketDayError(
            f"A game's code is never sent to another computer, so {match.game} cannot be played "
            "on a cluster. Leave out --scheduler."
        )
    distributed = _distributed()
    if not _ADDRESS.fullmatch(address):
        raise MarketDayError(f"Give --scheduler as tcp://HOST:PORT, not {quoted(address)}.")
    bundle = make_bundle(match)
    try:
        client = distributed.Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise MarketDayError(
            f"No Dask scheduler answers at {quoted(address)}: give the address that "
            "`dask scheduler` printed."
        ) from None
    with client:
        threads = _check_workers(client)
        size = ceil(match.games / (threads * _TASKS_A_THREAD))
        size = max(_BATCHES.start, min(_BATCHES.stop, size))
        sent = client.scatter(bundle, broadcast=True, hash=False)
        tasks = distributed.as_completed(loop=client.loop)
        dropped: set[int] = set()

        def submit() -> None:
            if batch := list(islice(games, size)):
                tasks.add(client.submit(_play_batch, sent, batch, tuple(dropped), pure=False))

        try:
            for _ in range(threads):
                submit()
            for task in tasks:
                reports: list[GameReport] = task.result()
                dropped |= {r.bot_in(f.seat) for r in reports for f in r.forfeits if f.dropped}
                submit()
                yield from reports
        except (distributed.KilledWorker, distributed.CancelledError, OSError):
            raise MarketDayError(
                "The cluster dropped the match: see its scheduler's log."
            ) from None


def _distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise MarketDayError(
            '--scheduler needs the cluster extra: run pip install ".[cluster]" in your clone of '
            "Market Day."
        ) from None
    return distributed


def _check_workers(client: Any) -> int:
    """Return how many tasks the cluster's workers can run at once. Raises MarketDayError."""
    try:
        client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT)
    except TimeoutError:
        raise MarketDayError(
            "The scheduler has no workers: start some with `dask worker`."
        ) from None
    ours = "{}.{}".format(*sys.version_info)
    for worker, versions in client.get_versions()["workers"].items():
        if (theirs := ".".join(versions["host"]["python"].split(".")[:2])) != ours:
            raise MarketDayError(
                f"The Dask worker at {worker} runs Python {theirs}, and this is Python {ours}: "
                "use one version on every machine."
            )
    # A function of the standard library's, since one of ours may be missing there.
    formats = client.run(resolve_name, f"{__name__}:TASK_FORMAT", on_error="return")
    for worker, found in formats.items():
        if found != TASK_FORMAT:
            raise MarketDayError(
                f"Install this release of Market Day for the Dask worker at {worker}."
            )
    return int(sum(client.nthreads().values()))


def _play_batch(
    bundle: Bundle, batch: list[ScheduledGame], dropped: tuple[int, ...]
) -> list[GameReport]:
    dask_worker = _distributed().get_worker()
    task = dask_worker.state.tasks[dask_worker.get_current_task()]

    def is_cancelled() -> bool:
        """Tell whether Dask has marked the task as cancelled. It cannot stop one that runs."""
        return bool(task.state == "cancelled")

    with TemporaryDirectory(prefix="marketday-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        try:
            with match_worker(bundle.unpack(folder), is_cancelled, dropped) as play:
                reports = play(batch)
        except MarketDayError as error:
            if is_cancelled():
                return []
            raise MarketDayError(bundle.with_original_paths(str(error), folder)) from None

    def with_original_paths(report: GameReport) -> GameReport:
        forfeits = [
            evolve(forfeit, traceback=bundle.with_original_paths(forfeit.traceback, folder))
            for forfeit in report.forfeits
        ]
        return report._replace(forfeits=tuple(forfeits))

    return list(map(with_original_paths, reports))
