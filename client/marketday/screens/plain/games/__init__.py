"""How each game's moves are typed, by the game's name."""

from typing import Any

from marketday.games.auction.dialogue import AuctionDialogue
from marketday.games.petshop.dialogue import PetShopDialogue
from marketday.screens.plain.games.dialogue import Dialogue

DIALOGUES: dict[str, Dialogue[Any]] = {"petshop": PetShopDialogue(), "auction": AuctionDialogue()}
