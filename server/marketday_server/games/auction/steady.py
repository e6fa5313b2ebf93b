"""The Auction's `steady` bot."""

from marketday_protocol.bot import Bot
from marketday_protocol.games.auction import AuctionView
from marketday_protocol.words import Move, Pass


class Steady(Bot):
    def move(self, view: AuctionView, legal: list[Move]) -> Move:
        return Pass() if Pass() in legal else legal[0]
