"""Every word that can travel, by family."""

from marketday_protocol.games import GAMES
from marketday_protocol.notices import NOTICES, Notice, Occupant
from marketday_protocol.requests import REQUESTS, Hello, Request
from marketday_protocol.words import COMMON_WORDS, Event, Move, Pack, Prompt, View, Word

_WORDS = (*REQUESTS, *NOTICES, *COMMON_WORDS, *(w for game in GAMES.values() for w in game.words))

FAMILIES: dict[type[Word], tuple[type[Word], ...]] = {
    family: tuple(word for word in _WORDS if issubclass(word, family))
    for family in (Request, Notice, Move, Event, View, Pack)
}

GROWING = (Hello, Notice, Occupant, View, Prompt)
"""A later release may add fields to these, at the end. Readers pass over them."""
