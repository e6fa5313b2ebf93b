"""The games, by name."""

from typing import Any

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import game_spec
from marketday_server.engine.rules import Game
from marketday_server.games import auction, petshop

AnyGame = Game[Any, Any]
GAMES: dict[str, AnyGame] = {"petshop": petshop.GAME, "auction": auction.GAME}


def find_game(name: str, version: int | None = None) -> AnyGame:
    """A game's current rules, or those of a released `version`. Raises Refusal."""
    current = GAMES[game_spec(name).name]
    for game in (current, *current.earlier):
        if version in (None, game.version):
            return game
    raise Refusal(Code.UNKNOWN_GAME, f"Version {version} of the rules needs a newer Market Day.")
