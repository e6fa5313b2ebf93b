"""The bots that come with the games. Their code is imported late, for a quick start."""

from collections.abc import Mapping

from marketday_protocol.bot import Bot
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import Part
from marketday_protocol.model import Event, Move, View
from marketday_protocol.text import listed, quoted
from marketday_protocol.translation import _
from marketday_server.engine.rules import AnyRules

HOUSE_BOTS = ("random", "gentle", "steady", "expert")
STAND_IN = "steady"
"""Who plays for the absent, the slow and those on auto."""
SLOW_THINKERS = ("expert",)


class RandomBot(Bot):
    def move(self, view: View, legal: list[Move]) -> Move:
        return self.rng.choice(legal)


class Expert(Bot):
    def __init__(self) -> None:
        self._events: list[Event] = []

    def saw(self, event: Event) -> None:
        self._events.append(event)

    def move(self, view: View, legal: list[Move]) -> Move:
        from marketday_server.engine.analyst import advise

        return advise(self._events, view, legal, self.rng).move


_BOTS = Part[Mapping[str, type[Bot]]]("marketday_server.games.{}.bots", "BOTS")
_FOR_ANY_GAME = {"random": RandomBot, "expert": Expert}


def house_bot_name(name: str) -> str:
    """Raises Refusal."""
    known = name.strip().lower()
    if known not in HOUSE_BOTS:
        text = _("There is no house bot called {name}: choose {bots}.")
        raise Refusal(Code.UNKNOWN_BOT, text.format(name=quoted(name), bots=listed(HOUSE_BOTS)))
    return known


def house_bot(name: str, game: AnyRules) -> type[Bot]:
    """Raises Refusal."""
    name = house_bot_name(name)
    return _FOR_ANY_GAME.get(name) or (_BOTS.of(game.spec.name) or {}).get(name, RandomBot)
