"""The games, by name."""

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import auction, petshop
from marketday_protocol.text import fold, listed, quoted
from marketday_protocol.words import GameWords

GAMES = {words.name: words for words in (petshop.WORDS, auction.WORDS)}


def game_words(name: str) -> GameWords:
    """Find a game, however its name is capitalised or spaced. Raises Refusal."""
    words = GAMES.get(name) or GAMES.get(fold(name[:80]))
    if words is None:
        raise Refusal(
            Code.UNKNOWN_GAME, f"There is no game called {quoted(name)}: choose {listed(GAMES)}."
        )
    return words
