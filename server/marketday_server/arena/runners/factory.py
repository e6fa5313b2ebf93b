"""The runner for each kind of bot."""

from functools import cache, partial

from marketday_protocol.bot import BotFactory
from marketday_protocol.bot_runner import Awaiter, BotRunner, InProcessRunner
from marketday_server.arena.runners.command import CommandRunner
from marketday_server.arena.runners.loading import OnlyBotRunner, load_bot, run_to_end
from marketday_server.arena.runners.python_file import FileRunner
from marketday_server.arena.runners.specs import (
    BotSpec,
    CommandSpec,
    FactorySpec,
    FileSpec,
    HouseSpec,
)
from marketday_server.engine.house_bots import house_bot
from marketday_server.engine.rules import rules_of


def open_runner(spec: BotSpec, time_limit: float = 0, awaiter: Awaiter = run_to_end) -> BotRunner:
    """Make a bot's runner, without starting it. Only a process of its own is held to the limit."""
    match spec:
        case HouseSpec():
            return InProcessRunner(partial(_house_bot, spec.bot), awaiter)
        case FactorySpec():
            runner = OnlyBotRunner if spec.sole else InProcessRunner
            return runner(partial(_for_any_game, spec.factory), awaiter)
        case FileSpec():
            return FileRunner(spec, time_limit)
        case CommandSpec():
            return CommandRunner(spec, time_limit)


def in_this_process(spec: BotSpec) -> BotSpec:
    """Import a bot's file here, where it has the terminal and a debugger. Raises MarketDayError.

    Only for a command that runs one bot, since two files' modules could clash. A submission
    changes the current folder, so make other paths absolute first.
    """
    if isinstance(spec, FileSpec):
        cls = load_bot(spec.path, spec.cls, in_its_folder=bool(spec.submission))
        return FactorySpec(spec.name, cls, sole=True)
    return spec


@cache
def _house_bot(name: str, game: str) -> BotFactory:
    return house_bot(name, rules_of(game))


def _for_any_game(factory: BotFactory, game: str) -> BotFactory:
    return factory
