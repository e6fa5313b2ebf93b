"""Each game's analysis, by the game's name."""

from collections.abc import Mapping
from typing import Any

from marketday_server.engine.analysis.analyst import Analyst
from marketday_server.games.auction import analysis as auction
from marketday_server.games.petshop import analysis as petshop

ANALYSTS: Mapping[str, Analyst[Any]] = {"petshop": petshop.ANALYST, "auction": auction.ANALYST}
