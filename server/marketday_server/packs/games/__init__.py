"""The format of each game's packs. A game that is not listed has no pack."""

from marketday_server.packs.games import auction, petshop

PACK_FORMATS = {"petshop": petshop.FORMAT, "auction": auction.FORMAT}
