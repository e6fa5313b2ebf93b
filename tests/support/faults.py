"""The fault run: bots, a family and a tournament play through a bad relay and server kills.

`python -m tests.support.faults KILLS CUTS [SEED]` runs a long one and prints its figures.
"""

import asyncio
import logging
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from marketday import Bot, Event, play_bot
from marketday.link.connection import Unreachable
from marketday_protocol.record import Turn, read_record
from marketday_server.engine.house_bots import house_bot
from marketday_server.engine.rules import rules_of
from marketday_server.engine.verify import verify
from tests.support.fault_family import Family
from tests.support.fault_tournament import hold_tournaments
from tests.support.relay import Relay
from tests.support.server import kill, spawn_server

TABLES = (("auction", 2), ("auction", 4), ("petshop", 2), ("petshop", 3))
SECONDS_A_KILL = 20
"""A run that takes longer than this, times its kills and some, has hung."""


class FaultRun:
    def __init__(self, folder, seed, *, longest_freeze):
        self.figures = Counter()
        self._folder = folder
        self._rng = Random(seed)
        self._longest_freeze = longest_freeze
        self._calm = False

    async def run(self, kills, cuts):
        self._server = await self._start_server(0)
        try:
            async with (
                asyncio.timeout(SECONDS_A_KILL * (kills + 3) + cuts),
                Relay(self._server.port) as self._relay,
                asyncio.TaskGroup() as tables,
            ):
                for number, table in enumerate(TABLES):
                    tables.create_task(self._keep_playing(number, *table))
                family = Family(self._relay.url, self._rng, self.figures, lambda: self._calm)
                tables.create_task(family.play())
                tables.create_task(
                    hold_tournaments(
                        self._relay.address, self._folder, self.figures, lambda: self._calm
                    )
                )
                await self._make_trouble(kills, cuts)
                self._calm = True
        finally:
            assert kill(self._server)[1] == ""
        return self.figures

    async def _start_server(self, port):
        # Its own home, or the bots would find their way round the relay.
        env = os.environ | {"MARKETDAY_HOME": str(self._folder / "server")}
        return await asyncio.to_thread(spawn_server, port=port, env=env)

    async def _make_trouble(self, kills, cuts):
        figures, rng = self.figures, self._rng
        while figures["kills"] < kills or figures["cuts"] < cuts:
            await asyncio.sleep(rng.uniform(0, 0.12))
            if not self._relay.links:
                continue
            link, fault = rng.choice(self._relay.links), rng.random()
            if figures["cuts"] * kills >= (figures["kills"] + 1) * cuts:
                assert kill(self._server)[1] == ""
                self._server = await self._start_server(self._server.port)
                figures["kills"] += 1
            elif fault < 0.5:
                link.cut()
                figures["cuts"] += 1
            elif fault < 0.7:
                link.freeze()
                end = rng.choice((link.thaw, link.cut))
                asyncio.get_running_loop().call_later(rng.uniform(0, self._longest_freeze), end)
                figures["freezes"] += 1
            else:
                link.delay = rng.uniform(0, 0.01)
                figures["delays"] += 1

    async def _keep_playing(self, number, game, seats):
        while not self._calm:
            names = [f"Bot {number}.{seat}" for seat in range(seats)]
            await asyncio.gather(*(self._two_games(name, number, game, seats) for name in names))

    async def _two_games(self, name, number, game, seats):
        witnesses = []
        # Each table has a pace of its own, which bots ignore, so that quick matches do not mix.
        table = {"game": game, "seats": seats, "games": 2, "options": {"pace": number}}
        while True:
            try:
                bot = witness(game, witnesses)
                results = await play_bot(bot, self._relay.url, name=name, **table)
                break
            except Unreachable:
                assert not witnesses, "A bot gave up in the middle of a game."
                await asyncio.sleep(0.1)
        for result, bot in zip(results, witnesses, strict=True):
            self._check(result, bot)

    def _check(self, result, bot):
        record = read_record(result.record.read_bytes())
        verify(record)
        turns = [item for item in record.log if isinstance(item, Turn)]
        assert not result.forfeited
        assert bot.seen == [item for item in record.log if isinstance(item, Event)]
        assert bot.moves == [turn.move for turn in turns if turn.seat == result.seat]
        self.figures["moves"] += len(bot.moves)
        self.figures["games"] += result.seat == 0


def witness(game, witnesses):
    class Witness(Bot):
        def __init__(self):
            self.seen, self.moves = [], []
            self._steady = house_bot("steady", rules_of(game))()
            witnesses.append(self)

        async def saw(self, event):
            self.seen.append(event)

        async def move(self, view, legal):
            self.moves.append(self._steady.move(view, legal))
            return self.moves[-1]

    return Witness


def main(kills, cuts, seed=1):
    logging.getLogger("marketday.bot").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MARKETDAY_HOME=folder, MARKETDAY_DISCOVERY="off")
        figures = asyncio.run(FaultRun(Path(folder), seed, longest_freeze=5).run(kills, cuts))
    print(", ".join(f"{count:,} {what}" for what, count in sorted(figures.items())))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
