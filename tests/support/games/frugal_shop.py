"""A variant of the Pet Shop that forbids some moves which the Pet Shop's bots would make."""

from marketday.game import Game, rules_of
from marketday.petshop import Done


def legal(state, seat):
    view = state.public
    if view.stage == "buying" and view.bought[seat] >= 2:
        return [Done()]
    moves = rules_of("petshop").legal(state, seat)
    return [move for move in moves if getattr(move, "tile", "") != "fish_food"]


GAME = Game.variant(
    "petshop",
    name="frugal_shop",
    title="The Frugal Shop",
    rule="Nobody buys fish food, or more than two tiles in a round.",
    legal=legal,
)
