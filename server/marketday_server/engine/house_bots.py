"""The house bots and the analyst of a game: its own, or else those that think by playouts."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Any

from marketday_protocol.analysis import Advice
from marketday_protocol.bot import Bot
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Event, Move, View
from marketday_protocol.text import listed, quoted
from marketday_protocol.translation import _
from marketday_server.engine import playouts
from marketday_server.engine.analyst import OWN_ANALYST, QUICK_BOTS, Analyst
from marketday_server.engine.rules import AnyRules

STAND_IN = "steady"
"""The bot that plays for the absent, the slow and those on auto."""


def analyst_of(game: str) -> Analyst[Any]:
    return OWN_ANALYST.of(game) or playouts.ANALYST


def advise(events: Sequence[Event], view: View, legal: list[Move], rng: Random) -> Advice:
    """Return the expert's move for the seat whose view this is, given the game's events so far."""
    if len(legal) == 1:
        return Advice(legal[0], None)
    return analyst_of(view.tag.name).advise(events, view, rng)


class RandomBot(Bot):
    def move(self, view: View, legal: list[Move]) -> Move:
        return self.rng.choice(legal)


class Thinker(Bot):
    """A bot that keeps the game's events, and thinks too long for an event loop."""

    def __init__(self) -> None:
        self.events: list[Event] = []

    def saw(self, event: Event) -> None:
        self.events.append(event)


class Expert(Thinker):
    def move(self, view: View, legal: list[Move]) -> Move:
        return advise(self.events, view, legal, self.rng).move


class Steady(Thinker):
    """A bot that tries a few playouts, unless a variant allows the move of its base game's bot."""

    level, whims = "steady", 0.0

    def move(self, view: View, legal: list[Move]) -> Move:
        if usual := playouts.base_bots_move(self.level, view, legal, self.rng):
            return usual
        if len(legal) == 1 or self.rng.random() < self.whims:
            return self.rng.choice(legal)
        trials = playouts.Playouts(self.events, view, self.rng, playouts.SHORT_HORIZON)
        return trials.advise(playouts.STEADY_MOVES).move


class Gentle(Steady):
    """A bot that makes half of the moves at random that `Steady` would think about."""

    level, whims = "gentle", 0.5


_FOR_ANY_GAME = {"random": RandomBot, "gentle": Gentle, "steady": Steady, "expert": Expert}
HOUSE_BOTS = tuple(_FOR_ANY_GAME)


def house_bot_name(name: str) -> str:
    """Return the name of a house bot, however it was capitalised. Raises Refusal."""
    known = name.strip().lower()
    if known not in HOUSE_BOTS:
        text = _("There is no house bot called {name}: choose {bots}.")
        raise Refusal(Code.UNKNOWN_BOT, text.format(name=quoted(name), bots=listed(HOUSE_BOTS)))
    return known


def house_bot(name: str, rules: AnyRules) -> type[Bot]:
    """Return the class of a game's house bot. Raises Refusal."""
    name = house_bot_name(name)
    return (QUICK_BOTS.of(rules.spec.name) or {}).get(name, _FOR_ANY_GAME[name])


@cache
def is_slow(name: str | None, rules: AnyRules) -> bool:
    """Return whether a house bot, or for None the stand-in, must think in another process."""
    return issubclass(house_bot(name or STAND_IN, rules), Thinker)
