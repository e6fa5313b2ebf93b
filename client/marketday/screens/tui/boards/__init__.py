"""Each game's board, by the game's name. One is imported when it is first wanted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from marketday.screens.tui.boards.board import Board

_BOARDS = {
    "petshop": ("marketday.games.petshop.tui.widget", "PetShopBoard"),
    "auction": ("marketday.games.auction.tui.widget", "AuctionBoard"),
}


def board_for(game: str) -> "type[Board[Any]]":
    module, name = _BOARDS[game]
    board: type[Board[Any]] = getattr(import_module(module), name)
    return board
