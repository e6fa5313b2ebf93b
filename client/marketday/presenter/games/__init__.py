"""Each game's presenter, by the game's name."""

from typing import Any

from marketday.games.auction.presenter import AuctionPresenter
from marketday.games.petshop.presenter import PetShopPresenter
from marketday.presenter.description import GamePresenter
from marketday_protocol.games import game_spec

_GAMES: dict[str, GamePresenter[Any]] = {
    "petshop": PetShopPresenter(),
    "auction": AuctionPresenter(),
}


def game_presenter(game: str) -> GamePresenter[Any]:
    """Raises Refusal for a game that only a newer server has."""
    return _GAMES[game_spec(game).name]
