"""The Pet Shop."""

from marketday_protocol.games.petshop import SPEC, CustomerDrawn
from marketday_server.engine.rules import Game
from marketday_server.games.petshop import rules
from marketday_server.games.petshop.imagine import imagine

GAME = Game(
    spec=SPEC,
    version=1,
    start=rules.start,
    legal=rules.legal,
    play=rules.play,
    secrets=rules.secrets,
    imagine=imagine,
    card_events=(CustomerDrawn,),
    is_simultaneous=rules.is_simultaneous,
    abandon=rules.abandon,
    finish=rules.finish,
)
