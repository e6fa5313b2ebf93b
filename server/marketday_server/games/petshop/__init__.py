"""The Pet Shop."""

from marketday_protocol.games.petshop import WORDS
from marketday_server.games.game import Game
from marketday_server.games.petshop import pack, rules
from marketday_server.games.petshop.expert import Expert
from marketday_server.games.petshop.imagine import imagine
from marketday_server.games.petshop.steady import Steady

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
