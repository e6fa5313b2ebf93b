"""The JSON subprotocol, as clients in other languages meet it."""

import asyncio
import json
import shutil
from asyncio.subprocess import PIPE
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import pytest
from websockets.asyncio.client import connect

from marketday_protocol import codec
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.structure import FAMILIES
from tests.support.odd_packs import ODD_PACKS
from tests.support.raw import arrive, eventually, person
from tests.support.schema import validator
from tests.support.server import running

BOT = Path(__file__).parents[4] / "examples" / "bot.mjs"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")


class Plain:
    """A client that knows only plain data, and holds every frame against the schema."""

    def __init__(self, websocket, types):
        self.websocket, self.types = websocket, types
        self.last, self.view, self.prompt, self.views = {}, None, None, {}

    async def ask(self, kind, **fields):
        """Send a request, and read all that follows from it."""
        await self._send({"type": kind, **fields})
        await self.settle()

    async def settle(self):
        await self._send({"type": "hello"})
        while (await self.next()).get("code") != "hello_first":
            pass

    async def next(self):
        notice = json.loads(await self.websocket.recv())
        self._check(n.Notice, notice)
        self.last[notice["type"]] = notice
        self.view = notice.get("view", self.view)
        for *path, key, value in notice.get("changes", ()):
            part = self.view
            for step in path:
                part = part[step]
            part[slice(key, key + 1) if path else key] = [value] if path else value
        if "step" in notice:
            self.views[notice["step"]] = json.dumps(self.view | {"seat": None, "pick": None})
            if notice["prompt"] or self.view["seat"] not in self.view["to_move"]:
                self.prompt = notice["prompt"]
        return notice

    async def _send(self, request):
        self._check(r.Request, request)
        await self.websocket.send(json.dumps(request))

    def _check(self, family, frame):
        if (text := json.dumps(frame)) not in self.types:
            validator(family).validate(frame)
            self.types[text] = frame["type"]


@asynccontextmanager
async def plain(server, types, **hello):
    async with connect(server.url, subprotocols=[codec.JSON], proxy=None, max_queue=None) as link:
        client = Plain(link, types)
        await client.ask("hello", **hello)
        yield client


async def arrange(anna, bo, wim, game, pack):
    """Open a table and start its game by the longest way round."""
    player = {"name": "Anna", "person": True, "commitment": commit("red")}
    await anna.ask("open", player=player, game="auction", seats=4, bots=["random"])
    code = anna.last["seated"]["table"]
    await anna.ask("add_bot")
    for seat in (1, 2):
        await anna.ask("remove", seat=seat)
    options = {"pace": 0, "clock": 600, "first": 0}
    await anna.ask("configure", game=game, seats=2, options=options, pack=codec.as_dict(pack))
    await bo.ask("list_tables")
    await bo.ask("join", player={"name": "Bo"}, table=code)
    await wim.ask("watch", name="Wim", table=code)
    await anna.ask("start")
    await anna.ask("reveal", value="red")
    await bo.ask("leave")
    await anna.ask("stand_in", seat=1)
    await bo.ask("resume", id=bo.last["seated"]["id"], token=bo.last["seated"]["token"])


@pytest.mark.parametrize(("game", "pack"), [("auction", "one coin"), ("petshop", "tiny shop")])
async def test_every_frame_of_a_game_fits_the_schema_and_changes_give_the_views(server, game, pack):
    types = {}
    async with (
        plain(server, types) as anna,
        plain(server, types) as bo,
        plain(server, types, whole_views=True) as wim,
    ):
        await arrange(anna, bo, wim, game, ODD_PACKS[pack])
        await anna.ask("chat", text="Held og lykke, Søren!")
        await anna.ask("pause", paused=False)
        await anna.ask("resync")
        await anna.ask("hint")
        await anna.ask("play", prompt=anna.prompt["id"], move=anna.last["suggestion"]["move"])
        for player in (anna, bo):
            await player.ask("auto")
        for client in (anna, wim):
            while "ended" not in client.last:
                await client.next()
        await anna.ask("get_record")
        assert anna.views == wim.views
        assert anna.view["result"].items() <= json.loads(anna.last["record"]["lines"][-1]).items()
        await anna.ask("rematch", player={"name": "Anna"})
        await bo.ask("quick_match", player={"name": "Bo"}, game=game, seats=2)
    basics = (*FAMILIES[r.Request][:22], *FAMILIES[n.Notice][:15])
    assert {kind.tag.name for kind in basics} - set(types.values()) == {"stalled"}


@asynccontextmanager
async def node(*arguments):
    flag = "--experimental-websocket"  # Node 22 no longer needs it, but takes it.
    bot = await asyncio.create_subprocess_exec(
        "node", "--no-warnings", flag, BOT, *map(str, arguments), stdout=PIPE, stderr=PIPE
    )
    try:
        yield bot
    finally:
        if bot.returncode is None:
            bot.kill()
            await bot.communicate()


async def outcome(bot):
    printed, complaint = await bot.communicate()
    assert (bot.returncode, complaint) == (0, b"")
    return json.loads(printed)


@needs_node
@pytest.mark.parametrize("game", ["auction", "petshop"])
async def test_the_javascript_bot_plays_a_whole_game(server, game):
    async with node(server.url, game, 3, "steady", "steady") as bot:
        told = await outcome(bot)
    journal = server.lobby.resources.journal.read
    [(_, table_id, _)] = journal.finished()
    result = journal.finished_game(table_id).public.result
    assert (told["winners"], told["totals"]) == (list(result.winners), list(result.totals))
    assert told["honoured"]


@needs_node
async def test_the_javascript_bot_sits_out_a_pause_and_a_restart(tmp_path):
    async with AsyncExitStack() as stack:
        async with running(tmp_path) as server:
            anna = await arrive(server, r.QuickMatch(person(), "auction", 2))
            bot = await stack.enter_async_context(node(server.url, "auction", 2))
            await anna.until(n.Snapshot)
            await anna.ask(r.Pause())
        async with running(tmp_path, ports=(server.port,)) as server:
            anna = await anna.reconnected(server)
            await eventually(lambda: server.lobby.tables[anna.seated.id].seated.get(1))
            await anna.ask(r.Leave())  # Which ends her pause.
            assert (await outcome(bot))["seat"] == 1


@needs_node
async def test_the_javascript_bot_shows_a_refusal(server):
    async with node(server.url, "chess", 2) as bot:
        _, complaint = await bot.communicate()
    assert bot.returncode == 1
    assert b'There is no game called "chess"' in complaint
