"""The bot that a BOT argument stands for, also inside a zip. Nothing here runs a bot's code."""

import atexit
import os
import re
import shlex
import shutil
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from attrs import evolve, frozen

from marketday_protocol.bot import Bot, BotFactory
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.text import listed, quoted, tidy
from marketday_server.arena.runners.loading import IMPORTING
from marketday_server.engine.house_bots import HOUSE_BOTS, house_bot_name

BotArgument = str | os.PathLike[str] | BotFactory
"""A bot is named as on the command line, or from Python also by a path, a class or a factory."""

RUN = "run:"
BOT_FILE = "bot.py"
INTERPRETERS = {
    ".js": "node",
    ".mjs": "node",
    ".java": "java",
    ".lua": "lua",
    ".rb": "ruby",
    ".sh": "sh",
}
"""Each suffix has the program that usually runs such a file. They are for advice only."""
_FILE = re.compile(r"(?P<path>.+\.py)(?::(?P<cls>[^:/\\]*))?", re.IGNORECASE)
MAX_BYTES = 256 * 2**20
_MOST_FILES = 20_000
_archive_of: dict[Path, Path] = {}
"""Each of these folders was unpacked from its zip."""


@frozen
class HouseSpec:
    name: str
    bot: str
    """This says which house bot it is, since in a match `name` may have a number added."""


@frozen
class FileSpec:
    name: str
    path: Path
    cls: str | None = None
    """This class was named after a colon."""
    submission: str | None = None
    """A submission is named by this BOT argument, and runs in its file's folder."""


@frozen
class CommandSpec:
    name: str
    words: tuple[str, ...]
    folder: Path | None = None
    """The command runs in this folder, or with None in the current one."""
    submission: str | None = None
    """A submission is named by this BOT argument."""

    @property
    def script(self) -> Path:
        """Return the first file that the command names, or else its program."""
        files = [word for word in self.words[1:] if re.fullmatch(r"[^-].*\.[A-Za-z]\w{0,4}", word)]
        return Path([*files, self.words[0]][0])


@frozen
class FactorySpec:
    name: str
    factory: BotFactory
    sole: bool = False
    """The bot is the only one in this process."""


BotSpec = HouseSpec | FileSpec | CommandSpec | FactorySpec


def parse_bot(bot: BotArgument | BotSpec) -> BotSpec | Path:
    """Return the bot that is meant, or the path of submissions. Raises MarketDayError."""
    if isinstance(bot, BotSpec):
        return bot
    if not isinstance(bot, str | os.PathLike):
        return _factory_spec(bot)
    text = os.fspath(bot).strip()
    if text.startswith(RUN):
        return command_spec(text.removeprefix(RUN))
    if isinstance(bot, str):
        try:
            return HouseSpec(house_bot_name(text), house_bot_name(text))
        except Refusal:
            pass
    if text and _names_submissions(text):
        return Path(text)
    if found := _FILE.fullmatch(text):
        path, cls = Path(found["path"]), found["cls"] or None
        check_bot_file(path)
        submission = text if path.name.lower() == BOT_FILE else None
        return FileSpec(tidy(cls or path.stem), path, cls, submission)
    if program := INTERPRETERS.get(Path(text).suffix.lower()):
        command = f"{RUN}{program} {shlex.quote(text) if ' ' in text else text}"
        raise MarketDayError(
            f"A bot that is not in Python needs its command: write {quoted(command, 200)}."
        )
    choices = listed([*HOUSE_BOTS, "a file such as mybot.py", "a folder", f"{RUN}COMMAND"])
    raise MarketDayError(f"There is no bot called {quoted(text)}: choose {choices}.")


def command_spec(command: str, folder: Path | None = None) -> CommandSpec:
    """Return a command's bot, named after its script or else its program. Raises MarketDayError."""
    words = split_command(command)
    if not words:
        raise MarketDayError(f'The command is empty: write one, as in "{RUN}node mybot.js".')
    spec = CommandSpec("", tuple(words), folder)
    find_program(spec)
    return evolve(spec, name=tidy(spec.script.stem))


