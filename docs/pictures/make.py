"""Make the pictures in this folder from seeded games in the real client.

Run it in a checkout with the test extra installed: python docs/pictures/make.py
"""

import asyncio
import os
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[2]))

from docs.pictures.svg import picture
from marketday.link.files import write_json
from marketday.screens.tui.lobby import LobbyScreen
from marketday.screens.tui.table import TableScreen
from marketday_protocol.games.petshop import Sell
from marketday_protocol.requests import Chat, Join, Open
from tests.support.playing import steady_turn
from tests.support.screens import friend, laptop, person, seeded
from tests.support.server import running

FRIENDS = ("Søren", "María", "Bo")
TABLE_SIZE = (120, 40)


@asynccontextmanager
async def game_night(seed):
    with TemporaryDirectory() as folder:
        os.environ.update(MARKETDAY_HOME=folder, MARKETDAY_DISCOVERY="off")
        async with running(Path(folder)) as server:
            write_json(Path(folder, "server.json"), 1, {"id": server.id, "url": server.url})
            with seeded(server, seed):
                yield server


@asynccontextmanager
async def played_until(game, seed, moment):
    """Four people, who all play as the steady bot would, until Ana has a move at `moment`."""
    options = {"join": True, "new": True, "game": game, "options": {"pace": 0}}
    async with (
        game_night(seed) as server,
        laptop(server, TABLE_SIZE, **options) as me,
        AsyncExitStack() as stack,
    ):
        await me.reaches(LobbyScreen)
        sessions = [me.app.presenter.session]
        for name in FRIENDS:
            sessions.append(
                await stack.enter_async_context(friend(server, Join(person(name), "KOBE")))
            )
        await me.press("enter")
        await me.reaches(TableScreen)
        referee, rng = server.lobby.by_code("KOBE").game.referee, Random(seed)
        while not (referee.prompt(0) and moment(referee.view(0), referee.prompt(0))):
            turn, step = steady_turn(referee, rng), referee.step
            sessions[turn.seat].play(turn.move, referee.prompt(turn.seat).id)
            await me.until(lambda step=step: referee.step > step)
        await me.until(lambda: me.screen.offered and me.screen.board.view == referee.view(0))
        yield me, sessions


async def save(me, name, title):
    await me.pilot.pause()
    path = Path(__file__).with_name(f"{name}.svg")
    path.write_text(picture(me.strips, title), "utf-8")
    print(path)


async def home():
    async with (
        game_night(0) as server,
        friend(server, Open(person("Søren"), "petshop", 4)),
        friend(server, Join(person("María"), "KOBE")),
        friend(server, Open(person("Bo"), "auction", 3, bots=("steady",))),
        laptop(server) as me,
    ):
        await me.sees("MUFA")
        await save(me, "home", "The home screen, with two tables found on the network")


async def petshop():
    def a_good_sale(view, prompt):
        return view.round >= 3 and prompt.allows(Sell()) and view.drawer != 0

    async with played_until("petshop", 1, a_good_sale) as (me, sessions):
        sessions[2].send(Chat("Oh no, I sold mine a moment ago!"))
        await me.sees("Oh no")
        await save(me, "petshop", "The Pet Shop: a customer has come round to Ana's shop")


if __name__ == "__main__":
    for scene in (home, petshop):
        asyncio.run(scene())
