"""Each game's own house bots, by game and then by name."""

from collections.abc import Mapping

from marketday_protocol.bot import Bot
from marketday_server.games.auction import bots as auction
from marketday_server.games.petshop import bots as petshop

BOTS: Mapping[str, Mapping[str, type[Bot]]] = {
    "petshop": {"gentle": petshop.Gentle, "steady": petshop.Steady},
    "auction": {"gentle": auction.Gentle, "steady": auction.Steady},
}
