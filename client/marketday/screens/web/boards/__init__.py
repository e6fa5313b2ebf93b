"""Each game's board, by the game's name. Its template and style sheet lie in its folder."""

from marketday.games.auction.web.board import AuctionBoard
from marketday.games.petshop.web.board import PetShopBoard
from marketday.screens.web.boards.board import Board

BOARDS: dict[str, Board] = {"petshop": PetShopBoard(), "auction": AuctionBoard()}
