"""The Pet Shop's `steady` bot."""

from marketday_protocol.bot import Bot
from marketday_protocol.games.petshop import Buy, Done, PetShopView
from marketday_protocol.words import Move


class Steady(Bot):
    def move(self, view: PetShopView, legal: list[Move]) -> Move:
        winner = Buy(view.pack.winning_tile)
        if winner in legal and winner.tile not in view.tiles(view.me):
            return winner
        if view.stage != "buying":
            return legal[0]
        fresh = [m for m in legal if isinstance(m, Buy) and m.tile not in view.tiles(view.me)]
        return self.rng.choice(fresh) if fresh else Done()
