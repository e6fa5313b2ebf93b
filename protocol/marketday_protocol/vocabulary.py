"""Every word that can travel, by family."""

from marketday_protocol.games import GAMES
from marketday_protocol.notices import NOTICES, Notice
from marketday_protocol.requests import REQUESTS, Request
from marketday_protocol.words import COMMON_WORDS, Event, Move, Pack, View, Word

_WORDS = (*REQUESTS, *NOTICES, *COMMON_WORDS, *(w for game in GAMES.values() for w in game.words))

FAMILIES: dict[type[Word], tuple[type[Word], ...]] = {
    family: tuple(word for word in _WORDS if issubclass(word, family))
    for family in (Request, Notice, Move, Event, View, Pack)
}
