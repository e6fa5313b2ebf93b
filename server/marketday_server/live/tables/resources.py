"""What all of a server's tables share."""

from collections.abc import Mapping

from attrs import frozen

from marketday_protocol.model import Pack
from marketday_server.engine.packs import default_pack
from marketday_server.engine.rules import AnyRules
from marketday_server.live.journal.journal import Journal
from marketday_server.live.tables.house_bots import HouseBots
from marketday_server.live.tables.limits import Limits
from marketday_server.live.tables.outbox import Outbox
from marketday_server.live.tables.timers import Timers


@frozen
class Resources:
    journal: Journal
    outbox: Outbox
    timers: Timers
    bots: HouseBots
    limits: Limits
    packs: Mapping[str, Pack]
    """By game, the packs that replace the built-in ones."""

    def default_pack(self, game: AnyRules) -> Pack:
        return self.packs.get(game.spec.name) or default_pack(game.spec.name)
