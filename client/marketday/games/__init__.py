"""How each game is put into words. Its board is loaded only by the full-screen client."""

from typing import Any

from marketday.games.auction.dialogue import AuctionDialogue
from marketday.games.auction.wording import AuctionWording
from marketday.games.petshop.dialogue import PetShopDialogue
from marketday.games.petshop.wording import PetShopWording
from marketday.games.told import Wording
from marketday.games.typed import Dialogue

_GAMES: dict[str, tuple[Wording[Any], Dialogue[Any]]] = {
    "petshop": (PetShopWording(), PetShopDialogue()),
    "auction": (AuctionWording(), AuctionDialogue()),
}


def wording(game: str) -> Wording[Any]:
    return _GAMES[game][0]


def dialogue(game: str) -> Dialogue[Any]:
    return _GAMES[game][1]
