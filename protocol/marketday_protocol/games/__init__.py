"""The games that this process knows: our own, and those from outside.

A game of ours is registered here, once. Its other parts lie in folders of its name under
`marketday_server.games` and `marketday.games`, where `Part` finds them.
"""

import os
from collections.abc import Iterator, Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Generic, TypeVar, cast

from attrs import frozen

from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.games import auction, petshop
from marketday_protocol.model import GameSpec
from marketday_protocol.text import fold, listed, quoted
from marketday_protocol.translation import _

T = TypeVar("T")
OWN_GAMES = (petshop.SPEC, auction.SPEC)
GAME_FILES = "MARKETDAY_GAME_FILES"
"""The environment variable through which the processes that we start learn of game files."""


class _Games(Mapping[str, GameSpec]):
    """The games by name. Those from outside are loaded when ours do not answer a question."""

    def __init__(self) -> None:
        self._specs = {spec.name: spec for spec in OWN_GAMES}
        self._looked_outside = False

    def __getitem__(self, name: str) -> GameSpec:
        if name not in self._specs:
            self._look_outside()
        return self._specs[name]

    def __iter__(self) -> Iterator[str]:
        self._look_outside()
        return iter(tuple(self._specs))

    def __len__(self) -> int:
        return len([*self.__iter__()])

    def add_file(self, path: Path) -> GameSpec:
        """Make a file's game known here and to the processes that we start.

        This runs the file, so `path` must never come from the network or from a record.
        Raises MarketDayError.
        """
        from marketday_protocol.games.outside import game_in_file

        spec = game_in_file(path)
        if self._specs.setdefault(spec.name, spec) is not spec:
            raise MarketDayError(f"Two games are called {spec.name}: give one of them a new name.")
        files = dict.fromkeys([*game_files(), str(path.resolve())])
        os.environ[GAME_FILES] = os.pathsep.join(files)
        return spec

    def _look_outside(self) -> None:
        if not self._looked_outside:
            from marketday_protocol.games.outside import installed_games

            self._looked_outside = True
            load_game_files()
            for spec in installed_games():
                self._specs.setdefault(spec.name, spec)


GAMES = _Games()


def game_files() -> list[str]:
    """Return the paths of the game files that have been added."""
    return [file for file in os.environ.get(GAME_FILES, "").split(os.pathsep) if file]


def load_game_files() -> None:
    """Load the parent process's game files, so that pickle and bots can import their types."""
    for file in game_files():
        GAMES.add_file(Path(file))


def game_spec(name: str) -> GameSpec:
    """Find a game, however its name is capitalised or spaced. Raises Refusal."""
    alike = (GAMES[each] for each in GAMES if fold(each) == fold(name[:80]))
    spec = GAMES.get(name) or next(alike, None)
    if spec is None:
        text = _("There is no game called {name}: choose {games}.")
        raise Refusal(Code.UNKNOWN_GAME, text.format(name=quoted(name), games=listed(GAMES)))
    return spec


def lacking(game: str) -> str:
    """Return what to tell someone who has a record or a stored table of an unknown game."""
    return (
        f"there is no game called {quoted(game)} here. If you have that game's file, "
        "give it before the command, as in `marketday --game-file FILE COMMAND`"
    )


def named_game(typed: str | os.PathLike[str]) -> GameSpec:
    """Find a game that the user of this computer has named, perhaps as a path that ends in .py.

    Raises MarketDayError.
    """
    name = os.fspath(typed)
    return GAMES.add_file(Path(name)) if name.lower().endswith(".py") else game_spec(name)


@frozen
class Part(Generic[T]):
    """One part of a game, such as its rules or a skin, and where our games keep it."""

    module: str
    """The module that holds it, with {} for the game's name."""
    name: str

    def of(self, game: str) -> T | None:
        """Return a game's part, or None if it has none. Raises Refusal for an unknown game."""
        spec = game_spec(game)
        if self.name not in spec.parts:
            module = self.module.format(spec.folder)
            found = spec.folder and find_spec(module)
            spec.parts[self.name] = getattr(import_module(module), self.name) if found else None
        return cast(T | None, spec.parts[self.name])
