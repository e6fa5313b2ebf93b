"""What the plain client needs of a game: to ask for a move, to read one, and to tell the table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from attrs import frozen

from marketday.language.typed import Phrase
from marketday_protocol.model import Move, Prompt, View

V = TypeVar("V", bound=View)
PASS = Phrase("pass,p")


@frozen
class Aside(Generic[V]):
    """A command that one game has, and that needs no prompt."""

    phrase: Phrase
    argument: str
    explanation: str
    answer: Callable[[str, V, Sequence[str]], Move | list[str]]
    """From what follows the phrase, and the names: a move, or lines to show. Raises InputError."""


class Dialogue(ABC, Generic[V]):
    @abstractmethod
    def help(self) -> list[str]:
        """How this game's moves are typed."""

    def asides(self) -> list[Aside[V]]:
        return []

    @abstractmethod
    def is_move(self, text: str, view: V | None) -> bool:
        """Whether a line is meant as a move, legal or not. Before the deal there is no view."""

    @abstractmethod
    def read(self, text: str, view: V) -> Move:
        """The move that a line stands for, legal or not. Raises InputError."""

    @abstractmethod
    def ask(self, view: V, prompt: Prompt, names: Sequence[str]) -> list[str]:
        """The decision and its choices."""

    @abstractmethod
    def spell(self, move: Move, view: V) -> str:
        """What to type to make a move."""

    @abstractmethod
    def look(self, view: V, names: Sequence[str]) -> list[str]:
        """All that lies on the table."""
