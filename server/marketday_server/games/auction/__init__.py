"""The Auction."""

from marketday_protocol.games.auction import (
    SPEC,
    ChallengeDrawn,
    ChequesLaid,
    ProductsLaid,
    Revealed,
)
from marketday_server.engine.rules import Game
from marketday_server.games.auction import rules
from marketday_server.games.auction.imagine import imagine

GAME = Game(
    spec=SPEC,
    version=1,
    start=rules.start,
    legal=rules.legal,
    play=rules.play,
    secrets=rules.secrets,
    imagine=imagine,
    card_events=(ProductsLaid, ChequesLaid, Revealed, ChallengeDrawn),
    is_simultaneous=rules.is_simultaneous,
    abandon=rules.abandon,
)
