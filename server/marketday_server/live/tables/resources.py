"""The things that a server's tables share: the journal, outbox, timers, limits and house bots."""

import logging
import os
from collections.abc import Callable, Mapping
from random import Random
from typing import TypeVar

from marketday_protocol.analysis import Advice
from marketday_protocol.bot import ask_new_bot
from marketday_protocol.model import Move, Pack
from marketday_server.arena.worker import WorkerPool
from marketday_server.engine.house_bots import STAND_IN, advise, house_bot, is_slow
from marketday_server.engine.packs import check_pack, default_pack
from marketday_server.engine.referee import Referee
from marketday_server.engine.rules import AnyRules
from marketday_server.live.journal.journal import Journal
from marketday_server.live.tables.limits import Limits
from marketday_server.live.tables.outbox import Outbox
from marketday_server.live.tables.timers import Timers

T = TypeVar("T")
_MOST_WORKERS = 8
log = logging.getLogger(__name__)


class Resources:
    def __init__(self, journal: Journal, limits: Limits, packs: Mapping[str, Pack]) -> None:
        """Set up the resources. `packs` has those that replace the built-in packs, by game."""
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


class HouseBots:
    """Gets moves from house bots. They get a seat's view and the events, like any other bot."""

    def __init__(self) -> None:
        self.rng = Random()
        spare_cores = max(1, (os.cpu_count() or 1) - 1)
        self._workers = WorkerPool(min(spare_cores, _MOST_WORKERS))

    def move(self, referee: Referee, seat: int, bot: str = STAND_IN) -> Move:
        """Return a bot's move at once. A slow bot would hold up every table, so chance chooses."""
        legal = referee.legal(seat)
        if len(legal) == 1:
            return legal[0]
        cls = house_bot("random" if is_slow(bot, referee.rules) else bot, referee.rules)
        return ask_new_bot(cls, self.rng, (), referee.view(seat), legal)

    async def search(self, referee: Referee, seat: int, bot: str) -> Move:
        """Return the move of a slow bot from another process, or a quick move if that failed."""
        cls, rng = house_bot(bot, referee.rules), Random(self.rng.getrandbits(64))
        events, view, legal = tuple(referee.events()), referee.view(seat), referee.legal(seat)
        move = await self.in_worker(ask_new_bot, cls, rng, events, view, legal)
        # A worker has other rules than the table if a game's file was edited in between.
        return move if move and move in legal else self.move(referee, seat)

    async def advise(self, referee: Referee, seat: int) -> Advice | None:
        """Return the expert's advice, from another process, or None if that failed."""
        rng, view, legal = Random(self.rng.getrandbits(64)), referee.view(seat), referee.legal(seat)
        if len(legal) == 1:
            return Advice(legal[0], None)
        return await self.in_worker(advise, tuple(referee.events()), view, legal, rng)

    async def in_worker(self, function: Callable[..., T], *arguments: object) -> T | None:
        """Return a function's result from a worker, or None if that fails: play must go on."""
        try:
            return await self._workers.call(function, *arguments)
        except Exception as error:  # Pickle raises many kinds for the types of an outside game.
            log.warning("A worker process failed (%s), so the server went on without it.", error)
            return None

    def close(self) -> None:
        self._workers.close()
