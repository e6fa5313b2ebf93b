"""How each game is put into words. Its board is loaded only by the full-screen client."""

from typing import Any

from marketday.games.auction.wording import AuctionWording
from marketday.games.petshop.wording import PetShopWording
from marketday.games.wording import Wording

_WORDINGS: dict[str, Wording[Any]] = {"petshop": PetShopWording(), "auction": AuctionWording()}


def wording(game: str) -> Wording[Any]:
    return _WORDINGS[game]
