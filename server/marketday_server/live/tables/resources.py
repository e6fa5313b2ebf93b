"""What all of a server's tables share."""

from collections.abc import Mapping

from marketday_protocol.model import Pack
from marketday_server.engine.packs import check_pack, default_pack
from marketday_server.engine.rules import AnyRules
from marketday_server.live.journal.journal import Journal
from marketday_server.live.tables.house_bots import HouseBots
from marketday_server.live.tables.limits import Limits
from marketday_server.live.tables.outbox import Outbox
from marketday_server.live.tables.timers import Timers


class Resources:
    def __init__(self, journal: Journal, limits: Limits, packs: Mapping[str, Pack]) -> None:
        """Set them up. `packs` has the packs that replace the built-in ones, by game."""
        self.journal, self.limits, self._packs = journal, limits, packs
        self.timers = Timers()
        self.outbox = Outbox(journal, self.timers)
        self.bots = HouseBots()

    def checked_pack(self, rules: AnyRules, given: Pack | None) -> Pack:
        """Return the pack that a client sent, or else this server's default. Raises Refusal."""
        if given is None:
            return self._packs.get(rules.spec.name) or default_pack(rules.spec.name)
        check_pack(rules, given)
        return given

    def close(self) -> None:
        self.timers.close()
        self.bots.close()
        self.outbox.close()
