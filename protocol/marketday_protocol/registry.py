"""The tagged types of the protocol and of our own games, by family."""

from marketday_protocol.games import OWN_GAMES
from marketday_protocol.model import COMMON_TYPES, Event, Move, Pack, Prompt, Tagged, View
from marketday_protocol.notices import NOTICES, Notice, Occupant
from marketday_protocol.requests import REQUESTS, Hello, Request
from marketday_protocol.tournaments import TOURNAMENT_TYPES, Entrant, PlayedGame

_TYPES = (
    *REQUESTS,
    *NOTICES,
    *TOURNAMENT_TYPES,
    *COMMON_TYPES,
    *(kind for game in OWN_GAMES for kind in (game.pack, game.view, *game.types)),
)

FAMILIES: dict[type[Tagged], tuple[type[Tagged], ...]] = {
    family: tuple(cls for cls in _TYPES if issubclass(cls, family))
    for family in (Request, Notice, Move, Event, View, Pack)
}

EXTENSIBLE = (Hello, Notice, Occupant, Entrant, PlayedGame, View, Prompt)
"""A later release may add fields to these, at the end. Readers pass over them."""