def split_command(command: str, *, windows: bool = os.name == "nt") -> list[str]:
    """Split a command into words, as a shell does. On Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape = ""
    try:
        return list(words)
    except ValueError as error:
        raise MarketDayError(f"Cannot read the command {quoted(command, 200)}: {error}.") from None


def find_program(spec: CommandSpec) -> str:
    """Return the full path of the command's first word. Raises MarketDayError."""
    word = spec.words[0]
    beside = str((spec.folder or Path()).absolute() / word)
    has_folder = Path(word).name != word
    if "\0" not in "".join(spec.words):
        if found := (None if has_folder else shutil.which(word)) or shutil.which(beside):
            return str(Path(found).absolute())
        if os.path.isfile(beside):  # noqa: PTH113
            raise MarketDayError(
                f"{quoted(word, 200)} is not a program that can be run: put its interpreter "
                f'first, as in "{RUN}node mybot.js", or make it executable.'
            )
    raise MarketDayError(f"There is no program {quoted(word, 200)}: install it, or check its path.")


def check_bot_file(path: Path) -> None:
    """Raise MarketDayError if the file cannot be read, and RuntimeError if it starts itself."""
    try:
        path.open("rb").close()
    except (FileNotFoundError, ValueError):
        raise MarketDayError(f"There is no file {quoted(path, 200)}: check its path.") from None
    except OSError as error:
        raise MarketDayError(f"Cannot read {quoted(path, 200)}: {error.strerror}.") from None
    if str(path.resolve()) in os.environ.get(IMPORTING, "").split("\n"):
        raise RuntimeError(
            "the file starts itself whenever it is imported, which would never end. "
            'Put that call under `if __name__ == "__main__":`'
        )


def as_argument(spec: BotSpec) -> str | None:
    """Return what names this bot on the command line, if anything does."""
    match spec:
        case FileSpec() | CommandSpec() if spec.submission:
            return spec.submission
        case HouseSpec():
            return spec.bot
        case FileSpec():
            return f"{spec.path}:{spec.cls}" if spec.cls else str(spec.path)
        case CommandSpec():
            return RUN + shlex.join(spec.words)
    return None


def _names_submissions(text: str) -> bool:
    """Tell whether it is a folder, is or lies in a zip, or is class/ana for class/ana.py."""
    path = Path(text)
    # Unlike those of Path, these tests do not raise for a very long name.
    on_disk = os.path.isdir(text) or os.path.isfile(f"{text}.py")  # noqa: PTH112, PTH113
    return on_disk or any(map(is_zip, (path, *path.parents)))


def _factory_spec(factory: BotFactory) -> FactorySpec:
    wrong_class = isinstance(factory, type) and not issubclass(factory, Bot)
    if isinstance(factory, Bot) or wrong_class or not callable(factory):
        raise MarketDayError(
            "Pass a subclass of marketday.Bot (not an instance), a function that makes one, "
            "or a bot's name or file as a str."
        )
    name = getattr(getattr(factory, "func", factory), "__name__", "")  # A partial has a `func`.
    return FactorySpec(name if name.isidentifier() else "bot", factory)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)  # noqa: PTH113 - never raises


def unpacked(path: Path) -> Path:
    """Return `path` with each zip in it replaced by a folder of its files.

    Raises MarketDayError.
    """
    real = Path()
    for part in path.parts:
        real /= part
        if is_zip(real):
            real = _unpack(real, real.resolve(), real.stat().st_mtime_ns)
    return real


def with_zip_names(text: str) -> str:
    """Return a message with the zips' paths in place of the folders that they went into."""
    for folder, archive in reversed(_archive_of.items()):
        text = text.replace(str(folder), str(archive))
    return text


@cache
def _unpack(archive: Path, *version: object) -> Path:
    """Unpack a zip once for each `version`, as a notebook may outlast several."""
    from zipfile import ZipFile

    folder = Path(mkdtemp(prefix="marketday-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    try:
        with ZipFile(archive) as contents:
            members = contents.infolist()
            if len(members) > _MOST_FILES or sum(one.file_size for one in members) > MAX_BYTES:
                raise ValueError(f"it is over {MAX_BYTES // 2**20} MiB or {_MOST_FILES:,} files")
            if any(member.flag_bits & 1 for member in members):
                raise ValueError("it has a password")
            for member in members:
                member.filename = member.filename.replace("\\", "/")  # As PowerShell writes them.
                file = Path(contents.extract(member, folder))
                if member.external_attr >> 16 & 0o100:  # A run.txt may name a program beside it.
                    file.chmod(0o700)
    except Exception as error:  # Each method of compression has errors of its own.
        raise MarketDayError(f"Cannot unpack {quoted(archive, 500)}: {error}.") from None
    _archive_of[folder] = archive
    return folder
