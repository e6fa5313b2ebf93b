"""The questions that a presenter has a screen put to the player.

A screen draws any `Question` in one way: its title, its text, and a button for each choice.
"""

from typing import Protocol

from attrs import frozen

from marketday.language import _

STAY = "stay"
"""The id of the choice that leaves things as they are, in a question that has one."""


class Cancelled(Exception):
    """The player closed a question instead of answering it."""


@frozen
class Choice:
    id: str
    label: str
    detail: str = ""
    aliases: tuple[str, ...] = ()
    """What may be typed to choose it."""


@frozen
class Question:
    title: str
    choices: tuple[Choice, ...]
    """The safest is first."""
    text: str = ""


def confirmation(deed: str, text: str) -> Question:
    """Return the question before a deed that is hard to take back. Its answer is "yes" or STAY."""
    return Question(_("Are you sure?"), (Choice(STAY, _("Cancel")), Choice("yes", deed)), text)


class Asker(Protocol):
    """A screen's way of asking. Each method raises Cancelled."""

    @property
    def interactive(self) -> bool:
        """Whether there is a person to ask. A script is asked nothing."""

    def tell(self, text: str) -> None:
        """Say what the player is waiting for."""

    async def ask_name(self, suggestion: str) -> str: ...

    async def ask_password(self, text: str) -> str: ...

    async def choose(self, question: Question) -> str:
        """Ask the question, and return the id of one of the choices."""
