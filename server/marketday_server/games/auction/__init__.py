"""The Auction."""

from marketday_protocol.games.auction import WORDS
from marketday_server.games.auction import pack, rules
from marketday_server.games.auction.expert import Expert
from marketday_server.games.auction.imagine import imagine
from marketday_server.games.auction.steady import Steady
from marketday_server.games.game import Game

GAME = Game(
    words=WORDS,
    version=1,
    start=rules.start,
    legal=rules.legal,
    play=rules.play,
    secrets=rules.secrets,
    imagine=imagine,
    read_pack=pack.read,
    faults=pack.faults,
    objection=pack.objection,
    findings=pack.findings,
    bots={"steady": Steady, "expert": Expert},
)
