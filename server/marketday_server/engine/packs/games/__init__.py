"""The format of each game's packs. A game that is not listed has no pack."""

from marketday_server.games.auction import pack as auction
from marketday_server.games.petshop import pack as petshop

PACK_FORMATS = {"petshop": petshop.FORMAT, "auction": auction.FORMAT}
